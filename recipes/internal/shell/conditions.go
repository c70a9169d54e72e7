package shell

import (
	"os"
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
		case expr.Op == syntax.TsNoMatch:
			return -w.matches(w.literal(left), right)
		default:
			return binaryTest(w.literal(left), expr.Op.String(), w.literal(right))
		}
	}
	return Unsure
}

func (w *walker) unaryTest(op, operand string) Status {
	switch {
	case strings.Trim(operand, Unknown) == "" && operand != "":
		return Unsure
	case op == "-n" || op == "-z":
		return StatusOf((operand == "") == (op == "-z"))
	case !slices.Contains([]string{"-e", "-f", "-d"}, op) || w.disturbed || !Known(Join(w.dir, operand)):
		return Unsure
	}
	info, err := os.Stat(Join(w.dir, operand))
	return StatusOf(err == nil && operand != "" && (op == "-e" || info.IsDir() == (op == "-d")))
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
	holds, numeric := map[string]bool{"-eq": a == b, "-ne": a != b, "-lt": a < b, "-le": a <= b, "-gt": a > b, "-ge": a >= b}[op]
	if errA != nil || errB != nil || !numeric {
		return Unsure
	}
	return StatusOf(holds)
}
