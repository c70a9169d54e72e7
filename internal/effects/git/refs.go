package git

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"sentinela/internal/effects/shell"
)

// The prefixes of the three kinds of ref.
const (
	heads   = "refs/heads/"
	tags    = "refs/tags/"
	remotes = "refs/remotes/"
)

// detached is what [Call.head] returns when HEAD is on no branch.
const detached = "HEAD"

// head returns the ref of the current branch, such as refs/heads/main. It may also return [detached], [shell.Unknown],
// or "" outside a repository.
func (c *Call) head() string {
	gitDir := c.Repo().GitDir
	if head, moved := c.cmd.Fact(headFact + gitDir); moved {
		return c.followSymbolic(head)
	}
	return c.storedHead()
}

// storedHead is like [Call.head], but describes the repository before the line has run.
func (c *Call) storedHead() string {
	if gitDir := c.Repo().GitDir; gitDir == "" || gitDir == shell.Unknown {
		return gitDir
	}
	return cmp.Or(c.followSymbolic(c.cache.storedTarget(c.Repo(), "HEAD")), detached)
}

// currentBranch is [Call.head] without "refs/heads/".
func (c *Call) currentBranch() string { return strings.TrimPrefix(c.head(), heads) }

// branchOrEmpty is like [Call.currentBranch], but returns "" on a detached HEAD.
func (c *Call) branchOrEmpty() string {
	if head := c.head(); head != detached {
		return strings.TrimPrefix(head, heads)
	}
	return ""
}

// BranchAt returns the branch that is checked out in dir when cmd runs. It is "" outside a repository and on a
// detached HEAD, and may be [shell.Unknown].
func BranchAt(cmd *shell.Command, cache *Cache, dir string) string {
	return (&Call{cmd: cmd, cache: cache, dir: dir}).branchOrEmpty()
}

// moveHead records a new HEAD, and remembers the old one for "git switch -". It returns the status of a command
// that does so.
func (c *Call) moveHead(ref string) shell.Status {
	c.cmd.Record(previousHeadFact+c.Repo().GitDir, c.head())
	c.cmd.Record(headFact+c.Repo().GitDir, ref)
	return shell.Likely
}

// followSymbolic returns the ref at the end of a chain of symbolic refs, which may be ref itself. Even a branch may be
// symbolic, after "git symbolic-ref refs/heads/master refs/heads/main".
func (c *Call) followSymbolic(ref string) string {
	const maxLinks = 5 // Git has the same limit.
	for links := 0; links < maxLinks && c.mayBeStored(ref); links++ {
		next := c.cache.storedTarget(c.Repo(), ref)
		if next == "" {
			break
		}
		ref = next
	}
	return ref
}

// setRef records that the line creates or deletes a ref. The model does not track which commit a ref points at.
func (c *Call) setRef(ref string, present bool) {
	c.cmd.Record(c.factKey("ref")+ref, strconv.FormatBool(present))
}

// hasRef reports whether a ref exists at this point of the line.
func (c *Call) hasRef(ref string) bool {
	if present, changed := c.cmd.Fact(c.factKey("ref") + ref); changed {
		return present == "true"
	}
	return c.isStored(ref)
}

// refs lists, in order, the refs that start with prefix and exist at this point of the line.
func (c *Call) refs(prefix string) []string {
	key := c.factKey("ref")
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

// resolve returns the full ref that a name such as "main", "origin" or "@{u}" stands for, or "".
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

	// This is git's order of precedence; see gitrevisions(7).
	candidates := []string{name, "refs/" + name, tags + name, heads + name, remotes + name, remotes + name + "/HEAD"}
	for _, ref := range candidates {
		if c.hasRef(ref) {
			return c.followSymbolic(ref)
		}
	}
	return ""
}

// previousHead returns the ref that "git switch -" would go to, or [shell.Unknown].
func (c *Call) previousHead() string {
	if previous, moved := c.cmd.Fact(previousHeadFact + c.Repo().GitDir); moved {
		return previous
	}
	previous := c.gitOutput(nil, "rev-parse", "--verify", "--quiet", "--symbolic-full-name", "@{-1}")
	return cmp.Or(strings.TrimSpace(previous), shell.Unknown)
}

// upstream returns the local ref of the current branch's upstream, such as refs/remotes/origin/main, or "".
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

// qualifyBranch returns the full ref for the destination of a refspec, taking a bare name to be a branch.
func qualifyBranch(name string) string {
	switch {
	case strings.HasPrefix(name, "refs/"):
		return name
	case strings.HasPrefix(name, "heads/"):
		return "refs/" + name
	}
	return heads + name
}

// shortRef returns a ref as people write it: main for refs/heads/main, and origin/main for refs/remotes/origin/main.
func shortRef(ref string) string {
	return strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(ref, heads), remotes), tags)
}
