package engine

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"

	"sentinela/internal/client/hook"
	"sentinela/internal/effects/shell"
)

// This file reads the glob patterns with which options name branches and files.

// MayBeAnyBranch reports whether a branch, whose name may be partly unknown, can match one of the patterns.
func MayBeAnyBranch(patterns []string, branch string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return MayBeBranch(pattern, branch) })
}

// MayBeBranch reports whether a branch can match a glob pattern. Parts of the branch's name may be [shell.Unknown]: the
// branch in `git push origin release/$VERSION` may match "release/*", but cannot match "main".
func MayBeBranch(pattern, branch string) bool {
	pattern = strings.TrimPrefix(pattern, "refs/heads/")
	if shell.Known(branch) {
		// Slashes are replaced so that "release/*" also matches release/1/fix.
		flatten := func(name string) string { return strings.ReplaceAll(norm.NFC.String(name), "/", "\x01") }
		return doublestar.MatchUnvalidated(flatten(pattern), flatten(branch))
	}

	// Only the text before the first unknown part and after the last one can rule a match out.
	known := strings.Split(branch, shell.Unknown)
	start, end := known[0], known[len(known)-1]
	wildcard := strings.IndexAny(pattern, "*?[{")
	if wildcard < 0 {
		return strings.HasPrefix(pattern, start) && strings.HasSuffix(pattern, end)
	}
	return strings.HasPrefix(pattern[:wildcard], start) || strings.HasPrefix(start, pattern[:wildcard])
}

// ValidateBranches refuses a pattern that can match no branch, such as "main, develop" written as one string.
func ValidateBranches(patterns []string) error {
	for _, name := range patterns {
		if strings.ContainsFunc(name, unicode.IsSpace) || len(SplitNames(name)) > 1 {
			return fmt.Errorf("%q would protect nothing; write each branch as a string of its own, without spaces: %s",
				name, `["main", "release/*"]`)
		}
	}
	return nil
}

// ExampleOf returns a name that a glob pattern matches, for a canary (see [Testable]). It takes the first of any
// alternatives and puts "x" for a wildcard: "{src,lib}/*.go" gives "src/x.go".
func ExampleOf(pattern string) string {
	for {
		open := strings.IndexAny(pattern, "{[")
		length := strings.IndexAny(pattern[max(open, 0):], "}]")
		if open < 0 || length < 2 {
			return strings.NewReplacer("**", "x", "*", "x", "?", "x").Replace(pattern)
		}

		choice, _, _ := strings.Cut(pattern[open+1:open+length], ",")
		if pattern[open] == '[' {
			choice = pattern[open+1 : open+2]
		}
		pattern = pattern[:open] + choice + pattern[open+length+1:]
	}
}

// WriteTo returns a Write call to a file that matches a pattern in the syntax of .gitignore.
func WriteTo(pattern string) hook.ToolCall {
	path := strings.TrimPrefix(ExampleOf(pattern), "/")
	if strings.HasSuffix(path, "/") {
		path += "x"
	}
	return hook.ToolCall{Name: "Write", Path: path}
}
