package rules

import (
	"slices"
	"strconv"

	"sentinela/internal/client/hook"
	"sentinela/internal/effects"
	"sentinela/internal/engine"
	"sentinela/internal/engine/turn"
	"sentinela/internal/sys/paths"
	"sentinela/internal/worktree"
)

// namesChanges reports whether the rule has the condition changed or unchanged.
func (r *Rule) namesChanges() bool { return len(r.Changed)+len(r.Unchanged) > 0 }

// isAboutChanges reports whether the rule is about the set of files that a turn or a commit changes. So is one whose
// script takes {files} at the end of a turn or before a commit.
func (r *Rule) isAboutChanges() bool {
	if !r.takesFiles() || r.namesChanges() || r.isAboutFiles() {
		return r.namesChanges()
	}
	isBeforeCall := r.Event == "" || r.Event == string(hook.PreToolUse)
	return r.Event == string(hook.Stop) || isBeforeCall && len(r.commands()) > 0 && r.namesOnlyCommits()
}

// namesOnlyCommits reports whether each of the rule's commands is a "git commit".
func (r *Rule) namesOnlyCommits() bool {
	isOther := func(prefix []string) bool { return !hasPrefix(prefix, []string{"git", "commit"}) }
	return !slices.ContainsFunc(r.prefixes(), isOther)
}

// matchChanges tests the conditions changed and unchanged: against each commit that the call would make if the rule has
// commands, and against the turn otherwise. It returns the files that meet changed. It starts git, so it runs after all
// other conditions.
func (e *evaluator) matchChanges(pass *engine.Pass) (files []string, holds bool, err error) {
	if !e.isAboutChanges() {
		return nil, true, nil
	}
	if len(e.commands()) == 0 {
		edited, err := turn.Edits(pass)
		files = e.matchChangedFiles(edited, e.call.Root())
		return files, len(files) > 0, err
	}

	for i, commit := range e.effects().Commits {
		if e.selects(commit.Command) && e.isOnBranch(commit.Branch) {
			files = append(files, e.matchCommit(commit, i)...)
		}
	}
	return files, len(files) > 0, nil
}

// matchCommit is [evaluator.matchChangedFiles] for one commit, whose number is its index among the call's commits. The
// commit's files are listed once for all rules.
func (e *evaluator) matchCommit(commit effects.Commit, number int) []string {
	root := e.call.RootFor(commit.Repo.Top)
	if !paths.Inside(commit.Repo.Top, paths.Physical(root)) {
		return nil // The commit is made in another repository.
	}

	type listing struct {
		files    []string
		complete bool
	}
	listed := engine.Shared(e.call, "files of commit "+strconv.Itoa(number), func() listing {
		files, complete := worktree.FilesOfCommit(commit)
		return listing{files, complete}
	})

	if !listed.complete && len(e.Unchanged) > 0 {
		return nil // A partial list can show that a file has changed, but not that one is unchanged.
	}
	return e.matchChangedFiles(listed.files, root)
}

// matchChangedFiles returns the files that match changed. It returns none if one of the files matches unchanged.
func (e *evaluator) matchChangedFiles(files []string, root string) []string {
	root = paths.Physical(root)
	isChanged := e.pathFilter(root, e.Changed)
	unchanged := paths.Patterns{Root: root, Lines: e.Unchanged}

	// In a repository of several projects, the files of the other projects do not count.
	files = slices.DeleteFunc(slices.Clone(files), func(path string) bool { return !paths.Inside(root, path) })
	if slices.ContainsFunc(files, unchanged.Match) {
		return nil
	}
	return slices.DeleteFunc(files, func(path string) bool { return !isChanged(path) || !e.matchOnDisk(root, path) })
}
