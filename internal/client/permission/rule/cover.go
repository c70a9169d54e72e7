package rule

import (
	"slices"
	"strings"
)

// Set answers whether one of its rules covers every call that another rule matches: Bash(git *) covers Bash(git push
// *). A search takes time that does not grow with the size of the set. It may miss a covering rule, but a rule that it
// finds is certain. The zero Set is empty.
type Set struct {
	// Each rule is filed under its whole pattern, and under one word that every match must contain, or under "" if
	// there is no such word.
	filed map[key][]Rule
}

// key is a tool's name with a whole pattern, or with one word of a pattern.
type key struct {
	tool, text string
	whole      bool
}

// maxShared bounds the rules that are filed under one word, and with that the cost of a search.
const maxShared = 64

// anything stands for a wildcard in a sample text. No pattern contains it, so only another wildcard can match it.
const anything = "\x00\x00\x00\x00\x00\x00\x00\x00"

// Add puts a rule in the set.
func (s *Set) Add(r Rule) {
	if s.filed == nil {
		s.filed = map[key][]Rule{}
	}
	s.filed[key{currentName(r.Tool), r.Pattern, true}] = []Rule{r}

	var rarest key
	switch {
	case r.Pattern != "":
		rarest.tool = r.Tool
	case !strings.Contains(r.Tool, "*"): // A rule for one whole tool is found by its name alone.
		return
	case r.namesLiteralServer():
		rarest.tool = server(r.Tool)
	}
	if words := r.words(); len(words) > 0 {
		rarest = slices.MinFunc(words, func(a, b key) int { return len(s.filed[a]) - len(s.filed[b]) })
	}
	if len(s.filed[rarest]) < maxShared {
		s.filed[rarest] = append(s.filed[rarest], r)
	}
}

// words returns a key for each part of a pattern that holds no wildcard.
func (r Rule) words() (keys []key) {
	pattern, _ := r.Prefix()
	words := strings.FieldsFunc(strings.ToLower(pattern), func(c rune) bool { return strings.ContainsRune(" /.:!", c) })
	for _, word := range slices.Compact(slices.Sorted(slices.Values(words))) {
		if !strings.ContainsAny(word, `*?[\`) {
			keys = append(keys, key{tool: r.Tool, text: word})
		}
	}
	return keys
}

// server returns the start of an MCP tool's name: mcp__github for mcp__github__get_issue.
func server(tool string) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(tool, "mcp__"), "__")
	return "mcp__" + name
}

// Covering returns a rule of the set that matches whenever r does.
func (s *Set) Covering(r Rule) (Rule, bool) {
	tool, mcp := currentName(r.Tool), server(r.Tool)
	wholePatterns := []key{{tool, r.Pattern, true}, {tool, "", true}, {mcp, "", true}}
	withoutWord := []key{{}, {tool: r.Tool}, {tool: mcp}}

	for _, k := range slices.Concat(wholePatterns, withoutWord, r.words()) {
		for _, candidate := range s.filed[k] {
			if candidate.covers(r) {
				return candidate, true
			}
		}
	}
	return Rule{}, false
}

// covers reports whether r matches every call that other matches. It tries r on samples of other, in which [anything]
// stands for each wildcard.
func (r Rule) covers(other Rule) bool {
	switch {
	case other.IsComment(), !r.IsFor(strings.ReplaceAll(other.Tool, "*", anything)):
		return false
	case r.Pattern == "":
		// A path rule applies to other tools too, so a rule for the one whole tool does not cover it.
		return other.Pattern == "" || pathTool(other.Tool) == ""
	case other.Pattern == "":
		return false
	case r.Tool == "Bash":
		return len(slices.DeleteFunc(other.sampleCommands(), r.MatchesCommand)) == 0
	case r.Tool == "WebFetch":
		host := strings.TrimPrefix(other.Pattern, "domain:")
		return r.MatchesHost(strings.ReplaceAll(host, "*", anything)) &&
			r.MatchesHost(strings.ReplaceAll(host, "*", anything+"."+anything))
	case r.IsPath():
		return r.Path().covers(other.Path())
	}
	return r.Pattern == other.Pattern
}

// sampleCommands returns texts such that a pattern which matches them all matches whatever this rule does.
func (r Rule) sampleCommands() []string {
	if prefix, ok := r.Prefix(); ok {
		return []string{prefix, prefix + " " + anything}
	}

	pieces := splitAtStars(r.Pattern)
	samples := []string{strings.Join(pieces, anything)}
	if bare, optional := strings.CutSuffix(pieces[0], " "); optional && len(pieces) == 2 && pieces[1] == "" {
		samples = append(samples, bare)
	}
	return samples
}

// covers reports whether p matches every file that other matches.
func (p Path) covers(other Path) bool {
	if p.Anchor != other.Anchor || p.Exception {
		return false
	}
	// No sample can stand for ? or [a-z], so only the same pattern is certain to cover them.
	if strings.ContainsAny(other.glob, `?[\`) {
		return p.glob == other.glob && (other.foldersOnly || !p.foldersOnly)
	}

	// A ** may stand for no folder or for several, so both are tried.
	for _, folders := range []string{"", anything + "/" + anything + "/"} {
		sample := strings.ReplaceAll(strings.ReplaceAll(other.glob, "**/", folders), "*", anything)
		if other.foldersOnly {
			sample += "/"
		}
		if DecidingPattern([]Path{p}, sample) < 0 {
			return false
		}
	}
	return true
}
