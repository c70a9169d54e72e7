package tidy

import (
	"slices"
	"strings"

	"sentinela/internal/client/permission/rule"
	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/wordlist"
)

// Group is some entries that one wider rule could replace. That would allow more, so it is left to the user.
type Group struct {
	Rule    string   `json:"rule"`
	Entries []string `json:"entries"`
}

// groupsOf returns the groups of three entries or more, in the order of their first entries.
func groupsOf(entries []Entry) []Group {
	groups := []Group{}
	widerRules, covered := lists.Group(entries, func(e Entry) string { return widerRule(e.parsed) })
	for _, wider := range widerRules {
		g := Group{Rule: wider, Entries: lists.Map(covered[wider], func(e Entry) string { return e.Rule })}

		r, loaded := rule.Parse(wider, rule.Allow)
		isAdvisable := loaded && !r.CoversAnyCode()
		if isAdvisable && len(g.Entries) >= 3 && !slices.Contains(g.Entries, wider) {
			groups = append(groups, g)
		}
	}
	return groups
}

// widerRule returns the rule for a whole MCP server, subcommand or program that covers r, or "" if none is advisable.
func widerRule(r rule.Rule) string {
	// Whoever allows these commands one by one does so on purpose.
	const risky = `rm rmdir mv cp dd chmod chown kill pkill sudo env xargs find sed awk curl wget ssh scp rsync source
		npx bunx uvx exec push reset clean checkout restore delete api`

	if parts := strings.Split(r.Tool, "__"); len(parts) > 2 && parts[0] == "mcp" {
		return "mcp__" + parts[1]
	}
	command, _ := r.Prefix()
	words := strings.Fields(command)
	if r.Tool != "Bash" || len(words) < 2 || strings.ContainsAny(words[0], "=*") {
		return ""
	}

	isSubcommand := words[1][0] != '-' && strings.Trim(words[1], "abcdefghijklmnopqrstuvwxyz-") == ""
	switch {
	case wordlist.Has(risky, words[0]), wordlist.Has(risky, words[1]):
		return ""
	case isSubcommand:
		return "Bash(" + words[0] + " " + words[1] + " *)"
	case wordlist.Has("git gh docker kubectl npm", words[0]): // Entries such as `git -C dir log` share no subcommand.
		return ""
	}
	return "Bash(" + words[0] + " *)"
}
