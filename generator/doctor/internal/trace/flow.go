package trace

import (
	"math/big"
	"slices"
	"strings"
)

// Kind tells actions apart.
type Kind int

// The kinds of action.
const (
	Print       Kind = iota // Text is written to a stream.
	Exit                    // A script or a subshell exits.
	FailedCheck             // A linter, type checker or test run finds a fault.
	SideEffect              // Some other program is started, or a file is written.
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

// Action is something that the client could notice.
type Action struct {
	Place
	Kind    Kind
	Stream  Stream // Where a print, or the output of a check or of another program, goes.
	Text    string // The printed text, or the check's name.
	Command string // The whole command of a check, as it is written.
	Status  int    // The status of an exit.
	Filter  string // The program that a check is piped to, whose status replaces the check's.

	// Incidental is set in code that logs, or that handles an error of the hook's own, such as a missing program.
	Incidental bool
	// Handled is set if the code tests the status that a check or a helper script ends with.
	Handled bool

	// FinalStatuses are the statuses that the hook may exit with on a path that has this action. The list is empty if
	// no path has the action. A status that another program happens to return counts as 0.
	FinalStatuses []int

	index                     int      // The position in Trace.Actions, and the action's bit in a set of actions.
	sometimesWith, alwaysWith *big.Int // The actions on any path that has this action, and those on all such paths.
}

// AlwaysEndsWith reports whether the hook exits with the given status on every path that has this action.
func (a *Action) AlwaysEndsWith(status int) bool {
	return len(a.FinalStatuses) == 1 && a.FinalStatuses[0] == status
}

// MayBlock reports whether the hook may exit with status 2 on a path that has this action.
func (a *Action) MayBlock() bool {
	return slices.Contains(a.FinalStatuses, 2) || slices.Contains(a.FinalStatuses, Computed)
}

// Precedes reports whether the action comes before the other in the code.
func (a *Action) Precedes(other *Action) bool { return a.index < other.index }

// MayOccurWith reports whether one path may have both actions.
func (a *Action) MayOccurWith(other *Action) bool {
	return a.sometimesWith != nil && a.sometimesWith.Bit(other.index) == 1
}

// Implies reports whether every path that has this action has the other too.
func (a *Action) Implies(other *Action) bool {
	return a.alwaysWith != nil && a.alwaysWith.Bit(other.index) == 1
}

// codePath stands for one or more ways of reaching a point in the code with the same status. Its sets of actions are
// bit sets that copies share, so they are never changed in place.
type codePath struct {
	status    int      // The status of the last command, $? in a shell.
	may, must *big.Int // The actions on any of the ways, and those on all of them.
	inputUsed bool     // Standard input has been read on all of the ways.
}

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
		joined[i].inputUsed = joined[i].inputUsed && cp.inputUsed
	}
	return joined
}

// withStatus returns a copy of the paths in which the last command had the given status.
func withStatus(paths []codePath, status int) []codePath {
	changed := slices.Clone(paths)
	for i := range changed {
		changed[i].status = status
	}
	return join(changed)
}

// splitBySuccess sorts paths by whether the last command succeeded. A path with an unknown status goes both ways.
func splitBySuccess(paths []codePath) (ok, failing []codePath) {
	for _, cp := range paths {
		if cp.status == 0 || cp.status == inherited || cp.status == Computed {
			ok = append(ok, withStatus([]codePath{cp}, 0)...)
		}
		if cp.status == inherited {
			cp.status = failed
		}
		if cp.status != 0 {
			failing = append(failing, cp)
		}
	}
	return ok, failing
}

// tracer is the state that the readers of all languages share.
type tracer struct {
	Trace
	environment Environment
	live        []codePath     // The paths that reach the current statement. There are none in dead code.
	assigned    map[string]int // How often the code assigns each variable.
	steps       int            // How many statements and expressions have been read.
	depth       int            // How many functions and scripts are being read.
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
	if t.exhausted() {
		t.Partial = true
		return false
	}
	return len(t.live) > 0
}

