package secrets

import (
	"strings"

	"sentinela/internal/sys/wordlist"
)

// proseAfterFlag are the words that follow a flag in a sentence about it.
const proseAfterFlag = "flag flags option options argument and for the with"

// valueNear looks for a value that no operator binds to the name at text[start:i]. Like the other methods here, it
// returns the end of the value that it records, or 0 if there is none.
func (s *scanner) valueNear(n name, start, i int) int {
	text := s.text

	// The name is itself a value, and a field follows: "value": V, value=V, --value V, { default = V }.
	field := skip(text, i, func(c byte) bool { return isSpace(c) || isQuote(c) || oneOf(c, `,{-\`) })
	fieldEnd := skip(text, field, isLetter)
	valueStart := skip(text, skip(text, fieldEnd, isQuote), func(c byte) bool { return isBlank(c) || oneOf(c, ":=") })
	isField := at(text, field-1) == '-' || strings.ContainsAny(text[fieldEnd:valueStart], ":=")

	switch {
	case isField && wordlist.Has("value default body", strings.ToLower(text[field:fieldEnd])):
		return s.addNamed(n, s.literalAt(valueStart, ""), labelled)
	case at(text, i) == '(', at(text, i) == ',' && isQuote(at(text, i-1)):
		return s.valueInCall(n, skip(text, i+1, isBlank))
	case wordlist.Has("|| ??", text[field:min(len(text), field+2)]): // As in env.NAME || "V".
		if fallback := s.literalAt(skip(text, field+2, isBlank), ""); fallback.quoted {
			return s.addNamed(n, fallback, nearby)
		}
		return 0
	case at(text, i) == '>' && isQuote(at(text, i-1)): // As in <string name="NAME">V.
		return s.addNamed(n, s.literalAt(i+1, "<"), nearby)
	case !isBlank(at(text, i)):
		return 0
	}

	value := s.literalAt(skip(text, i, isBlank), "")
	if text[start] == '-' { // The name is a flag, as in --client-secret V.
		switch {
		case n.last == "cookie":
			return s.addCookies(value.start)
		case !value.quoted && strings.HasPrefix(value.text, "-"):
			return 0
		case value.quoted, n.strength == password && !wordlist.Has(proseAfterFlag, value.text):
			return s.addNamed(n, value, assigned)
		}
		return s.addNamed(n, value, nearby)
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
	if at(s.text, comma) == ',' && wordlist.Has("auth login credential credentials", n.last) {
		if second := s.literalAt(skip(s.text, comma+1, isBlank), ""); second.quoted {
			return s.addNamed(n, second, paired)
		}
	}
	return s.addNamed(n, first, nearby)
}

// valueInProse takes the word after a name, or the one after a nearby "is" or colon: the password for staging is V.
func (s *scanner) valueInProse(n name, word literal) int {
	const maxWords = 6

	// A word is a candidate if it directly follows the name, a colon or a word such as "is". A long random word is one
	// in any position.
	announced := true
	for range maxWords {
		if announced || len(word.text) >= 20 && looksGenerated(word.text) {
			if confidence := min(Possible, n.judge(word, nearby)); confidence != none {
				return s.addLiteral(word, n.kind(), confidence)
			}
		}

		end := word.end()
		colon := at(s.text, end) == ':'
		announced = colon || wordlist.Has("is was to é eh es est ist = / or", strings.ToLower(word.text))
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
