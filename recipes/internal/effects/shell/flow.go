package shell

import (
	"regexp"
	"slices"
	"strings"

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
	run := func() Status { return w.redirected(stmt.Redirs, func() Status { return w.command(stmt.Cmd) }) }
	switch {
	case stmt.Background:
		w.subshell(run)
		w.last = Succeeds
	case stmt.Negated:
		w.last = -run()
	default:
		w.last = run()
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
	otherStatus := other()
	afterOther := w.snapshot()
	w.state = before
	status := taken()
	if w.flow > afterOther.flow { // an exit that may not happen must not hide what follows
		w.state, status = afterOther, otherStatus
	}
	if condition == Unsure {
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
	outer.world, outer.stdout = w.world, w.stdout
	w.state = outer
	return status
}

// capture runs a subshell and returns what it prints.
func (w *walker) capture(run func() Status) stream {
	stdout, capturing := w.stdout, w.capturing
	w.stdout, w.capturing = stream{}, true
	status := w.subshell(run)
	out := w.stdout
	w.stdout, w.capturing, w.last = stdout, capturing, status
	return out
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
	return w.branch(w.stmts(clause.Cond), func() Status { return w.stmts(clause.Then) }, func() Status { return w.ifClause(clause.Else) })
}

// iterate runs a loop's body once and reports whether the loop goes on.
func (w *walker) iterate(body []*syntax.Stmt) bool {
	w.stmts(body)
	goOn := w.flow < breaking
	if w.flow <= breaking {
		w.flow = running
	}
	return goOn && w.spend(1)
}

func (w *walker) forClause(clause *syntax.ForClause) Status {
	loop, overWords := clause.Loop.(*syntax.WordIter)
	if !overWords {
		w.skim(clause.Loop)
		w.iterate(clause.Do)
		return Likely
	}
	items := w.params
	if loop.InPos.IsValid() {
		items = w.fields(loop.Items...)
	}
	if len(items) > maxIterations {
		items = append(items[:maxIterations:maxIterations], Unknown)
	}
	for _, item := range items {
		if w.setVar(loop.Name.Value, item); !w.iterate(clause.Do) {
			break
		}
	}
	return Likely
}

func (w *walker) whileClause(clause *syntax.WhileClause) Status {
	const idleRounds = 10 // a loop that consumes no input or argument may well be endless
	for round, idle, goOn := 0, 0, true; goOn && round < maxIterations && idle < idleRounds; round++ {
		left := len(w.stdin.text) + len(w.params)
		condition := w.stmts(clause.Cond)
		if clause.Until {
			condition = -condition
		}
		goOn = false
		w.branch(condition, func() Status {
			goOn = w.iterate(clause.Do) && condition == Succeeds
			return Likely
		}, func() Status { return Succeeds })
		if left == len(w.stdin.text)+len(w.params) {
			idle++
		}
	}
	return Likely
}

func (w *walker) caseItems(subject string, items []*syntax.CaseItem) Status {
	if len(items) == 0 {
		return Succeeds
	}
	matched := Fails
	for _, word := range items[0].Patterns {
		matched = max(matched, w.matches(subject, word))
	}
	rest := func() Status { return w.caseItems(subject, items[1:]) }
	return w.branch(matched, func() Status {
		status := w.stmts(items[0].Stmts)
		if items[0].Op != syntax.Break {
			return w.caseItems(Unknown, items[1:])
		}
		return status
	}, rest)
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

// enter runs a script or function, unless that is recursion or too deep.
func (w *walker) enter(frame string, run func() Status) Status {
	first := slices.Index(w.frames, frame)
	if first >= 0 && slices.Contains(w.frames[first+1:], frame) {
		return Likely
	}
	if len(w.frames) == maxDepth {
		w.gaps.TooDeep = true
		return Unsure
	}
	w.frames = append(w.frames, frame)
	defer func() { w.frames = w.frames[:len(w.frames)-1] }()
	return run()
}

// source runs text in the current shell.
func (w *walker) source(text string) Status {
	if !w.spend(len(text) / 64) {
		return Unsure
	}
	file := w.parse(text)
	if file == nil {
		return Unsure
	}
	return w.enter(text, func() Status { return w.stmts(file.Stmts) })
}

// withParams runs a function's body or a sourced file, from which "return" comes back.
func (w *walker) withParams(params []string, run func() Status) Status {
	outer, mayReturn := w.params, w.mayReturn
	w.params, w.mayReturn = params, true
	status := run()
	if w.params, w.mayReturn = outer, mayReturn; w.flow == returning {
		w.flow = running
	}
	return status
}

func (w *walker) function(name string, body *syntax.Stmt, args []string) Status {
	outer := w.snapshot().vars
	status := w.withParams(args, func() Status {
		return w.enter(name+" "+strings.Join(args, " "), func() Status { return w.stmt(body) })
	})
	for name, v := range w.vars.values {
		if v.Local {
			w.vars.set(name, outer.values[name])
		}
	}
	return status
}

// newShell runs text in a child shell, which inherits only what is exported.
func (w *walker) newShell(text, name string, params []string) Status {
	return w.subshell(func() Status {
		for name, v := range w.vars.values {
			if !v.Exported && v.IsSet() {
				w.vars.set(name, expand.Variable{})
			}
		}
		w.name, w.params, w.sourced, w.mayReturn = name, params, "", false
		return w.source(text)
	})
}
