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
	// Before holds the commands that run earlier, and Written the changes to files that those name.
	Before  []*Command
	Written []File
}

// position is how many commands and uses of files a walk has met.
type position struct{ commands, uses int }

// noteStart marks where each way through the line begins, since a walk may follow more than one.
func (w *walk) noteStart(running *shell.Command) {
	if _, started := running.Fact("started"); started {
		return
	}

	running.Record("started", "")
	if len(w.commands) > 0 {
		w.start = position{commands: len(w.commands), uses: len(w.files.Uses)}
	}
}

func (w *walk) commit(call *git.Call) {
	commit, isCommit := call.Commit()
	if !isCommit {
		return
	}

	last := len(w.commands) - 1
	w.commits = append(w.commits, Commit{
		Commit:  commit,
		Command: w.commands[last],
		Before:  slices.Clip(w.commands[w.start.commands:last]),
		Written: slices.Clip(w.files.Uses[w.start.uses:]),
	})
}
