package secrets

import "strings"

// findPrivateKeys finds private keys in PEM form. A BEGIN line with no body, as in code that parses keys, is no key.
func (s *scanner) findPrivateKeys() {
	const begin = "-----BEGIN "

	start := 0 // This is where the block starts in the text.
	for block := range strings.SplitSeq(s.text, begin) {
		label := skip(block, 0, isLabelChar)
		if start > 0 && strings.Contains(block[:label], "PRIVATE KEY") {
			length, confidence := keyBody(block[label:])
			s.add(start-len(begin), start+label+length, PrivateKey, confidence)
		}
		start += len(block) + len(begin)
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
