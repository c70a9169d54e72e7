package doctor

import (
	"cmp"
	"slices"
	"strings"

	"sentinela/generator/edit/jsonedit"
	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
	"sentinela/internal/entry"
	"sentinela/internal/sys/regex"
	"sentinela/internal/sys/wordlist"
)

// isOwnGroup reports whether a group holds nothing but sentinela's entry. The matcher of such a group is not checked:
// it may name Copilot's tools too, and any change to it is reported as drift.
func isOwnGroup(group settings.Node) bool {
	handlers := group.Member("hooks").Elements()
	if len(handlers) != 1 {
		return false
	}
	command, _ := entry.Parse(handlers[0].Member("command").Str)
	return command.Kind == entry.Engine
}

// checkMatcher reports a matcher that never matches what its author meant.
func (c *fileChecker) checkMatcher(event hook.Event, matcher settings.Node) {
	fix, fixed := event.CheckMatcher(matcher.Str)
	fix = cmp.Or(fix, foreignNameFix(event, matcher.Str))
	if fix == "" {
		return
	}

	var edits []jsonedit.Edit
	if fixed != "" {
		edits = append(edits, jsonedit.Replace(matcher, jsonedit.String(fixed)))
	}
	c.report("dead-matcher", Error, matcher.Start,
		"the matcher "+quoted(matcher.Str)+" never matches as meant, so its hooks do not run", fix, edits...)
}

// foreignNameFix returns the fix for a matcher that misses calls because it has a name from another client or another
// event, or "". The check is not in [hook.Event.CheckMatcher], which would then refuse manifests that compile today.
func foreignNameFix(event hook.Event, matcher string) string {
	names := strings.Trim(matcher, "^$()")
	if !event.OnTools() {
		onlyTools := namesOnly(names, "Bash Write Edit Read Task")
		if onlyTools && event.MatchesOn != "" && event.Name != hook.FileChanged {
			return string(event.Name) + " matches on " + event.MatchesOn + ", not on a tool; delete the matcher"
		}
		return ""
	}

	for name := range strings.SplitSeq(names, "|") {
		tools := toolsFor(name)
		// "MultiEdit|Write|Edit" misses nothing, because it also names a real equivalent.
		covered := slices.ContainsFunc(strings.Split(tools, "|"), func(tool string) bool {
			return event.Matches(matcher, tool)
		})
		if tools != "" && !covered {
			return "Claude Code has no tool called " + quoted(name) + "; write " + quoted(tools)
		}
	}
	return ""
}

// namesOnly reports whether every alternative of a matcher such as "Write|Edit" is one of the words in a list.
func namesOnly(matcher, list string) bool {
	names := strings.Split(matcher, "|")
	return !slices.ContainsFunc(names, func(name string) bool { return !wordlist.Has(list, name) })
}

// toolsFor returns a matcher for Claude Code's equivalents of another client's tool, or "". The name apply_patch is
// left out, because Copilot CLI reads the same file and matches that name.
func toolsFor(name string) string {
	return meantBy(name, map[string]string{
		"Write|Edit": "ApplyPatch Patch Update MultiEdit EditFile FileEdit StrReplace str_replace_editor edit_file",
		"Write":      "Create CreateFile WriteFile FileWrite write_file",
		"Read":       "View ReadFile FileRead",
		"Bash":       "Shell Terminal BashTool RunCommand Execute run_shell_command",
	})
}

// checkCondition checks a handler's "if". The value looks like a permission rule, but is one pattern for exactly one
// tool.
func (c *fileChecker) checkCondition(event hook.Event, h settings.Handler) {
	condition := h.Member("if")
	if condition.Str == "" || event.Name == "" {
		return
	}

	if problem, fix := conditionFault(event, h.Matcher(), condition.Str); problem != "" {
		c.report("dead-matcher", Error, condition.Start, `"if" `+problem+", so this hook never runs", fix)
	}
}

// conditionFault says why a handler's "if" can never hold, and how to fix it. Both are "" if it can hold.
func conditionFault(event hook.Event, matcher, condition string) (problem, fix string) {
	const (
		onePattern = "give each pattern a handler of its own"
		asRule     = `write it as a permission rule, such as "Bash(git push *)"`
	)

	tool, rest, hasPattern := strings.Cut(condition, "(")
	inner, closed := strings.CutSuffix(rest, ")")
	unknownTool, _ := event.CheckMatcher(tool)
	deadMatcher, _ := event.CheckMatcher(matcher)
	onFiles := wordlist.Has("Read Write Edit", tool)
	// A faulty matcher has its own finding, and Go cannot evaluate one with a lookaround such as (?!Bash).
	canTestMatcher := deadMatcher == "" && !strings.Contains(matcher, "(?")

	switch {
	case !event.OnTools():
		return "tests a tool call, and " + string(event.Name) + " has none", `delete "if"`
	// The tools of MCP servers are not known here.
	case strings.HasPrefix(tool, "mcp__") && !strings.Contains(tool, "|"):
		return "", ""
	case strings.Contains(tool, "|"), regex.Matches(condition, `\)\s*(\|+|,|&&|or|OR)?\s*[A-Z]\w+\(`):
		return "takes one pattern, and this joins several", onePattern
	case unknownTool != "", !regex.Matches(tool, `^[\w-]+$`), toolsFor(tool) != "":
		return "names no tool", asRule
	case hasPattern && !closed:
		return "does not end in a closing parenthesis", asRule
	case canTestMatcher && wordlist.Has("Bash Read Write Edit", tool) && !event.Matches(matcher, tool):
		return "tests " + tool + " calls, which the matcher " + quoted(matcher) + " leaves out",
			"name the same tool in both"
	case tool == "Bash" && regex.Matches(inner, `^[^"']*(\||&&)[^"']*$`):
		return "is tried on each command of a line alone, and has no alternatives", onePattern
	case tool == "Bash" && strings.HasPrefix(inner, "^"), onFiles && regex.Matches(inner, `\\\.|\$$`):
		return "is no regular expression", "use * for any text"
	case onFiles && regex.Matches(inner, `\||\{.*,.*\}|,\s*\*`):
		return "has no alternatives", onePattern
	case onFiles && strings.Contains(inner, "CLAUDE_PROJECT_DIR"):
		return "expands no variable", "write the path from the project's root, as in " + quoted(tool+"(/src/**)")
	}
	return "", ""
}
