package session

import (
	"errors"
	"path/filepath"
	"unicode/utf8"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/engine/audit"
	"sentinela/internal/secrets"
	"sentinela/internal/sys/store"
)

// PromptAudit is the recipe that appends a line to a log for each prompt.
var PromptAudit = &engine.Recipe{
	Name:    "prompt-audit",
	Summary: "Logs prompts, with credentials redacted",
	Job:     engine.Records,
	Story:   "Each prompt becomes a line that `sentinela log --prompts` shows.",
	Details: "One JSON line per prompt, with `time`, `session_id` and `prompt`. The client's own task " +
		"notifications are left out.",
	Default: &promptAudit{Path: ".claude/logs/prompts.jsonl", Redact: true, Content: true},
	Example: &promptAudit{Path: "~/audit/prompts.jsonl"},
}

// promptAudit holds the options of [PromptAudit].
type promptAudit struct {
	Path    engine.FilePath `help:"The log"`
	Redact  bool            `help:"Hide common shapes of credentials"`
	Content bool            `help:"Log the text; if not, only its length"`
}

func (*promptAudit) Hooks() []engine.Hook { return engine.On(hook.UserPromptSubmit, "") }

func (o *promptAudit) Validate() error { return validateLogPath(o.Path, "prompt-audit") }

// Run logs the prompt, unless the client has sent it by itself, as it does when a background task ends.
func (o *promptAudit) Run(pass *engine.Pass) (hook.Reply, error) {
	if !pass.FromUser() {
		return hook.Reply{}, nil
	}

	record := audit.NewRecord(pass.Call)
	switch {
	case !o.Content:
		record.Length = utf8.RuneCountInString(pass.Prompt)
	case o.Redact:
		record.Prompt = new(secrets.Redact(pass.Prompt))
	default:
		record.Prompt = &pass.Prompt
	}
	return hook.Reply{}, store.Append(pass.Project, string(o.Path), record)
}

// validateLogPath refuses a path that names a folder, such as "logs/". The recipe's name goes into the error's example.
func validateLogPath(path engine.FilePath, recipe string) error {
	if _, name := filepath.Split(string(path)); name == "" || name == "." {
		return errors.New("path must name a file, such as .claude/logs/" + recipe + ".jsonl, not a folder")
	}
	return nil
}
