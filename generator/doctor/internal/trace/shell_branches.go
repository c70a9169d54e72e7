package trace

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"sentinela/internal/sys/regex"
	"sentinela/internal/sys/wordlist"
)

func isPipe(cmd *syntax.BinaryCmd) bool { return cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll }

// pipe reads `x | y`. The output of x becomes the input of y, and the status is that of y.
func (s *shellReader) pipe(cmd *syntax.BinaryCmd, sc scope) {
	output := &capture{depth: sc.depth}
	left := sc
	left.stdout = sink{stream: Captured, capture: output}
	left.tested = true
	left.filter = ""
	// In `npm test | tail` the output is still shown, but the status of the check is lost.
	if name := lastCommand(cmd.Y); isFilter(name) && (sc.stdout.stream != Captured || sc.filter != "") {
		left.filter = name
	}
	if cmd.Op == syntax.PipeAll {
		left.stderr = left.stdout
	}
	s.subshell(func(sub *shellReader) { sub.stmt(cmd.X, left) })

	// The right side is read on every path. Under pipefail, the paths that failed on the left are put back after it.
	right := sc
	right.stdin = &output.text
	var failures []codePath
	if s.pipefail {
		all := s.live
		failures = s.takeFailures()
		// The right side runs even when the left side always fails.
		if len(s.live) == 0 {
			s.live = all
		}
	}

	s.subshell(func(sub *shellReader) { sub.stmt(cmd.Y, right) })
	s.live = join(s.live, failures)
}

// andOr reads `x && y` or `x || y`.
func (s *shellReader) andOr(cmd *syntax.BinaryCmd, sc scope) {
	isOr := cmd.Op == syntax.OrStmt
	// `ruff || flake8` has a fallback, but `ruff || true` and `ruff || exit 1` do not.
	second := lastCommand(cmd.Y)
	hasFallback := isOr && second != "" && !wordlist.Has("true : exit return echo printf", second)

	left := sc
	left.tested = true
	left.optional = sc.optional || hasFallback
	left.handled = sc.handled || hasFallback
	s.stmt(cmd.X, left)

	// The second command runs after a success for &&, and after a failure for ||.
	next, skipped := splitBySuccess(s.live)
	if isOr {
		next, skipped = skipped, next
	}

	right := sc
	// If no path skips the second command, it always runs and is not a branch.
	if len(skipped) > 0 {
		right = sc.branch()
	}
	afterTest := !isOr && (lastCommand(cmd.X) == "" || isTest(lastCommand(cmd.X))) // As in `command -v x && x`.
	right.optional = left.optional || afterTest
	right.incidental = sc.incidental || s.findsSetupError(cmd.X, !isOr)

	s.live = next
	s.stmt(cmd.Y, right)
	s.live = join(s.live, skipped)
}

// condition reads the test of an if or a while, where a failure is expected and dealt with.
func (s *shellReader) condition(cond []*syntax.Stmt, sc scope) {
	sc.tested = true
	sc.handled = true
	sc.optional = true
	s.stmts(cond, sc)
}

// ifClause reads an if, an elif or an else. The arms start from the paths on which the test passed or failed.
func (s *shellReader) ifClause(clause *syntax.IfClause, sc scope) {
	if len(clause.Cond) == 0 { // The clause is an else.
		s.stmts(clause.Then, sc)
		return
	}

	s.condition(clause.Cond, sc)
	ok, bad := splitBySuccess(s.live)
	arm := func(holds bool) scope {
		inner := sc.branch()
		inner.optional = true
		inner.incidental = sc.incidental || s.findsSetupError(clause.Cond[len(clause.Cond)-1], holds)
		return inner
	}

	s.live = ok
	s.stmts(clause.Then, arm(true))
	afterThen := s.live

	if clause.Else == nil {
		// An if whose test fails, and that has no else, succeeds.
		s.live = withStatus(bad, 0)
	} else {
		s.live = bad
		s.ifClause(clause.Else, arm(false))
	}
	s.live = join(afterThen, s.live)
}

// caseClause reads the items of a case that may match its subject.
func (s *shellReader) caseClause(clause *syntax.CaseClause, sc scope) {
	subject := s.expand(clause.Word, sc)
	before := withStatus(s.live, 0)
	inner := sc.branch()
	inner.optional = true

	var after []codePath
	for _, item := range clause.Items {
		possible, certain := caseMatches(item, subject)
		if !possible {
			continue
		}

		s.live = before
		s.stmts(item.Stmts, inner)
		if item.Op != syntax.Break { // The endings ;& and ;;& go on to later items.
			before = join(before, s.live)
			subject = Unknown
		} else if certain {
			before = nil
		}
		after = join(after, s.live)
	}
	s.live = join(after, before)
}

// caseMatches reports whether a case item may match a subject, and whether it must.
func caseMatches(item *syntax.CaseItem, subject string) (possible, certain bool) {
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

// loop reads a loop's body as code that runs once or not at all.
func (s *shellReader) loop(body []*syntax.Stmt, sc scope) {
	s.setStatus(0)
	s.maybe(func() { s.stmts(body, sc.branch()) })
}

// findsSetupError reports whether the given outcome of a test means that the hook itself lacks something. That is so
// when `[ -z "$x" ]` holds, and when `command -v jq` does not.
func (s *shellReader) findsSetupError(test *syntax.Stmt, holds bool) bool {
	const (
		lacks = `^(\[\[?|test) +(-z |! +-[defnrsx] |"?\$#)`
		has   = `^((\[\[?|test) +-[defnrsx] |(command|which|type|hash|cd|mkdir|source|\.) )`
	)

	text := strings.TrimLeft(s.src.of(test), "! ")
	if holds != test.Negated {
		return regex.Matches(text, lacks)
	}
	return regex.Matches(text, has)
}

// lastCommand returns the name of a simple command, or of the last command in a block. It returns "" for any other
// statement, such as [[ ]].
func lastCommand(stmt *syntax.Stmt) string {
	if block, ok := stmt.Cmd.(*syntax.Block); ok && len(block.Stmts) > 0 {
		return lastCommand(block.Stmts[len(block.Stmts)-1])
	}
	if call, ok := stmt.Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 {
		return call.Args[0].Lit()
	}
	return ""
}
