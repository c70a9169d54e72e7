package trace

import (
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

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
	return l.tokens(0)
}

// tokens reads up to a closing bracket, or to the end if closer is 0.
func (l *lexer) tokens(closer byte) ([]token, error) {
	const maxNesting = 100
	if l.depth++; l.depth > maxNesting {
		return nil, errUnbalanced
	}
	defer func() { l.depth-- }()

	var tokens []token
	for {
		indent := l.skipSpace()
		switch {
		case l.next == len(l.text) && closer == 0:
			return tokens, nil
		case l.next == len(l.text):
			return nil, errUnbalanced
		case closer != 0 && l.text[l.next] == closer:
			l.next++
			return tokens, nil
		}

		t := token{offset: l.next, indent: indent}
		if err := l.read(&t, tokens); err != nil {
			return nil, err
		}
		tokens = append(tokens, t)
	}
}

// skipSpace passes over blanks and comments. If it comes to a new line, it returns that line's indentation.
func (l *lexer) skipSpace() (indent int) {
	if l.next > 0 {
		indent = -1
	}

	for l.next < len(l.text) {
		switch rest := l.text[l.next:]; {
		case rest[0] == '\n':
			indent = 0
			l.next++
		case rest[0] == ' ', rest[0] == '\t', rest[0] == '\r', rest[0] == '\f':
			if indent >= 0 {
				indent++
			}
			l.next++
		case strings.HasPrefix(rest, "\\\n"), strings.HasPrefix(rest, "\\\r\n"):
			l.skipPast("\n")
		// In JavaScript, # starts a comment only in the #! line.
		case rest[0] == '#' && (l.lang != javaScript || l.next == 0),
			strings.HasPrefix(rest, "//") && l.lang == javaScript:
			l.skipPast("\n")
			indent = 0
		case strings.HasPrefix(rest, "/*") && l.lang == javaScript:
			l.skipPast("*/")
		default:
			return indent
		}
	}
	return indent
}

// skipPast moves to just after the next occurrence of end, or to the end of the text.
func (l *lexer) skipPast(end string) {
	_, after, _ := strings.Cut(l.text[l.next:], end)
	l.next = len(l.text) - len(after)
}

func isNameRune(r rune) bool {
	return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r)
}

// read fills in the token that starts at the current offset. The tokens before it tell what a slash means.
func (l *lexer) read(t *token, before []token) (err error) {
	rest := l.text[l.next:]
	name := rest[:len(rest)-len(strings.TrimLeftFunc(rest, isNameRune))]
	quote := strings.IndexAny(rest[:min(len(rest), len(name)+1)], "\"'`")

	hasStringPrefix := quote > 0 && l.lang == python && wordlist.Has("r b f u rb br rf fr", strings.ToLower(name))

	switch c := rest[0]; {
	case quote == 0, hasStringPrefix:
		l.next += len(name)
		t.kind = stringToken
		t.text, err = l.quoted(strings.ToLower(name))
	case name != "":
		l.next += len(name)
		t.text = name
	case c == '(' || c == '[' || c == '{':
		l.next++
		t.kind = groupToken
		t.text = rest[:1]
		t.inner, err = l.tokens(")]}"[strings.IndexByte("([{", c)])
	case c == ')' || c == ']' || c == '}':
		return errUnbalanced
	case c == '/' && l.lang == javaScript && expectsValue(before):
		t.kind = stringToken
		t.text = Unknown
		return l.skipRegexp()
	default:
		t.kind = symbolToken
		t.text = symbolAt(rest)
		l.next += len(t.text)
	}
	return err
}

// symbolAt returns the operator that text starts with, or else its first character.
func symbolAt(text string) string {
	for symbol := range strings.FieldsSeq("=== !== ... == != <= >= => -> += -= |= := && || ?? ?. ** ++ --") {
		if strings.HasPrefix(text, symbol) {
			return symbol
		}
	}
	_, size := utf8.DecodeRuneInString(text)
	return text[:size]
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

// skipRegexp passes over a JavaScript regular expression and its flags.
func (l *lexer) skipRegexp() error {
	inClass := false
	for l.next++; l.next < len(l.text) && l.text[l.next] != '\n'; l.next++ {
		switch c := l.text[l.next]; {
		case c == '\\':
			l.next++
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			l.next = len(l.text) - len(strings.TrimLeftFunc(l.text[l.next+1:], isNameRune))
			return nil
		}
	}
	return errUnbalanced
}

// quoted reads a string and returns its value. The prefix is that of a Python string, such as "f" or "r". Each
// interpolated expression becomes [Unknown].
func (l *lexer) quoted(prefix string) (string, error) {
	quote := l.text[l.next : l.next+1]
	if triple := strings.Repeat(quote, 3); l.lang == python && strings.HasPrefix(l.text[l.next:], triple) {
		quote = triple
	}
	l.next += len(quote)

	// These delimit an interpolation: \(x) in jq, ${x} in a template literal, and {x} in an f-string.
	opener, closer := "", byte('}')
	switch {
	case l.lang == jq:
		opener, closer = `\(`, ')'
	case quote == "`":
		opener = "${"
	case strings.Contains(prefix, "f"):
		opener = "{"
	}

	var value strings.Builder
	for l.next < len(l.text) {
		rest := l.text[l.next:]
		size := 1

		switch {
		case strings.HasPrefix(rest, quote):
			l.next += len(quote)
			return value.String(), nil
		// In an f-string, a doubled brace stands for one brace.
		case opener == "{" && (strings.HasPrefix(rest, "{{") || strings.HasPrefix(rest, "}}")):
			value.WriteByte(rest[0])
			size = 2
		case opener != "" && strings.HasPrefix(rest, opener):
			l.next += len(opener)
			if _, err := l.tokens(closer); err != nil {
				return "", err
			}
			value.WriteString(Unknown)
			size = 0
		case rest[0] == '\\' && len(rest) > 1 && (opener != "{" || rest[1] != '{'):
			size = 2
			if strings.Contains(prefix, "r") {
				value.WriteString(rest[:2])
			} else {
				value.WriteString(interpretEscapes(rest[:2]))
			}
		default:
			value.WriteByte(rest[0])
		}
		l.next += size
	}
	return "", errUnbalanced
}

// splitAt splits tokens at each of the symbols in a list.
func splitAt(tokens []token, separators string) [][]token {
	var pieces [][]token
	start := 0
	for i, t := range tokens {
		if t.is(separators) {
			pieces = append(pieces, tokens[start:i])
			start = i + 1
		}
	}
	if start < len(tokens) {
		pieces = append(pieces, tokens[start:])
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
	walk(tokens, func(rest []token) {
		if rest[0].kind == stringToken {
			text.WriteString(`"` + rest[0].text + `" `)
		} else {
			text.WriteString(rest[0].text + " ")
		}
	})
	return text.String()
}

// walk visits each token at any depth, with those that follow it in its group.
func walk(tokens []token, visit func(rest []token)) {
	for i, t := range tokens {
		visit(tokens[i:])
		walk(t.inner, visit)
	}
}
