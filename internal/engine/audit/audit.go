// Package audit writes and reads the logs of decisions, prompts and actions.
//
// All three are files of JSON lines with the same [Record]. The hook writes the decision log, one for all projects,
// through [LogDecision]. The recipes prompt-audit and action-log write the other two, at paths of the user's choice.
// Commands and reasons in the decision log have their credentials redacted.
package audit

import (
	"cmp"
	"encoding/json"
	"iter"
	"path/filepath"
	"time"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/secrets"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/store"
	"sentinela/internal/sys/text"
)

// Record is one line of any of the logs. Time must stay the first field: the reader finds a record's start by it.
type Record struct {
	Time     time.Time       `json:"time"`
	Session  string          `json:"session_id"`
	Project  string          `json:"project,omitempty"`
	Recipe   string          `json:"recipe,omitempty"`
	Event    hook.EventName  `json:"event,omitempty"`
	Decision string          `json:"decision,omitempty"` // It is deny, ask, error or watch.
	Would    string          `json:"would,omitempty"`    // With watch, it is the verdict that was withheld.
	Reason   string          `json:"reason,omitempty"`
	Tool     string          `json:"tool,omitempty"`
	Command  string          `json:"command,omitempty"`
	Path     string          `json:"path,omitempty"`
	ExitCode json.RawMessage `json:"exit_code,omitempty"`
	Prompt   *string         `json:"prompt,omitempty"`
	Length   int             `json:"length,omitempty"`
}

// DecisionLog holds every project's denials, questions and failures.
const DecisionLog = "~/.sentinela/logs/decisions.jsonl"

// NewRecord starts a record of something that happens now, in the session of a call.
func NewRecord(call *engine.Call) Record {
	return Record{Time: time.Now().UTC().Truncate(time.Second), Session: call.Session}
}

// LogDecision logs a denial, a question, a failure, or what a check in watch mode would have done. It writes nothing
// for any other result, or for a probe.
func LogDecision(call *engine.Call, result *engine.Result) {
	decision := result.Reply.Decision
	watched := result.Outcome() == engine.Watched
	objected := decision == hook.Deny || decision == hook.Ask
	worthLogging := objected || watched || result.Err != nil
	if call.Probe || !worthLogging {
		return
	}

	record := NewRecord(call)
	record.Project = paths.Physical(call.Project)
	record.Recipe = result.Check.Name
	record.Event = call.Event
	record.Decision = string(decision)
	record.Reason = fitForLog(result.Reply.Reason)
	record.Tool = call.Tool.Name
	record.Command = fitForLog(call.Tool.Command)
	record.Path = cmp.Or(call.Tool.Path, call.FilePath)
	if watched {
		record.Decision = string(engine.Watched)
		record.Would = string(result.IfEnforced().Outcome())
		record.Reason = fitForLog(result.IfEnforced().Text())
	}
	if result.Err != nil {
		record.Decision = "error"
		record.Reason = fitForLog(result.Err.Error())
	}
	_ = store.Append("", DecisionLog, record) // The verdict stands even if it cannot be logged.
}

// fitForLog redacts and shortens a value. The first cut bounds the work; the second comes after the redaction, so that
// it cannot leave half of a credential unrecognised.
func fitForLog(value string) string { return text.Clip(secrets.Redact(text.Clip(value, 8000)), 2000) }

// Decisions yields what the hooks denied, asked about or failed at in a project, oldest first. It ends after an error.
func Decisions(project string) iter.Seq2[Record, error] {
	project = paths.Physical(project)

	return func(yield func(Record, error) bool) {
		if _, err := store.Home(); err != nil {
			yield(Record{}, err)
			return
		}

		for record, err := range Records("", DecisionLog) {
			if (err != nil || paths.Inside(project, record.Project)) && !yield(record, err) {
				return
			}
		}
	}
}

// Records yields the records of the log that a recipe's path option names, oldest first. It ends after an error.
func Records(project, path string) iter.Seq2[Record, error] {
	return store.Records[Record](store.Resolve(project, filepath.ToSlash(path)))
}
