package checkpoint

import (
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

func (w words) without(others words) words {
	for word := range others {
		delete(w, word)
	}
	return w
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

// isEditOf reports whether content keeps enough of a file on disk to be an edit of that file, and no replacement.
func isEditOf(path, content string) bool {
	return wordsOf(readStart(path)).shareIn([]byte(content)) >= editedShare
}
