package secrets

import (
	"strings"

	"sentinela/internal/sys/wordlist"
)

func isNameChar(c byte) bool { return isTokenChar(c) || c >= 0x80 }

// findNamedValues finds the values that a name announces: in assignments, headers, flags, queries, markup and prose.
func (s *scanner) findNamedValues() {
	var previous string
	done := 0
	for start, end := range runs(s.text, isNameChar) {
		identifier := s.text[start:end]
		before := previous
		previous = identifier
		if start < done || len(identifier) < 2 {
			continue
		}

		n := classify(identifier)
		switch {
		case n.strength == ambiguous && wordlist.Has(keyQualifiers, strings.ToLower(before)),
			wordlist.Has("passe by BY", identifier):
			n = classify(before + " " + identifier) // The name has two words: api key, mot de passe, IDENTIFIED BY.
		// These names mean a credential only in the query of a URL.
		case oneOf(at(s.text, start-1), "?&") && wordlist.Has("code appid ticket", identifier):
			n.strength = ambiguous
		}
		if n.strength != unrelated && !s.isReferenced(start) {
			done = s.valueOf(n, start, end)
		}
		if at(s.text, end) == '(' && done <= end && hasPiece(identifier, signingInFunctions) {
			done = s.valueAmongArguments(end)
		}
	}
}

// isReferenced reports whether the name at i is read rather than given a value: $TOKEN:$OTHER, arn:aws:secret:name.
func (s *scanner) isReferenced(i int) bool {
	if at(s.text, i-1) == ':' {
		return at(s.text, skip(s.text, i, isNameChar)) == ':'
	}
	// PHP assigns to a name with a dollar sign, as in $token = "V".
	return at(s.text, i-1) == '$' && !oneOf(at(s.text, skip(s.text, i, isNameChar)), " =")
}

// valueOf looks for the value of the name at text[start:end]. It returns the offset before which no other name needs to
// be examined, which may be 0.
func (s *scanner) valueOf(n name, start, end int) int {
	text := s.text
	before := at(text, start-1)
	if before == '<' && at(text, end) == '>' { // As in <password>V</password>.
		return s.addNamed(n, s.literalAt(end+1, "<"), assigned)
	}

	if strings.HasPrefix(text[end:], "'s ") { // As in: the password's V.
		return s.valueInProse(n, s.literalAt(end+len("'s "), ""))
	}

	// Quotes, brackets or Markdown may close the name, as in env["NAME"] and **Name**.
	closed := skip(text, end, func(c byte) bool { return isQuote(c) || oneOf(c, `\]*`) })
	operator := skip(text, closed, isBlank)
	afterOperator := skip(text, operator, func(c byte) bool { return oneOf(c, ":=>?") })
	valueStart := skip(text, afterOperator, isBlank)
	if !wordlist.Has("= : := => ?=", text[operator:afterOperator]) {
		return s.valueNear(n, start, closed)
	}
	if strings.HasPrefix(text[valueStart:], "** ") { // As in **Password:** V.
		valueStart += len("** ")
	}

	switch n.last {
	case "authorization":
		valueStart = s.skipScheme(valueStart)
		n.variable = true
	case "cookie", "cookies":
		if done := s.addCookies(valueStart); done > valueStart {
			return done
		}
	}

	// In NAME=V, with no spaces, the value may end where the next pair of a query or a connection string starts.
	tight := text[operator] == '=' && operator == end && valueStart == end+1
	stops := ""
	switch {
	case tight && oneOf(before, "?&"):
		stops = "&#"
		n.unsure = n.strength == ambiguous
		n.strength = max(n.strength, token)
	case tight && (before == ';' || !n.variable):
		stops = s.nextPairSeparator(valueStart)
	case text[operator] == '=' && operator == end && valueStart > afterOperator:
		return end // In `NAME= command`, the value is empty.
	}
	if n.strength >= token && wordlist.Has("| |- > >-", s.literalAt(valueStart, "").text) { // A YAML block follows.
		return s.addNamed(n, s.literalAt(skip(text, valueStart+2, isSpace), ""), nearby)
	}

	value := s.literalAt(valueStart, stops)
	switch first := at(text, valueStart); {
	case first == '[' && isQuote(at(text, valueStart+1)): // As in keys = ["V"].
		return s.addNamed(n, s.literalAt(valueStart+1, ""), nearby)
	case first == '(' && isQuote(at(text, valueStart+1)): // As in auth=("user", "V").
		return s.valueInCall(n, valueStart+1)
	case first == ',':
		return end
	case isQuote(before) && closed == end && first == before:
		return end // The quote closes a string, as in "Password: " + input.
	case tight || value.quoted:
		return s.addNamed(n, value, assigned)
	case s.endsLine(value.end()):
		return s.addNamed(n, value, labelled)
	case strings.HasPrefix(text[value.end():], " = "): // A type comes first, as in token: string = "V".
		return s.addNamed(n, s.literalAt(value.end()+len(" = "), ""), nearby)
	}
	return s.addNamed(n, value, nearby)
}

