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
	Start  Anchor = iota // x or ./x: the folder that the client was started in
	Source               // /x: a folder that depends on the settings file
	Home                 // ~/x
	Root                 // //x
)

// Path is the pattern of a Read or Edit rule. It works much like a line of .gitignore, in any letter case.
type Path struct {
	Anchor Anchor
	// Exception is set for a pattern that starts with "!".
	Exception bool

	glob        string
	foldersOnly bool
}

// IsPath reports whether the rule has a pattern that the client compares with the paths of files.
func (r Rule) IsPath() bool { return (r.Tool == "Read" || r.Tool == "Edit") && r.Pattern != "" }

// Path reads the rule's pattern as one for files.
func (r Rule) Path() (p Path) {
	pattern, exception := strings.CutPrefix(strings.ToLower(strings.TrimRight(r.Pattern, " ")), "!")
	p.Exception = exception
	p.Anchor, pattern = cutAnchor(pattern)

	pattern = strings.ReplaceAll(pattern, "//", "/")
	pattern, contents := strings.CutSuffix(pattern, "/**")
	pattern, p.foldersOnly = strings.CutSuffix(pattern, "/")

	// dir/** is denied at any depth, but allowed only at the top.
	anchored := p.Anchor != Start || strings.Contains(pattern, "/") || contents && r.List == Allow
	if !anchored && pattern != "" {
		pattern = "**/" + pattern
	}
	p.glob = withoutExtensions(pattern)
	return p
}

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

// withoutExtensions escapes what doublestar gives a meaning and the client does not: braces and negated classes.
func withoutExtensions(pattern string) string {
	for _, pair := range [][2]string{{"{", `\{`}, {"}", `\}`}, {"[!", `[\!`}, {"[^", `[\^`}} {
		pattern = strings.ReplaceAll(pattern, pair[0], pair[1])
	}
	return pattern
}

// Decides returns the index of the pattern that covers a file, or -1. The name is relative to the patterns' anchor,
// with slashes, and ends in one for a folder. The last pattern that matches wins, but no exception can free a file
// from a folder that is covered.
func Decides(patterns []Path, name string) int {
	name = strings.ToLower(name)
	for end := range len(name) + 1 {
		isFolder := end < len(name)
		if isFolder && name[end] != '/' || end == 0 || name[end-1] == '/' {
			continue
		}
		if i := lastMatch(patterns, name[:end], isFolder); i >= 0 && !patterns[i].Exception {
			return i
		}
	}
	return -1
}

func lastMatch(patterns []Path, name string, isFolder bool) int {
	for i, p := range slices.Backward(patterns) {
		if (isFolder || !p.foldersOnly) && doublestar.MatchUnvalidated(p.glob, name) {
			return i
		}
	}
	return -1
}
