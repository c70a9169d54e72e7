package rule

import (
	"slices"
	"strings"

	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/wildcard"
)

// IsExact reports whether a shell rule names one command line, with no wildcard.
func (r Rule) IsExact() bool { return strings.Count(r.Pattern, "*") == strings.Count(r.Pattern, `\*`) }

// Prefix returns the start that a shell rule of the form Bash(npm test:*) asks for.
func (r Rule) Prefix() (prefix string, ok bool) { return strings.CutSuffix(r.Pattern, ":*") }

// MatchesCommand reports whether a shell rule covers the text of one command.
func (r Rule) MatchesCommand(command string) bool {
	if r.IsExact() {
		return command == r.Pattern
	}

	command = oneSpace(command)
	if prefix, ok := r.Prefix(); ok {
		prefix = oneSpace(prefix)
		return command == prefix || strings.HasPrefix(command, prefix+" ")
	}

	pieces := splitAtStars(oneSpace(strings.TrimSpace(r.Pattern)))
	if len(pieces) == 2 && pieces[1] == "" && pieces[0] == command+" " { // `ls *` also covers a bare `ls`.
		return true
	}
	return wildcard.MatchPieces(pieces, command)
}

// CoversAnyCode reports whether a rule covers a shell or an interpreter with whatever code it is given, as Bash(bash *)
// and Bash(python3 -c:*) do.
func (r Rule) CoversAnyCode() bool {
	starts := []string{
		"sh -c", "bash -c", "zsh -c", "eval", "python -c", "python3 -c", "node -e", "perl -e", "ruby -e", "php -r",
		"pwsh -c", "deno eval", "bun -e", "npx", "bunx", "uvx", "uv run", "env", "xargs", "sudo",
	}
	return r.Tool == "Bash" && (r.IsBare() || slices.ContainsFunc(starts, func(start string) bool {
		return r.MatchesCommand(start + " code")
	}))
}

// splitAtStars splits a pattern at its wildcards. A star after a backslash is an ordinary character.
func splitAtStars(pattern string) []string {
	const escapedStar = "\xff" // No valid text has this byte.

	pieces := strings.Split(strings.ReplaceAll(pattern, `\*`, escapedStar), "*")
	return lists.Map(pieces, func(piece string) string { return strings.ReplaceAll(piece, escapedStar, "*") })
}

// oneSpace makes each run of spaces and tabs a single space.
func oneSpace(text string) string {
	text = strings.ReplaceAll(text, "\t", " ")
	for strings.Contains(text, "  ") {
		text = strings.ReplaceAll(text, "  ", " ")
	}
	return text
}
