// Package shellwords parses, splits and quotes the text of shell commands. It runs and expands nothing: what a command
// would do is the job of package effects.
//
// The parser is that of mvdan.cc/sh, which has no limits of its own. The text comes from a model or a repository, so
// [Parse] adds limits on length, memory and nesting, and returns an error where the hook would otherwise crash.
package shellwords

import (
	"errors"
	"strings"

	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/text"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// ErrTooComplex is returned for text that would take too much memory to parse.
var ErrTooComplex = errors.New("too long, or nested too deeply")

// Parse parses bash within the limits on size and nesting.
func Parse(text string) (*syntax.File, error) { return ParseAs(syntax.LangBash, text) }

// ParseAs is like [Parse] for the language of any shell.
func ParseAs(language syntax.LangVariant, text string) (*syntax.File, error) {
	if len(text) > MaxText {
		return nil, ErrTooComplex
	}

	parser := syntax.NewParser(syntax.Variant(language))
	file, err := parser.Parse(&limitingReader{Reader: strings.NewReader(text)}, "")
	// A text cannot be nested more deeply than it is long, so a short one needs no check.
	if err == nil && len(text) > maxTreeDepth && treeIsTooLarge(file) {
		return nil, ErrTooComplex
	}
	return file, err
}

// Quote returns s as one word for any POSIX shell, with quotes only if they are needed.
func Quote(s string) string {
	if quoted, err := syntax.Quote(s, syntax.LangPOSIX); err == nil && !strings.Contains(s, "'") {
		return quoted
	}
	// The library refuses line breaks, and puts an apostrophe in double quotes.
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// Join returns a command line of the words, each as [Quote] gives it.
func Join(words []string) string {
	return strings.Join(lists.Map(words, Quote), " ")
}

// Split returns the words of a line with their quotes removed, so `a 'b c'` gives "a" and "b c". It reports false if
// the line has anything but literal words, such as a variable, a pipe or a redirection.
func Split(line string) (words []string, ok bool) {
	// Most texts need no parser, and the commands of every rule are split on every call of the hook.
	if text.HasOnly(line, " -_./=:@+,") {
		return strings.Fields(line), true
	}

	// After ":", a first word such as "if" or A=b is an ordinary argument.
	file, err := Parse(": " + line)
	if err != nil {
		return nil, false
	}
	commands, plain := LiteralCommands(file)
	if !plain || len(commands) != 1 || len(file.Stmts[0].Redirs) > 0 {
		return nil, false
	}
	return commands[0][1:], true
}

// LiteralCommands returns the words of each command in a script, and reports whether the script is only lists and pipes
// of literal words, with no assignment, no expansion and no redirection to a file.
func LiteralCommands(file *syntax.File) (commands [][]string, plain bool) {
	plain = true
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case nil, *syntax.File, *syntax.Stmt, *syntax.BinaryCmd:
		case *syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
		case *syntax.CallExpr:
			// Without a handler, the library panics at <(command). The walk then comes to that node and refuses it.
			config := expand.Config{ProcSubst: func(*syntax.ProcSubst) (string, error) { return "", nil }}
			words, err := expand.Fields(&config, node.Args...)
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
