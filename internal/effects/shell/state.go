package shell

import (
	"maps"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// walker is the interpreter for one walk of a line. Its embedded state is saved and restored around branches and
// subshells, and its other fields last for the whole walk.
type walker struct {
	inZsh bool // The text that is being followed runs in zsh.

	state
	budget
	visit Visitor
	gaps  Gaps
	start string // This is the folder that the line starts in.

	depth           int      // This counts the programs that are running, one inside another.
	frames          []string // These are the scripts and functions that are running, outermost first.
	needsSecondPass bool     // The first pass met a choice that the second pass must make the other way.
	isSecondPass    bool     // The second pass is running.
	searched        bool     // A list of files has been read from the disk.

	expectedVars   []string // These variables of the current word may be set in the agent's shell, though not in ours.
	inSubstitution bool     // A command substitution is running.
	readUnknown    bool     // The word that is being expanded has read something unknown.
}

// state is the state of the shell at one point in the line. It is a value, so that branches and subshells can work on
// copies, which [walker.snapshot] makes.
type state struct {
	dir       string
	dirs      []string // This is the stack of pushd.
	vars      cowMap[expand.Variable]
	funcs     cowMap[*syntax.Stmt]
	name      string   // This is $0.
	sourced   string   // This is the file that source is reading.
	mayReturn bool     // A function or a sourced file is running.
	params    []string // These are $1, $2 and so on.
	traps     []string // These scripts run when the shell exits.
	last      Status   // This is $?.
	flow      flow
	stdin     stream
	stdout    stream
	capturing bool       // Something reads stdout, so printed text is kept.
	redirects []Redirect // These are the redirections in force, outermost first.
	// factsOnSuccess holds the facts as they would be if the last program, which is unlikely to succeed, did succeed.
	factsOnSuccess map[string]string
	sharedState
}

// sharedState is the part of the state that outlives a subshell.
type sharedState struct {
	facts         cowMap[string] // These come from [Command.Record], and from the files that the line writes.
	diskMayDiffer bool           // A program has run whose effect on files is not modelled.
}

// These prefixes start the keys of the facts that the walk itself records. A clean path follows each.
const (
	writtenKey  = "file:"     // The value is the text that last replaced the file's content.
	appendedKey = "appended:" // The value is the text that has been appended since.
)

// stream is what a program reads or prints.
type stream struct {
	text string
	file string // This is the file that the text was read from, if any.
}

// flow says whether statements run, or are skipped after continue, break, return or exit. A greater value skips more.
type flow int

const (
	running flow = iota
	continuing
	breaking
	returning
	exiting
)

// cowMap is a map that is copied on the first write after a snapshot, which makes snapshots cheap.
type cowMap[V any] struct {
	values map[string]V
	owned  bool // No snapshot shares the map, so it may be changed in place.
}

func (t *cowMap[V]) set(key string, value V) {
	if !t.owned {
		values := make(map[string]V, len(t.values)+1)
		maps.Copy(values, t.values)
		t.values = values
		t.owned = true
	}
	t.values[key] = value
}

// snapshot returns a copy of the state that later changes do not affect.
func (w *walker) snapshot() state {
	w.steps += (len(w.vars.values) + len(w.facts.values)) / 64 // This pays for the copy that may follow.
	w.vars.owned = false
	w.funcs.owned = false
	w.facts.owned = false
	return w.state
}

// pass interprets the whole line once, from a fresh state.
func (w *walker) pass(file *syntax.File) {
	w.state = state{dir: w.start, stdin: stream{text: Unknown}}
	w.stmts(file.Stmts)
	w.runTraps()
}

// maySearch reports whether the visitor wants lists of files, which are slow to find and to go through. It records the
// answer, so call it only when such a list is needed.
func (w *walker) maySearch() bool {
	w.searched = w.visit.Search != nil && w.visit.Search()
	return w.searched
}
