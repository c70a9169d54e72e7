package secrets

import (
	"iter"
	"strings"

	"sentinela/internal/sys/wordlist"
)

// The scanner works on bytes and ASCII classes, since credentials are ASCII and the scan has to be fast.

func isLower(c byte) bool  { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool  { return 'A' <= c && c <= 'Z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return isLower(c) || isUpper(c) }
func isAlnum(c byte) bool  { return isLetter(c) || isDigit(c) }
func isHex(c byte) bool    { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'f' }
func isBlank(c byte) bool  { return c == ' ' || c == '\t' }
func isSpace(c byte) bool  { return c <= ' ' }
func isQuote(c byte) bool  { return c == '"' || c == '\'' || c == '`' }
func isBase64(c byte) bool { return isAlnum(c) || c == '+' || c == '/' || c == '=' }

func isIdentifier(c byte) bool { return isAlnum(c) || c == '_' }
func isTokenChar(c byte) bool  { return isIdentifier(c) || c == '-' || c == '.' }

// oneOf reports whether c is one of the bytes of set.
func oneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

// at returns text[i], or 0 outside the text.
func at(text string, i int) byte {
	if i < 0 || i >= len(text) {
		return 0
	}
	return text[i]
}

// skip returns the first position from i on whose byte is not in the class.
func skip(text string, i int, class func(byte) bool) int {
	for i < len(text) && class(text[i]) {
		i++
	}
	return i
}

// all reports whether every byte of text is in the class.
func all(text string, class func(byte) bool) bool { return skip(text, 0, class) == len(text) }

// hasAny reports whether some byte of text is in the class.
func hasAny(text string, class func(byte) bool) bool {
	return !all(text, func(c byte) bool { return !class(c) })
}

// runs yields the start and end of each longest run of bytes in the class.
func runs(text string, class func(byte) bool) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for start := 0; start < len(text); start++ {
			end := skip(text, start, class)
			if end > start && !yield(start, end) {
				return
			}
			start = end
		}
	}
}

// longestRun returns the length of the longest of the [runs] of a class in text.
func longestRun(text string, class func(byte) bool) (longest int) {
	for start, end := range runs(text, class) {
		longest = max(longest, end-start)
	}
	return longest
}

// pieces yields the words and numbers of an identifier: dbHTTPPass_2 has db, HTTP, Pass and 2.
func pieces(text string) iter.Seq[string] {
	isSmall := func(c byte) bool { return isLower(c) || c >= 0x80 }

	return func(yield func(string) bool) {
		for start := 0; start < len(text); {
			var end int
			switch c := text[start]; {
			case isDigit(c):
				end = skip(text, start, isDigit)
			case isSmall(c), isUpper(c) && isSmall(at(text, start+1)):
				end = skip(text, start+1, isSmall)
			case isUpper(c):
				end = skip(text, start, isUpper)
				if isLower(at(text, end)) { // In HTTPPass, the last capital starts the next word.
					end--
				}
			default:
				start++
				continue
			}

			if !yield(text[start:end]) {
				return
			}
			start = end
		}
	}
}

// hasPiece reports whether one of the [pieces] of text is, in lower case, among the words of a list.
func hasPiece(text, list string) bool {
	for piece := range pieces(text) {
		if wordlist.Has(list, strings.ToLower(piece)) {
			return true
		}
	}
	return false
}
