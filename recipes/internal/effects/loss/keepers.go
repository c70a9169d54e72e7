package loss

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/recipes/internal/repo"
)

// keepers looks for the content of destroyed versions in what is left.
type keepers struct {
	*search
	left    *survey
	project repo.Repo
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
		rest = k.notInHistory(r, rest)
	}
	if len(rest) > 0 {
		others := k.otherFiles(r)
		rest = slices.DeleteFunc(rest, func(rem *remainder) bool { return k.isInOneOf(rem, others) })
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
			if rem.lines[line] -= max(0, has[line]-rem.base[line]); rem.lines[line] <= 0 {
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

// notInHistory leaves out what the commits that are still reached have: as the same file anywhere, or as lines in a
// version of it, which is how a squash or a cherry-pick keeps them.
func (k *keepers) notInHistory(r repo.Repo, rest []*remainder) []*remainder {
	const (
		recentVersions = "--max-count=2000"
		recentTrees    = "--max-count=200"
	)

	if k.histories[r.Common] == nil {
		k.left.addHistory(k.history(r))
	}
	tips := k.left.reached("")
	if tips == "" {
		return rest
	}

	var names []string
	for _, rem := range rest {
		if name, inside := relative(r.Top, rem.path); inside {
			names = append(names, name)
		}
	}
	if len(names) > 0 {
		commits := k.disk.git(r, tips, "rev-list", recentVersions, "--ignore-missing", "--stdin")
		versions := map[string][]*node{}
		var blobs []*node

		for _, c := range k.disk.diff(r, commits, append([]string{"--stdin", "-m", "--root", "--"}, names...)...) {
			const mostVersions = 50
			path := filepath.Join(r.Top, c.name)
			isKnown := slices.ContainsFunc(versions[path], func(n *node) bool { return same(n, c.after) })
			if c.after != nil && !isKnown && len(versions[path]) < mostVersions {
				versions[path] = append(versions[path], c.after)
				blobs = append(blobs, c.after)
			}
		}
		k.disk.fetch(r, blobs)
		rest = slices.DeleteFunc(rest, func(rem *remainder) bool { return k.subtract(rem, versions[rem.path]) })
	}

	sample, _, _ := strings.Cut(tips, "\n")
	ids := map[*remainder]string{}
	for _, rem := range rest {
		ids[rem] = cmp.Or(k.disk.blobID(rem.file, sample), emptyTree(sample))
	}
	if len(k.disk.sizes(r, slices.Sorted(maps.Values(ids)))) == 0 {
		return rest
	}

	objects := k.disk.git(r, tips, "rev-list", recentTrees, "--objects", "--no-object-names", "--ignore-missing", "--stdin")
	return slices.DeleteFunc(rest, func(rem *remainder) bool { return strings.Contains(objects, ids[rem]) })
}

// otherFiles returns the files that a copy or a patch may be in: those of the line, and the uncommitted ones.
func (k *keepers) otherFiles(r repo.Repo) []*node {
	const most = 500
	files := slices.Clone(k.left.made[:min(len(k.left.made), most)])

	if status := k.disk.statuses[r.Top]; status != nil {
		names := slices.AppendSeq(slices.Collect(status.names()), maps.Keys(status.staged))
		for _, name := range slices.Sorted(slices.Values(names)) {
			if path := filepath.Join(r.Top, name); len(files) < 2*most && k.left.holds(path) {
				files = append(files, ofType(path, 0))
			}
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
