package loss

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/getopt"
)

// splitRevision tells a command's leading revision, if it has one, from its paths.
func (g gitCommand) splitRevision(o getopt.Options) (revision string, paths []string) {
	first := o.Operand(0)
	switch {
	case o.Dashes == 0 || first == "":
		return "", o.Operands
	case o.Dashes > 0, first == "-", g.revision(first) != nil:
	case strings.ContainsAny(first, ":*?["), g.at(g.locate(g.path(first))) != nil:
		return "", o.Operands
	case len(o.Operands) > 1 && !g.refs().fetched:
		return "", o.Operands
	}
	return first, o.After(1)
}

func (g gitCommand) reset() shell.Status {
	o := g.options("--hard --soft --mixed --merge --keep --patch --pathspec-from-file=")
	revision, paths := g.splitRevision(o)
	revision = cmp.Or(revision, "HEAD")

	if len(operands(o, paths)) > 0 {
		if o.Has("--hard", "--soft", "--merge", "--keep") {
			return shell.Fails
		}
		return g.restoreFiles(o, restoration{source: revision, paths: paths, staged: true})
	}

	c := g.files()
	to := g.destination(revision)
	if to == nil && revision != "HEAD" {
		return shell.Fails
	}

	switch target := c.filesOf(to); {
	case o.Has("--soft"):
	case o.Has("--hard"):
		c.overwrite(target, everything)
		if o.Has("--recurse-submodules") {
			c.resetSubmodules(pathspec{})
		}
	case o.Has("--merge"):
		if !c.resetMerge(target) {
			return shell.Fails
		}
	case o.Has("--keep"):
		if !c.carryOver(target) {
			return shell.Fails
		}
		c.resetIndex(target)
	default:
		c.resetIndex(target)
	}

	c.unmerged = false
	c.moveTip(to)
	return shell.Likely
}

func (c *checkout) resetIndex(target snapshot) {
	for _, name := range c.differing(target, c.index) {
		c.unstage(name, c.file(target, name))
	}
}

// resetMerge discards what is staged or in conflict. It refuses if a staged file has changed since.
func (c *checkout) resetMerge(target snapshot) (succeeds bool) {
	names := c.differing(target, c.index)
	for _, name := range names {
		file := c.workingFile(name)
		if file != nil && !same(file, c.file(c.index, name)) && c.conflicts[name] == nil {
			return false
		}
	}

	c.overwrite(target, func(name string) bool { return slices.Contains(names, name) })
	return true
}

// carryOver moves to another commit's files and keeps the local changes. It refuses if they are in the way.
func (c *checkout) carryOver(target snapshot) (succeeds bool) {
	head := c.filesOf(c.tip())
	for _, name := range c.differing(head, target) {
		staged := c.file(c.index, name)
		if same(staged, c.file(target, name)) {
			head[name] = staged
		} else if !same(staged, c.file(head, name)) {
			return false
		}
	}
	return !c.unmerged && c.bring(head, target, true)
}

func (g gitCommand) checkoutOrSwitch() shell.Status {
	o := g.options("-b= -B= -c= -C= --create= --force-create= --orphan= --conflict= --pathspec-from-file= " +
		"--detach --track --force --patch --discard-changes --merge")

	revision := o.Operand(0)
	if g.subcommand == "checkout" {
		var paths []string
		revision, paths = g.splitRevision(o)
		if len(operands(o, paths)) > 0 {
			return g.restoreFiles(o, restoration{
				source:   revision,
				paths:    paths,
				staged:   revision != "",
				worktree: true,
				overlay:  !o.Has("--no-overlay"),
			})
		}
	}

	c := g.files()
	ref, to := g.switchTarget(o, revision)
	if ref == "" || ref != c.branch() && c.history.isCheckedOut(ref) && !o.Has("--ignore-other-worktrees") {
		return shell.Fails
	}

	switch target := c.filesOf(to); {
	case o.Has("-f", "--force", "--discard-changes"):
		c.overwrite(target, everything)
		c.unmerged = false
	case !c.carryOver(target) && !o.Has("-m", "--merge"):
		return shell.Fails
	}

	c.switchTo(ref, to)
	return shell.Likely
}

// switchTo puts HEAD on a ref, and that on a commit.
func (c *checkout) switchTo(ref string, to *commit) {
	c.previous = c.branch()
	c.history.set(detached+c.repo.Top, nil)
	c.history.heads[c.repo.Top] = ref
	c.moveTip(to)
}

// switchTarget returns the ref that HEAD would be on, or "" if git would refuse, and the commit that it would have.
func (g gitCommand) switchTarget(o getopt.Options, revision string) (ref string, to *commit) {
	c := g.files()
	if revision == "-" || revision == "@{-1}" {
		previous, _ := g.disk.try(g.repo, "", "rev-parse", "--verify", "--quiet", "--symbolic-full-name", "@{-1}")
		revision = cmp.Or(strings.TrimPrefix(cmp.Or(c.previous, strings.TrimSpace(previous)), heads), "@{-1}")
	}

	fresh := o.Value("-b", "-c", "--create", "--orphan")
	forced := o.Value("-B", "-C", "--force-create")
	if fresh+forced == "" && o.Has("-t", "--track") {
		_, fresh, _ = strings.Cut(revision, "/")
	}

	isBranch := c.history.refs[heads+revision] != nil
	switch {
	case fresh != "" && c.history.refs[heads+fresh] != nil:
		return "", nil
	case fresh+forced != "":
		ref = heads + fresh + forced
	case o.Has("--detach", "-d"):
		ref = detached + g.repo.Top
	case revision == "" || revision == "HEAD":
		ref = c.branch()
	case isBranch:
		return heads + revision, c.history.refs[heads+revision]
	case g.revision(revision) == nil:
		ref = heads + revision
		revision = cmp.Or(c.history.remoteBranch(revision), revision)
	case g.subcommand == "checkout":
		ref = detached + g.repo.Top
	}

	to = g.destination(cmp.Or(revision, "HEAD"))
	if to == nil && revision != "" {
		return "", nil
	}
	return ref, to
}

// remoteBranch returns the remote-tracking ref from which git would create a missing branch, or "".
func (h *history) remoteBranch(name string) string {
	for _, ref := range slices.Sorted(maps.Keys(h.refs)) {
		rest, isRemote := strings.CutPrefix(ref, remotes)
		if _, branch, _ := strings.Cut(rest, "/"); isRemote && branch == name {
			return ref
		}
	}
	return ""
}
