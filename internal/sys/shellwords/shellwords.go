// Package shellwords parses, splits and quotes the text of shell commands. It runs and expands nothing: what a command
// would do is the job of package effects.
package shellwords

import (
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// ErrPastLimits is returned for text that would take too much memory to parse.
var ErrPastLimits = errors.New("too long, or nested too deeply")

// Parse reads bash within the limits on size and nesting.
func Parse(text string) (*syntax.File, error) {
	if len(text) > MaxText {
		return nil, ErrPastLimits
	}

	file, err := syntax.NewParser().Parse(&frugalReader{Reader: shallowReader{strings.NewReader(text)}}, "")
	if err == nil && len(text) > maxTreeDepth && treeIsTooLarge(file) {
		return nil, ErrPastLimits
	}
	return file, err
}

// Quote makes s one word for any POSIX shell.
func Quote(s string) string {
	if quoted, err := syntax.Quote(s, syntax.LangPOSIX); err == nil && !strings.Contains(s, "'") {
		return quoted
	}
	// The library refuses line breaks, and puts an apostrophe in double quotes.
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// Split returns the words of text, if it is nothing but words without expansions.
func Split(text string) (words []string, ok bool) {
	if isBareWords(text) { // as most are, and every rule's are split on every call
		return strings.Fields(text), true
	}

	file, err := Parse(": " + text)
	if err != nil {
		return nil, false
	}
	commands, plain := Plain(file)
	if !plain || len(commands) != 1 || len(file.Stmts[0].Redirs) > 0 {
		return nil, false
	}
	return commands[0][1:], true
}

func isBareWords(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		isAlphanumeric := r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r))
		return !isAlphanumeric && !strings.ContainsRune(" -_./=:@+,", r)
	})
}

// Plain returns the commands of a script that is only lists and pipes of literal words,
// with no assignment, no expansion and no redirection to a file.
func Plain(file *syntax.File) (commands [][]string, plain bool) {
	plain = true
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case nil, *syntax.File, *syntax.Stmt, *syntax.BinaryCmd:
		case *syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
		case *syntax.CallExpr:
			words, err := expand.Fields(&expand.Config{}, node.Args...)
			commands = append(commands, words)
			plain = plain && err == nil
		case *syntax.Redirect:
			target := node.Word.Lit()
			joinsStreams := node.Op == syntax.DplOut && (target == "1" || target == "2")
			plain = plain && (target == "/dev/null" || joinsStreams)
		default:
			plain = false
		}
		return plain
	})
	return commands, plain
}
