package loss

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/sys/repo"
)

// keepers looks for the content of destroyed versions in what is left.
type keepers struct {
	*search
	left    *survey
	project repo.Repo
	objects map[string]map[string]bool // the ids in recent commits, by git folder
}

// remainder is the part of a version that has not been found yet.
type remainder struct {
	version
	base  lines
	lines lines // nil for a file that is not text
}

// unkept returns those versions, all of one repository, that nothing keeps. The cheaper places are tried first.
func (k *keepers) unkept(versions []version) (unkept []version) {
	r := versions[0].repo

	var blobs []*node
	for _, v := range versions {
		blobs = append(append(blobs, v.file), v.bases...)
	}
	k.disk.fetch(r, blobs)

	var rest []*remainder
	for _, v := range versions {
		rest = append(rest, k.remainderOf(v))
	}
	rest = slices.DeleteFunc(rest, func(rem *remainder) bool {
		return k.disk.content(rem.file).size == 0 || k.subtract(rem, rem.bases) || k.isRewritten(rem) ||
			k.isAppliedPatch(rem) || k.subtract(rem, k.relatives(rem.version))
	})

	if r.GitDir == "" {
		r = k.project
	}
	if len(rest) > 0 && r.GitDir != "" {
		rest = k.notCommitted(r, rest)
	}
	if len(rest) > 0 {
		others := k.otherFiles(r)
		rest = slices.DeleteFunc(rest, func(rem *remainder) bool { return k.isInOneOf(rem, others) })
		rest = slices.DeleteFunc(rest, func(rem *remainder) bool { return k.isInOneOf(rem, k.backups(rem.version)) })
	}

	for _, rem := range rest {
		unkept = append(unkept, rem.version)
	}
	return unkept
}

func (k *keepers) remainderOf(v version) *remainder {
	rem := &remainder{version: v}
	if len(v.bases) > 0 {
		rem.base = k.disk.content(v.bases[0]).lines()
	}

	if content := k.disk.content(v.file); content.isText {
		rem.lines = added(content.lines(), rem.base)
		maps.DeleteFunc(rem.lines, func(line string, _ int) bool { return isConflictMarker(line) })
	}
	return rem
}

// subtract takes off the lines that other versions of the same file have, and reports whether nothing is left.
func (k *keepers) subtract(rem *remainder, others []*node) (kept bool) {
	if rem.lines == nil {
		return slices.ContainsFunc(others, func(other *node) bool { return k.disk.equal(rem.file, other) })
	}

	for _, other := range others {
		if len(rem.lines) == 0 {
			break
		}

		has := k.disk.content(other).lines()
		for line := range rem.lines {
			rem.lines[line] -= max(0, has[line]-rem.base[line])
			if rem.lines[line] <= 0 {
				delete(rem.lines, line)
			}
		}
	}
	return len(rem.lines) == 0
}

// isRewritten reports whether a file is replaced by an edit of itself: one with most of its new lines, and others.
func (k *keepers) isRewritten(rem *remainder) bool {
	replacement := k.at(rem.path)
	if rem.commit != "" || !replacement.isFile() || replacement.blob != "" {
		return false
	}

	now, before := k.disk.content(replacement).lines(), k.disk.content(rem.file).lines()
	return 2*rem.lines.found(now) > len(rem.lines) && len(added(now, before)) > 0
}

// isAppliedPatch reports whether a file is a patch whose additions are all in the files that it is for.
func (k *keepers) isAppliedPatch(rem *remainder) bool {
	additions, names, isPatch := k.disk.content(rem.file).asPatch()

	var patched []*node
	for _, name := range names {
		patched = append(patched, k.leftAt(filepath.Join(rem.repo.Top, name))...)
	}
	return isPatch && k.subtract(&remainder{lines: additions}, patched)
}

// leftAt returns the versions of a file that remain: the line's, and the one on the disk, wherever it has gone.
func (k *keepers) leftAt(path string) []*node {
	found := slices.Clone(k.left.placed[path])
	if k.left.holds(path) && !slices.ContainsFunc(found, func(n *node) bool { return n.origin == path }) {
		found = append(found, ofType(path, 0))
	}
	return found
}

// relatives returns what is left of other versions of a file: in its own place, in other worktrees, and in backups.
func (k *keepers) relatives(v version) []*node {
	places := []string{v.path}
	if h := k.histories[v.repo.Common]; h != nil {
		name, _ := relative(v.repo.Top, v.path)
		for top := range h.heads {
			if top != v.repo.Top {
				places = append(places, filepath.Join(top, name))
			}
		}
	}

	var found []*node
	for _, path := range append(places, k.disk.namesakes(v.path, cmp.Or(v.copyOf, k.rootOf(v.path)))...) {
		found = append(found, k.leftAt(path)...)
	}
	return found
}

// otherFiles returns the files that a copy or a patch may be in: those of the line, and the uncommitted ones.
func (k *keepers) otherFiles(r repo.Repo) []*node {
	const most = 500
	files := slices.Clone(k.left.made[:min(len(k.left.made), most)])

	if r.Top != "" {
		status := k.disk.status(r)
		names := slices.AppendSeq(slices.Collect(status.names()), maps.Keys(status.staged))
		for _, name := range slices.Sorted(slices.Values(names)) {
			if path := filepath.Join(r.Top, name); len(files) < 2*most && k.left.holds(path) {
				files = append(files, ofType(path, 0))
			}
		}
	}
	return files
}

// backups returns where an earlier command may have put a file or a patch of it: in the temporary folder, or wherever
// the agent is known to have written.
func (k *keepers) backups(v version) (files []*node) {
	if v.commit != "" {
		return nil
	}

	var found []string
	temporary := k.disk.physical(os.TempDir())
	for _, name := range k.disk.names(temporary) {
		extension := filepath.Ext(name)
		if extension == ".patch" || extension == ".diff" || strings.HasPrefix(name, filepath.Base(v.path)) {
			found = append(found, filepath.Join(temporary, name))
		}
	}
	if agent := k.disk.scope.Agent; agent != nil {
		found = append(found, agent.Backups(v.path)...)
	}

	for _, path := range found {
		if k.left.holds(path) {
			files = append(files, ofType(path, 0))
		}
	}
	return files
}

func (k *keepers) isInOneOf(rem *remainder, files []*node) bool {
	return slices.ContainsFunc(files, func(file *node) bool {
		if rem.lines == nil {
			return k.disk.equal(rem.file, file)
		}
		return k.disk.content(file).hasAll(rem.lines)
	})
}
