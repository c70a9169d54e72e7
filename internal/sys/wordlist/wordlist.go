// Package wordlist looks words up in a string such as "rm rmdir unlink". The tables of programs and options are
// written this way because, unlike a map, a string costs nothing when the hook starts.
package wordlist

import "strings"

// Has reports whether word is one of the words in list, which are separated by white space.
func Has(list, word string) bool {
	for from := 0; word != "" && from < len(list); {
		i := strings.Index(list[from:], word)
		if i < 0 {
			return false
		}

		start := from + i
		end := start + len(word)
		if (start == 0 || list[start-1] <= ' ') && (end == len(list) || list[end] <= ' ') {
			return !strings.ContainsAny(word, " \t\n")
		}
		from = start + 1
	}
	return false
}
