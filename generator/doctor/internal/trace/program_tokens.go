package trace

import (
	"errors"
	"slices"
	"strings"

	"sentinela/internal/sys/regex"
	"sentinela/internal/sys/wordlist"
)

type tokenKind int

const (
	nameToken tokenKind = iota // A name, a keyword or a number.
	stringToken
	symbolToken
	groupToken // A pair of brackets, with the tokens between them.
)

// token is a piece of Python, JavaScript or a jq filter.
type token struct {
	kind   tokenKind
	text   string // For a string this is the value, and for a group the opening bracket.
	offset int
	indent int     // The indentation of a line's first token, and -1 for any other token.
	inner  []token // The tokens in a group.
}

// is reports whether the token is one of the names, symbols or brackets in a list.
func (t token) is(list string) bool { return t.kind != stringToken && wordlist.Has(list, t.text) }

var errUnbalanced = errors.New("has quotes or brackets that doctor cannot pair")

// lexer splits code into tokens. It knows only as much of each language as it takes to pair quotes and brackets.
type lexer struct {
	text  string
	lang  language
	next  int // The offset of the next byte to read.
	depth int // The number of open brackets.
}

// tokenize returns the tokens of a text, with those between brackets nested in groups.
func tokenize(text string, lang language) ([]token, error) {
	l := lexer{text: text, lang: lang}
	return l.tokens("")
}

// tokens reads up to a closing bracket, or to the end if closer is "".
func (l *lexer) tokens(closer string) (tokens []token, err error) {
	const maxNesting = 100
	l.depth++
	defer func() { l.depth-- }()

	for err == nil && l.depth <= maxNesting {
		indent := l.skipSpace()
		atEnd := l.next == len(l.text)
		if closer == "" && atEnd || closer != "" && l.skip(closer) {
			return tokens, nil
		} else if atEnd {
			break
		}

		t := token{offset: l.next, indent: indent}
		err = l.read(&t, tokens)
		tokens = append(tokens, t)
	}
	return nil, errUnbalanced
}

// take reads the text that a regular expression matches at the current offset, if any.
func (l *lexer) take(expression string) string {
	found := regex.Get(`^(?:` + expression + `)`).FindString(l.text[l.next:])
	l.next += len(found)
	return found
}

// skip passes over a text if it stands at the current offset, and reports whether it did.
func (l *lexer) skip(text string) bool {
	rest, found := strings.CutPrefix(l.text[l.next:], text)
	l.next = len(l.text) - len(rest)
	return found
}

// skipSpace passes over blanks and comments. If it comes to a new line, it returns that line's indentation.
func (l *lexer) skipSpace() (indent int) {
	comment := `#.*`
	if l.lang == javaScript {
		comment = `#!.*|//.*|/\*(?s:.*?)\*/`
	}

	atStart := l.next == 0
	l.take(`([ \t]*\\\r?\n)*`) // A backslash at the end of a line continues that line.
	gap := l.take(`(\s|` + comment + `)*`)
	if lineBreak := strings.LastIndexByte(gap, '\n'); lineBreak >= 0 || atStart {
		return len(gap[lineBreak+1:])
	}
	return -1
}

// read fills in the token that starts at the current offset. The tokens before it tell what a slash means.
func (l *lexer) read(t *token, before []token) (err error) {
	const (
		name         = `[\pL\p{Nd}_$]+`
		symbol       = `[=!]==|\.\.\.|[-+=!<>|:]=|[=-]>|&&|\|\||\?[?.]|\*\*|\+\+|--|(?s:.)`
		openingQuote = `(?i:[rbfu]{0,2})("""|'''|["'\x60])` // In Python it may have a prefix.
		regexpValue  = `/(\\.|\[(\\.|[^]\\\n])*]|[^/\\[\n])+/\w*`
	)

	if l.lang == javaScript && expectsValue(before) && l.take(regexpValue) != "" {
		t.kind, t.text = stringToken, Unknown
		return nil
	}

	switch t.text = l.take(openingQuote + "|" + name + "|" + symbol); {
	case strings.ContainsAny(t.text, "\"'`"):
		t.kind = stringToken
		t.text, err = l.quoted(strings.ToLower(t.text))
	case t.is("( [ {"):
		t.kind = groupToken
		t.inner, err = l.tokens(map[string]string{"(": ")", "[": "]", "{": "}"}[t.text])
	case t.is(") ] }"):
		return errUnbalanced
	case !regex.Matches(t.text, name):
		t.kind = symbolToken
	}
	return err
}

// expectsValue reports whether a value must come after the tokens. A slash there starts a regular expression, and
// anywhere else it divides.
func expectsValue(before []token) bool {
	if len(before) == 0 {
		return true
	}
	last := before[len(before)-1]
	return last.kind == symbolToken && !last.is("++ --") || last.is("return case {")
}

// quoted reads the rest of a string and returns its value. The opening is the quote, in Python with any prefix such as
// f or r. Each interpolated expression becomes [Unknown].
func (l *lexer) quoted(opening string) (string, error) {
	quote := strings.TrimLeft(opening, "rbfu")

	// These delimit an interpolation: \(x) in jq, ${x} in a template literal, and {x} in an f-string.
	opener, closer := "", "}"
	switch {
	case l.lang == jq:
		opener, closer = `\(`, ")"
	case quote == "`":
		opener = "${"
	case strings.Contains(opening, "f"):
		opener = "{"
	}

	var value strings.Builder
	for l.next < len(l.text) {
		switch rest := l.text[l.next:]; {
		case l.skip(quote):
			return value.String(), nil
		// In an f-string, a doubled brace stands for one brace.
		case opener == "{" && (l.skip("{{") || l.skip("}}")):
			value.WriteByte(rest[0])
		case opener != "" && l.skip(opener):
			if _, err := l.tokens(closer); err != nil {
				return "", err
			}
			value.WriteString(Unknown)
		case rest[0] != '\\', len(rest) == 1, opener == "{" && rest[1] == '{':
			value.WriteByte(rest[0])
			l.next++
		case strings.Contains(opening, "r"):
			value.WriteString(l.take(`\\(?s:.)`))
		default:
			value.WriteString(interpretEscapes(l.take(`\\(?s:.)`)))
		}
	}
	return "", errUnbalanced
}

// splitAt splits tokens at each of the symbols in a list. A final separator adds no empty piece.
func splitAt(tokens []token, separators string) (pieces [][]token) {
	for len(tokens) > 0 {
		end := indexOf(tokens, separators)
		if end < 0 {
			return append(pieces, tokens)
		}
		pieces = append(pieces, tokens[:end])
		tokens = tokens[end+1:]
	}
	return pieces
}

// indexOf returns the position of the first token that is one of the words in a list, or -1.
func indexOf(tokens []token, list string) int {
	return slices.IndexFunc(tokens, func(t token) bool { return t.is(list) })
}

// spaced writes tokens out with a space after each, so that a pattern can be tried on them. Closing brackets are left
// out: sys.exit(2) becomes "sys . exit ( 2 ".
func spaced(tokens []token) string {
	var text strings.Builder
	for _, t := range flatten(tokens) {
		if t.kind == stringToken {
			t.text = `"` + t.text + `"`
		}
		text.WriteString(t.text + " ")
	}
	return text.String()
}

// flatten lists the tokens at any depth, each group before its content.
func flatten(tokens []token) (all []token) {
	for _, t := range tokens {
		all = append(append(all, t), flatten(t.inner)...)
	}
	return all
}
