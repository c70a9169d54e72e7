package effects

import (
	"cmp"
	"slices"
	"strings"

	"sentinela/internal/effects/files"
	"sentinela/internal/effects/forge"
	"sentinela/internal/effects/git"
	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/repo"
)

// Commit is a git commit that would be made, and what the line does on its way there.
type Commit struct {
	git.Commit
	Command *Command
	// Before holds the commands that run earlier, and Written holds the changes that those commands make to files.
	Before  []*Command
	Written []File
}

// Push is a write to the branches of a remote, by git or by another route.
type Push struct {
	git.Push
	// Certain is false if the program may not be git, or if the push depends on whether an earlier step fails.
	Certain bool

	// Project is the "owner/name" that a call to a forge gives.
	Project string
	// Merge is set for the merge of a pull request. It has no Branches, since only the server knows its base.
	Merge bool
	// Bypass is set for a merge that goes past the required reviews and checks.
	Bypass bool
}

// forgePushes turns the writes of a call that starts in dir into pushes.
func forgePushes(writes []forge.Write, dir string) (pushes []Push) {
	for _, write := range writes {
		push := Push{Certain: true, Project: write.Project, Merge: write.Merge, Bypass: write.Bypass}
		if shell.Known(write.Project) {
			push.Remote = write.Project
		}
		if shell.Known(dir) {
			push.Repo = repo.Find(dir)
			push.DefaultBranch = git.DefaultBranch(push.Repo, "origin")
		}

		if !write.Merge {
			push.Branches = []string{cmp.Or(write.Branch, push.DefaultBranch, shell.Unknown)}
		}
		if write.Forced {
			push.Forced = push.Branches
		}
		pushes = append(pushes, push)
	}
	return pushes
}

// recordGitRefs records a git command's push or commit.
func (w *walk) recordGitRefs(call *git.Call) {
	// Once a command reads refs that a skipped command may have changed, the whole walk has to be made again.
	w.needsRefs = w.needsRefs || w.skippedRefs && call.ReadsRefs()
	if w.needsRefs || w.skipsRefs && call.OnlyEditsRefs() {
		w.skippedRefs = true
		call.Skip()
		return
	}

	if call.IsCertainlyGit() {
		w.recordCommit(call)
	}
	if push, isPush := call.Push(); isPush {
		w.Pushes = append(w.Pushes, Push{Push: push, Certain: call.IsCertainlyGit()})
	}
}

// recordGitFiles records the files that a git command uses, or records that git has to be asked for them.
func (w *walk) recordGitFiles(command *Command, call *git.Call) {
	if !w.asksGit && call.MayChangeFiles() {
		w.needsGit = true
		w.needsSearch = w.needsSearch || w.skippedSearch && !shell.Known(call.Cwd()+strings.Join(call.Args, ""))
		return
	}

	for _, access := range files.OfGit(call) {
		w.recordFile(File{Access: access, By: command})
	}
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
