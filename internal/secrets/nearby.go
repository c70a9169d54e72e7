package secrets

import "strings"

// proseAfterFlag are the words that follow a flag in a sentence about it.
const proseAfterFlag = "flag flags option options argument and for the with"

// valueNear looks for a value that no operator ties to the name, which ends at i.
func (s *scanner) valueNear(n name, start, i int) int {
	text := s.text

	// The name is itself a value, and a field follows: "value": V, value=V, --value V, { default = V }.
	field := skip(text, i, func(c byte) bool { return isSpace(c) || isQuote(c) || oneOf(c, `,{-\`) })
	fieldEnd := skip(text, field, isLetter)
	valueStart := skip(text, skip(text, fieldEnd, isQuote), func(c byte) bool { return isBlank(c) || oneOf(c, ":=") })
	isField := at(text, field-1) == '-' || strings.ContainsAny(text[fieldEnd:valueStart], ":=")

	switch {
	case isField && listed(strings.ToLower(text[field:fieldEnd]), "value default body"):
		return s.addNamed(n, s.literalAt(valueStart, ""), labelled)
	case at(text, i) == '(', at(text, i) == ',' && isQuote(at(text, i-1)):
		return s.valueInCall(n, skip(text, i+1, isBlank))
	case listed(text[field:min(len(text), field+2)], "|| ??"): // env.NAME || "V"
		if fallback := s.literalAt(skip(text, field+2, isBlank), ""); fallback.quoted {
			return s.addNamed(n, fallback, mentioned)
		}
		return 0
	case at(text, i) == '>' && isQuote(at(text, i-1)): // <string name="NAME">V
		return s.addNamed(n, s.literalAt(i+1, "<"), mentioned)
	case !isBlank(at(text, i)):
		return 0
	}

	value := s.literalAt(skip(text, i, isBlank), "")
	if text[start] == '-' { // --client-secret V
		switch {
		case n.last == "cookie":
			return s.cookies(value.start)
		case !value.quoted && strings.HasPrefix(value.text, "-"):
			return 0
		case value.quoted, n.strength == password && !listed(value.text, proseAfterFlag):
			return s.addNamed(n, value, assigned)
		}
		return s.addNamed(n, value, mentioned)
	}
	return s.valueInProse(n, value)
}

// valueInCall takes the first or second string from i on: setPassword("V"), ("NAME", "V"), login("user", "V").
func (s *scanner) valueInCall(n name, i int) int {
	first := s.literalAt(i, "")
	if !first.quoted {
		return 0
	}

	comma := first.end() + 1
	if at(s.text, comma) == ',' && listed(n.last, "auth login credential credentials") {
		if second := s.literalAt(skip(s.text, comma+1, isBlank), ""); second.quoted {
			return s.addNamed(n, second, paired)
		}
	}
	return s.addNamed(n, first, mentioned)
}

// valueInProse takes the word after a name, or the one after a nearby "is" or colon: the password for staging is V.
func (s *scanner) valueInProse(n name, word literal) int {
	const maxWords = 6

	announced := true
	for range maxWords {
		if announced || len(word.text) >= 20 && looksGenerated(word.text) {
			if confidence := min(Possible, n.judge(word, mentioned)); confidence != none {
				return s.addLiteral(word, n.kind(), confidence)
			}
		}

		end := word.end()
		colon := at(s.text, end) == ':'
		announced = colon || listed(strings.ToLower(word.text), "is was to é eh es est ist = / or")
		if colon {
			end++
		}
		if word.quoted || !isBlank(at(s.text, end)) {
			break
		}
		word = s.literalAt(skip(s.text, end, isBlank), "")
	}
	return 0
}
