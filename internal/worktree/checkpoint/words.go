package checkpoint

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
)

// Some share of a text's words must be found in another text for the work to count as kept there.
const (
	editedShare = 0.5 // In the same file, less than this is a replacement and no edit.
	copiedShare = 0.9 // In another file, such as a patch, nearly all of the words must be there.
)

// words is the set of words in a text. Comparing words, and not lines, lets a formatter or sed rewrite every line.
type words map[string]bool

func wordsOf(content []byte) words {
	found := words{}
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' }
	for word := range strings.FieldsFuncSeq(string(content), isSeparator) {
		found[word] = true
	}
	return found
}

// addedWords returns the words of a text that an earlier version of it does not have.
func addedWords(before, after []byte) words {
	added := wordsOf(after)
	for word := range wordsOf(before) {
		delete(added, word)
	}
	return added
}

// shareIn returns the part of the words that content has, from 0 to 1. A longer word says more, so it weighs more.
func (w words) shareIn(content []byte) float64 {
	others := wordsOf(content)
	var found, total int
	for word := range w {
		total += len(word)
		if others[word] {
			found += len(word)
		}
	}
	if total == 0 {
		return 1
	}
	return float64(found) / float64(total)
}

// isSameText reports whether two texts differ at most in their white space.
func isSameText(a, b []byte) bool {
	return slices.EqualFunc(bytes.Fields(a), bytes.Fields(b), bytes.Equal)
}

// isEdit reports whether a text keeps enough of an earlier one to be an edit of it, and no replacement.
func isEdit(before, after []byte) bool { return wordsOf(before).shareIn(after) >= editedShare }

// hasOnlyLostWords reports whether a text has fewer words than it had, and no new one.
func hasOnlyLostWords(before, after []byte) bool {
	return len(addedWords(before, after)) == 0 && len(addedWords(after, before)) > 0
}
