package recipes

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/sjson"

	"sentinela/recipes/hook"
	"sentinela/recipes/internal/effects/shell"
)

func rewrite(c *call, m match) (hook.Reply, error) {
	line, replacement := c.Tool.Command, c.text("rewrite")
	slices.SortFunc(m.spans, func(a, b [2]int) int { return b[0] - a[0] })
	if c.Tool.Name == "PowerShell" {
		m.hidden = len(slices.Compact(m.spans)) > 1
		m.spans = textSpans(line, c.prefixes())
		m.hidden = m.hidden || len(m.spans) > 1
	}
	for _, span := range slices.Compact(m.spans) {
		if m.hidden || span[1] > len(line) {
			break
		}
		words, _ := shell.Split(line[span[0]:span[1]])
		if m.hidden = len(words) == 0 || matchedWords(c.prefixes(), path.Base(words[0]), words[1:]) != len(words); m.hidden {
			break
		}
		// A program given by its path is a choice of one copy, such as a virtual environment's.
		byPath := strings.Contains(words[0], "/") &&
			!slices.ContainsFunc(c.prefixes(), func(prefix []string) bool { return prefix[0] == words[0] })
		if !byPath && !inNewForm(line, span, strings.Join(words, " "), replacement) {
			line = line[:span[0]] + replacement + line[span[1]:]
		}
	}
	switch {
	case m.hidden || len(m.spans) == 0:
		return c.deny("Rule %s: use `%s` in place of `%s`. It could not be replaced where it stands in this command.",
			c.Name, replacement, strings.Join(c.Value("commands"), "` or `")), nil
	case line == c.Tool.Command:
		return hook.Reply{}, nil
	}
	input, err := sjson.Set(c.Tool.Input, "command", line)
	return hook.Reply{Input: input, Context: "Rule " + c.Name + " rewrote the command to: " + clip(line, 500)}, err
}

// inNewForm reports whether the matched words already stand inside a replacement that holds them, such as "uv run pytest".
func inNewForm(line string, span [2]int, matched, replacement string) bool {
	before, after, holds := strings.Cut(" "+replacement+" ", " "+matched+" ")
	return holds && strings.HasSuffix(" "+line[:span[0]], before+" ") && (after == "" || strings.HasPrefix(line[span[1]:]+" ", " "+after))
}

// textSpans finds the prefixes in a PowerShell line, whose offsets the analysis does not keep.
func textSpans(line string, prefixes [][]string) (spans [][2]int) {
	for _, words := range prefixes {
		prefix := strings.Join(words, " ")
		for _, found := range regexp.MustCompile(`(?:^|[\s;&|])(`+regexp.QuoteMeta(prefix)+`)(?:$|[\s;&|])`).FindAllStringSubmatchIndex(line, -1) {
			spans = append(spans, [2]int{found[2], found[3]})
		}
	}
	return spans
}
