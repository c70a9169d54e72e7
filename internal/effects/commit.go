package effects

import (
	"slices"

	"sentinela/internal/effects/git"
	"sentinela/internal/effects/shell"
)

// Commit is a git commit that would be made, and what the line does on its way there.
type Commit struct {
	git.Commit
	Command *Command
	// Before holds the commands that run earlier, and Written holds the changes that those commands make to files.
	Before  []*Command
	Written []File
}

// position is a point in a walk, given as the number of commands and of file accesses found so far.
type position struct{ commands, files int }

// markPassStart records where each pass over the line begins, so that a commit is not credited with the commands of an
// earlier pass. Each pass starts with no facts, which is how its first command is recognised.
func (w *walk) markPassStart(running *shell.Command) {
	if _, started := running.Fact("started"); started {
		return
	}

	running.Record("started", "")
	if len(w.commands) > 0 {
		w.passStart = position{commands: len(w.commands), files: len(w.files.Accesses)}
	}
}

// recordCommit records the latest command as a commit, if it is one.
func (w *walk) recordCommit(call *git.Call) {
	commit, isCommit := call.Commit()
	if !isCommit {
		return
	}

	last := len(w.commands) - 1
	w.commits = append(w.commits, Commit{
		Commit:  commit,
		Command: w.commands[last],
		Before:  slices.Clip(w.commands[w.passStart.commands:last]),
		Written: slices.Clip(w.files.Accesses[w.passStart.files:]),
	})
}
