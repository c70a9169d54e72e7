package recipes

import (
	"cmp"
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"sentinela/recipes/hook"
	"sentinela/recipes/internal/paths"
	"sentinela/recipes/internal/store"
)

// Record is one line of a log: of decisions, of prompts or of actions.
type Record struct {
	Time     time.Time       `json:"time"`
	Session  string          `json:"session_id"`
	Project  string          `json:"project,omitempty"`
	Recipe   string          `json:"recipe,omitempty"`
	Event    string          `json:"event,omitempty"`
	Decision string          `json:"decision,omitempty"` // deny, ask or error
	Reason   string          `json:"reason,omitempty"`
	Tool     string          `json:"tool,omitempty"`
	Command  string          `json:"command,omitempty"`
	Path     string          `json:"path,omitempty"`
	ExitCode json.RawMessage `json:"exit_code,omitempty"`
	Prompt   *string         `json:"prompt,omitempty"`
	Length   int             `json:"length,omitempty"`
}

const decisionLog = "~/.sentinela/logs/decisions.jsonl"

func checkLogPath(u Use) error {
	if _, name := filepath.Split(u.text("path")); name == "" || name == "." {
		return errors.New("path must name a file, such as .claude/logs/" + u.Name + ".jsonl, not a folder")
	}
	return nil
}

func (c *call) newRecord() Record {
	return Record{Time: time.Now().UTC().Truncate(time.Second), Session: c.Session}
}

// record logs a denial, a question or a failure. A call that passes writes nothing.
func (c *call) record(reply hook.Reply, failure error) {
	if c.dry || failure == nil && reply.Decision != hook.Deny && reply.Decision != hook.Ask {
		return
	}
	safe := func(text string) string { return clip(store.Redact(clip(text, 8000)), 2000) }
	r := c.newRecord()
	r.Project, r.Recipe, r.Event, r.Decision, r.Reason = paths.Physical(c.project), c.Name, c.Event, string(reply.Decision), safe(reply.Reason)
	r.Tool, r.Command, r.Path = c.Tool.Name, safe(c.Tool.Command), cmp.Or(c.Tool.Path, c.FilePath)
	if failure != nil {
		r.Decision, r.Reason = "error", safe(failure.Error())
	}
	_ = store.Append("", decisionLog, r) // the verdict stands even where it cannot be logged
}

// Decisions returns what hooks denied, asked about or failed at in the project, oldest first.
func Decisions(project string) ([]Record, error) {
	records, err := store.ReadLog[Record](store.Resolve("", decisionLog))
	project = paths.Physical(project)
	return slices.DeleteFunc(records, func(r Record) bool { return !paths.Inside(project, r.Project) }), err
}

// Log returns the records of a recipe that keeps a log of its own, oldest first.
func (u Use) Log(project string) ([]Record, error) {
	return store.ReadLog[Record](store.Resolve(project, filepath.ToSlash(u.text("path"))))
}

// Home returns a path under ~/.sentinela.
func Home(elements ...string) (string, error) { return store.Home(elements...) }

// Lock waits for other sentinela processes to finish with the file at path.
func Lock(path string) (unlock func(), err error) {
	return store.Lock(paths.Physical(path), false, 30*time.Second)
}

// RealPath resolves the symlinks of a path that may not exist yet.
func RealPath(path string) string { return paths.Physical(path) }