// addNamed records a value if it may be the name's credential. It returns the value's end, or 0 if it may not.
func (s *scanner) addNamed(n name, value literal, bound binding) int {
	confidence := n.judge(value, bound)
	if confidence == none {
		return 0
	}
	return s.addLiteral(value, n.kind(), confidence)
}

// endsLine reports whether only blanks stand between i and the end of the line, a comment or a closing quote.
func (s *scanner) endsLine(i int) bool {
	return oneOf(at(s.text, skip(s.text, i, isBlank)), "\x00\r\n#\"'")
}

// nextPairSeparator returns the byte that separates the value at i from a following pair, as in Pwd=V;Port=1, or "".
func (s *scanner) nextPairSeparator(i int) string {
	ahead := s.text[i:min(len(s.text), i+maxLookahead)]
	separator := strings.IndexAny(ahead, ";&, \n")
	if separator < 0 {
		return ""
	}

	nameEnd := skip(ahead, separator+1, func(c byte) bool { return isIdentifier(c) || c == ' ' })
	if at(ahead, nameEnd) != '=' {
		return ""
	}
	return ahead[separator : separator+1]
}

// skipScheme steps over the word that precedes the credential in an Authorization header, whichever word it is.
func (s *scanner) skipScheme(i int) int {
	start := i
	if opening := skip(s.text, i, func(c byte) bool { return c == '\\' }); isQuote(at(s.text, opening)) {
		start = opening + 1
	}

	end := skip(s.text, start, func(c byte) bool { return isAlnum(c) || c == '-' })
	scheme := s.text[start:end]
	// A header may have no scheme. AWS4-HMAC-SHA256 is one in spite of its digits.
	isCredential := looksLikePassword(scheme) && hasAny(scheme, isLower)
	if scheme == "" || !isBlank(at(s.text, end)) || isCredential {
		return i
	}
	return skip(s.text, end, isBlank)
}

// addCookies records the values in a list such as a=V; b=V that starts at i, and returns the list's end.
func (s *scanner) addCookies(i int) int {
	text := s.text
	pair := skip(text, i, func(c byte) bool { return isQuote(c) || c == '\\' })
	for {
		equals := skip(text, pair, isTokenChar)
		if equals == pair || at(text, equals) != '=' {
			return i
		}

		value := s.literalAt(equals+1, ";")
		isCookieAttribute := wordlist.Has("path domain expires max-age samesite", strings.ToLower(text[pair:equals]))
		i = s.readToEnd(value).end()
		if !isCookieAttribute && len(value.text) >= 6 {
			s.addLiteral(value, Cookie, Possible)
		}
		if at(text, i) != ';' {
			return i
		}
		pair = skip(text, i+1, isBlank)
	}
}
