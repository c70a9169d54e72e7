package effects

import (
	"slices"

	"sentinela/internal/effects/git"
)

// Commit is a git commit that would be made, and what the line does on its way there.
type Commit struct {
	git.Commit
	Command *Command
	// Before holds the commands that run earlier, and Written holds the changes that those commands make to files.
	Before  []*Command
	Written []File
}

// recordCommit records the latest command as a commit, if it is one.
func (w *walk) recordCommit(call *git.Call) {
	commit, isCommit := call.Commit()
	if !isCommit {
		return
	}

	last := len(w.Commands) - 1
	w.Commits = append(w.Commits, Commit{
		Commit:  commit,
		Command: w.Commands[last],
		Before:  slices.Clip(w.Commands[w.earlierCommands:last]),
		Written: slices.Clip(w.files.Accesses[w.earlierFiles:]),
	})
}
