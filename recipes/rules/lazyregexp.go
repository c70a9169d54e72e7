package rules

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// lazyRegexp is a regular expression that is compiled only once a text comes that it may match. The hook is a new
// process for every call, and most calls match no rule, so compiling every rule's expression would mostly be wasted.
type lazyRegexp struct {
	// literals are pieces of text, one of which is in every match: for `\b(fit|fdescribe)\(` they are "fit" and
	// "fdescribe". It is nil if no such pieces are known.
	literals []string
	anyCase  bool // The literals are in lower case, and stand for either case.
	compiled func() *regexp.Regexp
}

// regexpCache maps a source to its *lazyRegexp, for a process that judges many calls.
var regexpCache sync.Map

// regexpFor returns the regular expression with this source, which must have been validated.
func regexpFor(source string) *lazyRegexp {
	if known, found := regexpCache.Load(source); found {
		return known.(*lazyRegexp)
	}

	e := &lazyRegexp{compiled: sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })}
	body, anyCase := strings.CutPrefix(source, "(?i)")
	if literals, understood := (&literalScanner{rest: body}).alternatives(); understood {
		e.literals = literals
	}
	e.anyCase = anyCase
	for i := 0; anyCase && i < len(e.literals); i++ {
		e.literals[i] = strings.ToLower(e.literals[i])
	}

	regexpCache.Store(source, e)
	return e
}

// mayMatch reports false only if the expression cannot match text. It compiles nothing.
func (e *lazyRegexp) mayMatch(text string) bool {
	if e.literals == nil {
		return true
	}
	if e.anyCase {
		text = strings.ToLower(text)
	}
	return slices.ContainsFunc(e.literals, func(literal string) bool { return strings.Contains(text, literal) })
}

func (e *lazyRegexp) match(text string) bool {
	return e.mayMatch(text) && e.compiled().MatchString(text)
}

// findAll returns the matches in each of the lines.
func (e *lazyRegexp) findAll(lines []string) (matches []string) {
	for _, line := range lines {
		if e.mayMatch(line) {
			matches = append(matches, e.compiled().FindAllString(line, -1)...)
		}
	}
	return matches
}

// literalScanner finds the literals of a [lazyRegexp]. It reads the common part of RE2's syntax many times faster than
// regexp/syntax would. At anything else its methods report that they have not understood, and the expression then has
// no literals.
type literalScanner struct{ rest string }

// take consumes prefix if the rest of the source starts with it.
func (s *literalScanner) take(prefix string) (found bool) {
	s.rest, found = strings.CutPrefix(s.rest, prefix)
	return found
}

// alternatives reads sequences with "|" between them, up to the end or a closing parenthesis. It returns the literals
// of all of them, or nil if one has none, as in `a|\d`.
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

// sequence reads one alternative. Of the runs of characters and the groups that a match cannot do without, it returns
// the one whose shortest literal is longest, since that rules out the most texts.
func (s *literalScanner) sequence() (best []string, understood bool) {
	var stretch []byte
	consider := func(literals ...string) {
		if shortestLength(literals) > shortestLength(best) {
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
		// The run ends where a match may differ: `colou?r` is sure to hold "colo", but not "color".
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

// shortestLength returns the length of the shortest literal, or 0 if there are none.
func shortestLength(literals []string) int {
	if len(literals) == 0 {
		return 0
	}
	return len(slices.MinFunc(literals, func(a, b string) int { return len(a) - len(b) }))
}

// atom reads one element. It returns the character if that is literal ASCII, the literals if it is a group, and neither
// for an element such as `.` or `\w`.
func (s *literalScanner) atom() (character byte, group []string, understood bool) {
	c := s.rest[0]
	s.rest = s.rest[1:]

	switch {
	case c == '(':
		if !s.take("?:") && s.take("?") {
			return 0, nil, false // The group has flags or a name, as in (?i:x) or (?P<name>x).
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
	case c == '.', c == '^', c == '$', c >= utf8.RuneSelf:
		return 0, nil, true
	}
	return c, nil, true
}

// skipClass reads the rest of a character class, after its "[". It reports false for a class that is not closed, or
// that holds a named class such as [:alpha:].
func (s *literalScanner) skipClass() bool {
	s.take("^")
	s.take("]") // A bracket that comes first stands for itself, as in []a].
	for s.rest != "" && !strings.HasPrefix(s.rest, "[:") {
		if s.take("]") {
			return true
		}
		s.take(`\`)
		s.rest = s.rest[min(1, len(s.rest)):]
	}
	return false
}

// quantifier reads the quantifier after an atom, if there is one. Any count in braces is taken as optional, which is
// safe whatever the count is.
func (s *literalScanner) quantifier() (isOptional, isRepeated bool) {
	switch {
	case s.take("?"), s.take("*"):
		isOptional = true
	case s.take("+"):
		isRepeated = true
	case strings.HasPrefix(s.rest, "{"):
		count, rest, closed := strings.Cut(s.rest[1:], "}")
		if !closed || strings.Trim(count, "0123456789,") != "" {
			return false, false // This brace stands for itself.
		}
		s.rest = rest
		isOptional = true
	default:
		return false, false
	}

	s.take("?") // A lazy quantifier, such as +?, matches the same texts.
	return isOptional, isRepeated
}
