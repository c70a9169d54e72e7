package rules

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// expression is a regular expression that is compiled only for a text which it may match.
type expression struct {
	// literals is text of which every match holds one. It is nil if the expression does not show any.
	literals []string
	anyCase  bool // the literals are in lower case, and stand for either
	compiled func() *regexp.Regexp
}

// expressions holds each one by its source, for a process that judges many calls.
var expressions sync.Map

// expressionOf takes a source that has been validated.
func expressionOf(source string) *expression {
	if known, found := expressions.Load(source); found {
		return known.(*expression)
	}

	e := &expression{compiled: sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })}
	body, anyCase := strings.CutPrefix(source, "(?i)")
	if literals, understood := (&literalScanner{rest: body}).alternatives(); understood {
		e.literals = literals
	}
	e.anyCase = anyCase
	for i := 0; anyCase && i < len(e.literals); i++ {
		e.literals[i] = strings.ToLower(e.literals[i])
	}

	expressions.Store(source, e)
	return e
}

func (e *expression) mayMatch(text string) bool {
	if e.literals == nil {
		return true
	}
	if e.anyCase {
		text = strings.ToLower(text)
	}
	return slices.ContainsFunc(e.literals, func(literal string) bool { return strings.Contains(text, literal) })
}

func (e *expression) match(text string) bool {
	return e.mayMatch(text) && e.compiled().MatchString(text)
}

// findAll returns the matches in each of the lines.
func (e *expression) findAll(lines []string) (matches []string) {
	for _, line := range lines {
		if e.mayMatch(line) {
			matches = append(matches, e.compiled().FindAllString(line, -1)...)
		}
	}
	return matches
}

// literalScanner reads the common part of RE2, many times faster than regexp/syntax would, and gives up on the rest.
type literalScanner struct{ rest string }

func (s *literalScanner) take(prefix string) (found bool) {
	s.rest, found = strings.CutPrefix(s.rest, prefix)
	return found
}

// alternatives reads up to the end, or a closing bracket.
func (s *literalScanner) alternatives() (literals []string, understood bool) {
	eachHasOne := true
	for more := true; more; more = s.take("|") {
		found, understood := s.sequence()
		if !understood {
			return nil, false
		}
		literals = append(literals, found...)
		eachHasOne = eachHasOne && found != nil
	}

	if !eachHasOne {
		return nil, true
	}
	return literals, true
}

// sequence returns the most telling of the stretches and groups that a match cannot do without.
func (s *literalScanner) sequence() (best []string, understood bool) {
	var stretch []byte
	consider := func(literals ...string) {
		if shortest(literals) > shortest(best) {
			best = slices.Clone(literals)
		}
	}

	for s.rest != "" && s.rest[0] != '|' && s.rest[0] != ')' {
		character, group, understood := s.atom()
		if !understood {
			return nil, false
		}

		isOptional, isRepeated := s.quantifier()
		if character != 0 && !isOptional {
			stretch = append(stretch, character)
		}
		if character == 0 || isOptional || isRepeated {
			consider(string(stretch))
			stretch = stretch[:0]
		}
		if !isOptional {
			consider(group...)
		}
	}
	consider(string(stretch))
	return best, true
}

func shortest(literals []string) int {
	if len(literals) == 0 {
		return 0
	}
	return len(slices.MinFunc(literals, func(a, b string) int { return len(a) - len(b) }))
}

// atom reads one ASCII character, one group, or something that holds no literal.
func (s *literalScanner) atom() (character byte, group []string, understood bool) {
	c := s.rest[0]
	s.rest = s.rest[1:]

	switch {
	case c == '(':
		if !s.take("?:") && s.take("?") {
			return 0, nil, false // flags, or a name
		}
		group, understood = s.alternatives()
		return 0, group, understood && s.take(")")
	case c == '[':
		return 0, nil, s.skipClass()
	case c == '\\' && s.rest != "":
		escaped := s.rest[0]
		s.rest = s.rest[1:]
		if strings.IndexByte(`\.+*?()|[]{}^$/-"'`, escaped) >= 0 {
			return escaped, nil, true
		}
		return 0, nil, strings.IndexByte("AzbBdDsSwWtnr", escaped) >= 0
	case c == '.' || c == '^' || c == '$' || c >= utf8.RuneSelf:
		return 0, nil, true
	}
	return c, nil, true
}

func (s *literalScanner) skipClass() bool {
	s.take("^")
	s.take("]")
	for s.rest != "" && !strings.HasPrefix(s.rest, "[:") {
		if s.take("]") {
			return true
		}
		s.take(`\`)
		s.rest = s.rest[min(1, len(s.rest)):]
	}
	return false
}

func (s *literalScanner) quantifier() (isOptional, isRepeated bool) {
	switch {
	case s.take("?"), s.take("*"):
		isOptional = true
	case s.take("+"):
		isRepeated = true
	case strings.HasPrefix(s.rest, "{"):
		count, rest, closed := strings.Cut(s.rest[1:], "}")
		if !closed || strings.Trim(count, "0123456789,") != "" {
			return false, false // a brace that stands for itself
		}
		s.rest = rest
		isOptional = true
	default:
		return false, false
	}

	s.take("?")
	return isOptional, isRepeated
}
