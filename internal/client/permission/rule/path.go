package rule

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Anchor is the folder that a path pattern starts from.
type Anchor int

// The anchors, by how the pattern starts.
const (
	Start  Anchor = iota // x or ./x starts at the folder that the client was started in.
	Source               // /x starts at a folder that depends on the settings file.
	Home                 // ~/x starts at the home folder.
	Root                 // //x starts at the root of the file system.
)

// Path is the pattern of a Read or Edit rule. It works much like a line of .gitignore, in any letter case.
type Path struct {
	Rule   Rule
	Anchor Anchor
	// Exception is set for a pattern that starts with "!".
	Exception bool

	glob        string // In the syntax of doublestar, and in lower case.
	foldersOnly bool   // The pattern ends with a slash.
}

// IsPath reports whether the rule has a pattern that the client compares with the paths of files.
func (r Rule) IsPath() bool { return (r.Tool == "Read" || r.Tool == "Edit") && r.Pattern != "" }

// IsException reports whether the rule excludes paths from earlier ones, as Read(!.env.example) does.
func (r Rule) IsException() bool { return r.IsPath() && r.Path().Exception }

// Path reads the rule's pattern as one for files.
func (r Rule) Path() (p Path) {
	pattern, exception := strings.CutPrefix(strings.ToLower(strings.TrimRight(r.Pattern, " ")), "!")
	p.Rule, p.Exception = r, exception
	p.Anchor, pattern = cutAnchor(pattern)

	pattern = strings.ReplaceAll(pattern, "//", "/")
	pattern, contents := strings.CutSuffix(pattern, "/**")
	pattern, p.foldersOnly = strings.CutSuffix(pattern, "/")

	// As in .gitignore, a pattern without a slash matches at any depth. So does dir/** in a deny or ask rule, but an
	// allow rule covers only the dir at the top.
	anchored := p.Anchor != Start || strings.Contains(pattern, "/") || contents && r.List == Allow
	if !anchored && pattern != "" {
		pattern = "**/" + pattern
	}
	p.glob = escapeExtendedSyntax(pattern)
	return p
}

// cutAnchor returns a pattern's anchor, and the rest of the pattern.
func cutAnchor(pattern string) (Anchor, string) {
	switch {
	case strings.HasPrefix(pattern, "//"):
		return Root, pattern[2:]
	case strings.HasPrefix(pattern, "~/"):
		return Home, pattern[2:]
	case strings.HasPrefix(pattern, "/"):
		return Source, pattern[1:]
	}
	return Start, strings.TrimPrefix(pattern, "./")
}

// escapeExtendedSyntax escapes braces and negated classes, which are special to doublestar but not to the client.
func escapeExtendedSyntax(pattern string) string {
	for _, pair := range [][2]string{{"{", `\{`}, {"}", `\}`}, {"[!", `[\!`}, {"[^", `[\^`}} {
		pattern = strings.ReplaceAll(pattern, pair[0], pair[1])
	}
	return pattern
}

// DecidingPattern returns the index of the pattern that covers a file, or -1. The name is relative to the patterns'
// anchor, uses slashes, and ends in one for a folder. The last pattern that matches wins, but no exception can free a
// file from a folder that is covered.
func DecidingPattern(patterns []Path, name string) int {
	name = strings.ToLower(name)
	// For a/b/c, this tries the folders a and a/b, and then the file itself.
	for end := 1; end <= len(name); end++ {
		isFolder := end < len(name)
		if isFolder && name[end] != '/' || name[end-1] == '/' {
			continue
		}
		if i := lastMatch(patterns, name[:end], isFolder); i >= 0 && !patterns[i].Exception {
			return i
		}
	}
	return -1
}

// lastMatch returns the index of the last pattern that matches the name itself, or -1.
func lastMatch(patterns []Path, name string, isFolder bool) int {
	for i, p := range slices.Backward(patterns) {
		if (isFolder || !p.foldersOnly) && doublestar.MatchUnvalidated(p.glob, name) {
			return i
		}
	}
	return -1
}
