package shell

import (
	"regexp"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"
)

// stmts runs a list of statements, up to any break, continue, return or exit, and returns the last status.
func (w *walker) stmts(stmts []*syntax.Stmt) Status {
	status := Succeeds
	for _, stmt := range stmts {
		if w.flow == running {
			status = w.stmt(stmt)
		}
	}
	return status
}

// stmt runs one statement, with its "!" or "&", and sets $?.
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

// command runs a simple or a compound command.
func (w *walker) command(cmd syntax.Command) Status {
	switch cmd := cmd.(type) {
	case nil: // The statement has only redirections, as in >file.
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
		// A command such as let is not evaluated, but may still run substitutions and assign variables.
		w.visitUnevaluated(cmd)
		return Unsure
	}
	return Succeeds
}

// branch runs each side of a condition that is possible, and carries on with the state that one side leaves. That side
// is the likelier one or, if the condition is [Unsure], "then" on the first pass and "otherwise" on the second.
func (w *walker) branch(condition Status, then, otherwise func() Status) Status {
	switch {
	case w.flow != running:
		return condition
	case condition == Succeeds:
		return then()
	case condition == Fails:
		return otherwise()
	}

	w.needsSecondPass = w.needsSecondPass || condition == Unsure
	taken, other := then, otherwise
	if condition < Unsure || condition == Unsure && w.isSecondPass {
		taken, other = otherwise, then
	}

	// The other side runs first, so that the visitor sees its commands, and then its changes are discarded.
	before := w.snapshot()
	if condition == Unlikely && w.factsOnSuccess != nil {
		w.facts = cowMap[string]{values: w.factsOnSuccess}
	}
	otherStatus := other()
	afterOther := w.snapshot()

	w.state = before
	status := taken()
	// An exit that may not happen must not hide what follows, as in make && exit; git push.
	if w.flow > afterOther.flow {
		w.state = afterOther
		status = otherStatus
	}

	if condition == Unsure || status == otherStatus {
		return status
	}
	// The sides disagree and either may run, so the result is not certain.
	return max(Unlikely, min(Likely, status))
}

// binary runs "&&", "||" or a pipe.
func (w *walker) binary(cmd *syntax.BinaryCmd) Status {
	right := func() Status { return w.stmt(cmd.Y) }
	switch cmd.Op {
	case syntax.AndStmt:
		return w.branch(w.stmt(cmd.X), right, func() Status { return Fails })
	case syntax.OrStmt:
		return w.branch(w.stmt(cmd.X), func() Status { return Succeeds }, right)
	}

	// Each side of a pipe runs in a subshell, and the right side reads what the left side printed.
	out := w.capture(func() Status { return w.stmt(cmd.X) })
	return w.subshell(func() Status {
		w.stdin = out
		return right()
	})
}

// subshell calls run as a child shell would: only its output and its effects on files and facts are kept.
func (w *walker) subshell(run func() Status) Status {
	outer := w.snapshot()
	w.traps = nil
	status := run()
	w.runTraps()

	outer.sharedState = w.sharedState
	outer.stdout = w.stdout
	w.state = outer
	return status
}

// capture runs a subshell and returns what it prints.
func (w *walker) capture(run func() Status) stream {
	restore := w.divertOutput(true)
	w.last = w.subshell(run)
	return restore()
}

// divertOutput starts a new standard output. The function that it returns puts the old output back, and returns what
// was printed in between.
func (w *walker) divertOutput(capturing bool) (restore func() stream) {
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

// runTraps runs the scripts given to trap, as if the shell were exiting. Every signal is taken to arrive.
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

// caseItems runs the items of a case statement as a chain of if and else.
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
		if items[0].Op != syntax.Break { // The terminators ;& and ;;& go on to the next item.
			return w.caseItems(Unknown, items[1:])
		}
		return status
	}
	otherwise := func() Status { return w.caseItems(subject, items[1:]) }
	return w.branch(matched, then, otherwise)
}

// matches decides whether the subject matches a glob pattern, as in case and [[ a == b* ]].
func (w *walker) matches(subject string, word *syntax.Word) Status {
	glob := w.expand(word, expand.Pattern)
	if glob == "*" {
		return Succeeds
	}

	expr, err := pattern.Regexp(glob, pattern.EntireString)
	if err != nil || len(glob) > 1000 || !w.spend(10) {
		return Unsure
	}
	compiled, _ := regexp.Compile(expr)
	return matchStatus(compiled, subject)
}
