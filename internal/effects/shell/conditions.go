package shell

import (
	"cmp"
	"os"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// test decides the arguments of test or [. As in POSIX, the number of arguments says how to read them.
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
			w.visitUnevaluated(expr)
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

// matchesRegexp decides [[ subject =~ word ]]. Quoted parts of the word are literal text, which is not modelled.
func (w *walker) matchesRegexp(subject string, word *syntax.Word) Status {
	text := w.literal(word)
	quoted := slices.ContainsFunc(word.Parts, func(part syntax.WordPart) bool {
		_, single := part.(*syntax.SglQuoted)
		_, double := part.(*syntax.DblQuoted)
		return single || double
	})

	if quoted || !w.spend(20+len(subject)/64) {
		return Unsure
	}
	return matchStatus(posixRegexp(cmp.Or(word.Lit(), text), true), subject)
}

// arithmetic decides (( )).
func (w *walker) arithmetic(cmd *syntax.ArithmCmd) Status {
	value := w.literal(&syntax.Word{Parts: []syntax.WordPart{&syntax.ArithmExp{X: cmd.X}}})
	if Known(value) {
		return StatusOf(value != "0")
	}
	w.visitUnevaluated(cmd)
	return Unsure
}

// unaryTest decides -n and -z, and asks the disk for -e, -f and -d. Any other test is unsure.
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
	// An earlier program may have made a missing file. A file that exists is taken to stay, since otherwise
	// make; [ -f .env ] || cp .env.example .env would seem to overwrite it.
	if !holds && w.diskMayDiffer {
		return Unsure
	}
	return StatusOf(holds)
}

// binaryTest decides a comparison of two strings or two integers. Each operator is handled with its negation.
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
	case "-eq", "-ne":
		return StatusOf((a == b) == (op == "-eq"))
	case "-lt", "-ge":
		return StatusOf((a < b) == (op == "-lt"))
	case "-gt", "-le":
		return StatusOf((a > b) == (op == "-gt"))
	}
	return Unsure
}
