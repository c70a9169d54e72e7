package git

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
)

// storedTarget returns the ref that HEAD or another symbolic ref points at on disk, or "".
func (cache *Cache) storedTarget(r repo.Repo, ref string) string {
	path := filepath.Join(r.Common, ref)
	switch {
	case ref == "HEAD":
		path = filepath.Join(r.GitDir, ref)
	case !isValidBranchName(ref): // The name may hold a URL, with its credential.
		return ""
	}

	if r.UsesReftable() {
		answer, _ := cache.ask(r, nil, []string{"symbolic-ref", "--quiet", "--", ref})
		return strings.TrimSpace(answer.Output)
	}
	if target, found := strings.CutPrefix(repo.ReadLine(path), "ref: "); found {
		return target
	}
	return ""
}

// isStored reports whether a ref exists on disk.
func (c *Call) isStored(ref string) bool {
	switch {
	case !c.mayBeStored(ref):
		return false
	case c.Repo().UsesReftable():
		return slices.Contains(c.storedRefs(ref), ref)
	}
	return paths.IsFile(filepath.Join(c.Repo().Common, ref)) || strings.Contains(c.packedRefs(), " "+ref+"\n")
}

// mayBeStored reports whether a name stays inside the refs folder of a known repository, so that it is safe to look up
// as a path.
func (c *Call) mayBeStored(name string) bool {
	isUnderRefs := strings.HasPrefix(name, "refs/") && !strings.Contains(name, "..")
	return isUnderRefs && c.Repo().Common != "" && shell.Known(c.Repo().Common+name)
}

// storedRefs lists the refs on disk under the last whole folder of prefix. For "refs/heads/fix-", that is every branch.
func (c *Call) storedRefs(prefix string) []string {
	folder := cmp.Or(prefix[:strings.LastIndexByte(prefix, '/')+1], "refs/")
	switch {
	case !c.mayBeStored(folder):
		return nil
	case c.Repo().UsesReftable():
		return strings.Fields(c.gitOutput(nil, "for-each-ref", "--format=%(refname)", "--", folder))
	}

	refs := c.looseRefs(folder)
	for line := range strings.Lines(c.packedRefs()) {
		if _, ref, _ := strings.Cut(line, " "); strings.HasPrefix(ref, folder) {
			refs = append(refs, strings.TrimSpace(ref))
		}
	}
	return refs
}

// looseRefs lists the refs under a folder such as "refs/heads/" that are stored as one file each.
func (c *Call) looseRefs(folder string) (refs []string) {
	entries, _ := os.ReadDir(filepath.Join(c.Repo().Common, folder))
	for _, entry := range entries {
		switch ref := folder + entry.Name(); {
		case entry.IsDir():
			refs = append(refs, c.looseRefs(ref+"/")...)
		case !strings.HasSuffix(ref, ".lock"):
			refs = append(refs, ref)
		}
	}
	return refs
}

// packedRefs returns the text of the packed-refs file, in which a line is an object id, a space and a ref.
func (c *Call) packedRefs() string {
	path := filepath.Join(c.Repo().Common, "packed-refs")
	text, isCached := c.cache.packed.Load(path)
	if !isCached {
		text = repo.ReadLine(path) + "\n"
		c.cache.packed.Store(path, text)
	}
	return text.(string)
}
