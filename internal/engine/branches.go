package engine

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"

	"sentinela/internal/effects/shell"
)

// MayBeBranch reports whether a branch whose name may be partly unknown can match pattern.
func MayBeBranch(pattern, branch string) bool {
	pattern = strings.TrimPrefix(pattern, "refs/heads/")
	if shell.Known(branch) {
		flatten := func(name string) string { return strings.ReplaceAll(norm.NFC.String(name), "/", "\x01") }
		return doublestar.MatchUnvalidated(flatten(pattern), flatten(branch))
	}

	known := strings.Split(branch, shell.Unknown)
	start, end := known[0], known[len(known)-1]
	wildcard := strings.IndexAny(pattern, "*?[{")
	if wildcard < 0 {
		return strings.HasPrefix(pattern, start) && strings.HasSuffix(pattern, end)
	}
	return strings.HasPrefix(pattern[:wildcard], start) || strings.HasPrefix(start, pattern[:wildcard])
}

// ValidateBranches refuses a pattern that can match no branch.
func ValidateBranches(patterns []string) error {
	for _, name := range patterns {
		if strings.ContainsFunc(name, unicode.IsSpace) || len(SplitNames(name)) > 1 {
			return fmt.Errorf("%q would protect nothing; write each branch as a string of its own, without spaces: %s",
				name, `["main", "release/*"]`)
		}
	}
	return nil
}
