package text

import (
	"strings"

	"github.com/hbollon/go-edlib"
)

// Misspelt returns the name of which word is evidently a misspelling, or "". It is strict, because in a list that keeps
// growing an unknown word may just be new. Letter case, dashes and underscores are ignored. Beyond those it allows one
// typo, or two in a word of ten letters or more, or none in a word of under three.
func Misspelt(word string, names []string) string {
	switch letters := len(normalizeName(word)); {
	case letters >= 10:
		return Closest(word, names, 2)
	case letters >= 3:
		return Closest(word, names, 1)
	}
	return Closest(word, names, 0)
}

// Closest returns the name that is the fewest typos away from word, or "" if each is more than limit away.
// Two letters that have changed places are one typo. Letter case, dashes and underscores are ignored.
func Closest(word string, names []string, limit int) (meant string) {
	word = normalizeName(word)
	for _, name := range names {
		candidate := normalizeName(name)
		if max(len(word)-len(candidate), len(candidate)-len(word)) > limit {
			continue
		}

		if distance := edlib.OSADamerauLevenshteinDistance(word, candidate); distance <= limit {
			meant = name
			limit = distance - 1 // Only a closer name may replace this one.
		}
	}
	return meant
}

// normalizeName drops letter case, dashes and underscores.
func normalizeName(name string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(name, "_", ""), "-", ""))
}
