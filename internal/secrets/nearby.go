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
	case at(text, i) == ',' && n.strength > ambiguous: // As in: here is the token, V.
		i++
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

// signingInFunctions are the words by which a function's name says that it may take a credential, as getConnection and
// NewClient do.
const signingInFunctions = `connect connection client login logon signin sign auth authenticate credential credentials
	bind hmac pdo mysqli driver encrypt decrypt`

// valueAmongArguments takes the last string that stands out in the call whose bracket is at i.
func (s *scanner) valueAmongArguments(i int) (end int) {
	var last literal
	for limit := min(len(s.text), i+maxLookahead); i < limit && !oneOf(s.text[i], ")\n"); i++ {
		if isQuote(s.text[i]) {
			argument := s.literalAt(i, "")
			isNamed := oneOf(at(s.text, i-1), "=:") || oneOf(at(s.text, i-2), "=:")
			if !isNamed && standsOut(argument.text) {
				last = argument
			}
			i = argument.end()
		}
	}
	return s.addLiteral(last, Password, Possible)
}

// findBesideCue finds a word that stands out a few words before or after one that speaks of signing in, whatever the
// grammar: use V as the password; login: ana / V.
func (s *scanner) findBesideCue() {
	const reach = 6
	const cues = "password passphrase passwd pw pwd pass senha contraseña passwort passe login log-in creds credentials"

	var candidate literal
	sinceCue, sinceCandidate := reach, reach
	previousEnd := 0
	for start, end := range runs(s.text, func(c byte) bool { return !isSpace(c) && !isQuote(c) && !oneOf(c, ",;?") }) {
		if strings.Contains(s.text[previousEnd:start], "\n") {
			sinceCue, sinceCandidate = reach, reach
		}
		previousEnd = end
		sinceCue++
		sinceCandidate++

		if word := trimPunctuation(s.text[start:end]); len(word) <= 11 && wordlist.Has(cues, strings.ToLower(word)) {
			sinceCue = 0
		} else if standsOut(word) && hasAny(word, isDigit) && !all(word, isHex) {
			candidate, sinceCandidate = literal{text: word, start: start}, 0
		}
		if max(sinceCue, sinceCandidate) <= reach {
			s.add(candidate.start, candidate.end(), Password, min(Possible, grade(candidate.text, Password)))
		}
	}
}

// valueInProse takes the word after a name, or the one after a nearby "is" or colon: the password for staging is V.
func (s *scanner) valueInProse(n name, word literal) int {
	const maxWords = 8
	const announcers = "is was to by as é è eh es est ist lautet = - -> / or"

	// A word is a candidate if it directly follows the name, a colon or a word such as "is". A word that is long and
	// random, or that stands out, is one in any position.
	announced := true
	for range maxWords {
		isLong := len(word.text) >= 20 && looksGenerated(word.text)
		if announced || isLong || n.strength > ambiguous && standsOut(word.text) {
			if n.judge(word, nearby) != none {
				return s.addLiteral(word, n.kind(), Possible)
			}
		}

		end := word.end()
		colon := at(s.text, end) == ':'
		announced = colon || wordlist.Has(announcers, strings.ToLower(word.text))
		if colon || at(s.text, end) == ',' {
			end++
		}
		if word.quoted || !isBlank(at(s.text, end)) {
			break
		}
		word = s.literalAt(skip(s.text, end, isBlank), "")
	}
	return 0
}
