package trace

import (
	"cmp"
	"math/big"
	"slices"
	"strings"

	"sentinela/internal/sys/lists"
)

// Stream is where output goes.
type Stream int

// The streams. The client reads only the first two, so code tests for those with `<= Stderr`.
const (
	Stdout Stream = iota
	Stderr
	Terminal  // The output goes to /dev/tty.
	Discarded // The output goes to /dev/null.
	Captured  // The output goes to a file, a variable or another program.
)

// These negative values stand for exit statuses whose number is not known.
const (
	// Computed is a status that the code works out as it runs.
	Computed = -1 - iota
	// inherited is whatever status some other program returned.
	inherited
	// failed is an inherited status that is known not to be 0, as on the right of `||`.
	failed
)

// Actions are the things that the client could notice, each list in the order in which the code was read.
type Actions struct {
	Prints       []*Action // Text is written to a stream.
	Exits        []*Action // A script or a subshell exits.
	FailedChecks []*Action // A linter, type checker or test run finds a fault.
	SideEffects  []*Action // Some other program is started, or a file is written.
}

// Action is one of the [Actions]. At least one path through the code has it.
type Action struct {
	Place
	Stream  Stream // Where a print, or the output of a check or of another program, goes.
	Text    string // The printed text, or the name of a check or of another program.
	Command string // The whole command of a check, as it is written.
	Status  int    // The status of an exit.
	Filter  string // The program that a check is piped to, whose status replaces the check's.

	// Incidental is set in code that logs, or that handles an error of the hook's own, such as a missing program.
	Incidental bool
	// Handled is set if the code tests the status that a check or a helper script ends with.
	Handled bool

	bit   int        // The action's bit in a set of actions. A later action has a higher one.
	paths []codePath // The paths through the whole hook that have this action.
}

// AlwaysEndsWith reports whether the hook exits with the given status on every path that has this action. A status that
// another program happens to return counts as 0.
func (a *Action) AlwaysEndsWith(status int) bool {
	return !slices.ContainsFunc(a.paths, func(cp codePath) bool { return cp.status != status })
}

// MayBlock reports whether the hook may exit with status 2 on a path that has this action.
func (a *Action) MayBlock() bool {
	return slices.ContainsFunc(a.paths, func(cp codePath) bool { return cp.status == 2 || cp.status == Computed })
}

// Precedes reports whether the action comes before the other in the code.
func (a *Action) Precedes(other *Action) bool { return a.bit < other.bit }

// MayOccurWith reports whether one path may have both actions.
func (a *Action) MayOccurWith(other *Action) bool { return slices.ContainsFunc(a.paths, other.mayBeOn) }

// Implies reports whether every path that has this action has the other too.
func (a *Action) Implies(other *Action) bool {
	return !slices.ContainsFunc(a.paths, func(cp codePath) bool { return cp.must.Bit(other.bit) == 0 })
}

func (a *Action) mayBeOn(cp codePath) bool { return cp.may.Bit(a.bit) == 1 }

// codePath stands for one or more ways of reaching a point in the code with the same status. Its sets of actions are
// bit sets that copies share, so they are never changed in place.
type codePath struct {
	status    int      // The status of the last command, $? in a shell.
	may, must *big.Int // The actions on any of the ways, and those on all of them.
}

// inputUsed is the bit that stands for a read of standard input. The bits of the actions come after it.
const inputUsed = 0

// The limits keep the work small, whatever the code.
const (
	maxPaths   = 32
	maxSteps   = 50_000
	maxActions = 2000
	maxDepth   = 12 // The nesting of function calls and scripts.
)

