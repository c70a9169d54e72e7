// Package trace follows a hook's command into the scripts that it names, without running anything, and lists what the
// code reads, starts, prints and exits with. It knows shell, and the plain cases of Python and JavaScript.
// It judges nothing. Start with [Shell] or [Exec].
package trace

import (
	"path/filepath"
	"slices"
	"strings"

	"sentinela/generator/doctor/internal/pattern"
)

// Unknown stands in a text for what only running the code would tell.
const Unknown = "\uE000"

// payload stands for the JSON that the client sends on standard input.
const payload = "\uE001"

func isKnown(text string) bool { return !strings.ContainsAny(text, Unknown+payload) }

// World is what a hook finds when it starts.
type World struct {
	Project, Home string
	Env           map[string]string // what the settings add
}

// Place is a position in a script. File is empty for the hook's own command.
type Place struct {
	File         string
	Line, Column int
}

// Span is a part of the hook's own command: bytes of its text or, in the exec form, of one argument.
type Span struct{ Arg, From, To int }

// Role is what a command does with a name.
type Role int

// The roles.
const (
	Program Role = iota // is started
	Script              // is given to an interpreter, or sourced
	Folder              // is entered
	Value               // is only kept in a variable, or opened
)

// Use is a mention of a program or a path.
type Use struct {
	Place
	Role Role
	Name string
	// Dir is where an earlier cd led: empty if there was none, and perhaps [Unknown].
	Dir string
	// Optional is set if the command has a fallback, or runs only on some machines.
	Optional bool
	// Written is set if the code spells the name out, with no variable in it.
	Written bool
	// Bare is set if the name has no quotes either.
	Bare bool
	// Start is the "./", perhaps empty, that the name starts with. It is nil where the text cannot be edited.
	Start *Span
}

// Relative reports whether the name depends on the working folder.
func (u Use) Relative() bool { return !isAbsolute(u.Name) }

// Path returns the file that is meant in a session at the project's root, or "" if that cannot be told.
func (u Use) Path(project string) string {
	switch {
	case !isKnown(u.Name), strings.ContainsAny(u.Name, "*?"), u.Relative() && !isKnown(u.Dir):
		return ""
	case !u.Relative():
		return filepath.Clean(u.Name)
	case u.Dir == "":
		return filepath.Join(project, u.Name)
	}
	return filepath.Join(u.Dir, u.Name)
}

func isAbsolute(name string) bool {
	return filepath.IsAbs(name) || pattern.In(name, `^(/|[A-Za-z]:[/\\])`)
}

// Variable is a read of an environment variable that the code never sets. A script's first argument, when it is
// given none, is the variable "1".
type Variable struct {
	Place
	Name   string
	Holder string // the variable that it is copied to
	// Defaulted is set if a value that is not empty stands in for it.
	Defaulted bool
	// Fallback is set if the code tests for it, or has another source for the same value.
	Fallback bool
}

// Field is a read of the hook's input.
type Field struct {
	Place
	Path     string // such as tool_input.command
	Fallback bool   // it is one of several that are tried
}

// Unquoted is an expansion of $CLAUDE_PROJECT_DIR or $HOME that the shell splits at spaces.
type Unquoted struct {
	Place
	Name string
	Span *Span // nil where the text cannot be edited
}

// Bashism is a feature of bash in code that sh runs.
type Bashism struct {
	Place
	Feature, Instead string
}

// Skipped is a script that could not be followed.
type Skipped struct{ File, Reason string }

// Trace is what a hook's code may do.
type Trace struct {
	Actions   []*Action // in the order of the code
	Uses      []Use
	Variables []Variable
	Fields    []Field
	Unquoted  []Unquoted
	Bashisms  []Bashism
	Rereads   []Place // reads of an input that is used up by then
	Exports   []Place // where a shell exports a variable, or activates a virtual environment
	Scripts   []string
	CRLF      []string // shell scripts with Windows line endings
	Idle      []string // scripts that define functions and never call one
	Skipped   []Skipped

	// Probed are the programs and paths that the code tests for.
	Probed []string
	// Arguments are the plain words that the hook's scripts are given.
	Arguments  []string
	ReadsInput bool
	// ChangesPath is set if programs may be found where the client's PATH has none.
	ChangesPath bool
	// SetsUnseen is set if code that was not followed may set variables.
	SetsUnseen bool
	// Partial is set if some code was not followed, so nothing can be concluded from what the trace lacks.
	Partial bool

	code []string
}

// Mentions reports whether the command, or one of its scripts, matches a regular expression.
func (t *Trace) Mentions(expression string) bool {
	return slices.ContainsFunc(t.code, pattern.Get(expression).MatchString)
}

// ReadsField reports whether the code reads a field of its input, or a part of that field.
func (t *Trace) ReadsField(path string) bool {
	return slices.ContainsFunc(t.Fields, func(f Field) bool {
		return f.Path == path || strings.HasPrefix(f.Path, path+".")
	})
}

// ScriptMentions is [Trace.Mentions] for the scripts alone.
func (t *Trace) ScriptMentions(expression string) bool {
	return slices.ContainsFunc(t.code[1:], pattern.Get(expression).MatchString)
}

// Shell follows a command in the shell form. The error is a fault in its syntax.
func Shell(command string, world World) (*Trace, error) {
	t := newTracer(command, world)
	err := t.newShell(source{text: command, editable: true}, "", nil).run("sh", hookScope())
	return t.finish(), err
}

// Exec follows a command in the exec form, where only ${CLAUDE_PROJECT_DIR} is replaced.
func Exec(args []string, world World) *Trace {
	t := newTracer(strings.Join(args, " "), world)

	words := make([]word, len(args))
	for i, arg := range args {
		start := &Span{Arg: i, To: len(arg) - len(strings.TrimPrefix(arg, "./"))}
		text := strings.ReplaceAll(arg, "${CLAUDE_PROJECT_DIR}", world.Project)
		words[i] = word{text: text, written: text == arg, start: start}
	}

	t.newShell(source{}, "", nil).program(words, hookScope())
	return t.finish()
}

// IsOneOf reports whether name is among the words of a list that spaces separate.
func IsOneOf(name, list string) bool {
	return name != "" && !strings.Contains(name, " ") && strings.Contains(" "+list+" ", " "+name+" ")
}
