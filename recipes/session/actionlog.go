package session

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/engine/audit"
	"sentinela/internal/secrets"
	"sentinela/internal/sys/store"
)

// ActionLog is the recipe that appends a line to a log for each finished tool call.
var ActionLog = &engine.Recipe{
	Name:    "action-log",
	Summary: "Logs commands and their exit codes",
	Job:     engine.Records,
	Story:   "`npm test` and its exit code become a line that `sentinela log --actions` shows.",
	Details: "One JSON line per tool call, with `time`, `session_id`, `tool`, `command` or `path`, and " +
		"`exit_code`, which is null for a command left running in the background. Credentials are redacted.",
	Default: &actionLog{Path: ".claude/logs/actions.jsonl", Tools: engine.NameList{"Bash"}},
	Example: &actionLog{Path: "~/audit/actions.jsonl", Tools: engine.NameList{"Bash", "Edit", "mcp__*"}},
}

// actionLog holds the options of [ActionLog].
type actionLog struct {
	Path  engine.FilePath `help:"The log"`
	Tools engine.NameList `required:"true" help:"Tools to log; * stands for any text"`
}

// Hooks has two events, because the client reports a call that failed on an event of its own.
func (o *actionLog) Hooks() []engine.Hook {
	return []engine.Hook{
		{Event: hook.PostToolUse, Matcher: o.matcher()},
		{Event: hook.PostToolUseFailure, Matcher: o.matcher()},
	}
}

// matcher turns the option tools into a matcher for the client. Plain names give "Bash|Edit". A name with a star needs
// a regular expression: Bash and mcp__* give "^(Bash|mcp__.*)$".
func (o *actionLog) matcher() string {
	names := strings.Join(o.Tools, "|")
	switch {
	case slices.Contains(o.Tools, "*"):
		return "*"
	case strings.Contains(names, "*"):
		// A user who writes mcp__.* means the same as mcp__*.
		unquote := strings.NewReplacer(`\.\*`, ".*", `\*`, ".*", `\|`, "|")
		return "^(" + unquote.Replace(regexp.QuoteMeta(names)) + ")$"
	}
	return names
}

func (o *actionLog) Validate() error {
	return cmp.Or(validateLogPath(o.Path, "action-log"), engine.ValidateMatcher(hook.PostToolUse, o.matcher()))
}

// Run logs the call, with any credentials in its command redacted.
func (o *actionLog) Run(pass *engine.Pass) (hook.Reply, error) {
	record := audit.NewRecord(pass.Call)
	record.Tool = pass.Tool.Name
	record.Command = secrets.Redact(pass.Tool.Command)
	record.Path = pass.Tool.Path
	// An unknown exit code is written as null, and not left out.
	record.ExitCode = json.RawMessage("null")
	if code, known := pass.ExitCode(); known {
		record.ExitCode = json.RawMessage(strconv.Itoa(code))
	}
	return hook.Reply{}, store.Append(pass.Project, string(o.Path), record)
}

func (*actionLog) LimitIn(client hook.Client) string {
	if client == hook.Codex {
		return "a command's exit code is null, and a patch that fails is not logged"
	}
	return ""
}
