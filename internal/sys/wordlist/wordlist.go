// Package wordlist looks words up in a string such as "rm rmdir unlink".
//
// The tables of programs and options are written this way because, unlike a map, a string costs nothing when the hook
// starts. A look-up scans the string and allocates nothing.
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
		startsWord := start == 0 || list[start-1] <= ' '
		endsWord := end == len(list) || list[end] <= ' '
		if startsWord && endsWord {
			// The text "rm rmdir" is in the list too, but is not one word.
			return !strings.ContainsAny(word, " \t\n")
		}
		from = start + 1
	}
	return false
}