// exhausted reports whether the code has passed the limit on steps or on actions.
func (t *tracer) exhausted() bool { return t.steps > maxSteps || len(t.Actions) > maxActions }

// descend reads a function or a script, unless the calls are nested too deeply.
func (t *tracer) descend(read func()) {
	if t.depth == maxDepth {
		t.Partial = true
		return
	}

	t.depth++
	read()
	t.depth--
}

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

// record adds an action to the trace and to every live path.
func (t *tracer) record(a Action, sc scope) {
	a.index = len(t.Actions)
	a.Handled = sc.handled
	a.Incidental = sc.incidental
	t.Actions = append(t.Actions, &a)

	t.live = slices.Clone(t.live)
	for i, cp := range t.live {
		t.live[i].may = new(big.Int).SetBit(cp.may, a.index, 1)
		t.live[i].must = new(big.Int).SetBit(cp.must, a.index, 1)
	}
}

// print records output, or adds it to the text of the substitution or pipe that captures it.
func (t *tracer) print(at Place, to sink, text string, sc scope) {
	if to.capture == nil {
		text = strings.ReplaceAll(text, payload, Unknown)
		t.record(Action{Place: at, Kind: Print, Stream: to.stream, Text: text}, sc)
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

// exit ends the live paths with each of the statuses in turn, and moves them to the given set.
func (t *tracer) exit(at Place, statuses []int, to *[]codePath, sc scope) {
	before := t.live
	for _, status := range statuses {
		t.live = withStatus(before, status)
		t.record(Action{Place: at, Kind: Exit, Status: status}, sc)
		t.leave(to)
	}
}

// readInput returns all of the current command's standard input. If that is the client's pipe, it also records a second
// read, which gets nothing.
func (t *tracer) readInput(at Place, sc scope) string {
	if sc.stdin != nil {
		return *sc.stdin
	}

	t.ReadsInput = true
	drains := sc.stdout.stream == Discarded // `cat >/dev/null` expects nothing.
	usedUp := len(t.live) > 0 && !slices.ContainsFunc(t.live, func(cp codePath) bool { return !cp.inputUsed })
	if usedUp && !drains {
		t.Rereads = append(t.Rereads, at)
	}

	t.live = slices.Clone(t.live)
	for i := range t.live {
		t.live[i].inputUsed = true
	}
	return payload
}

// noteOpened records a file that the code opens, if that file is the client's input.
func (t *tracer) noteOpened(at Place, file string, sc scope) {
	if file == "/dev/stdin" && sc.stdin == nil {
		t.OpensStdin = append(t.OpensStdin, at)
	}
}

// finish completes the trace after all the code has been read. It tells each action how its paths end, and drops the
// variables that the code or the settings turn out to set.
func (t *tracer) finish() *Trace {
	if t.exhausted() {
		// The paths that were cut short might have done anything.
		t.Skipped = append(t.Skipped, Skipped{Reason: "is too long to follow to its end"})
		t.Actions = nil
	}

	for _, a := range t.Actions {
		for _, cp := range t.live {
			if cp.may.Bit(a.index) == 1 {
				a.addEnding(cp)
			}
		}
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

// addEnding records that the action is on a path that has reached the end of the hook.
func (a *Action) addEnding(cp codePath) {
	status := cp.status
	if status == inherited || status == failed {
		status = 0
	}
	if !slices.Contains(a.FinalStatuses, status) {
		a.FinalStatuses = append(a.FinalStatuses, status)
	}

	if a.sometimesWith == nil {
		a.sometimesWith = cp.may
		a.alwaysWith = cp.must
	}
	a.sometimesWith = new(big.Int).Or(a.sometimesWith, cp.may)
	a.alwaysWith = new(big.Int).And(a.alwaysWith, cp.must)
}
