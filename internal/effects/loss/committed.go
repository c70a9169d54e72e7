package loss

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/sys/repo"
)

// How far back the commits that are kept are searched.
const (
	recentVersions = "--max-count=2000"
	recentTrees    = "--max-count=200"
	mostVersions   = 50 // of one file
)

// notCommitted leaves out what the commits that are still reached have.
func (k *keepers) notCommitted(r repo.Repo, rest []*remainder) []*remainder {
	if k.histories[r.Common] == nil {
		k.left.addHistory(k.history(r))
	}

	tips := k.left.reached("")
	if tips == "" {
		return rest
	}
	if len(rest) > fewPaths { // most likely a copied folder
		return k.notInVersions(r, tips, k.notInTrees(r, tips, rest))
	}
	return k.notInTrees(r, tips, k.notInVersions(r, tips, rest))
}

// notInVersions leaves out the files whose lines are in a commit's version of them, as after a squash or a cherry-pick.
func (k *keepers) notInVersions(r repo.Repo, tips string, rest []*remainder) []*remainder {
	var names []string
	for _, rem := range rest {
		if name, inside := relative(r.Top, rem.path); inside {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return rest
	}

	commits := k.disk.git(r, tips, "rev-list", recentVersions, "--ignore-missing", "--stdin")
	versions := map[string][]*node{}
	var blobs []*node

	for _, c := range k.disk.diff(r, commits, append([]string{"--stdin", "-m", "--root", "--"}, names...)...) {
		path := filepath.Join(r.Top, c.name)
		isKnown := slices.ContainsFunc(versions[path], func(n *node) bool { return same(n, c.after) })
		if c.after != nil && !isKnown && len(versions[path]) < mostVersions {
			versions[path] = append(versions[path], c.after)
			blobs = append(blobs, c.after)
		}
	}

	k.disk.fetch(r, blobs)
	return slices.DeleteFunc(rest, func(rem *remainder) bool { return k.subtract(rem, versions[rem.path]) })
}

// notInTrees leaves out the files that a commit has whole, under any name.
func (k *keepers) notInTrees(r repo.Repo, tips string, rest []*remainder) []*remainder {
	sample, _, _ := strings.Cut(tips, "\n")
	ids := map[*remainder]string{}
	for _, rem := range rest {
		if id := k.disk.blobID(rem.file, sample); id != "" {
			ids[rem] = id
		}
	}

	if k.objects[r.Common] == nil {
		if len(k.disk.sizes(r, slices.Sorted(maps.Values(ids)))) == 0 {
			return rest
		}

		// A staged file is always among git's objects, so that alone is not worth the search of many trees.
		h := k.history(r)
		head := h.refs[h.heads[r.Top]].anchor()
		isUnstaged := func(rem *remainder) bool { return !rem.isStaged() }
		if k.left.tips[head] && len(rest) <= fewPaths && !slices.ContainsFunc(rest, isUnstaged) {
			if listing, err := k.disk.try(r, "", "ls-tree", "-r", "--object-only", head); err == nil { // since git 2.36
				return slices.DeleteFunc(rest, func(rem *remainder) bool { return strings.Contains(listing, ids[rem]) })
			}
		}

		k.objects[r.Common] = map[string]bool{}
		listing := k.disk.git(r, tips, "rev-list", recentTrees, "--objects", "--no-object-names", "--ignore-missing",
			"--stdin")
		for id := range strings.FieldsSeq(listing) {
			k.objects[r.Common][id] = true
		}
	}
	return slices.DeleteFunc(rest, func(rem *remainder) bool { return k.objects[r.Common][ids[rem]] })
}
