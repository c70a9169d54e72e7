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

// ComparesFiles reports whether the rule is about the files of a turn or of a commit.
func (r *Rule) ComparesFiles() bool { return len(r.Changed)+len(r.Unchanged) > 0 }

// changesHold is asked last, since it starts git.
func (m *matcher) changesHold(pass *engine.Pass) (bool, error) {
	if !m.ComparesFiles() {
		return true, nil
	}
	if len(m.Commands) == 0 {
		files, err := turn.Edits(pass)
		return m.holdOf(files, m.call.Root()), err
	}

	for i, commit := range m.effects().Commits {
		if m.wants(commit.Command) && m.isOnBranch(commit.Branch) && m.holdOfCommit(commit, i) {
			return true, nil
		}
	}
	return false, nil
}

func (m *matcher) holdOfCommit(commit effects.Commit, number int) bool {
	root := m.call.RootFor(commit.Repo.Top)
	if !paths.Inside(commit.Repo.Top, paths.Physical(root)) {
		return false // it is another repository's
	}

	type listing struct {
		files    []string
		complete bool
	}
	held := engine.Shared(m.call, "files of commit "+strconv.Itoa(number), func() listing {
		files, complete := worktree.OfCommit(commit)
		return listing{files, complete}
	})
	return (held.complete || len(m.Unchanged) == 0) && m.holdOf(held.files, root)
}

// holdOf reports whether one of the files matches changed, and none of them unchanged.
func (m *matcher) holdOf(files []string, root string) bool {
	root = paths.Physical(root)
	isChanged := m.pathTest(root, m.Changed)
	unchanged := paths.Patterns{Root: root, Lines: m.Unchanged}

	// In a repository of several projects, the others' files are not this rule's.
	files = slices.DeleteFunc(slices.Clone(files), func(path string) bool { return !paths.Inside(root, path) })
	return slices.ContainsFunc(files, isChanged) && !slices.ContainsFunc(files, unchanged.Match)
}
