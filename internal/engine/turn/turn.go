// Package turn follows the agent's work from a prompt to the end of its answer, so that checks blame the agent only for
// what the agent did.
//
// Each hook event is a new process, so everything here is kept as session state. A check calls [Begin] at the prompt,
// which stores a snapshot of the working tree. At Stop, [Edits] or [Turn.OwnChanges] compares the tree with that
// snapshot, and leaves out what others changed. The evidence is the transcript, where it accounts for every write, and
// otherwise the claims that sessions leave on the files they edit: see [Claim].
//
// [EditedFiles] answers the same question for a single tool call. [AnnounceGate] and [SentBackElsewhere] let the
// hooks of different scopes agree on whether the turn has really ended.
package turn

import (
	"bytes"
	"cmp"
	"io"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sentinela/internal/client/hook"
	"sentinela/internal/client/transcript"
	"sentinela/internal/engine"
	"sentinela/internal/sys/jsonl"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/store"
	"sentinela/internal/sys/wordlist"
	"sentinela/internal/worktree"
)

// Turn is what a check remembers from the user's prompt to the end of the agent's work on it.
type Turn struct {
	// Start is the working tree as the turn found it.
	Start worktree.Snapshot
	// TranscriptStart is the size of the transcript at the prompt, which is where this turn's records begin.
	TranscriptStart int64
	// Waiting lists the ids of the background tasks for which the check has been put off.
	Waiting []string
	// Servers lists the background commands that have outlived a prompt, and are not waited for again.
	Servers []string
}

func storedTurn(pass *engine.Pass) store.Value[Turn] { return engine.SessionValue[Turn](pass, "turn") }

// Load returns the check's record of the turn under way. It is the zero Turn if [Begin] has not been called.
func Load(pass *engine.Pass) Turn { return storedTurn(pass).Get() }

// StartWasMissed reports whether there is no record of the tree as the turn found it.
func (t Turn) StartWasMissed() bool { return t.Start.Top == "" }

// Begin records the start of a turn. If the last turn's check was put off for background tasks, the earlier start is
// kept, so that those changes are still checked.
func Begin(pass *engine.Pass) error {
	t := Load(pass)
	if t.Waiting != nil {
		t.Servers = slices.Compact(slices.Sorted(slices.Values(append(t.Servers, t.Waiting...))))
		return storedTurn(pass).Set(t)
	}

	t = Turn{Start: treeNow(pass), Servers: t.Servers}
	if info, err := os.Stat(pass.TranscriptPath); err == nil {
		t.TranscriptStart = info.Size()
	}
	return storedTurn(pass).Set(t)
}

// Edits returns the files that the agent has edited since the check called [Begin]. It returns none while the agent is
// still at work.
func Edits(pass *engine.Pass) ([]string, error) {
	t := Load(pass)
	if !pass.Probe {
		if over, err := t.IsOver(pass); !over {
			return nil, err
		}
	}
	return t.OwnChanges(pass, treeNow(pass)).Edited, nil
}

// IsOver reports whether the agent has finished, and could fix what a check finds. That is not so in plan mode, or
// while background tasks run. IsOver records those tasks for the next [Begin].
func (t Turn) IsOver(pass *engine.Pass) (bool, error) {
	if pass.Planning() {
		return false, nil
	}
	if pass.Event == hook.SubagentStop {
		// Only a subagent with a worktree of its own is checked here; work in the main agent's tree is checked when the
		// main agent stops. The client also sends this event when it compacts, but then without an agent type.
		top := repo.Find(paths.Physical(pass.Root())).Top
		return t.Start.InGit && top != t.Start.Top && gjson.Get(pass.Raw, "agent_type").Str != "", nil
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
	err := storedTurn(pass).Set(t)
	return waiting == nil && err == nil, err
}

// OwnChanges returns the turn's changes, less those that the user or another agent is known to have made.
func (t Turn) OwnChanges(pass *engine.Pass, now worktree.Snapshot) worktree.Changes {
	changed := now.Since(t.Start)
	if len(changed.All()) == 0 {
		return changed
	}

	if written, complete := t.filesWritten(pass); complete {
		edited := slices.DeleteFunc(changed.Edited, func(path string) bool { return !written[path] })
		return worktree.Changes{Edited: edited}
	}
	if len(changed.Edited) <= maxShellEdits {
		changed.Edited = slices.DeleteFunc(changed.Edited, func(path string) bool {
			return isOnlyByOthers(pass.Session, path, t.Start.Taken)
		})
	}
	return changed
}

// filesWritten reads from the transcript which files the agent wrote in this turn. The set is complete if the
// transcript reaches the agent's last message and shows no call that could have changed other files.
func (t Turn) filesWritten(pass *engine.Pass) (files map[string]bool, complete bool) {
	path := pass.TranscriptPath
	if pass.Event == hook.SubagentStop {
		path = gjson.Get(pass.Raw, "agent_transcript_path").Str
		t.TranscriptStart = 0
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
	thisTurn := io.NewSectionReader(file, t.TranscriptStart, math.MaxInt64-t.TranscriptStart)
	for line, err := range jsonl.Lines(thisTurn, transcript.MaxRecord) {
		if err != nil {
			return nil, false
		}
		if !bytes.Contains(line, []byte(transcript.Assistant)) { // Tools' output is not worth decoding.
			continue
		}
		record := transcript.Decode(line)
		if record.Type != transcript.Assistant {
			continue
		}

		for block := range record.Blocks {
			// The client writes the transcript with a delay. It has caught up if its last block ends the last message.
			words := strings.TrimSpace(block.Text)
			complete = words != "" && strings.HasSuffix(lastWords, words)
			if block.Type == transcript.ToolUse && !addWrittenFile(files, block, cmp.Or(record.Cwd, pass.Cwd)) {
				return nil, false
			}
		}
	}
	return files, complete
}

// addWrittenFile adds to files the one that a tool call writes, if any. It reports whether the call is known to have
// changed nothing else.
func addWrittenFile(files map[string]bool, call transcript.Block, dir string) bool {
	const readOnlyTools = "Read Grep Glob WebFetch WebSearch TodoWrite AskUserQuestion ToolSearch ExitPlanMode"

	switch tool := hook.NewToolCall(call.Tool, call.Input); {
	case tool.IsEdit():
		files[paths.Physical(paths.Join(dir, tool.Path))] = true
		return true
	case tool.IsShell():
		ran := effectsOf(tool, dir)
		return !ran.mayEdit() && !ran.byGit
	}
	return wordlist.Has(readOnlyTools, call.Tool)
}
