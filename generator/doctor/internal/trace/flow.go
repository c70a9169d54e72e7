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
	Print Kind = iota
	Exit
	FailedCheck // a linter, type checker or test run finds a fault
	Work        // some other program is started, or a file written
)

// Stream is where output goes.
type Stream int

// The streams.
const (
	Stdout Stream = iota
	Stderr
	Terminal // /dev/tty
	Nowhere  // /dev/null
	Kept     // a file, a variable or another program
)

// Statuses that are not numbers.
const (
	// Computed is a status that the code works out as it runs.
	Computed = -1 - iota
	// inherited is whatever some program returned, and failed the same when it is known not to be 0.
	inherited
	failed
)

// Action is something that the client could notice.
type Action struct {
	Place
	Kind   Kind
	Stream Stream // of a print, or of a check's output
	Text   string // what is printed, or the check's name
	Status int    // of an exit
	Filter string // the program that a check is piped to, whose status replaces the check's

	// Incidental is set in code that logs, or that deals with the hook's own trouble, such as a missing program.
	Incidental bool
	// Handled is set if the code tests the status that a check or a helper script ends with.
	Handled bool

	// Ends are the statuses that the hook may exit with on a run that has this action.
	// What another program happens to return counts as 0.
	Ends []int

	index          int
	beside, always *big.Int
}

// EndsOnly reports whether every run with this action ends in the given status.
func (a *Action) EndsOnly(status int) bool { return len(a.Ends) == 1 && a.Ends[0] == status }

// MayBlock reports whether a run with this action may end in status 2.
func (a *Action) MayBlock() bool {
	return slices.Contains(a.Ends, 2) || slices.Contains(a.Ends, Computed)
}

// Precedes reports whether the action comes before the other in the code.
func (a *Action) Precedes(other *Action) bool { return a.index < other.index }

// Beside reports whether one run may have both actions.
func (a *Action) Beside(other *Action) bool { return a.beside != nil && a.beside.Bit(other.index) == 1 }

// Implies reports whether every run with this action has the other too.
func (a *Action) Implies(other *Action) bool {
	return a.always != nil && a.always.Bit(other.index) == 1
}

// run stands for the ways of reaching a point in the code with one status. Its sets are never changed in place.
type run struct {
	status    int
	may, must *big.Int // the actions on any of those ways, and on all
	inputUsed bool     // on all
}

// The limits keep the work small, whatever the code.
const (
	maxRuns    = 32
	maxSteps   = 50_000
	maxActions = 2000
	maxDepth   = 12 // of functions and scripts
)

// join unites alternatives. Past a limit, those with one status become one, which loses findings and invents none.
func join(alternatives ...[]run) []run {
	runs := slices.Concat(alternatives...)
	crowded := len(runs) > maxRuns

	var joined []run
	for _, r := range runs {
		i := slices.IndexFunc(joined, func(other run) bool {
			return other.status == r.status && (crowded || other.may.Cmp(r.may) == 0)
		})
		if i < 0 {
			joined = append(joined, r)
			continue
		}

		joined[i].may = new(big.Int).Or(joined[i].may, r.may)
		joined[i].must = new(big.Int).And(joined[i].must, r.must)
		joined[i].inputUsed = joined[i].inputUsed && r.inputUsed
	}
	return joined
}

func withStatus(runs []run, status int) []run {
	changed := slices.Clone(runs)
	for i := range changed {
		changed[i].status = status
	}
	return join(changed)
}

// split sorts runs by whether the last command succeeded. One with an unknown status goes both ways.
func split(runs []run) (ok, bad []run) {
	for _, r := range runs {
		switch r.status {
		case 0:
			ok = append(ok, r)
		case inherited:
			ok = append(ok, withStatus([]run{r}, 0)...)
			bad = append(bad, withStatus([]run{r}, failed)...)
		case Computed:
			ok = append(ok, withStatus([]run{r}, 0)...)
			bad = append(bad, r)
		default:
			bad = append(bad, r)
		}
	}
	return ok, bad
}

