package worktree

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/text"
)

// Changes lists the files whose content differs between two moments, including deleted files. Both lists are sorted.
// Staging or committing a file does not change it.
type Changes struct {
	// Edited lists the files that were changed in the working tree, whether or not they were then committed.
	Edited []string
	// CheckedOut lists the files that came with commits made elsewhere or earlier, by a pull, a merge or a switch.
	CheckedOut []string
}

// All lists the files of both kinds.
func (c Changes) All() []string { return slices.Concat(c.Edited, c.CheckedOut) }

// Since returns the changes from an earlier snapshot to s, which must be fresh from [Take]. If the earlier snapshot is
// of another worktree, the state at its time is estimated from the reflog and the files' times. If it was never taken,
// every uncommitted file counts as edited.
func (s Snapshot) Since(earlier Snapshot) Changes {
	if earlier.Top != s.Top {
		earlier = s.estimateAt(earlier.Taken)
	}

	var found Changes
	s.compare(earlier, &found)
	slices.Sort(found.Edited)
	slices.Sort(found.CheckedOut)
	return found
}

// compare adds the changes in one repository, and in those nested in it, to found.
func (s Snapshot) compare(earlier Snapshot, found *Changes) {
	headDiff := s.changedBetweenHeads(earlier)
	var committedHere map[string]bool
	if len(headDiff) > 0 {
		committedHere = s.committedSince(earlier)
	}

	// These files look changed only because HEAD or the index has changed, so their content has to decide.
	uncertain := map[string]repo.Object{}
	for path := range s.candidates(earlier, headDiff) {
		was, inHeadDiff := headDiff[path]
		if !inHeadDiff {
			was = s.committed[path]
		}
		before, wasDirty := earlier.Dirty[path]
		now, isDirty := s.Dirty[path]
		baseChanged := inHeadDiff || s.staged[path]

		switch {
		case s.compareNested(earlier, path, was, found):
		case wasDirty:
			if !isDirty {
				now = stateOf(path, before.Sum != "")
			}
			if !now.sameAs(before) {
				found.Edited = append(found.Edited, path)
			}
		case !isDirty && committedHere != nil && !committedHere[path]:
			found.CheckedOut = append(found.CheckedOut, path)
		case isDirty && was.Mode == now.Mode && baseChanged:
			uncertain[path] = was // Examples are "git reset --soft" and "git rm --cached".
		default:
			found.Edited = append(found.Edited, path)
		}
	}
	found.Edited = append(found.Edited, s.differingFrom(uncertain)...)
}

// candidates returns the set of the paths that may have changed.
func (s Snapshot) candidates(earlier Snapshot, headDiff map[string]repo.Object) map[string]bool {
	set := map[string]bool{}
	for _, snapshot := range []Snapshot{s, earlier} {
		for path := range snapshot.Dirty {
			set[path] = true
		}
		for path := range snapshot.Nested {
			set[path] = true
		}
	}
	for path := range headDiff {
		set[path] = true
	}
	return set
}

// compareNested compares the files inside path if it is a repository of its own, and reports whether it is. Was is what
// the earlier commit held at that path.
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
		// The repository was not listed earlier, so it was clean and at the commit that the outer one recorded.
		before = now.estimateAt(earlier.Taken)
		before.Head = was.ID
		before.Dirty = nil
	}
	now.compare(before, found)
	return true
}

// changedBetweenHeads returns [Snapshot.diff] from the earlier snapshot's commit to the current one.
func (s Snapshot) changedBetweenHeads(earlier Snapshot) map[string]repo.Object {
	if !s.InGit || s.Head == earlier.Head {
		return nil
	}
	return s.diff(earlier.Head, s.Head)
}

// diff returns the paths in which two commits differ, with what the first commit holds at each.
func (s Snapshot) diff(from, to string) map[string]repo.Object {
	out, _ := repo.Ask(s.Top, "diff-tree", "-r", "-z", "--no-renames", s.orEmptyTree(from), s.orEmptyTree(to), "--")

	objects := map[string]repo.Object{}
	records := text.Records(out)
	for i := 0; i+1 < len(records); i += 2 {
		// A record of the form ":oldMode newMode oldID newID status" comes before each path.
		fields := strings.Fields(records[i][1:])
		objects[filepath.Join(s.Top, records[i+1])] = repo.NewObject(fields[0], fields[2])
	}
	return objects
}

// orEmptyTree replaces "", which stands for no commit, with the id of the empty tree. That id depends on the
// repository's hash function.
func (s Snapshot) orEmptyTree(commit string) string {
	if commit == "" {
		commit, _ = repo.Ask(s.Top, "hash-object", "-t", "tree", "--stdin")
	}
	return commit
}

// differingFrom returns the paths whose files do not hold the given objects. Git does the hashing, since only git knows
// the repository's filters and hash function.
func (s Snapshot) differingFrom(objects map[string]repo.Object) (differ []string) {
	var files []string
	for _, path := range slices.Sorted(maps.Keys(objects)) {
		switch {
		case objects[path] == repo.Object{}: // The file was absent, and still is.
		case objects[path].Mode == repo.LinkMode || strings.ContainsAny(path, "\r\n"):
			// "git hash-object --stdin-paths" follows links, and reads one path a line.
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
		if i >= len(ids) || ids[i] != objects[path].ID {
			differ = append(differ, path)
		}
	}
	return differ
}
