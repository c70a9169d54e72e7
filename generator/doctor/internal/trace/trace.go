// Package trace follows a hook's command into the scripts that it names, without running anything, and lists what the
// code reads, starts, prints and exits with. It knows shell, and the plain cases of Python and JavaScript. It judges
// nothing: package doctor does that. Start with [Shell] or [Exec], which return a [Trace].
//
// Two readers share one tracer. A shellReader (the shell files) walks the syntax tree of a shell script. A
// programReader (the program files) walks Python or JavaScript, which it splits into tokens and statements itself. Text
// that only running the code would reveal is written as [Unknown].
//
// The tracer (flow.go) keeps the set of paths through the code that reach the current statement. A branch splits the
// set, and an exit takes its paths out. At the end each [Action] knows with which statuses the hook can exit after it,
// and which other actions come with it. For example, in
//
//	echo "blocked" >&2; (exit 2); true
//
// the exit has Status 2 but always ends with 0, which shows that the refusal is lost.
//
// Code that cannot be followed sets [Trace.Partial], and fixed limits bound the work on any input.
package trace

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"sentinela/internal/sys/regex"
)

// Unknown stands in a text for a part that only running the code would reveal. It is a private-use character, so real
// code is unlikely to hold it.
const Unknown = "\uE000"

// Lines stands for unknown output that has several lines, such as a linter's report.
const Lines = Unknown + "\n" + Unknown

// payload stands for the JSON that the client sends on standard input.
const payload = "\uE001"

// isKnown reports whether a text has no placeholder in it.
func isKnown(text string) bool { return !strings.ContainsAny(text, Unknown+payload) }

// Environment is what a hook finds when it starts.
type Environment struct {
	Project, Home string
	Env           map[string]string // The variables that the settings add.
}

// Place is a position in a file. It is zero for the hook's own command.
type Place struct {
	File, Content string
	Offset        int // In bytes from the start of Content.
}

// Position is a place in the hook's own command. In the exec form, Arg says in which argument.
type Position struct{ Arg, Byte int }

// Word is a piece of a command, such as an argument.
type Word struct {
	Place
	Text    string    // The value after expansion.
	Written string    // The word as the command spells it. It is empty for a string in Python or JavaScript.
	Start   *Position // It is nil outside the hook's own command, where the text cannot be edited.

	node syntax.Node // It is nil for a word that no shell parsed.
}

// Role is what a command does with a name.
type Role int

// The roles of a [Reference].
const (
	Program Role = iota // The name is started as a program.
	Script              // The name is given to an interpreter, or sourced.
	Folder              // The name is entered with cd.
	Value               // The name is only kept in a variable, or opened.
)

// Reference is a word that names a program or a path.
type Reference struct {
	Word
	Role Role
	// Path is the file that is meant in a session at the project's root, or "" if that cannot be told.
	Path string
	// Relative is set if the path starts at the agent's working folder, and AfterCd if it starts where a cd led.
	Relative, AfterCd bool
	// Optional is set if the command has a fallback, or runs only on some machines.
	Optional bool
}

// isAbsolute reports whether a name is an absolute path on any system, since settings are shared among them.
func isAbsolute(name string) bool {
	return filepath.IsAbs(name) || regex.Matches(name, `^(/|[A-Za-z]:[/\\])`)
}

// Variable is a read of an environment variable that the code never sets. A script's first argument, when it is
// given none, is the variable "1".
type Variable struct {
	Place
	Name       string
	AssignedTo string // The variable that the value is copied to, if any.
	// Defaulted is set if the code gives a default that is not empty, as in ${NAME:-value}.
	Defaulted bool
	// Fallback is set if the code tests for the variable, or has another source for the same value.
	Fallback bool
}

// Field is a read of one field of the hook's JSON input.
type Field struct {
	Place
	Path     string // A dotted path, such as tool_input.command.
	Fallback bool   // The field is one of several that the code tries.
}

// Skipped is a script that could not be followed. Reason completes a sentence about it, as in "is binary". File is
// empty if the hook's own command is too long.
type Skipped struct{ File, Reason string }

// Trace is what a hook's code may do.
type Trace struct {
	Actions
	References  []Reference
	Variables   []Variable
	Fields      []Field
	Unquoted    []Word   // The expansions that the shell splits at spaces. Text is CLAUDE_PROJECT_DIR or HOME.
	Bashisms    []Word   // The features of bash in code that sh runs. Text is [[, <<< or source.
	Rereads     []Place  // The reads of standard input that come after an earlier read has used it up.
	OpensStdin  []Place  // The places that open the client's input by the name /dev/stdin.
	Exports     []Place  // The places where a shell exports a variable, or activates a virtual environment.
	Scripts     []string // The paths of the scripts that were read.
	CRLF        []string // The shell scripts that have Windows line endings.
	NeverCalled []string // The scripts that define functions and never call one.
	Skipped     []Skipped

	// TestedFor lists the programs and paths that the code tests for, as in `command -v jq` or `[ -f x ]`.
	TestedFor []string
	// Arguments are the words that the hook's scripts are given.
	Arguments []string
	// ReadsInput is set if the code may read the hook's standard input.
	ReadsInput bool
	// ChangesPath is set if programs may be found where the client's PATH has none.
	ChangesPath bool
	// MaySetVariables is set if code that was not followed may set variables.
	MaySetVariables bool
	// Partial is set if some code was not followed, so nothing can be concluded from what the trace lacks.
	Partial bool

	code []string // The command, and then the text of each script.
}

// CodeMatches reports whether the text of the command, or of one of its scripts, matches a regular expression.
func (t *Trace) CodeMatches(expression string) bool {
	return slices.ContainsFunc(t.code, regex.Get(expression).MatchString)
}

// ReadsField reports whether the code reads a field of its input, or a part of that field.
func (t *Trace) ReadsField(path string) bool {
	return slices.ContainsFunc(t.Fields, func(f Field) bool {
		return f.Path == path || strings.HasPrefix(f.Path, path+".")
	})
}

// ScriptMatches is [Trace.CodeMatches] for the scripts alone.
func (t *Trace) ScriptMatches(expression string) bool {
	return slices.ContainsFunc(t.code[1:], regex.Get(expression).MatchString)
}

// Shell traces a command that the client gives to sh. It returns an error if the command's syntax is invalid.
func Shell(command string, env Environment) (*Trace, error) {
	t := newTracer(command, env)
	err := t.newShell(source{text: command}, "sh", hookScope()).read(hookScope())
	return t.finish(), errors.Unwrap(err)
}

// Exec traces a command in the exec form: a program and its arguments, in which the client replaces only
// ${CLAUDE_PROJECT_DIR}. So an argument such as $FILE counts as a variable that is never set.
func Exec(args []string, env Environment) *Trace {
	t := newTracer(strings.Join(args, " "), env)

	var unset []Variable
	words := make([]Word, len(args))
	for i, arg := range args {
		text := strings.ReplaceAll(arg, "${CLAUDE_PROJECT_DIR}", env.Project)
		words[i] = Word{Text: text, Written: arg, Start: &Position{Arg: i}}
		if strings.HasPrefix(text, "$") {
			unset = append(unset, Variable{Name: strings.Trim(text, "${}")})
		}
	}

	t.newShell(source{}, "", hookScope()).external(words, hookScope())
	traced := t.finish()
	traced.Variables = append(traced.Variables, unset...) // Even the settings' own variables are not replaced.
	return traced
}
