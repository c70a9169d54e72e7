package engine

import (
	"slices"
	"strings"

	"sentinela/internal/sys/text"
)

// On a machine without sentinela, a guard's entry falls back to grep: it asks about each call whose JSON payload
// matches the guard's fallback pattern. This file builds those patterns. They are written into locks that teams commit,
// so any change to one makes `sentinela diff` report a difference for every team.

// PayloadPattern returns an extended regular expression for the payloads whose shell command matches one of the
// expressions. If the matcher covers more than [ShellTools], the path of a file may match too.
func PayloadPattern(matcher string, expressions ...string) string {
	start := InCommand
	if matcher != ShellTools {
		start = inCommandOrPath
	}
	// Both forms match the same text, but PowerShell's search would try each escape in the first one in two ways, and
	// so never finish on a command of many lines.
	return start + "(" + strings.ReplaceAll(strings.Join(expressions, "|"), `(\\.|[^"])`, `(\\"|[^"])`) + ")"
}

// These pieces match raw JSON. Copilot calls a file's path "path", and Codex sends a patch, which starts with "*", as a
// "command". Only the headers of a patch are searched, such as "*** Add File: .env", and they count as paths.
const (
	valueThatIsNoPatch = `": ?"((\\"|[^*"])(\\"|[^"])*)?`
	patchHeader        = `\\n *[*]{3} [A-Za-z ]+: (\\[^n]|[^\\])*`

	// InCommand matches a payload up to any place in its shell command.
	InCommand       = `"command` + valueThatIsNoPatch
	inCommandOrPath = `("(command|(file_|notebook_)?path)` + valueThatIsNoPatch + "|" + patchHeader + ")"
)

// Keywords returns words such that each path which matches one of the patterns contains one of the words. For "*.pem"
// the word is ".pem". Negated patterns are skipped, and so is a word that contains an earlier one.
func Keywords(patterns []string) (words []string) {
	for _, pattern := range patterns {
		if strings.HasPrefix(pattern, "!") {
			continue
		}

		for _, word := range literalParts(pattern) {
			covered := slices.ContainsFunc(words, func(known string) bool { return strings.Contains(word, known) })
			if !covered {
				words = append(words, word)
			}
		}
	}
	return words
}

// literalParts returns a pattern's longest run of plain characters or, if the pattern has alternatives in braces, every
// run from the first brace on.
func literalParts(pattern string) []string {
	if _, braced, found := strings.Cut(pattern, "{"); found {
		return strings.FieldsFunc(braced, isSpecial)
	}

	pieces := append(strings.FieldsFunc(pattern, isSpecial), "")
	return []string{slices.MaxFunc(pieces, func(a, b string) int { return len(a) - len(b) })}
}

// isSpecial reports whether r cannot be part of a keyword, because a glob, a regular expression or JSON may give it a
// meaning or another spelling.
func isSpecial(r rune) bool { return !text.HasOnly(string(r), "._-") }

// PathExpressions returns regular expressions for the paths that may match the patterns. A name that starts with a dot
// must start a word, so the expression for ".env" does not match process.env.
func PathExpressions(patterns []string) (expressions []string) {
	for _, word := range Keywords(patterns) {
		expression := KeywordExpression(word)
		insideAName := slices.ContainsFunc(patterns, func(pattern string) bool {
			return strings.Index(pattern, word) > 0
		})
		if strings.HasPrefix(word, ".") && !insideAName {
			// In JSON, a line break or a tab before the name is spelled with a letter: "cat\t.env".
			expression = `(\B|\\[nt])` + expression
		}
		expressions = append(expressions, expression)
	}
	return expressions
}

// KeywordExpression turns one of the [Keywords] into a regular expression. The empty word, from "*", matches anything.
func KeywordExpression(word string) string {
	if word == "" {
		return "."
	}
	return strings.ReplaceAll(word, ".", "[.]")
}
