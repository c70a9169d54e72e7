package shell

import (
	"regexp"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"
)

func (w *walker) stmts(stmts []*syntax.Stmt) Status {
	status := Succeeds
	for _, stmt := range stmts {
		if w.flow == running {
			status = w.stmt(stmt)
		}
	}
	return status
}

func (w *walker) stmt(stmt *syntax.Stmt) Status {
	if stmt == nil || !w.spend(1) {
		return Unsure
	}

	switch {
	case stmt.Background:
		w.subshell(func() Status { return w.redirected(stmt) })
		w.last = Succeeds
	case stmt.Negated:
		w.last = -w.redirected(stmt)
	default:
		w.last = w.redirected(stmt)
	}
	return w.last
}

func (w *walker) command(cmd syntax.Command) Status {
	switch cmd := cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		return w.call(cmd)
	case *syntax.BinaryCmd:
		return w.binary(cmd)
	case *syntax.Block:
		return w.stmts(cmd.Stmts)
	case *syntax.Subshell:
		return w.subshell(func() Status { return w.stmts(cmd.Stmts) })
	case *syntax.IfClause:
		return w.ifClause(cmd)
	case *syntax.ForClause:
		return w.forClause(cmd)
	case *syntax.WhileClause:
		return w.whileClause(cmd)
	case *syntax.CaseClause:
		return w.caseItems(w.literal(cmd.Word), cmd.Items)
	case *syntax.FuncDecl:
		if cmd.Name != nil {
			w.funcs.set(cmd.Name.Value, cmd.Body)
		}
	case *syntax.DeclClause:
		w.declare(cmd)
	case *syntax.TestClause:
		return w.testExpr(cmd.X)
	case *syntax.ArithmCmd:
		return w.arithmetic(cmd)
	case *syntax.TimeClause:
		return w.stmt(cmd.Stmt)
	case *syntax.CoprocClause:
		w.subshell(func() Status { return w.stmt(cmd.Stmt) })
	default:
		w.skim(cmd)
		return Unsure
	}
	return Succeeds
}

// branch visits each side that the condition allows, and goes on from one of them.
func (w *walker) branch(condition Status, then, otherwise func() Status) Status {
	switch {
	case w.flow != running:
		return condition
	case condition == Succeeds:
		return then()
	case condition == Fails:
		return otherwise()
	}

	w.tossUp = w.tossUp || condition == Unsure
	taken, other := then, otherwise
	if condition < Unsure || condition == Unsure && w.second {
		taken, other = otherwise, then
	}

	before := w.snapshot()
	if condition == Unlikely && w.supposed != nil {
		w.facts = table[string]{values: w.supposed}
	}
	otherStatus := other()
	afterOther := w.snapshot()

	w.state = before
	status := taken()
	if w.flow > afterOther.flow { // an exit that may not happen must not hide what follows
		w.state = afterOther
		status = otherStatus
	}

	if condition == Unsure || status == otherStatus {
		return status
	}
	return max(Unlikely, min(Likely, status))
}

func (w *walker) binary(cmd *syntax.BinaryCmd) Status {
	right := func() Status { return w.stmt(cmd.Y) }
	switch cmd.Op {
	case syntax.AndStmt:
		return w.branch(w.stmt(cmd.X), right, func() Status { return Fails })
	case syntax.OrStmt:
		return w.branch(w.stmt(cmd.X), func() Status { return Succeeds }, right)
	}

	out := w.capture(func() Status { return w.stmt(cmd.X) })
	return w.subshell(func() Status {
		w.stdin = out
		return right()
	})
}

func (w *walker) subshell(run func() Status) Status {
	outer := w.snapshot()
	w.traps = nil
	status := run()
	w.runTraps()

	outer.world = w.world
	outer.stdout = w.stdout
	w.state = outer
	return status
}

// capture runs a subshell and returns what it prints.
func (w *walker) capture(run func() Status) stream {
	restore := w.divert(true)
	w.last = w.subshell(run)
	return restore()
}

// divert starts a new standard output. The function that it returns puts the old one back, and returns the new.
func (w *walker) divert(capturing bool) (restore func() stream) {
	outer := w.stdout
	wasCapturing := w.capturing
	w.stdout = stream{}
	w.capturing = capturing

	return func() stream {
		printed := w.stdout
		w.stdout = outer
		w.capturing = wasCapturing
		return printed
	}
}

func (w *walker) runTraps() {
	traps := w.traps
	w.traps = nil
	for _, trap := range traps {
		w.flow = running
		w.source(trap)
	}
}

func (w *walker) ifClause(clause *syntax.IfClause) Status {
	if clause == nil {
		return Succeeds
	}

	then := func() Status { return w.stmts(clause.Then) }
	otherwise := func() Status { return w.ifClause(clause.Else) }
	return w.branch(w.stmts(clause.Cond), then, otherwise)
}

func (w *walker) caseItems(subject string, items []*syntax.CaseItem) Status {
	if len(items) == 0 {
		return Succeeds
	}

	matched := Fails
	for _, word := range items[0].Patterns {
		matched = max(matched, w.matches(subject, word))
	}

	then := func() Status {
		status := w.stmts(items[0].Stmts)
		if items[0].Op != syntax.Break { // ;& and ;;& go on to the next item
			return w.caseItems(Unknown, items[1:])
		}
		return status
	}
	otherwise := func() Status { return w.caseItems(subject, items[1:]) }
	return w.branch(matched, then, otherwise)
}

func (w *walker) matches(subject string, word *syntax.Word) Status {
	glob := w.expand(word, expand.Pattern)
	if glob == "*" {
		return Succeeds
	}

	expr, err := pattern.Regexp(glob, pattern.EntireString)
	if err != nil || !Known(subject+glob) || len(glob) > 1000 || !w.spend(10) {
		return Unsure
	}
	matched, err := regexp.MatchString(expr, subject)
	if err != nil {
		return Unsure
	}
	return StatusOf(matched)
}
