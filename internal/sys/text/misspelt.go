package text

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Misspelt returns the name that word is evidently a slip for, or "". It is strict, for lists that keep growing:
// letter case, dashes and underscores are free, and beyond those one typo is allowed, or two in a long word.
func Misspelt(word string, names []string) (meant string) {
	word = folded(word)
	limit := 0
	switch {
	case len(word) >= 10:
		limit = 2
	case len(word) >= 3:
		limit = 1
	}

	for _, name := range names {
		candidate := folded(name)
		if max(len(word)-len(candidate), len(candidate)-len(word)) > limit {
			continue
		}

		distance := levenshtein.ComputeDistance(word, candidate)
		if distance == 2 && swapped(word, candidate) {
			distance = 1
		}
		if distance <= limit {
			meant = name
			limit = distance - 1
		}
	}
	return meant
}

func folded(name string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(name, "_", ""), "-", ""))
}

// swapped reports whether two words differ only in the order of two neighbouring letters.
func swapped(a, b string) bool {
	for i := 0; len(a) == len(b) && i+1 < len(a); i++ {
		if a[i] != b[i] {
			return a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
		}
	}
	return false
}
