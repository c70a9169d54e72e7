package recipes

import (
	"slices"
	"strings"
)

// keywords returns, for each pattern, text that the paths which match it contain.
func keywords(patterns []string) (words []string) {
	special := func(r rune) bool {
		return r > 'z' || r < '0' && r != '.' && r != '-' || strings.ContainsRune(":;<=>?@[\\]^`", r)
	}
	for _, pattern := range patterns {
		pieces := append(strings.FieldsFunc(pattern, special), "")
		longest := []string{slices.MaxFunc(pieces, func(a, b string) int { return len(a) - len(b) })}
		if _, braced, found := strings.Cut(pattern, "{"); found {
			longest = strings.FieldsFunc(braced, special)
		}
		for _, word := range longest {
			if !strings.HasPrefix(pattern, "!") &&
				!slices.ContainsFunc(words, func(known string) bool { return strings.Contains(word, known) }) {
				words = append(words, word)
			}
		}
	}
	return words
}

// pathMentions returns expressions for the paths that may match patterns. That for .env leaves process.env alone.
func pathMentions(patterns []string) []string {
	words := keywords(patterns)
	expressions := asRegexps(words)
	for i, word := range words {
		if strings.HasPrefix(word, ".") && !slices.ContainsFunc(patterns,
			func(pattern string) bool { return strings.Index(pattern, word) > 0 }) {
			expressions[i] = `(\B|\\[nt])` + expressions[i]
		}
	}
	return expressions
}

// asRegexps makes each of the keywords a regular expression.
func asRegexps(words []string) (expressions []string) {
	for _, word := range words {
		if word = strings.ReplaceAll(word, ".", "[.]"); word == "" {
			word = "."
		}
		expressions = append(expressions, word)
	}
	return expressions
}
