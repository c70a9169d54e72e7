package rules

import (
	"regexp/syntax"
	"slices"
	"strings"
	"sync"

	"sentinela/internal/sys/regex"
)

// lazyRegexp is a regular expression that is compiled only once a text comes that it may match. The hook is a new
// process for every call, and most calls match no rule, so compiling every rule's expression would mostly be wasted.
type lazyRegexp struct {
	// literals are pieces of text, one of which is in every match: for `\b(fit|fdescribe)\(` they are "fit" and
	// "fdescribe". It is nil if no such pieces are known.
	literals []string
	anyCase  bool // The literals are in lower case, and stand for either case.
	source   string
}

// regexpCache maps a source to its *lazyRegexp, for a process that judges many calls.
var regexpCache sync.Map

// regexpFor returns the regular expression with this source, which must have been validated.
func regexpFor(source string) *lazyRegexp {
	if known, found := regexpCache.Load(source); found {
		return known.(*lazyRegexp)
	}

	e := &lazyRegexp{source: source, anyCase: strings.Contains(source, "(?i)")}
	if tree, err := syntax.Parse(withAlternativesApart(source), syntax.Perl); err == nil {
		e.literals = e.literalsOf(tree, "")
	}

	regexpCache.Store(source, e)
	return e
}

// withAlternativesApart starts each later alternative with an empty group. The parser would otherwise merge the
// alternatives, and turn `md5|md4` into `md[45]`, whose literal is too short to be of use.
func withAlternativesApart(source string) string {
	if !strings.Contains(source, "|") || strings.Contains(source, `\Q`) { // After \Q, a bar stands for itself.
		return source
	}
	return strings.NewReplacer(`\\`, `\\`, `\|`, `\|`, "|", "|()").Replace(source)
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
	return e.mayMatch(text) && regex.Get(e.source).MatchString(text)
}

// findAll returns the matches in each of the lines.
func (e *lazyRegexp) findAll(lines []string) (matches []string) {
	for _, line := range lines {
		if e.mayMatch(line) {
			matches = append(matches, regex.Get(e.source).FindAllString(line, -1)...)
		}
	}
	return matches
}

// literalsOf returns the literals of a part of the expression, which every match has right after the text before. That
// text is needed because the parser splits `md5+` into `md` and `5+`.
func (e *lazyRegexp) literalsOf(part *syntax.Regexp, before string) (literals []string) {
	switch part.Op {
	case syntax.OpCapture:
		return e.literalsOf(part.Sub[0], "")
	case syntax.OpPlus:
		return e.literalsOf(part.Sub[0], before)
	case syntax.OpAlternate:
		for _, alternative := range part.Sub {
			found := e.literalsOf(alternative, "")
			if found == nil {
				return nil
			}
			literals = append(literals, found...)
		}
	case syntax.OpConcat:
		// The element whose shortest literal is longest rules out the most texts.
		for _, element := range part.Sub {
			if found := e.literalsOf(element, before); shortestLength(found) > shortestLength(literals) {
				literals = found
			}
			before = e.textOf(element)
		}
	default:
		// Only printable ASCII counts, since grep and the clients' JSON may treat other characters differently.
		isOther := func(r rune) bool { return r < ' ' || r > '~' }
		for piece := range strings.FieldsFuncSeq(before+e.textOf(part), isOther) {
			if len(piece) > shortestLength(literals) {
				literals = []string{piece}
			}
		}
	}
	return literals
}

// textOf returns the one text that a part of the expression matches, or "" if it may match others.
func (e *lazyRegexp) textOf(part *syntax.Regexp) string {
	switch {
	case part.Op != syntax.OpLiteral:
	case e.anyCase:
		return strings.ToLower(string(part.Rune))
	case part.Flags&syntax.FoldCase == 0:
		return string(part.Rune)
	}
	return ""
}

// shortestLength returns the length of the shortest literal, or 0 if there are none.
func shortestLength(literals []string) int {
	if len(literals) == 0 {
		return 0
	}
	return len(slices.MinFunc(literals, func(a, b string) int { return len(a) - len(b) }))
}
