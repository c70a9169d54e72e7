package git

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
)

const (
	heads    = "refs/heads/"
	tags     = "refs/tags/"
	remotes  = "refs/remotes/"
	detached = "HEAD"
)

// usesReftable reports whether refs are in git's binary format, which only git can read for us.
func usesReftable(r repo.Repo) bool { return paths.Exists(filepath.Join(r.Common, "reftable")) }

// head returns the ref of the current branch, detached, Unknown, or "" outside a repository.
func (c *Call) head() string {
	gitDir := c.repo().GitDir
	if head, moved := c.cmd.Fact("head:" + gitDir); moved {
		return cmp.Or(c.symbolic(head), head)
	}
	return c.storedHead()
}

// storedHead is like head, but before the line has run.
func (c *Call) storedHead() string {
	if gitDir := c.repo().GitDir; gitDir == "" || gitDir == shell.Unknown {
		return gitDir
	}
	return cmp.Or(c.follow(c.storedTarget("HEAD")), detached)
}

func (c *Call) currentBranch() string { return strings.TrimPrefix(c.head(), heads) }

func (c *Call) moveHead(ref string) {
	c.cmd.Record("previous:"+c.repo().GitDir, c.head())
	c.cmd.Record("head:"+c.repo().GitDir, ref)
}

// symbolic returns the ref that a symbolic ref leads to in the end, or "" for any other.
func (c *Call) symbolic(ref string) string { return c.follow(c.target(ref)) }

// follow goes from a ref through symbolic ones: a branch may itself point at another.
func (c *Call) follow(ref string) string {
	const maxLinks = 5 // as in git
	for range maxLinks {
		next := c.target(ref)
		if next == "" {
			break
		}
		ref = next
	}
	return ref
}

func (c *Call) target(ref string) string {
	if !strings.HasPrefix(ref, "refs/") || !shell.Known(ref) {
		return ""
	}
	if target, changed := c.cmd.Fact(c.key("symbolic") + ref); changed {
		return target
	}
	return c.storedTarget(ref)
}

func (c *Call) storedTarget(ref string) string {
	if usesReftable(c.repo()) {
		return strings.TrimSpace(c.git(nil, "symbolic-ref", "--quiet", "--", ref))
	}

	dir := c.repo().Common
	if ref == "HEAD" {
		dir = c.repo().GitDir
	}
	if target, found := strings.CutPrefix(repo.ReadLine(filepath.Join(dir, ref)), "ref: "); found {
		return target
	}
	return ""
}

func (c *Call) setRef(ref string, present bool) {
	c.cmd.Record(c.key("ref")+ref, strconv.FormatBool(present))
}

func (c *Call) hasRef(ref string) bool {
	if present, changed := c.cmd.Fact(c.key("ref") + ref); changed {
		return present == "true"
	}
	return c.isStored(ref)
}

func (c *Call) isStored(ref string) bool {
	common := c.repo().Common
	switch {
	case common == "" || !shell.Known(common+ref) || !strings.HasPrefix(ref, "refs/") || strings.Contains(ref, ".."):
		return false
	case usesReftable(c.repo()):
		return slices.Contains(c.storedRefs(ref), ref)
	}
	return paths.IsFile(filepath.Join(common, ref)) || isPacked(common, ref)
}

// refs lists the refs that start with prefix.
func (c *Call) refs(prefix string) []string {
	key := c.key("ref")
	refs := slices.DeleteFunc(c.storedRefs(prefix), func(ref string) bool {
		_, changed := c.cmd.Fact(key + ref)
		return changed || !strings.HasPrefix(ref, prefix)
	})
	for rest, present := range c.cmd.Facts(key + prefix) {
		if present == "true" {
			refs = append(refs, prefix+rest)
		}
	}

	c.cmd.Spend(len(refs) / 16)
	slices.Sort(refs)
	return slices.Compact(refs)
}

func (c *Call) hasRefsUnder(folder string) bool { return len(c.refs(folder)) > 0 }

// storedRefs lists the refs in the folder that prefix ends in.
func (c *Call) storedRefs(prefix string) []string {
	folder := cmp.Or(prefix[:strings.LastIndexByte(prefix, '/')+1], "refs/")
	common := c.repo().Common

	switch {
	case common == "" || !strings.HasPrefix(folder, "refs/") || strings.Contains(folder, ".."):
		return nil
	case usesReftable(c.repo()):
		return strings.Fields(c.git(nil, "for-each-ref", "--format=%(refname)", "--", folder))
	}
	return append(looseRefs(common, folder), packedRefs(common, folder)...)
}

// resolve returns the ref that a name stands for, or "".
func (c *Call) resolve(name string) string {
	switch name {
	case "HEAD", "@":
		return c.head()
	case "-", "@{-1}":
		return c.previousHead()
	case "@{u}", "@{upstream}", "HEAD@{u}", "HEAD@{upstream}":
		return c.upstream()
	}
	if !shell.Known(name) {
		return shell.Unknown
	}

	candidates := []string{name, "refs/" + name, tags + name, heads + name, remotes + name, remotes + name + "/HEAD"}
	for _, ref := range candidates {
		if c.hasRef(ref) {
			return c.follow(ref)
		}
	}
	return ""
}

func (c *Call) previousHead() string {
	if previous, moved := c.cmd.Fact("previous:" + c.repo().GitDir); moved {
		return previous
	}
	previous := c.git(nil, "rev-parse", "--verify", "--quiet", "--symbolic-full-name", "@{-1}")
	return cmp.Or(strings.TrimSpace(previous), shell.Unknown)
}

func (c *Call) upstream() string {
	branch := c.currentBranch()
	if !shell.Known(branch) {
		return shell.Unknown
	}

	settings := c.config()
	remote := settings.last("branch." + branch + ".remote")
	merge := settings.last("branch." + branch + ".merge")
	if remote == "." || merge == "" {
		return merge
	}
	return remotes + remote + "/" + strings.TrimPrefix(merge, heads)
}