// tracer is the state that the readers of all languages share.
type tracer struct {
	Trace
	world    World
	now      []run // empty in code that is never reached
	assigned map[string]int
	steps    int
	depth    int
}

func newTracer(command string, world World) *tracer {
	return &tracer{
		Trace:    Trace{code: []string{command}},
		world:    world,
		now:      []run{{may: new(big.Int), must: new(big.Int)}},
		assigned: map[string]int{},
	}
}

// step reports whether the next statement is worth reading.
func (t *tracer) step() bool {
	t.steps++
	if t.exhausted() {
		t.Partial = true
		return false
	}
	return len(t.now) > 0
}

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

func (t *tracer) setStatus(status int) { t.now = withStatus(t.now, status) }

// leave moves the current runs to where an exit or a return leads.
func (t *tracer) leave(to *[]run) {
	*to = join(*to, t.now)
	t.now = nil
}

func (t *tracer) act(a Action, sc scope) {
	a.index = len(t.Actions)
	a.Handled = sc.handled
	a.Incidental = sc.incidental
	t.Actions = append(t.Actions, &a)

	t.now = slices.Clone(t.now)
	for i, r := range t.now {
		t.now[i].may = new(big.Int).SetBit(r.may, a.index, 1)
		t.now[i].must = new(big.Int).SetBit(r.must, a.index, 1)
	}
}

func (t *tracer) print(at Place, to sink, text string, sc scope) {
	if to.capture == nil {
		t.act(Action{Place: at, Kind: Print, Stream: to.stream, Text: strings.ReplaceAll(text, payload, Unknown)}, sc)
		return
	}

	if sc.depth > to.capture.depth {
		text = Unknown
	}
	to.capture.text = bounded(to.capture.text + text)
}

// bounded keeps a text that doubles in a loop of calls from filling the memory.
func bounded(text string) string {
	if len(text) > 64<<10 {
		return Unknown
	}
	return text
}

// exit ends the current runs with any of the statuses.
func (t *tracer) exit(at Place, statuses []int, to *[]run, sc scope) {
	before := t.now
	for _, status := range statuses {
		t.now = withStatus(before, status)
		t.act(Action{Place: at, Kind: Exit, Status: status}, sc)
		t.leave(to)
	}
}

// readInput returns all of the current command's standard input.
func (t *tracer) readInput(at Place, sc scope) string {
	if sc.stdin != nil {
		return *sc.stdin
	}

	t.ReadsInput = true
	drains := sc.stdout.stream == Nowhere
	if len(t.now) > 0 && !drains && !slices.ContainsFunc(t.now, func(r run) bool { return !r.inputUsed }) {
		t.Rereads = append(t.Rereads, at)
	}

	t.now = slices.Clone(t.now)
	for i := range t.now {
		t.now[i].inputUsed = true
	}
	return payload
}

func (t *tracer) finish() *Trace {
	if t.exhausted() {
		// The runs that were cut short might have done anything.
		t.Skipped = append(t.Skipped, Skipped{Reason: "is too long to follow to its end"})
		t.Actions = nil
	}

	for _, a := range t.Actions {
		for _, r := range t.now {
			if r.may.Bit(a.index) == 1 {
				a.endWith(r)
			}
		}
	}

	t.Variables = slices.DeleteFunc(t.Variables, func(v Variable) bool {
		_, inSettings := t.world.Env[v.Name]
		return inSettings || t.assigned[v.Name] > 0
	})
	for i, v := range t.Variables {
		t.Variables[i].Fallback = v.Fallback || t.assigned[v.Holder] > 1
	}
	return &t.Trace
}

func (a *Action) endWith(r run) {
	status := r.status
	if status == inherited || status == failed {
		status = 0
	}
	if !slices.Contains(a.Ends, status) {
		a.Ends = append(a.Ends, status)
	}

	if a.beside == nil {
		a.beside = r.may
		a.always = r.must
	}
	a.beside = new(big.Int).Or(a.beside, r.may)
	a.always = new(big.Int).And(a.always, r.must)
}
