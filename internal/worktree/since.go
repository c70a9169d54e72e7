package worktree

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/sys/paths"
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
	var headDiff map[string]repo.Object
	var committedHere map[string]bool
	if s.InGit && s.Head != earlier.Head {
		headDiff = s.diff(earlier.Head, s.Head)
		committedHere = s.committedSince(earlier)
	}

	candidates := slices.Concat(keys(s.Dirty), keys(s.Nested), keys(earlier.Dirty), keys(earlier.Nested))
	candidates = append(candidates, keys(headDiff)...)
	slices.Sort(candidates)

	// These files look changed only because HEAD or the index has changed, so their content has to decide.
	uncertain := map[string]repo.Object{}
	for _, path := range slices.Compact(candidates) {
		was, inHeadDiff := headDiff[path]
		if !inHeadDiff {
			was = s.tracked[path].Head
		}
		before, wasDirty := earlier.Dirty[path]
		now, isDirty := s.Dirty[path]
		baseChanged := inHeadDiff || s.tracked[path].Index != was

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

	ids := BlobIDs(context.Background(), s.Top, keys(uncertain))
	for path, was := range uncertain {
		if ids[path] != was.ID {
			found.Edited = append(found.Edited, path)
		}
	}
}

func keys[V any](byPath map[string]V) []string { return slices.Collect(maps.Keys(byPath)) }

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

// BlobIDs returns, by path, the ids that a repository would give to files. Git does the hashing, since only git knows
// the repository's filters and hash function. A link, or a file that cannot be read, has no id.
func BlobIDs(ctx context.Context, top string, files []string, options ...string) map[string]string {
	isNoPlainFile := func(path string) bool { return !paths.IsFile(path) || paths.IsLink(path) }
	files = slices.DeleteFunc(slices.Clone(files), isNoPlainFile)
	if len(files) == 0 {
		return nil
	}

	var quoted strings.Builder
	escapes := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`)
	for _, path := range files {
		quoted.WriteString(`"` + escapes.Replace(path) + "\"\n")
	}
	hash := repo.Git(top, append([]string{"hash-object", "--stdin-paths"}, options...)...)
	hash.Context, hash.Stdin = ctx, quoted.String()
	out, _ := hash.Output()

	ids := map[string]string{}
	for i, id := range text.Lines(out) {
		ids[files[i]] = id
	}
	return ids
}
