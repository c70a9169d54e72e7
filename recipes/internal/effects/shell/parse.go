package shell

import (
	"errors"
	"io"
	"runtime"
	"strings"
	"unicode"
	"unicode/utf8"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

var errPastLimits = errors.New("too long, or nested too deeply")

// Parse reads bash within the limits on size and nesting.
func Parse(text string) (*syntax.File, error) {
	if len(text) > maxText {
		return nil, errPastLimits
	}

	file, err := syntax.NewParser().Parse(&frugalReader{Reader: shallowReader{strings.NewReader(text)}}, "")
	if err == nil && len(text) > maxTreeDepth && treeIsTooLarge(file) {
		return nil, errPastLimits
	}
	return file, err
}

// parse returns nil for text that cannot be read, and notes the gap.
func (w *walker) parse(text string) *syntax.File {
	file, err := Parse(text)
	if err == nil {
		return file
	}

	w.gaps.Unread = append(w.gaps.Unread, text)
	if errors.Is(err, errPastLimits) {
		w.exhaust()
	}
	return nil
}

// shallowReader stops the parser, which has no limit of its own, before its recursion exhausts the stack.
type shallowReader struct{ *strings.Reader }

func (r shallowReader) Read(p []byte) (int, error) {
	if r.Len() == 0 {
		return 0, io.EOF
	}
	if int64(r.Len()) < r.Size() && runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
		return 0, errPastLimits
	}
	return r.Reader.Read(p)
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
