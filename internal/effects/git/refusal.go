package git

import (
	"path/filepath"
	"slices"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/text"
)

// switchUnlessRefused moves HEAD to head with the files of a revision, which is "" if no file has to change. A refusal
// matters in "git switch topic; git push", which then pushes the old branch.
func (c *Call) switchUnlessRefused(head, revision string) shell.Status {
	if c.happened(changesPutAway) || !c.isMidway() && !c.overwritesChanges(revision) {
		return c.moveHead(head)
	}
	return c.moveHeadIfSuccessful(head)
}

// isMidway reports whether a merge, a rebase or the like is under way. Only "git checkout" will leave one.
func (c *Call) isMidway() bool {
	markers := []string{"MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"}
	return c.Subcommand != "checkout" && slices.ContainsFunc(markers, func(name string) bool {
		return paths.Exists(filepath.Join(c.Repo().GitDir, name))
	})
}

// overwritesChanges reports whether a file that has changes on disk differs in the revision. A rebase refuses any
// change to a tracked file.
func (c *Call) overwritesChanges(revision string) bool {
	from, to := c.head(), c.resolve(revision)
	if !c.isStored(from) || !c.isStored(to) || c.discardsChanges() || c.Has("-m", "--merge", "--autostash") {
		return false
	}

	changed := map[string]bool{}
	for _, entry := range repo.ParseStatus(c.cache.Status(c.Repo()).Output).Entries {
		if entry.Kind == repo.Unmerged || entry.IsTracked() && c.Subcommand == "rebase" {
			return true
		}
		isOnlyDeleted := entry.Staged == repo.Unmodified && entry.Unstaged == 'D'
		if entry.Kind != repo.Ignored && !isOnlyDeleted {
			changed[entry.Path] = true
		}
	}
	if len(changed) == 0 {
		return false
	}

	differing := text.Records(c.gitOutput(nil, "diff-tree", "-r", "--name-only", "-z", from, to, "--"))
	return slices.ContainsFunc(differing, func(path string) bool { return changed[path] })
}
