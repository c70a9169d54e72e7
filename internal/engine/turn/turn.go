// Package turn follows the agent's work from a prompt to its end: which edits are its own, and what the gates made
// of them. Start with [Begin].
package turn

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sentinela/internal/client/hook"
	"sentinela/internal/client/transcript"
	"sentinela/internal/engine"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
	"sentinela/internal/worktree"
)

// Turn is what a check remembers from the user's prompt to the end of the agent's work on it.
type Turn struct {
	start worktree.Snapshot

	// Transcript is how long that was at the start.
	Transcript int64
	// Waiting lists the background tasks for which the check has been put off.
	Waiting []string
	// Servers lists the background commands that have outlived a prompt, and are not waited for again.
	Servers []string
}

// Load returns the check's record of the turn under way.
func Load(pass *engine.Pass) Turn {
	t := Turn{start: engine.SessionValue[worktree.Snapshot](pass, "tree at start").Get()}
	_ = json.Unmarshal([]byte(pass.SessionNote("turn").Get()), &t) // none is as good as a damaged note
	return t
}

func (t Turn) save(pass *engine.Pass) error {
	data, _ := json.Marshal(t)
	return pass.SessionNote("turn").Set(string(data))
}

// StartWasMissed reports whether there is no record of the tree as the turn found it.
func (t Turn) StartWasMissed() bool { return t.start.Top == "" }

// Begin marks the start, unless the last turn's changes are still to be checked.
func Begin(pass *engine.Pass) error {
	t := Load(pass)
	if t.Waiting != nil {
		t.Servers = slices.Compact(slices.Sorted(slices.Values(append(t.Servers, t.Waiting...))))
		return t.save(pass)
	}

	t.Transcript = 0
	if info, err := os.Stat(pass.TranscriptPath); err == nil {
		t.Transcript = info.Size()
	}
	return errors.Join(t.save(pass), engine.SessionValue[worktree.Snapshot](pass, "tree at start").Set(treeAtPrompt(pass)))
}

// Edits lists the files that the agent has edited since the check's [Begin], or none if it is still at work.
func Edits(pass *engine.Pass) ([]string, error) {
	t := Load(pass)
	if !pass.Probe {
		if over, err := t.IsOver(pass); !over {
			return nil, err
		}
	}

	now := engine.Shared(pass.Call, "tree at stop", func() worktree.Snapshot { return worktree.Take(pass.Root()) })
	return t.OwnChanges(pass, now).Edited, nil
}

// IsOver reports whether the agent has finished, and could fix what a check finds.
func (t Turn) IsOver(pass *engine.Pass) (bool, error) {
	if pass.Planning() {
		return false, nil
	}
	if pass.Event == hook.SubagentStop {
		// Work in the main agent's tree is checked when that stops. The client also sends this event when it compacts.
		top := repo.Find(paths.Physical(pass.Root())).Top
		return t.start.InGit && top != t.start.Top && gjson.Get(pass.Raw, "agent_type").Str != "", nil
	}

	var waiting []string
	for _, task := range pass.RunningTasks() {
		if !task.Shell || !slices.Contains(t.Servers, task.ID) {
			waiting = append(waiting, task.ID)
		}
	}
	if slices.Equal(waiting, t.Waiting) {
		return waiting == nil, nil
	}

	t.Waiting = waiting
	err := t.save(pass)
	return waiting == nil && err == nil, err
}

// OwnChanges returns the turn's changes, less those that the user or another agent is known to have made.
func (t Turn) OwnChanges(pass *engine.Pass, now worktree.Snapshot) worktree.Changes {
	changed := now.Since(t.start)
	if len(changed.All()) == 0 {
		return changed
	}

	if written, complete := t.written(pass); complete {
		edited := slices.DeleteFunc(changed.Edited, func(path string) bool { return !written[path] })
		return worktree.Changes{Edited: edited}
	}
	if len(changed.Edited) <= maxShellEdits {
		changed.Edited = slices.DeleteFunc(changed.Edited, func(path string) bool {
			return claimsOn(path).onlyByOthers(pass.Session, path, t.start.Taken)
		})
	}
	return changed
}

// written reads from the transcript which files the agent wrote. It is complete if the transcript reaches the agent's
// last words, and shows no call that could have changed other files.
func (t Turn) written(pass *engine.Pass) (files map[string]bool, complete bool) {
	path := pass.TranscriptPath
	if pass.Event == hook.SubagentStop {
		path = gjson.Get(pass.Raw, "agent_transcript_path").Str
		t.Transcript = 0
	}
	if !paths.IsFile(path) {
		return nil, false
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, false
	}
	defer file.Close()

	files = map[string]bool{}
	lastWords := strings.TrimSpace(gjson.Get(pass.Raw, "last_assistant_message").Str)
	var reader transcript.Reader
	for record, err := range reader.Records(io.NewSectionReader(file, t.Transcript, math.MaxInt64-t.Transcript)) {
		if err != nil {
			return nil, false
		}
		if gjson.GetBytes(record, "type").Str != "assistant" {
			continue
		}

		dir := gjson.GetBytes(record, "cwd").Str
		for _, block := range gjson.GetBytes(record, "message.content").Array() {
			words := strings.TrimSpace(block.Get("text").Str)
			complete = words != "" && strings.HasSuffix(lastWords, words)
			if block.Get("type").Str == "tool_use" && !noteWrite(block, cmp.Or(dir, pass.Cwd), files) {
				return nil, false
			}
		}
	}
	return files, complete
}

// noteWrite adds the file that a call writes, and reports whether that is all it can have changed.
func noteWrite(call gjson.Result, dir string, files map[string]bool) bool {
	tool := hook.ToolCall{Name: call.Get("name").Str}
	switch {
	case tool.IsEdit():
		name := cmp.Or(call.Get("input.file_path").Str, call.Get("input.notebook_path").Str)
		files[paths.Physical(paths.Join(dir, name))] = true
		return true
	case tool.IsShell():
		did := effectsOf(tool.Name, []string{call.Get("input.command").Str}, dir)
		return !did.mayEdit() && !did.byGit
	}
	return slices.Contains([]string{"Read", "Grep", "Glob", "WebFetch", "WebSearch", "TodoWrite", "AskUserQuestion",
		"ToolSearch", "ExitPlanMode"}, tool.Name)
}
