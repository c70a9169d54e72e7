package trace

import (
	"strings"

	"sentinela/generator/doctor/internal/pattern"

	"mvdan.cc/sh/v3/syntax"
)

func isPipe(cmd *syntax.BinaryCmd) bool { return cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll }

func (s *shell) pipe(cmd *syntax.BinaryCmd, sc scope) {
	output := &capture{depth: sc.depth}
	left := sc
	left.stdout = sink{stream: Kept, capture: output}
	left.tested = true
	left.filter = ""
	if name := lastCommand(cmd.Y); isFilter(name) && (sc.stdout.stream != Kept || sc.filter != "") {
		left.filter = name
	}
	if cmd.Op == syntax.PipeAll {
		left.stderr = left.stdout
	}
	s.subshell(func(sub *shell) { sub.stmt(cmd.X, left) })

	// The right side is read for every run, and under pipefail a failure on the left is then put back.
	right := sc
	right.stdin = &output.text
	var failures []run
	if s.pipefail {
		all := s.now
		failures = s.takeFailures()
		if len(s.now) == 0 {
			s.now = all
		}
	}

	s.subshell(func(sub *shell) { sub.stmt(cmd.Y, right) })
	s.now = join(s.now, failures)
}

// list reads `x && y` or `x || y`.
func (s *shell) list(cmd *syntax.BinaryCmd, sc scope) {
	isOr := cmd.Op == syntax.OrStmt
	hasFallback := isOr && lastCommand(cmd.Y) != "" && !IsOneOf(lastCommand(cmd.Y), "true : exit return echo printf")

	left := sc
	left.tested = true
	left.optional = sc.optional || hasFallback
	left.handled = sc.handled || hasFallback
	s.stmt(cmd.X, left)

	next, skipped := split(s.now)
	if isOr {
		next, skipped = skipped, next
	}

	right := sc
	if len(skipped) > 0 {
		right = sc.branch()
	}
	right.optional = left.optional || !isOr && (lastCommand(cmd.X) == "" || isProbe(lastCommand(cmd.X)))
	right.incidental = sc.incidental || s.findsTrouble(cmd.X, !isOr)

	s.now = next
	s.stmt(cmd.Y, right)
	s.now = join(s.now, skipped)
}

func (s *shell) condition(cond []*syntax.Stmt, sc scope) {
	sc.tested = true
	sc.handled = true
	sc.optional = true
	s.stmts(cond, sc)
}

func (s *shell) ifClause(clause *syntax.IfClause, sc scope) {
	if len(clause.Cond) == 0 { // else
		s.stmts(clause.Then, sc)
		return
	}

	s.condition(clause.Cond, sc)
	ok, bad := split(s.now)
	arm := func(holds bool) scope {
		inner := sc.branch()
		inner.optional = true
		inner.incidental = sc.incidental || s.findsTrouble(clause.Cond[len(clause.Cond)-1], holds)
		return inner
	}

	s.now = ok
	s.stmts(clause.Then, arm(true))
	afterThen := s.now

	if clause.Else == nil {
		s.now = withStatus(bad, 0)
	} else {
		s.now = bad
		s.ifClause(clause.Else, arm(false))
	}
	s.now = join(afterThen, s.now)
}

func (s *shell) caseClause(clause *syntax.CaseClause, sc scope) {
	subject := s.expand(clause.Word, sc)
	before := withStatus(s.now, 0)
	inner := sc.branch()
	inner.optional = true

	var after []run
	for _, item := range clause.Items {
		possible, certain := matches(item, subject)
		if !possible {
			continue
		}

		s.now = before
		s.stmts(item.Stmts, inner)
		if item.Op != syntax.Break { // ;& and ;;& go on to later items
			before = join(before, s.now)
			subject = Unknown
		} else if certain {
			before = nil
		}
		after = join(after, s.now)
	}
	s.now = join(after, before)
}

// matches tells whether a case item may match, and whether it must.
func matches(item *syntax.CaseItem, subject string) (possible, certain bool) {
	for _, glob := range item.Patterns {
		switch text := glob.Lit(); {
		case text == "*", text != "" && text == subject:
			return true, true
		case text == "", !isKnown(subject), strings.ContainsAny(text, `*?[\`):
			possible = true
		}
	}
	return possible, false
}

func (s *shell) loop(body []*syntax.Stmt, sc scope) {
	before := withStatus(s.now, 0)
	s.now = before
	s.stmts(body, sc.branch())
	s.now = join(before, s.now)
}

// findsTrouble reports whether a test that comes out as given means that the hook itself lacks something.
func (s *shell) findsTrouble(test *syntax.Stmt, holds bool) bool {
	const (
		lacks = `^(\[\[?|test) +(-z |! +-[defnrsx] |"?\$#)`
		has   = `^((\[\[?|test) +-[defnrsx] |(command|which|type|hash|cd|mkdir|source|\.) )`
	)

	text := strings.TrimLeft(s.src.text[test.Pos().Offset():test.End().Offset()], "! ")
	if holds != test.Negated {
		return pattern.Get(lacks).MatchString(text)
	}
	return pattern.Get(has).MatchString(text)
}

// lastCommand names a command or, of a block, the last one.
func lastCommand(stmt *syntax.Stmt) string {
	if block, ok := stmt.Cmd.(*syntax.Block); ok && len(block.Stmts) > 0 {
		return lastCommand(block.Stmts[len(block.Stmts)-1])
	}
	if call, ok := stmt.Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 {
		return call.Args[0].Lit()
	}
	return ""
}
