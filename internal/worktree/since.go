package worktree

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/text"
)

// Changes lists the files whose content differs between two moments, deleted ones too, in order.
// Staging or committing a file does not change it.
type Changes struct {
	// Edited were changed in the working tree, whether or not that was then committed.
	Edited []string
	// CheckedOut came with commits that were made elsewhere or earlier: a pull, a merge, a switch of branch.
	CheckedOut []string
}

// All lists the files of both kinds.
func (c Changes) All() []string { return slices.Concat(c.Edited, c.CheckedOut) }

// Since compares the working tree, of which s must be a fresh snapshot, with an earlier one.
// If that is of another worktree, the reflog and the files' times stand in for it.
// If it was never taken, all that is uncommitted counts as edited.
func (s Snapshot) Since(earlier Snapshot) Changes {
	if earlier.Top != s.Top {
		earlier = s.rewound(earlier.Taken)
	}

	var found Changes
	s.compare(earlier, &found)
	slices.Sort(found.Edited)
	slices.Sort(found.CheckedOut)
	return found
}

func (s Snapshot) compare(earlier Snapshot, found *Changes) {
	moved := s.movedSince(earlier)
	var own map[string]bool
	if len(moved) > 0 {
		own = s.committedSince(earlier)
	}

	uncertain := map[string]repo.Object{}
	for path := range s.candidates(earlier, moved) {
		was, isMoved := moved[path]
		if !isMoved {
			was = s.committed[path]
		}
		before, wasDirty := earlier.Dirty[path]
		now, isDirty := s.Dirty[path]

		switch {
		case s.compareNested(earlier, path, was, found):
		case wasDirty:
			if !isDirty {
				now = stateOf(path, before.Sum != "")
			}
			if !now.sameAs(before) {
				found.Edited = append(found.Edited, path)
			}
		case !isDirty && own != nil && !own[path]:
			found.CheckedOut = append(found.CheckedOut, path)
		case isDirty && was.Mode == now.Mode && (isMoved || s.staged[path]):
			uncertain[path] = was // after git reset --soft or git rm --cached, only the index differs
		default:
			found.Edited = append(found.Edited, path)
		}
	}
	found.Edited = append(found.Edited, s.unlikeCommitted(uncertain)...)
}

// candidates is the set of the paths that may have changed.
func (s Snapshot) candidates(earlier Snapshot, moved map[string]repo.Object) map[string]bool {
	set := map[string]bool{}
	for _, snapshot := range []Snapshot{s, earlier} {
		for path := range snapshot.Dirty {
			set[path] = true
		}
		for path := range snapshot.Nested {
			set[path] = true
		}
	}
	for path := range moved {
		set[path] = true
	}
	return set
}

// compareNested looks inside path if it is a repository of its own, and reports whether it is.
func (s Snapshot) compareNested(earlier Snapshot, path string, was repo.Object, found *Changes) bool {
	before, wasNested := earlier.Nested[path]
	now, isNested := s.Nested[path]
	if !isNested {
		if !wasNested && was.Mode != repo.SubmoduleMode || repo.Find(path).Top != path {
			return false
		}
		now = Take(path)
	}

	if !wasNested {
		before = now.rewound(earlier.Taken)
		before.Head = was.ID
		before.Dirty = nil
	}
	now.compare(before, found)
	return true
}

// movedSince returns the paths in which the two snapshots' commits differ, as the earlier commit has them.
func (s Snapshot) movedSince(earlier Snapshot) map[string]repo.Object {
	if !s.InGit || s.Head == earlier.Head {
		return nil
	}
	return s.diff(earlier.Head, s.Head)
}

func (s Snapshot) diff(from, to string) map[string]repo.Object {
	out, _ := repo.Ask(s.Top, "diff-tree", "-r", "-z", "--no-renames", s.orEmptyTree(from), s.orEmptyTree(to), "--")

	entries := map[string]repo.Object{}
	records := text.Records(out)
	for i := 0; i+1 < len(records); i += 2 {
		fields := strings.Fields(records[i][1:]) // :mFrom mTo idFrom idTo status
		entries[filepath.Join(s.Top, records[i+1])] = repo.NewObject(fields[0], fields[2])
	}
	return entries
}

func (s Snapshot) orEmptyTree(commit string) string {
	if commit == "" {
		commit, _ = repo.Ask(s.Top, "hash-object", "-t", "tree", "--stdin")
	}
	return commit
}

// unlikeCommitted returns the paths that do not hold their entry. Only git knows its filters and its hash.
func (s Snapshot) unlikeCommitted(entries map[string]repo.Object) (differ []string) {
	var files []string
	for _, path := range slices.Sorted(maps.Keys(entries)) {
		switch {
		case entries[path] == repo.Object{}: // it was not there, and is not
		case entries[path].Mode == repo.LinkMode || strings.ContainsAny(path, "\r\n"):
			differ = append(differ, path)
		default:
			files = append(files, path)
		}
	}
	if len(files) == 0 {
		return differ
	}

	hash := repo.Git(s.Top, "hash-object", "--stdin-paths")
	hash.Stdin = strings.Join(files, "\n") + "\n"
	out, _ := hash.Output()
	ids := strings.Fields(out)
	for i, path := range files {
		if i >= len(ids) || ids[i] != entries[path].ID {
			differ = append(differ, path)
		}
	}
	return differ
}
