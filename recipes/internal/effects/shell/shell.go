// Package shell works out what a command line would run, without running any of it. Start with [Walk].
//
// It interprets the line over values that may be partly [Unknown]. Where a condition cannot be decided it visits
// both branches and goes on with the likelier; if that was a toss-up, a second pass goes on with the other.
package shell

import (
	"errors"
	"io"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"

	"sentinela/recipes/internal/paths"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

const (
	maxDepth      = 32        // of scripts, functions and evals inside one another
	maxSteps      = 200_000   // statements, expanded words and folders read
	maxText       = 4 << 20   // of a command line, and of any value
	maxScript     = 256 << 10 // of a script file
	maxIterations = 2_000     // of one loop
	maxFrames     = 2_000     // of the parser's stack, which allows some hundreds of nested brackets
)

// Unknown stands, inside a value, for text that only running the command would tell.
const Unknown = "\uE000"

// Known reports whether all of s is known.
func Known(s string) bool { return !strings.Contains(s, Unknown) }

// Join is [paths.Join] for a name that may start with something unknown, such as a variable that holds a folder.
func Join(dir, name string) string {
	if strings.HasPrefix(name, Unknown) {
		return name
	}
	return paths.Join(dir, name)
}

// Status is how sure we are that a command succeeds.
type Status int

// A status is negated by its sign.
const (
	Fails Status = iota - 2
	Unlikely
	Unsure
	Likely
	Succeeds
)

// StatusOf turns a certainty into a Status.
func StatusOf(succeeds bool) Status {
	if succeeds {
		return Succeeds
	}
	return Fails
}

// Visitor is told what the line would do. It may be told the same thing twice.
type Visitor struct {
	// Command sees each program, wrappers included. One that models the program returns its status and true.
	Command func(*Command) (Status, bool)
	// Redirect sees each file that a redirection opens.
	Redirect func(Redirect)
	// Search is asked before the disk is searched, which is slow, for files that may then be changed. Nil means no.
	Search func() bool
	// Reads is set if the disk is to be searched for files that are only read, too.
	Reads bool
	// Files, if set, stands in for the disk.
	Files FileModel
	// FromPowerShell translates the script of pwsh or cmd.
	FromPowerShell func(script string) string
	// Opaque, if set, is told that the last command is a program whose workings are not followed.
	Opaque func()
}

// Redirect is a file that a redirection opens.
type Redirect struct {
	Path     string
	Write    bool
	Truncate bool // it empties the file first
}

// Gaps is what a walk could not follow.
type Gaps struct {
	Unread  []string // text that does not parse, or is past the limits on size
	TooDeep bool
}

// Mention reports whether any of the unread text holds one of the words.
func (g Gaps) Mention(words ...string) bool {
	return slices.ContainsFunc(g.Unread, func(text string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
	})
}

// Walk follows a bash command line that starts in dir.
func Walk(line, dir string, visit Visitor) Gaps {
	w := &walker{visit: visit, changesFiles: sync.OnceValue(func() bool { return mayChangeFiles(line) })}
	if file := w.parse(line); file != nil {
		for _, second := range []bool{false, true} {
			if second && !w.tossUp {
				break
			}
			w.second, w.line = second, line
			w.state = state{dir: dir, stdin: stream{text: Unknown}}
			w.stmts(file.Stmts)
			w.runTraps()
		}
	}
	return w.gaps
}

type walker struct {
	state
	visit   Visitor
	gaps    Gaps
	line    string
	steps   int
	frames  []string // the scripts and functions being run
	tossUp  bool     // the first pass met something that the second must read the other way
	second  bool
	guessed []string // unset variables in the word being expanded
	inWord  bool     // a command substitution is running
	tainted bool     // the word being expanded has read something unknown

	changesFiles func() bool // of the whole line, which every command in a pipe may ask
}

// state is a value: branches and subshells work on copies.
type state struct {
	dir       string
	dirs      []string
	vars      table[expand.Variable]
	funcs     table[*syntax.Stmt]
	name      string // $0
	sourced   string // the file that source is reading
	mayReturn bool   // inside a function or a sourced file
	params    []string
	traps     []string
	last      Status
	flow      flow
	stdin     stream
	stdout    stream
	capturing bool
	opened    []Redirect // by the redirections in force
	world
}

// world is the part of the state that outlives a subshell.
type world struct {
	facts     table[string]
	disturbed bool // a program has run whose effect on files is not modelled
}

// stream is text, and the file that it came from if it was read from one.
type stream struct{ text, file string }

type flow int

const (
	running flow = iota
	continuing
	breaking
	returning
	exiting
)

// table is a map that is copied on the first write after a snapshot.
type table[V any] struct {
	values map[string]V
	owned  bool
}

func (t *table[V]) set(key string, value V) {
	if !t.owned {
		values := make(map[string]V, len(t.values)+1)
		maps.Copy(values, t.values)
		t.values, t.owned = values, true
	}
	t.values[key] = value
}

func (w *walker) snapshot() state {
	w.steps += (len(w.vars.values) + len(w.facts.values)) / 64 // the cost of the copy that may follow
	w.vars.owned, w.funcs.owned, w.facts.owned = false, false, false
	return w.state
}

// spend counts work, and reports whether the walk may go on.
func (w *walker) spend(steps int) bool {
	if w.steps += steps; w.steps > maxSteps && w.line != "" {
		w.gaps.Unread = append(append(w.gaps.Unread, w.line), w.frames...)
		w.line = ""
	}
	return w.steps <= maxSteps
}

func (w *walker) parse(text string) *syntax.File {
	file, err := Parse(text)
	if err != nil {
		w.gaps.Unread = append(w.gaps.Unread, text)
		return nil
	}
	return file
}

// Parse reads bash within the limits on size and nesting.
func Parse(text string) (*syntax.File, error) {
	if len(text) > maxText {
		return nil, errors.New("too long")
	}
	return syntax.NewParser().Parse(shallowReader{strings.NewReader(text)}, "")
}

// shallowReader stops the parser, which has no limit of its own, before its recursion exhausts the stack.
type shallowReader struct{ *strings.Reader }

func (r shallowReader) Read(p []byte) (int, error) {
	if r.Len() == 0 {
		return 0, io.EOF
	}
	if int64(r.Len()) < r.Size() && runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
		return 0, errors.New("nested too deeply")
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
