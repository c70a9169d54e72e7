package secrets

import "strings"

// privateKeys finds armoured private keys. A first line alone, as in code that parses keys, is none.
func (s *scanner) privateKeys() {
	const begin = "-----BEGIN "

	for done := 0; ; {
		found := strings.Index(s.text[done:], begin)
		if found < 0 {
			return
		}

		start := done + found
		done = skip(s.text, start+len(begin), func(c byte) bool { return isUpper(c) || isDigit(c) || c == ' ' })
		if !strings.Contains(s.text[start:done], "PRIVATE KEY") {
			continue
		}

		body := s.text[done:]
		if next := strings.Index(body, begin); next >= 0 {
			body = body[:next]
		}
		length, confidence := keyBody(body)
		s.add(start, done+length, PrivateKey, confidence)
	}
}

// keyBody measures what follows a key's first line: to its last line, or as far as the encoded text goes if it was cut.
func keyBody(body string) (length int, confidence Confidence) {
	const maxGap = 120 // room for headers such as DEK-Info, and for the quotes and indentation of source code

	for start, end := range runs(body, isBase64) {
		line := body[start:end]
		switch {
		case start-length > maxGap:
			return length, confidence
		case line == "END" && at(body, start-1) == '-':
			label := skip(body, end, func(c byte) bool { return isUpper(c) || isDigit(c) || c == ' ' })
			return skip(body, label, func(c byte) bool { return c == '-' }), confidence
		case len(line) >= 40 && looksGenerated(line):
			confidence = Certain
			length = end
		case len(line) >= 16 && !isPlain(line):
			confidence = max(confidence, Possible)
			length = end
		}
	}
	return length, confidence
}
