package doctor

import (
	"cmp"
	"slices"
	"strings"

	"sentinela/generator/doctor/internal/pattern"
	"sentinela/generator/doctor/internal/trace"
	"sentinela/generator/edit/jsonedit"
	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
	"sentinela/internal/entry"
)

// isShared reports whether a group holds just our entry of format 2. Its matcher may name Copilot's tools too, and any
// change to it is drift.
func isShared(group settings.Node) bool {
	handlers := group.Member("hooks").Elements()
	if len(handlers) != 1 {
		return false
	}
	command, _ := entry.Parse(handlers[0].Member("command").Str)
	return command.Kind == entry.Engine
}

func (e *exam) matcher(event hook.Event, matcher settings.Node) {
	if matcher.Str == "" {
		return
	}

	fix, fixed := event.CheckMatcher(matcher.Str)
	fix = cmp.Or(fix, foreignName(event, matcher.Str))
	if fix == "" {
		return
	}

	var edits []jsonedit.Edit
	if fixed != "" {
		edits = append(edits, jsonedit.Replace(matcher, jsonedit.String(fixed)))
	}
	e.report("dead-matcher", Error, matcher.Start,
		"the matcher "+quoted(matcher.Str)+" never matches as meant, so its hooks do not run", fix, edits...)
}

// foreignName finds a name from another client, or another event, that leaves a gap in a matcher.
// It is no part of CheckMatcher, which would then refuse manifests that compile today.
func foreignName(event hook.Event, matcher string) string {
	names := strings.Split(strings.Trim(matcher, "^$()"), "|")
	if !event.OnTools() {
		onlyTools := !slices.ContainsFunc(names, func(name string) bool {
			return !trace.IsOneOf(name, "Bash Write Edit Read Task")
		})
		if onlyTools && event.MatchesOn != "" && event.Name != hook.FileChanged {
			return string(event.Name) + " matches on " + event.MatchesOn + ", not on a tool; delete the matcher"
		}
		return ""
	}

	for _, name := range names {
		tools := toolsFor(name)
		covered := slices.ContainsFunc(strings.Split(tools, "|"), func(tool string) bool {
			return event.Matches(matcher, tool)
		})
		if tools != "" && !covered {
			return "Claude Code has no tool called " + quoted(name) + "; write " + quoted(tools)
		}
	}
	return ""
}

// toolsFor returns the client's tools for a name that it does not have.
// apply_patch is left out: Copilot CLI reads the same file, and matches it.
func toolsFor(name string) string {
	switch {
	case trace.IsOneOf(name, "ApplyPatch Patch Update MultiEdit EditFile FileEdit StrReplace "+
		"str_replace_editor edit_file"):
		return "Write|Edit"
	case trace.IsOneOf(name, "Create CreateFile WriteFile FileWrite write_file"):
		return "Write"
	case trace.IsOneOf(name, "View ReadFile FileRead"):
		return "Read"
	case trace.IsOneOf(name, "Shell Terminal BashTool RunCommand Execute run_shell_command"):
		return "Bash"
	}
	return ""
}

// condition checks a handler's "if". It looks like a permission rule, but is one pattern for exactly one tool.
func (e *exam) condition(event hook.Event, h settings.Handler) {
	condition := h.Member("if")
	if condition.Str == "" || event.Name == "" {
		return
	}

	if problem, fix := conditionFault(event, h.Matcher(), condition.Str); problem != "" {
		e.report("dead-matcher", Error, condition.Start, `"if" `+problem+", so this hook never runs", fix)
	}
}

func conditionFault(event hook.Event, matcher, condition string) (problem, fix string) {
	const (
		onePattern = "give each pattern a handler of its own"
		asRule     = `write it as a permission rule, such as "Bash(git push *)"`
	)

	tool, rest, hasPattern := strings.Cut(condition, "(")
	inner, closed := strings.CutSuffix(rest, ")")
	unknownTool, _ := event.CheckMatcher(tool)
	deadMatcher, _ := event.CheckMatcher(matcher)
	onFiles := trace.IsOneOf(tool, "Read Write Edit")

	switch {
	case !event.OnTools():
		return "tests a tool call, and " + string(event.Name) + " has none", `delete "if"`
	case strings.HasPrefix(tool, "mcp__") && !strings.Contains(tool, "|"):
		return "", ""
	case strings.Contains(tool, "|"), pattern.In(condition, `\)\s*(\|+|,|&&|or|OR)?\s*[A-Z]\w+\(`):
		return "takes one pattern, and this joins several", onePattern
	case unknownTool != "", !pattern.In(tool, `^[\w-]+$`), toolsFor(tool) != "":
		return "names no tool", asRule
	case hasPattern && !closed:
		return "does not end in a closing parenthesis", asRule
	case deadMatcher == "" && !strings.Contains(matcher, "(?") && trace.IsOneOf(tool, "Bash Read Write Edit") &&
		!event.Matches(matcher, tool):
		return "tests " + tool + " calls, which the matcher " + quoted(matcher) + " leaves out",
			"name the same tool in both"
	case tool == "Bash" && pattern.In(inner, `^[^"']*(\||&&)[^"']*$`):
		return "is tried on each command of a line alone, and has no alternatives", onePattern
	case tool == "Bash" && strings.HasPrefix(inner, "^"), onFiles && pattern.In(inner, `\\\.|\$$`):
		return "is no regular expression", "use * for any text"
	case onFiles && pattern.In(inner, `\||\{.*,.*\}|,\s*\*`):
		return "has no alternatives", onePattern
	case onFiles && strings.Contains(inner, "CLAUDE_PROJECT_DIR"):
		return "expands no variable", "write the path from the project's root, as in " + quoted(tool+"(/src/**)")
	}
	return "", ""
}
