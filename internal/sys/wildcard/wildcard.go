// Package wildcard matches text against patterns in which * stands for any text, slashes and spaces included.
// No other character is special. Patterns for paths are the job of package paths.
package wildcard

import "strings"

// Match reports whether all of text matches the pattern.
func Match(pattern, text string) bool {
	if !strings.Contains(pattern, "*") { // Most patterns are plain words, which need no allocation.
		return pattern == text
	}
	return MatchPieces(strings.Split(pattern, "*"), text)
}

// MatchPieces is [Match] for a pattern that has been split at its stars, so that a piece may hold a literal star.
func MatchPieces(pieces []string, text string) bool {
	rest, found := strings.CutPrefix(text, pieces[0])
	if !found || len(pieces) == 1 {
		return found && rest == ""
	}

	last := len(pieces) - 1
	for _, piece := range pieces[1:last] {
		_, rest, found = strings.Cut(rest, piece)
		if !found {
			return false
		}
	}
	return strings.HasSuffix(rest, pieces[last])
}
