package rules

import (
	"slices"
	"strconv"

	"sentinela/internal/effects"
	"sentinela/internal/engine"
	"sentinela/internal/engine/turn"
	"sentinela/internal/sys/paths"
	"sentinela/internal/worktree"
)

// isAboutChanges reports whether the rule is about the set of files that a turn or a commit changes.
func (r *Rule) isAboutChanges() bool { return len(r.Changed)+len(r.Unchanged) > 0 }

// matchChanges tests the conditions changed and unchanged: against each commit that the call would make if the rule has
// commands, and against the turn otherwise. It starts git, so it runs after all other conditions.
func (e *evaluator) matchChanges(pass *engine.Pass) (bool, error) {
	if !e.isAboutChanges() {
		return true, nil
	}
	if len(e.Commands) == 0 {
		files, err := turn.Edits(pass)
		return e.matchChangedFiles(files, e.call.Root()), err
	}

	for i, commit := range e.effects().Commits {
		if e.selects(commit.Command) && e.isOnBranch(commit.Branch) && e.matchCommit(commit, i) {
			return true, nil
		}
	}
	return false, nil
}

// matchCommit tests changed and unchanged against one commit, whose number is its index among the call's commits. The
// commit's files are listed once for all rules.
func (e *evaluator) matchCommit(commit effects.Commit, number int) bool {
	root := e.call.RootFor(commit.Repo.Top)
	if !paths.Inside(commit.Repo.Top, paths.Physical(root)) {
		return false // The commit is made in another repository.
	}

	type listing struct {
		files    []string
		complete bool
	}
	listed := engine.Shared(e.call, "files of commit "+strconv.Itoa(number), func() listing {
		files, complete := worktree.FilesOfCommit(commit)
		return listing{files, complete}
	})

	// A partial list can show that a file has changed, but not that one is unchanged.
	return (listed.complete || len(e.Unchanged) == 0) && e.matchChangedFiles(listed.files, root)
}

// matchChangedFiles reports whether one of the files matches changed, and none of them matches unchanged.
func (e *evaluator) matchChangedFiles(files []string, root string) bool {
	root = paths.Physical(root)
	isChanged := e.pathFilter(root, e.Changed)
	unchanged := paths.Patterns{Root: root, Lines: e.Unchanged}

	// In a repository of several projects, the files of the other projects do not count.
	files = slices.DeleteFunc(slices.Clone(files), func(path string) bool { return !paths.Inside(root, path) })
	return slices.ContainsFunc(files, isChanged) && !slices.ContainsFunc(files, unchanged.Match)
}
