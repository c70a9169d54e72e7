package engine

import (
	"slices"
	"strings"
)

// Where sentinela is not installed, grep stands in for a guard: it refuses the calls that mention what is guarded.
// These expressions are written into settings files and locks, so changing one is drift for every team.

// PayloadPattern returns an extended regular expression over a payload: its command or, for a matcher that has more than the
// shell tools, also its path matches one of the expressions.
func PayloadPattern(matcher string, expressions ...string) string {
	start := InCommand
	if matcher != ShellTools {
		start = inCommandOrPath
	}
	return start + "(" + strings.Join(expressions, "|") + ")"
}

// Copilot calls a file's path "path", and Codex sends a patch as a "command". Of a patch only the headers count, such
// as "*** Add File: .env", and they count as paths.
const (
	valueThatIsNoPatch = `": ?"((\\.|[^*"])(\\.|[^"])*)?`
	patchHeader        = `\\n *[*]{3} [A-Za-z ]+: (\\[^n]|[^\\])*`

	// InCommand matches a payload up to any place in its shell command.
	InCommand       = `"command` + valueThatIsNoPatch
	inCommandOrPath = `("(command|(file_|notebook_)?path)` + valueThatIsNoPatch + "|" + patchHeader + ")"
)

// Keywords returns, for each pattern, text that the paths which match it contain.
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

// literalParts returns a pattern's longest plain stretch or, if it has alternatives in braces, each of those.
func literalParts(pattern string) []string {
	if _, braced, found := strings.Cut(pattern, "{"); found {
		return strings.FieldsFunc(braced, isSpecial)
	}

	pieces := append(strings.FieldsFunc(pattern, isSpecial), "")
	return []string{slices.MaxFunc(pieces, func(a, b string) int { return len(a) - len(b) })}
}

func isSpecial(r rune) bool {
	return r > 'z' || r < '0' && r != '.' && r != '-' || strings.ContainsRune(":;<=>?@[\\]^`", r)
}

// PathExpressions returns expressions for the paths that may match patterns. That for .env leaves process.env alone.
func PathExpressions(patterns []string) (expressions []string) {
	for _, word := range Keywords(patterns) {
		expression := KeywordExpression(word)
		insideAName := slices.ContainsFunc(patterns, func(pattern string) bool {
			return strings.Index(pattern, word) > 0
		})
		if strings.HasPrefix(word, ".") && !insideAName {
			expression = `(\B|\\[nt])` + expression
		}
		expressions = append(expressions, expression)
	}
	return expressions
}

// KeywordExpression makes one of the [Keywords] a regular expression.
func KeywordExpression(word string) string {
	if word == "" {
		return "."
	}
	return strings.ReplaceAll(word, ".", "[.]")
}
