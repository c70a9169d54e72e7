package checkpoint

import (
	"slices"
	"strings"
)

// maxLostRefs is how many refs of one repository are examined for one call, since each takes several git commands.
const maxLostRefs = 30

// isLocal reports whether a ref holds the user's own work, and is no copy of what a remote has.
func (r Ref) isLocal() bool {
	hasPrefix := func(prefix string) bool { return strings.HasPrefix(r.Name, prefix) }
	return slices.ContainsFunc([]string{"refs/heads/", "refs/tags/", "refs/original/", StashRef, HeadRef}, hasPrefix)
}

// isCheckedOutIn reports whether the ref was the branch on which the repository stood.
func (r LostRef) isCheckedOutIn(repository Repository) bool {
	return r.Top == repository.Top && r.Name == "refs/heads/"+repository.Branch
}

// wasMovedBack reports whether the call left a ref at one of its own earlier commits.
func (g git) wasMovedBack(ref LostRef) bool {
	if ref.After == "" {
		return false
	}
	_, err := g.run("", "merge-base", "--is-ancestor", ref.After, ref.ID)
	return err == nil
}

// compareRefs records the branches, tags and stashes whose commits, and whose content, nothing keeps now.
func (c *comparison) compareRefs(r Repository) error {
	saved, remove, err := c.savedGit(c.ctx, r)
	if err != nil {
		return err
	}
	defer remove()

	before, err := saved.refs()
	if err != nil {
		return err
	}
	if r.Branch == "" && r.Head != "" {
		before = append(before, Ref{Name: HeadRef, ID: r.Head})
	}
	for _, id := range detachedHeads(saved.dir) {
		before = append(before, Ref{Name: HeadRef, ID: id})
	}

	k := c.keepersIn(c.ctx, r)
	examined := 0
	for _, ref := range before {
		_, isKept := slices.BinarySearch(k.commits, ref.ID)
		if isKept || !ref.isLocal() || c.isRecorded(ref) {
			continue
		}

		lost := LostRef{Ref: ref, Top: r.Top, Commits: 1}
		if ref.Name != StashRef && ref.Name != HeadRef {
			lost.After = k.resolve(ref.Name)
		}
		if examined++; examined <= maxLostRefs {
			lost.Commits = k.lostCommits(ref.ID, lost.After)
		} else if lost.After != "" {
			continue // Only a deleted ref is taken to be lost without a look.
		}
		if lost.Commits > 0 {
			c.found.Refs = append(c.found.Refs, lost)
		}
	}
	return nil
}

// isRecorded reports whether a ref is already known to be lost, as it is for a second worktree of one repository.
func (c *comparison) isRecorded(ref Ref) bool {
	isSame := func(other LostRef) bool { return other.Ref == ref }
	return slices.ContainsFunc(c.earlier.Refs, isSame) || slices.ContainsFunc(c.found.Refs, isSame)
}

// compareRemovedRepository records a repository whose git folder has gone, unless that loses nothing.
func (c *comparison) compareRemovedRepository(r Repository) {
	hasMoved := slices.ContainsFunc(c.look().Repositories, func(other Repository) bool {
		isNew := !slices.ContainsFunc(c.Repositories, func(old Repository) bool { return old.Top == other.Top })
		return isNew && other.Head == r.Head
	})
	if hasMoved || slices.Contains(c.earlier.Repositories, r.Top) {
		return
	}

	if r.Top != c.Root {
		saved, remove, err := c.savedGit(c.ctx, r)
		if err != nil {
			return
		}
		defer remove()
		if !saved.hasOwnCommits(r) {
			return
		}
	}
	c.found.Repositories = append(c.found.Repositories, r.Top)
}

// hasOwnCommits reports whether commits would go with a nested repository's folder. A linked worktree keeps its
// branches in the main one, and a clone may have pushed everything.
func (g git) hasOwnCommits(r Repository) bool {
	if r.GitDir != r.Common || r.Head == "" {
		return false
	}
	unpushed, err := g.run("", "rev-list", "--max-count=1", "--branches", "--glob=refs/stas[h]", r.Head,
		"--not", "--remotes", "--tags")
	return err != nil || unpushed != ""
}