// join returns the union of sets of paths. Past a limit, all paths with the same status are merged into one, which can
// lose a finding but never invents one.
func join(alternatives ...[]codePath) []codePath {
	paths := slices.Concat(alternatives...)
	crowded := len(paths) > maxPaths

	var joined []codePath
	for _, cp := range paths {
		i := slices.IndexFunc(joined, func(other codePath) bool {
			return other.status == cp.status && (crowded || other.may.Cmp(cp.may) == 0)
		})
		if i < 0 {
			joined = append(joined, cp)
			continue
		}

		joined[i].may = new(big.Int).Or(joined[i].may, cp.may)
		joined[i].must = new(big.Int).And(joined[i].must, cp.must)
	}
	return joined
}

// withStatus returns a copy of the paths in which the last command had the given status. If any old statuses are
// given, only the paths with one of those change.
func withStatus(paths []codePath, status int, old ...int) []codePath {
	changed := slices.Clone(paths)
	for i, cp := range changed {
		if len(old) == 0 || slices.Contains(old, cp.status) {
			changed[i].status = status
		}
	}
	return join(changed)
}

// splitBySuccess sorts paths by whether the last command succeeded. A path with an unknown status goes both ways.
func splitBySuccess(paths []codePath) (ok, failing []codePath) {
	ok = lists.Filter(withStatus(paths, 0, inherited, Computed), func(cp codePath) bool { return cp.status == 0 })
	failing = lists.Filter(withStatus(paths, failed, inherited), func(cp codePath) bool { return cp.status != 0 })
	return ok, failing
}

// tracer is the state that the readers of all languages share.
type tracer struct {
	Trace
	environment      Environment
	live             []codePath     // The paths that reach the current statement. There are none in dead code.
	exited, returned []codePath     // The paths that have left the current process, and the current function.
	assigned         map[string]int // How often the code assigns each variable.
	steps, actions   int            // How many statements and expressions have been read, and actions recorded.
	running          []any          // The functions and scripts that are being read, each as a pointer to its code.
}

func newTracer(command string, env Environment) *tracer {
	return &tracer{
		Trace:       Trace{code: []string{command}},
		environment: env,
		live:        []codePath{{may: new(big.Int), must: new(big.Int)}},
		assigned:    map[string]int{},
	}
}

// step counts a statement, and reports whether to read it: some path must reach it, within the limits.
func (t *tracer) step() bool {
	t.steps++
	return len(t.live) > 0 && !t.exhausted()
}

// exhausted reports whether the code has passed the limit on steps or on actions.
func (t *tracer) exhausted() bool { return t.steps > maxSteps || t.actions > maxActions }

func (t *tracer) setStatus(status int) { t.live = withStatus(t.live, status) }

// maybe reads code that may also be skipped, so the paths that reach the code also continue after it unchanged.
func (t *tracer) maybe(read func()) {
	before := t.live
	read()
	t.live = join(before, t.live)
}

// leave moves the live paths to the set that an exit or a return leads to. The code that follows is dead.
func (t *tracer) leave(to *[]codePath) {
	*to = join(*to, t.live)
	t.live = nil
}

// resume reads code that paths may leave for a set, as they leave a subshell by an exit. They go on after that code.
func (t *tracer) resume(left *[]codePath, read func()) {
	outer := *left
	*left = nil
	read()
	t.live = join(t.live, *left)
	*left = outer
}

// descend reads a function or a script, which a return ends, unless the calls are nested too deeply. A recursive call
// would add nothing new, and is not read.
func (t *tracer) descend(code any, read func()) {
	if len(t.running) == maxDepth {
		t.Partial = true
	} else if !slices.Contains(t.running, code) {
		t.running = append(t.running, code)
		t.resume(&t.returned, read)
		t.running = t.running[:len(t.running)-1]
	}
}

// record adds an action to one of the trace's lists, and to every live path.
func (t *tracer) record(list *[]*Action, a Action, sc scope) {
	if len(t.live) == 0 {
		return
	}

	t.actions++
	a.bit = t.actions
	a.Handled = sc.handled
	a.Incidental = sc.incidental
	*list = append(*list, &a)
	t.mark(a.bit)
}

