package pattern

import (
	"slices"
	"strings"
)

// sameCommand is the text between two words of one command.
const sameCommand = `[^;&|]*`

// Expression returns an extended regular expression for the lines, as JSON spells them, that mention the command.
// It asks for the plain words and the first option, wherever that stands.
func (p Pattern) Expression() string {
	var plain []string
	for i, word := range p.plain {
		mayBeValue := slices.ContainsFunc(p.options, func(option wantedOption) bool { return option.next == i })
		if expression := wordExpression(word); expression != "" && !mayBeValue {
			plain = append(plain, expression)
		}
	}

	var orders []string
	for i := range len(plain) + 1 {
		order := slices.Insert(slices.Clone(plain), i, p.optionExpression()...)
		orders = append(orders, strings.Join(order, sameCommand))
	}
	orders = slices.Compact(orders)

	expression := `(\b|\\n)` + strings.TrimPrefix(wordExpression(p.program), `\b`)
	switch {
	case len(orders) > 1:
		return expression + sameCommand + "(" + strings.Join(orders, "|") + ")"
	case orders[0] != "":
		return expression + sameCommand + orders[0]
	}
	return expression
}

// optionExpression returns one expression, or none if the pattern has no option.
func (p Pattern) optionExpression() []string {
	if len(p.options) == 0 {
		return nil
	}

	option := p.options[0]
	name, _, _ := strings.Cut(option.word, "=")
	expression := " " + wordExpression(name)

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

	if option.next >= 0 {
		expression += sameCommand + strings.TrimPrefix(wordExpression(p.plain[option.next]), `\b`)
	}
	return []string{expression}
}

// wordExpression lets anything stand for a character that JSON or the expression would spell otherwise.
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

func boundary(edge byte) string {
	if isWordCharacter(edge) {
		return `\b`
	}
	return ""
}

func isWordCharacter(c byte) bool { return isLetter(c) || '0' <= c && c <= '9' || c == '_' }
