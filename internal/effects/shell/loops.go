package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// iterate runs a loop's body once and reports whether the loop goes on.
func (w *walker) iterate(body []*syntax.Stmt) bool {
	w.stmts(body)

	goesOn := w.flow < breaking
	if w.flow <= breaking {
		w.flow = running
	}
	return goesOn && w.spend(1)
}

// forClause runs a for loop once for each of its words. The body of for ((...)) runs once, with its counters unknown.
func (w *walker) forClause(clause *syntax.ForClause) Status {
	loop, overWords := clause.Loop.(*syntax.WordIter)
	if !overWords {
		w.visitUnevaluated(clause.Loop)
		w.iterate(clause.Do)
		return Likely
	}

	// A loop with no "in", as in for arg; do, goes over the positional parameters.
	items := w.params
	if loop.InPos.IsValid() {
		items = w.fields(loop.Items...)
	}
	for i, item := range items {
		// Past the limit, one iteration with an unknown item stands for all the rest.
		standsForRest := i == maxIterations && !w.maySearch()
		if standsForRest {
			item = Unknown
		}

		w.setVar(loop.Name.Value, item)
		if !w.iterate(clause.Do) || standsForRest {
			break
		}
	}
	return Likely
}

// whileClause runs a while or until loop for as long as its condition is certain, within the limits.
func (w *walker) whileClause(clause *syntax.WhileClause) Status {
	const maxIdle = 10 // A loop that consumes no input or argument may well be endless.

	idle := 0
	for round := 1; ; round++ {
		before := w.snapshot()
		if !w.whileRound(clause) {
			return Likely
		}

		if len(w.stdin.text)+len(w.params) == len(before.stdin.text)+len(before.params) {
			idle++
		}
		if idle == maxIdle || round == maxIterations && !w.maySearch() {
			// One more round, in which whatever changes is unknown, stands for all the rest.
			w.forgetChangesSince(before)
			w.whileRound(clause)
			return Likely
		}
	}
}

// whileRound tests a loop's condition, runs its body, and reports whether another round is certain.
func (w *walker) whileRound(clause *syntax.WhileClause) (goesOn bool) {
	condition := w.stmts(clause.Cond)
	if clause.Until {
		condition = -condition
	}

	body := func() Status {
		goesOn = w.iterate(clause.Do) && condition == Succeeds
		return Likely
	}
	w.branch(condition, body, func() Status { return Succeeds })
	return goesOn
}

// forgetChangesSince makes every variable, input and parameter unknown that differs from an earlier state.
func (w *walker) forgetChangesSince(before state) {
	for name, variable := range w.vars.values {
		if variable.Str != before.vars.values[name].Str {
			w.setVar(name, Unknown)
		}
	}
	if w.stdin != before.stdin {
		w.stdin = stream{text: Unknown}
	}
	if !slices.Equal(w.params, before.params) {
		w.params = []string{Unknown}
	}
}
