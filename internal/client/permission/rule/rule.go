// Package rule reads one entry of a permissions list, such as "Bash(npm test *)", as Claude Code 2.1.358 does.
//
// A rule is a tool's name and an optional pattern, whose syntax depends on the tool: a command with wildcards, a path
// as in .gitignore, a domain, or a field of the input. [Parse] returns a [Rule], which has a method to match each kind.
// How several rules combine is left to package permission.
//
// The client accepts many rules that can never match. [Check] finds those and proposes a fix, and a [Set] finds the
// rules that another rule makes pointless.
package rule

import (
	"slices"
	"strings"

	"sentinela/internal/sys/wildcard"
)

// List is the list that a rule stands in, which is also what it decides.
type List string

// The lists.
const (
	Deny  List = "deny"
	Ask   List = "ask"
	Allow List = "allow"
)

// Lists returns the lists in order of precedence.
func Lists() []List { return []List{Deny, Ask, Allow} }

// Rule is a tool's name, and perhaps a pattern for its input.
type Rule struct {
	Text string // The rule as written.
	List List
	Tool string
	// Pattern is "" if the rule covers the whole tool, as both Bash and Bash(*) do.
	Pattern string
}

// Parse reads a rule, and reports whether the client would load it.
func Parse(text string, list List) (r Rule, loaded bool) {
	r, wellFormed := split(text, list)
	return r, wellFormed && r.loadFlaw() == nil
}

// split divides a rule into its tool and pattern, and reports whether its parentheses are in order.
func split(text string, list List) (r Rule, wellFormed bool) {
	r = Rule{Text: text, List: list, Tool: text}
	tool, rest, opened := strings.Cut(text, "(")
	if !opened {
		return r, !strings.Contains(text, ")")
	}

	pattern, closed := strings.CutSuffix(rest, ")")
	backslashes := len(pattern) - len(strings.TrimRight(pattern, `\`))
	if !closed || backslashes%2 == 1 { // An odd number of backslashes escapes the closing parenthesis.
		return r, false
	}

	r.Tool = tool
	if pattern != "*" {
		r.Pattern = unescape(pattern)
	}
	return r, true
}

func unescape(pattern string) string {
	if !strings.Contains(pattern, `\`) {
		return pattern
	}
	return strings.NewReplacer(`\(`, "(", `\)`, ")", `\\`, `\`).Replace(pattern)
}

// IsBare reports whether the rule is a tool's name alone, without parentheses.
func (r Rule) IsBare() bool { return r.Text == r.Tool }

// IsFor reports whether the rule is about a tool: by its name, by a wildcard, or by the name of its MCP server.
func (r Rule) IsFor(tool string) bool {
	switch {
	case strings.Contains(r.Tool, "*"):
		return wildcard.Match(r.Tool, tool)
	case r.namesServer():
		return tool == r.Tool || strings.HasPrefix(tool, r.Tool+"__")
	default:
		return currentName(r.Tool) == currentName(tool)
	}
}

func (r Rule) isMCP() bool       { return strings.HasPrefix(r.Tool, "mcp__") }
func (r Rule) namesServer() bool { return r.isMCP() && strings.Count(r.Tool, "__") == 1 }

// currentName maps the former name of a tool, which rules may still use, to its present one.
func currentName(tool string) string {
	if tool == "Task" {
		return "Agent"
	}
	return tool
}

// Parameter splits a pattern that tests one field of the input, as in Bash(run_in_background:true). The value may have
// wildcards. Only deny and ask rules can test a field, and not the field that the tool's ordinary patterns are compared
// with.
func (r Rule) Parameter() (field, value string, ok bool) {
	field, value, ok = r.fieldAndValue()
	return field, value, ok && r.List != Allow && field != r.mainField()
}

// fieldAndValue splits a pattern of the form field:value, whether or not the client reads it that way.
func (r Rule) fieldAndValue() (field, value string, ok bool) {
	field, value, _ = strings.Cut(r.Pattern, ":")
	field = strings.TrimSpace(field)
	value = strings.TrimSpace(value)
	return field, value, field != "" && value != ""
}

// mainField returns the field of the input that the tool's ordinary patterns are compared with, or "".
func (r Rule) mainField() string {
	switch r.Tool {
	case "Bash", "PowerShell":
		return "command"
	case "Read", "Edit", "Write":
		return "file_path"
	case "Grep", "Glob":
		return "path"
	case "NotebookEdit":
		return "notebook_path"
	}
	return ""
}

// MatchesHost reports whether a WebFetch rule covers a host name.
func (r Rule) MatchesHost(host string) bool {
	domain, isDomain := strings.CutPrefix(strings.ToLower(r.Pattern), "domain:")
	if !isDomain || domain == "*" {
		return isDomain
	}

	wanted := strings.Split(strings.TrimSuffix(domain, "."), ".")
	labels := strings.Split(strings.TrimSuffix(strings.ToLower(host), "."), ".")
	if wanted[0] == "*" && len(labels) > len(wanted) { // Only a leading star spans dots.
		labels = labels[len(labels)-len(wanted):]
	}
	return slices.EqualFunc(wanted, labels, wildcard.Match)
}

// MatchesSkill reports whether a Skill rule covers a skill's name.
func (r Rule) MatchesSkill(name string) bool {
	name = strings.TrimPrefix(name, "/")
	pattern := strings.TrimPrefix(r.Pattern, "/")
	if strings.HasSuffix(pattern, ":*") || strings.HasSuffix(pattern, " *") {
		return strings.HasPrefix(name, pattern[:len(pattern)-2])
	}
	return name == pattern
}
