package git

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/paths"
)

// planWorkingTree records a working tree that the line will create in dir, and returns a Call that runs there. The tree
// belongs to the repository whose shared git folder is common or, for "", to a new repository.
func (c *Call) planWorkingTree(dir, common string) *Call {
	dir = paths.Physical(c.path(dir))
	c.cmd.Record(repoFact+dir, cmp.Or(common, filepath.Join(dir, ".git")))
	return &Call{cmd: c.cmd, cache: c.cache, dir: dir, Subcommand: "checkout", Options: c.Options}
}

// worktree models "git worktree add", "remove" and "prune".
func (c *Call) worktree() shell.Status {
	switch c.Operand(0) {
	case "remove", "prune":
		c.recordEvent(worktreeRemoved)
	case "add":
		if dir := c.Operand(1); shell.Known(dir) {
			return c.addWorktree(dir, c.Operand(2))
		}
	}
	return shell.Likely
}

// addWorktree models "git worktree add dir start", where start may be "".
func (c *Call) addWorktree(dir, start string) shell.Status {
	branch := c.Value("-b", "-B")
	detaches := c.Has("--detach", "-d")
	// "git worktree add ../topic" checks out the branch topic, and creates that branch if need be.
	if branch == "" && start == "" && !detaches {
		if name := filepath.Base(dir); c.hasRef(heads + name) {
			start = name
		} else {
			branch = name
		}
	}
	if branch != "" && !c.canCreate(branch, c.Has("-B")) {
		return shell.Unlikely
	}

	added := c.planWorkingTree(dir, c.Repo().Common)
	added.moveHead(detached)
	switch {
	case branch != "":
		c.newBranch(branch, start)
		added.moveHead(heads + branch)
	case detaches:
	case c.Has("-f", "--force") && c.hasRef(heads+start):
		added.moveHead(heads + start)
	default:
		return added.switchTo(start)
	}
	return shell.Likely
}

// initialize models "git init", which changes nothing in an existing repository.
func (c *Call) initialize() {
	dir := c.path(c.Operand(0))
	if !shell.Known(dir) || paths.Exists(filepath.Join(dir, ".git")) {
		return
	}

	created := c.planWorkingTree(dir, "")
	branch := c.Value("-b", "--initial-branch")
	if branch == "" {
		branch = cmp.Or(created.config().last("init.defaultbranch"), "master")
	}
	created.setRef(heads+branch, true)
	created.moveHead(heads + branch)
}

// clone models "git clone". Without --branch, the clone's branch is known only if the source is on this machine.
func (c *Call) clone() {
	url := c.Operand(0)
	isBare := c.Has("--bare", "--mirror")

	dir := strings.TrimSuffix(path.Base(strings.TrimSuffix(url, "/.git")), ".git")
	if isBare {
		dir += ".git"
	}
	dir = cmp.Or(c.Operand(1), dir)
	if !shell.Known(c.path(dir)) {
		return
	}

	remote := cmp.Or(c.Value("-o", "--origin"), "origin")
	branch := cmp.Or(c.Value("-b", "--branch"), c.localRepoBranch(url), shell.Unknown)

	created := c.planWorkingTree(dir, "")
	created.setConfig("remote."+remote+".url", url)
	created.setUpstream(branch, remote, heads+branch)
	created.setRef(heads+branch, true)
	created.moveHead(heads + branch)
	created.recordEvent(fetched)

	if isBare {
		created.setRef(heads+shell.Unknown, true) // A bare clone has all of the remote's branches.
	}
	if c.Has("--mirror") {
		created.setConfig("remote."+remote+".mirror", "true")
	}
}

// localRepoBranch returns the current branch of the repository at a URL, or "" if that is not on this machine.
func (c *Call) localRepoBranch(url string) string {
	if dir := c.path(strings.TrimPrefix(url, "file://")); paths.IsDir(dir) {
		return BranchAt(c.cmd, c.cache, dir)
	}
	return ""
}
