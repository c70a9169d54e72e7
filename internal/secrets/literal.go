package secrets

import "strings"

// maxLookahead bounds how much of a value is read to judge it, which keeps the scan linear.
const maxLookahead = 160

// literal is a value as it stands in the text, without its quotes.
type literal struct {
	text   string
	start  int
	quoted bool
	// ends reports whether the value stops at a position.
	ends func(i int) bool
}

func (l literal) end() int { return l.start + len(l.text) }

// literalAt reads the start of the quoted string or bare word at i. A bare word also stops at any byte of stops.
func (s *scanner) literalAt(i int, stops string) literal {
	text := s.text
	// In JSON inside a string, the quotes are escaped: \"V\".
	opening := skip(text[:min(len(text), i+3)], i, func(c byte) bool { return c == '\\' })
	value := literal{start: i}

	if quote := at(text, opening); isQuote(quote) {
		closing := text[i : opening+1]
		value.start = opening + 1
		value.quoted = true
		value.ends = func(j int) bool {
			isEscaped := quote == '"' && text[j-1] == '\\'
			return text[j] == '\n' || strings.HasPrefix(text[j:], closing) && !isEscaped
		}
	} else {
		value.ends = func(j int) bool {
			c := text[j]
			startsEscape := c == '\\' && oneOf(at(text, j+1), `"'nr\`)
			return isSpace(c) || isQuote(c) || oneOf(c, stops) || startsEscape
		}
	}

	return s.readUpTo(value, maxLookahead)
}

// readUpTo extends a value to its end, or to a length of limit bytes.
func (s *scanner) readUpTo(value literal, limit int) literal {
	end := value.end()
	for end < len(s.text) && end-value.start < limit && !value.ends(end) {
		end++
	}
	value.text = s.text[value.start:end]
	if !value.quoted && len(value.text) < limit {
		value.text = trimPunctuation(value.text)
	}
	return value
}

// trimPunctuation drops what closes the sentence, statement or bracket around a bare word.
func trimPunctuation(word string) string {
	if strings.ContainsAny(word, "([{") {
		return strings.TrimRight(word, ".,;&|:")
	}
	return strings.TrimRight(word, ".,;&|:)]}")
}

// readToEnd reads the rest of a value that literalAt cut short. The caller must resume the scan after the value, or the
// scan is no longer linear.
func (s *scanner) readToEnd(value literal) literal {
	if len(value.text) < maxLookahead {
		return value
	}
	return s.readUpTo(value, len(s.text)+1)
}

// addLiteral records the whole of a value that stands in a credential's place, and returns its end. The finding is as
// sure as the start of the value makes it, but no surer than its place allows.
func (s *scanner) addLiteral(value literal, kind Kind, atMost Confidence) int {
	end := s.readToEnd(value).end()
	s.add(value.start, end, kind, min(atMost, grade(value.text, kind)))
	return end
}