// mark sets a bit on every live path.
func (t *tracer) mark(bit int) {
	t.live = slices.Clone(t.live)
	for i, cp := range t.live {
		t.live[i].may = new(big.Int).SetBit(cp.may, bit, 1)
		t.live[i].must = new(big.Int).SetBit(cp.must, bit, 1)
	}
}

// print records output, or adds it to the text of the substitution or pipe that captures it.
func (t *tracer) print(at Place, to sink, text string, sc scope) {
	if to.capture == nil {
		text = strings.ReplaceAll(text, payload, Unknown)
		t.record(&t.Prints, Action{Place: at, Stream: to.stream, Text: text}, sc)
		return
	}

	// In $(test -f x && echo yes) the text may or may not be printed.
	if sc.depth > to.capture.depth {
		text = Unknown
	}
	to.capture.text = bounded(to.capture.text + text)
}

// bounded replaces a very long text with [Unknown], so that a text that doubles in each of many calls cannot fill the
// memory.
func bounded(text string) string {
	if len(text) > 64<<10 {
		return Unknown
	}
	return text
}

// exit ends the live paths with each of the statuses in turn. With no status, as in a bare `exit` or `exit $?`, the
// code passes the last status on deliberately, so that status may well be 2.
func (t *tracer) exit(at Place, statuses []int, sc scope) {
	before := t.live
	for _, status := range statuses {
		t.live = withStatus(before, status)
		t.record(&t.Exits, Action{Place: at, Status: status}, sc)
		t.leave(&t.exited)
	}

	t.live = withStatus(t.live, Computed, inherited, failed)
	t.leave(&t.exited)
}

// readInput returns all of the current command's standard input. If that is the client's pipe, it also records a second
// read, which gets nothing.
func (t *tracer) readInput(at Place, sc scope) string {
	if sc.stdin != nil {
		return *sc.stdin
	}

	t.ReadsInput = true
	drains := sc.stdout.stream == Discarded // `cat >/dev/null` expects nothing.
	mayBeUnread := slices.ContainsFunc(t.live, func(cp codePath) bool { return cp.must.Bit(inputUsed) == 0 })
	if len(t.live) > 0 && !mayBeUnread && !drains {
		t.Rereads = append(t.Rereads, at)
	}
	t.mark(inputUsed)
	return payload
}

// noteOpened records a file that the code opens, if that file is the client's input.
func (t *tracer) noteOpened(at Place, file string, sc scope) {
	if file == "/dev/stdin" && sc.stdin == nil {
		t.OpensStdin = append(t.OpensStdin, at)
	}
}

// noteVariable records a read of an environment variable.
func (t *tracer) noteVariable(at Place, name string, sc scope) {
	t.Variables = append(t.Variables, Variable{
		Place: at, Name: name, AssignedTo: sc.assignedTo, Defaulted: sc.defaulted, Fallback: sc.fallback,
	})
}

// finish completes the trace after all the code has been read. It tells each action how its paths end, and drops the
// variables that the code or the settings turn out to set.
func (t *tracer) finish() *Trace {
	if t.exhausted() {
		// The paths that were cut short might have done anything.
		t.Skipped = append(t.Skipped, Skipped{File: cmp.Or(t.Scripts...), Reason: "is too long to follow to its end"})
		t.Actions = Actions{}
		t.Partial = true
	}

	endings := withStatus(join(t.live, t.exited, t.returned), 0, inherited, failed)
	for _, a := range slices.Concat(t.Prints, t.Exits, t.FailedChecks, t.SideEffects) {
		a.paths = lists.Filter(endings, a.mayBeOn)
	}

	t.Variables = slices.DeleteFunc(t.Variables, func(v Variable) bool {
		_, inSettings := t.environment.Env[v.Name]
		return inSettings || t.assigned[v.Name] > 0
	})
	for i, v := range t.Variables {
		// A value that is copied to a variable with a second assignment has another source.
		t.Variables[i].Fallback = v.Fallback || t.assigned[v.AssignedTo] > 1
	}
	return &t.Trace
}
