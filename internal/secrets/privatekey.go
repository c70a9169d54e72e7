package secrets

import "strings"

// findPrivateKeys finds private keys in PEM form. A BEGIN line with no body, as in code that parses keys, is no key.
func (s *scanner) findPrivateKeys() {
	const begin = "-----BEGIN "

	for done := 0; ; {
		found := strings.Index(s.text[done:], begin)
		if found < 0 {
			return
		}

		start := done + found
		done = skip(s.text, start+len(begin), isLabelChar)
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

// isLabelChar reports whether a byte can be part of a label such as RSA PRIVATE KEY.
func isLabelChar(c byte) bool { return isUpper(c) || isDigit(c) || c == ' ' }

// keyBody measures what follows a key's BEGIN line. The body reaches to the END line or, if the key was cut short, as
// far as the encoded text goes.
func keyBody(body string) (length int, confidence Confidence) {
	const maxGap = 120 // Room for headers such as DEK-Info, and for the quotes and indentation of source code.

	for start, end := range runs(body, isBase64) {
		line := body[start:end]
		switch {
		case start-length > maxGap:
			return length, confidence
		case line == "END" && at(body, start-1) == '-':
			label := skip(body, end, isLabelChar)
			return skip(body, label, func(c byte) bool { return c == '-' }), confidence
		case len(line) >= 40 && looksGenerated(line):
			confidence = Certain
			length = end
		case len(line) >= 16 && !isOnlyWords(line):
			confidence = max(confidence, Possible)
			length = end
		}
	}
	return length, confidence
}
