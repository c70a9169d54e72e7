package shell

import (
	"maps"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// walker is one reading of a line.
type walker struct {
	state
	budget
	visit Visitor
	gaps  Gaps
	start string // the folder that the line starts in

	depth    int      // how many programs are running, one inside another
	frames   []string // the scripts and functions being run
	tossUp   bool     // the first pass met something that the second must read the other way
	second   bool
	searched bool // a list of files has been read from the disk

	guessed []string // unset variables in the word being expanded
	inWord  bool     // a command substitution is running
	tainted bool     // the word being expanded has read something unknown
}

// state is a value: branches and subshells work on copies.
type state struct {
	dir       string
	dirs      []string // pushd's stack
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
	// supposed is the facts as they would be if the last program, which is unlikely to succeed, did.
	supposed map[string]string
	world
}

// world is the part of the state that outlives a subshell.
type world struct {
	facts     table[string]
	disturbed bool // a program has run whose effect on files is not modelled
	unlisted  bool // a list of files has been left unknown, for want of a search
}

// stream is what a program reads or prints.
type stream struct {
	text       string
	file       string // that it was read from, if any
	candidates string // a list of files, of which the unknown part of the text may hold any
}

// flow says whether statements run, or are being left. Each value leaves more than the one before.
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
		t.values = values
		t.owned = true
	}
	t.values[key] = value
}

func (w *walker) snapshot() state {
	w.steps += (len(w.vars.values) + len(w.facts.values)) / 64 // the cost of the copy that may follow
	w.vars.owned = false
	w.funcs.owned = false
	w.facts.owned = false
	return w.state
}

func (w *walker) pass(file *syntax.File) {
	w.state = state{dir: w.start, stdin: stream{text: Unknown}}
	w.stmts(file.Stmts)
	w.runTraps()
}

// maySearch reports whether the visitor wants lists of files, which are slow to find and to go through.
func (w *walker) maySearch() bool {
	if w.visit.Search == nil || !w.visit.Search() {
		w.unlisted = true
		return false
	}
	w.searched = true
	return true
}
