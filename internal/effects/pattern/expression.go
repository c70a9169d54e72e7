package pattern

import (
	"slices"
	"strings"
)

// sameCommand matches the text between two words of one command.
const sameCommand = `[^;&|]*`

// Expression returns an extended regular expression for the command lines, as JSON spells them, that name the pattern's
// command. It asks for the program, the operands in order, and the first option, wherever among the operands that
// stands.
func (p Pattern) Expression() string {
	var operands []string
	for i, word := range p.operands {
		mayBeValue := slices.ContainsFunc(p.options, func(option wantedOption) bool { return option.nextOperand == i })
		if expression := wordExpression(word); expression != "" && !mayBeValue {
			operands = append(operands, expression)
		}
	}

	var orders []string
	for i := range len(operands) + 1 {
		order := slices.Insert(slices.Clone(operands), i, p.optionExpression()...)
		orders = append(orders, strings.Join(order, sameCommand))
	}
	orders = slices.Compact(orders)

	// In JSON a line break is \n, so a program at the start of a line has no word boundary before it.
	first := append(slices.Clip(p.variables), p.program)[0]
	expression := `(\b|\\n)` + strings.TrimPrefix(wordExpression(first), `\b`)
	switch {
	case len(orders) > 1:
		return expression + sameCommand + "(" + strings.Join(orders, "|") + ")"
	case orders[0] != "":
		return expression + sameCommand + orders[0]
	}
	return expression
}

// optionExpression returns a list with the expression for the pattern's first option, or an empty list if the pattern
// has no options.
func (p Pattern) optionExpression() []string {
	if len(p.options) == 0 {
		return nil
	}

	option := p.options[0]
	name, _, _ := strings.Cut(option.word, "=")
	expression := " " + wordExpression(name)

	// A short option may stand in a cluster. Of a cluster such as -rf, the first two letters are asked for, in either
	// order and together or apart.
	const others = "[A-Za-z]*"
	both := func(first, second byte) string {
		return others + string(first) + "(" + sameCommand + " -)?" + others + string(second)
	}
	switch letters, _ := syntaxOf(p.program, "").cluster(name); {
	case len(letters) == 1:
		expression = " -" + others + letters
	case len(letters) > 1:
		expression = " -(" + both(letters[0], letters[1]) + "|" + both(letters[1], letters[0]) + ")"
	}

	if option.nextOperand >= 0 {
		expression += sameCommand + strings.TrimPrefix(wordExpression(p.operands[option.nextOperand]), `\b`)
	}
	return []string{expression}
}

// wordExpression returns an expression for one word of a pattern, or "" if the word is only stars. Any text may stand
// for a star, and for a character that JSON or the expression would have to escape.
func wordExpression(word string) string {
	const anything = `[^ ]*`

	if strings.Trim(word, "*") == "" {
		return ""
	}
	var expression strings.Builder
	for i := range len(word) {
		switch c := word[i]; {
		case isWordCharacter(c) || strings.IndexByte("-/:@, ", c) >= 0:
			expression.WriteByte(c)
		case c == '.':
			expression.WriteString("[.]")
		case !strings.HasSuffix(expression.String(), anything):
			expression.WriteString(anything)
		}
	}
	return boundary(word[0]) + expression.String() + boundary(word[len(word)-1])
}

// boundary returns \b if a word that starts or ends with this character has a word boundary there.
func boundary(edge byte) string {
	if isWordCharacter(edge) {
		return `\b`
	}
	return ""
}

func isWordCharacter(c byte) bool { return isLetter(c) || '0' <= c && c <= '9' || c == '_' }
