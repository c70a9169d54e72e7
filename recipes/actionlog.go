package recipes

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sentinela/recipes/hook"
	"sentinela/recipes/internal/store"
)

var actionLog = Recipe{
	Name:    "action-log",
	Summary: "Logs commands and their exit codes",
	Details: "One JSON line per tool call, with `time`, `session_id`, `tool`, `command` or `path`, and `exit_code`, which is null for a " +
		"command left running in the background. Credentials are redacted.",
	Options: []Option{
		{Name: "path", Kind: Path, Default: []string{".claude/logs/actions.jsonl"}, Example: []string{"~/audit/actions.jsonl"},
			Help: "The log"},
		{Name: "tools", Kind: Names, Required: true, Default: []string{"Bash"}, Example: []string{"Bash", "Edit", "mcp__*"},
			Help: "Tools to log; * stands for any text"},
	},
	hooks: func(u Use) []Hook {
		return append(on("PostToolUse", toolMatcher(u)), on("PostToolUseFailure", toolMatcher(u))...)
	},
	check: func(u Use) error { return cmp.Or(checkLogPath(u), checkMatcher("PostToolUse", toolMatcher(u))) },
	run: func(c *call) (hook.Reply, error) {
		if event, _ := hook.FindEvent(c.Event); !event.Matches(toolMatcher(c.Use), c.Tool.Name) {
			return hook.Reply{}, nil
		}
		record := c.newRecord()
		record.Tool, record.Command, record.Path, record.ExitCode = c.Tool.Name, store.Redact(c.Tool.Command), c.Tool.Path, json.RawMessage("null")
		if code, known := c.ExitCode(); known {
			record.ExitCode = json.RawMessage(strconv.Itoa(code))
		}
		return hook.Reply{}, store.Append(c.project, c.text("path"), record)
	},
}

func toolMatcher(u Use) string {
	tools := u.Value("tools")
	names := strings.Join(tools, "|")
	switch {
	case slices.Contains(tools, "*"):
		return "*"
	case strings.Contains(names, "*"):
		return "^(" + strings.NewReplacer(`\.\*`, ".*", `\*`, ".*", `\|`, "|").Replace(regexp.QuoteMeta(names)) + ")$"
	}
	return names
}
