package hook

import (
	"slices"
	"strings"
	"testing"
)

func TestUnionMatchesWhatAnyDoes(t *testing.T) {
	event, _ := FindEvent("PreToolUse")
	for want, matchers := range map[string][]string{
		"Bash|Edit|Write":            {"Write|Edit", "Bash, Edit"},
		"":                           {"Bash", "*"},
		"^(Write)$|mcp__db__.*":      {"mcp__db__.*", "Write"},
		"^(Bash|mcp__.*)$|^Notebook": {"^Notebook", "^(Bash|mcp__.*)$"},
	} {
		union := event.Union(matchers)
		if union != want {
			t.Errorf("%q: got %q, want %q", matchers, union, want)
		}

		for _, tool := range []string{"Bash", "Write", "TodoWrite", "NotebookEdit", "mcp__db__get", "Read"} {
			anyMatches := slices.ContainsFunc(matchers, func(matcher string) bool { return event.Matches(matcher, tool) })
			if event.Matches(union, tool) != anyMatches {
				t.Errorf("%q and %q differ on %s", union, matchers, tool)
			}
		}
	}
}

func TestUnionNamesEachToolOnce(t *testing.T) {
	event, _ := FindEvent("PreToolUse")
	for want, matchers := range map[string][]string{
		"^(Bash|Read|Write)$|mcp__.*":   {"Bash|Write|mcp__.*", "Read|Write", "mcp__.*"},
		"^(Edit|NotebookEdit)$|mcp__.*": {"Edit|mcp__.*"},
		"Notebook|Web.*|^(Bash)$":       {"Notebook|Bash|Web.*"},
		"^(Read)$|mcp__(a|Bash|b)__.*":  {"mcp__(a|Bash|b)__.*", "Read"},
		"^(Bash)$|^Web|b$":              {"^Web|Bash|b$"},
	} {
		if union := event.Union(matchers); union != want {
			t.Errorf("%q: got %q, want %q", matchers, union, want)
		}
	}

	// Copilot compares an expression only with Claude Code's names, and calls a patch Edit.
	union := event.CopilotMatcher([]string{"Write|mcp__.*"}, "Write", PatchTool)
	if want := "^(Edit|Write)$|mcp__.*"; union != want {
		t.Errorf("for Copilot: got %q, want %q", union, want)
	}
	subagents, _ := FindEvent(SubagentStop)
	if union := subagents.Union([]string{"Read|plan.*"}); !subagents.Matches(union, "Reader") {
		t.Errorf("%q takes part of an agent's name for a tool", union)
	}
}

func TestPayloadMatchesOnItsEventsSubject(t *testing.T) {
	for _, c := range []struct{ fields, matching, other string }{
		{`"SessionStart", "source": "compact"`, "startup|compact", "startup"},
		{`"PreCompact", "trigger": "auto"`, "auto", "manual"},
		{`"Notification", "notification_type": "idle_prompt"`, "idle_.*", "permission_prompt"},
		{`"SubagentStop", "agent_type": ""`, "", "Explore"},
		{`"PreModelSwitch", "source": "command", "to_model": "opus"`, "opus", "command"},
		{`"FileChanged", "file_path": "/p/.envrc"`, ".env|.envrc", ".env"},
		{`"PostToolUse", "tool_name": "Monitor"`, "Monitor", "Bash"},
	} {
		payload, err := Read(strings.NewReader("\uFEFF" + `{"hook_event_name": ` + c.fields + "}"))
		if err != nil || !payload.Matches(c.matching) || payload.Matches(c.other) {
			t.Errorf("%s: %q must match, and %q not (%v)", c.fields, c.matching, c.other, err)
		}
	}
}

func TestMatcherForAllMCPToolsCompilesNothing(t *testing.T) {
	event, _ := FindEvent("PreToolUse")
	allocations := testing.AllocsPerRun(1, func() {
		if event.Matches("mcp__.*", "Bash") || !event.Matches("mcp__.*", "mcp__a__b") {
			t.Error("mcp__.* must match the tools of MCP servers, and no other")
		}
	})
	if allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}
