package loss

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/sys/repo"
)

// findCommits adds the files of the commits and stashes that nothing reaches any more.
func (s *search) findCommits(left *survey, h *history) {
	if s.disk.isDisposable(s.disk.physical(h.repo.Common)) {
		return
	}

	var copyOf string
	if !left.hasHistory(h.repo) {
		copyOf = s.wholeOf(h.repo)
	}
	add := func(loss Loss, commit string, changes []change) {
		for _, c := range changes {
			s.versions = append(s.versions, version{
				loss:   loss,
				file:   c.after,
				path:   filepath.Join(h.repo.Top, c.name),
				bases:  []*node{c.before},
				repo:   h.repo,
				commit: commit,
				copyOf: copyOf,
			})
		}
	}

	isClone := slices.ContainsFunc(slices.Collect(maps.Keys(h.before)), isRemoteRef)
	for _, ref := range slices.Sorted(maps.Keys(h.before)) {
		// The tags of a clone that goes as a whole are its remote's.
		if id := h.before[ref].id; !left.tips[id] && (copyOf == "" || !isClone || !strings.HasPrefix(ref, tags)) {
			count, changes := s.unreached(left, h.repo, id)
			add(Loss{Kind: Commits, Name: s.refName(h, ref, copyOf), Count: count}, id, changes)
		}
	}

	for i, stash := range h.stashesBefore {
		if count, _ := s.unreached(left, h.repo, stash.id); count == 0 {
			continue
		}

		loss := Loss{Kind: Stash, Name: s.refName(h, fmt.Sprintf("stash@{%d}", i), copyOf)}
		add(loss, stash.id, s.disk.diff(h.repo, "", stash.id+"^1", stash.id))
		add(loss, stash.id, s.stagedOnly(h, stash))
		if untracked := h.ancestor(stash, "^3"); untracked != nil {
			add(loss, stash.id, s.disk.diff(h.repo, "", emptyTree(stash.id), untracked.id))
		}
	}
}

// stagedOnly returns the files of a stash's index that its working files are no later edit of.
func (s *search) stagedOnly(h *history, stash *commit) []change {
	edited := s.disk.diff(h.repo, "", stash.id+"^1", stash.id)
	return slices.DeleteFunc(s.disk.diff(h.repo, "", stash.id+"^1", stash.id+"^2"), func(staged change) bool {
		return slices.ContainsFunc(edited, func(c change) bool { return c.name == staged.name && c.after != nil })
	})
}

func isRemoteRef(ref string) bool { return strings.HasPrefix(ref, remotes) }

func (s *search) refName(h *history, ref, destroyed string) string {
	for _, prefix := range []string{heads, tags, remotes} {
		ref = strings.TrimPrefix(ref, prefix)
	}
	if strings.HasPrefix(ref, detached) {
		ref = "the detached HEAD"
	}

	if destroyed != "" {
		ref += " in " + s.disk.shown(cmp.Or(h.repo.Top, h.repo.Common))
	}
	return ref
}

// unreached returns how many of a tip's commits nothing else reaches, and what they change when taken together.
// So the steps on the way, which a squash leaves out too, are not counted as work.
func (s *search) unreached(left *survey, r repo.Repo, tip string) (count int, changes []change) {
	if left.tips[tip] {
		return 0, nil
	}

	var commits []string
	var base string
	for id := range strings.FieldsSeq(s.disk.git(r, tip+"\n"+left.reached("^"),
		"rev-list", "--boundary", "--ignore-missing", "--stdin")) {
		if boundary, found := strings.CutPrefix(id, "-"); !found {
			commits = append(commits, id)
		} else if base == "" {
			base = boundary
		}
	}

	// If the last commits undo the others, the work is in those.
	const mostUndone = 10
	for _, id := range commits[:min(len(commits), mostUndone)] {
		changes = s.disk.diff(r, "", cmp.Or(base, emptyTree(id)), id)
		if slices.ContainsFunc(changes, func(c change) bool { return c.after != nil }) {
			break
		}
	}
	return len(commits), changes
}

// findElsewhere adds, for a repository that is destroyed, the commits that the project or a copy beside it has.
func (s *search) findElsewhere(left *survey, r repo.Repo) (copied bool) {
	common := s.disk.physical(r.Common)
	for id := range strings.FieldsSeq(repo.ReadLine(filepath.Join(common, "shallow"))) {
		left.tips[id] = true // it came from a remote, which no ref may tell
	}

	others := []repo.Repo{repo.Find(s.disk.where().project)}
	for _, head := range s.disk.namesakes(filepath.Join(common, "HEAD"), s.wholeOf(r)) {
		others = append(others, repo.Open(filepath.Dir(head)))
	}

	for i, other := range others {
		if other.GitDir != "" && other.Common != r.Common && left.hasHistory(other) {
			left.addHistory(s.history(other))
			copied = copied || i > 0
		}
	}
	return copied
}
