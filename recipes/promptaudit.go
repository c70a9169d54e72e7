package recipes

import (
	"unicode/utf8"

	"sentinela/recipes/hook"
	"sentinela/recipes/internal/store"
)

var promptAudit = Recipe{
	Name:    "prompt-audit",
	Summary: "Logs prompts, with credentials redacted",
	Details: "One JSON line per prompt, with `time`, `session_id` and `prompt`. The client's own task notifications are left out.",
	Options: []Option{
		{Name: "path", Kind: Path, Default: []string{".claude/logs/prompts.jsonl"}, Example: []string{"~/audit/prompts.jsonl"},
			Help: "The log"},
		{Name: "redact", Kind: Switch, Default: []string{"true"}, Example: []string{"false"}, Help: "Hide common shapes of credentials"},
		{Name: "content", Kind: Switch, Default: []string{"true"}, Example: []string{"false"},
			Help: "Log the text; if not, only its length"},
	},
	hooks: func(Use) []Hook { return on("UserPromptSubmit", "") },
	check: checkLogPath,
	run: func(c *call) (hook.Reply, error) {
		if !c.FromUser() {
			return hook.Reply{}, nil
		}
		record := c.newRecord()
		switch {
		case !c.isOn("content"):
			record.Length = utf8.RuneCountInString(c.Prompt)
		case c.isOn("redact"):
			record.Prompt = new(store.Redact(c.Prompt))
		default:
			record.Prompt = &c.Prompt
		}
		return hook.Reply{}, store.Append(c.project, c.text("path"), record)
	},
}
