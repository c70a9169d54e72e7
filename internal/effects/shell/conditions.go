package shell

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// test decides the arguments of test or [.
func (w *walker) test(args []string) Status {
	switch {
	case len(args) == 0:
		return Fails
	case len(args) == 1:
		return w.unaryTest("-n", args[0])
	case args[0] == "!" && len(args) <= 4:
		return -w.test(args[1:])
	case len(args) == 2:
		return w.unaryTest(args[0], args[1])
	case len(args) == 3:
		return binaryTest(args[0], args[1], args[2])
	case len(args) >= 100 || slices.Contains(args, "("):
		return Unsure
	}

	if i := slices.Index(args, "-o"); i > 0 {
		return max(w.test(args[:i]), w.test(args[i+1:]))
	}
	if i := slices.Index(args, "-a"); i > 0 {
		return min(w.test(args[:i]), w.test(args[i+1:]))
	}
	return Unsure
}

// testExpr decides the inside of [[ ]].
func (w *walker) testExpr(expr syntax.TestExpr) Status {
	switch expr := expr.(type) {
	case *syntax.Word:
		return w.unaryTest("-n", w.literal(expr))
	case *syntax.ParenTest:
		return w.testExpr(expr.X)
	case *syntax.UnaryTest:
		if word, ok := expr.X.(*syntax.Word); ok && expr.Op != syntax.TsNot {
			return w.unaryTest(expr.Op.String(), w.literal(word))
		}
		return -w.testExpr(expr.X)
	case *syntax.BinaryTest:
		left, leftIsWord := expr.X.(*syntax.Word)
		right, rightIsWord := expr.Y.(*syntax.Word)
		switch {
		case expr.Op == syntax.AndTest:
			return min(w.testExpr(expr.X), w.testExpr(expr.Y))
		case expr.Op == syntax.OrTest:
			return max(w.testExpr(expr.X), w.testExpr(expr.Y))
		case !leftIsWord || !rightIsWord:
			w.skim(expr)
		case expr.Op == syntax.TsMatch || expr.Op == syntax.TsMatchShort:
			return w.matches(w.literal(left), right)
		case expr.Op == syntax.TsReMatch:
			return w.matchesRegexp(w.literal(left), right)
		case expr.Op == syntax.TsNoMatch:
			return -w.matches(w.literal(left), right)
		default:
			return binaryTest(w.literal(left), expr.Op.String(), w.literal(right))
		}
	}
	return Unsure
}

func (w *walker) matchesRegexp(subject string, word *syntax.Word) Status {
	text := w.literal(word)
	quoted := slices.ContainsFunc(word.Parts, func(part syntax.WordPart) bool {
		_, single := part.(*syntax.SglQuoted)
		_, double := part.(*syntax.DblQuoted)
		return single || double
	})

	expr, valid := posixRegexp(cmp.Or(word.Lit(), text), true)
	if !valid || quoted || !Known(subject+text) || !w.spend(20+len(subject)/64) {
		return Unsure
	}
	return StatusOf(expr.MatchString(subject))
}

// arithmetic decides (( )).
func (w *walker) arithmetic(cmd *syntax.ArithmCmd) Status {
	value := w.literal(&syntax.Word{Parts: []syntax.WordPart{&syntax.ArithmExp{X: cmd.X}}})
	if Known(value) {
		return StatusOf(value != "0")
	}
	w.skim(cmd)
	return Unsure
}

func (w *walker) unaryTest(op, operand string) Status {
	switch {
	case strings.Trim(operand, Unknown) == "" && operand != "":
		return Unsure
	case op == "-n" || op == "-z":
		return StatusOf((operand == "") == (op == "-z"))
	case !slices.Contains([]string{"-e", "-f", "-d"}, op) || !Known(Join(w.dir, operand)):
		return Unsure
	}

	info, err := os.Stat(Join(w.dir, operand))
	holds := err == nil && operand != "" && (op == "-e" || info.IsDir() == (op == "-d"))
	switch {
	case !w.disturbed:
		return StatusOf(holds)
	case !holds:
		return Unsure // an earlier program may have made it
	}

	// make; [ -f .env ] || cp .env.example .env
	// The first pass takes the file to be still there. The second takes it to be gone, so nothing can harm it.
	w.tossUp = true
	if !w.second {
		return Succeeds
	}
	w.facts.set("gone:"+filepath.Clean(Join(w.dir, operand)), "")
	return Unlikely
}

func (w *walker) takenAsGone(path string) bool {
	if !w.second {
		return false
	}
	_, gone := w.facts.values["gone:"+filepath.Clean(path)]
	return gone
}

func binaryTest(left, op, right string) Status {
	if !Known(left + right) {
		return Unsure
	}
	if op == "=" || op == "==" || op == "!=" {
		return StatusOf((left == right) == (op != "!="))
	}

	a, errA := strconv.Atoi(left)
	b, errB := strconv.Atoi(right)
	if errA != nil || errB != nil {
		return Unsure
	}

	switch op {
	case "-eq":
		return StatusOf(a == b)
	case "-ne":
		return StatusOf(a != b)
	case "-lt":
		return StatusOf(a < b)
	case "-le":
		return StatusOf(a <= b)
	case "-gt":
		return StatusOf(a > b)
	case "-ge":
		return StatusOf(a >= b)
	}
	return Unsure
}
