package git

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
)

// planWorkingTree records a working tree that the line will create in dir, and returns a Call that runs there. The tree
// belongs to the repository whose shared git folder is common or, for "", to a new repository.
func (c *Call) planWorkingTree(dir, common string) *Call {
	dir = paths.Physical(c.path(dir))
	c.cmd.Record(repoFact+dir, cmp.Or(common, filepath.Join(dir, ".git")))
	return &Call{cmd: c.cmd, cache: c.cache, dir: dir, Subcommand: "checkout"}
}

// worktree models "git worktree add", "remove" and "prune".
func (c *Call) worktree() shell.Status {
	o := getopt.Parse(c.Args, "-b= -B= --reason= --detach --force")
	switch o.Operand(0) {
	case "remove", "prune":
		c.recordEvent(worktreeRemoved)
	case "add":
		if dir := o.Operand(1); shell.Known(dir) {
			return c.addWorktree(dir, o.Operand(2), o)
		}
	}
	return shell.Likely
}

// addWorktree models "git worktree add dir start", where start may be "".
func (c *Call) addWorktree(dir, start string, o getopt.Options) shell.Status {
	branch := o.Value("-b", "-B")
	detaches := o.Has("--detach", "-d")
	// "git worktree add ../topic" checks out the branch topic, and creates that branch if need be.
	if branch == "" && start == "" && !detaches {
		if name := filepath.Base(dir); c.hasRef(heads + name) {
			start = name
		} else {
			branch = name
		}
	}
	if branch != "" && !c.canCreate(branch, o.Has("-B")) {
		return shell.Unlikely
	}

	added := c.planWorkingTree(dir, c.Repo().Common)
	added.moveHead(detached)
	switch {
	case branch != "":
		c.newBranch(branch, start, o)
		added.moveHead(heads + branch)
	case detaches:
	case o.Has("-f", "--force") && c.hasRef(heads+start):
		added.moveHead(heads + start)
	default:
		return added.switchTo(start, o)
	}
	return shell.Likely
}

// initialize models "git init", which changes nothing in an existing repository.
func (c *Call) initialize() {
	o := getopt.Parse(c.Args, "-b= --initial-branch= --template=")
	dir := c.path(o.Operand(0))
	if !shell.Known(dir) || paths.Exists(filepath.Join(dir, ".git")) {
		return
	}

	created := c.planWorkingTree(dir, "")
	branch := o.Value("-b", "--initial-branch")
	if branch == "" {
		branch = cmp.Or(created.config().last("init.defaultbranch"), "master")
	}
	created.setRef(heads+branch, true)
	created.moveHead(heads + branch)
}

// clone models "git clone". Without --branch, the clone's branch is known only if the source is on this machine.
func (c *Call) clone() {
	const spec = "-b= --branch= -o= --origin= --depth= -c= --config= --reference= --template= --filter= -j= --jobs="
	o := getopt.Parse(c.Args, spec)
	url := o.Operand(0)
	isBare := o.Has("--bare", "--mirror")

	dir := strings.TrimSuffix(path.Base(strings.TrimSuffix(url, "/.git")), ".git")
	if isBare {
		dir += ".git"
	}
	dir = cmp.Or(o.Operand(1), dir)
	if !shell.Known(c.path(dir)) {
		return
	}

	remote := cmp.Or(o.Value("-o", "--origin"), "origin")
	branch := cmp.Or(o.Value("-b", "--branch"), c.localRepoBranch(url), shell.Unknown)

	created := c.planWorkingTree(dir, "")
	created.setConfig("remote."+remote+".url", url)
	created.setUpstream(branch, remote, heads+branch)
	created.setRef(heads+branch, true)
	created.moveHead(heads + branch)
	created.recordEvent(fetched)

	if isBare {
		created.setRef(heads+shell.Unknown, true) // A bare clone has all of the remote's branches.
	}
	if o.Has("--mirror") {
		created.setConfig("remote."+remote+".mirror", "true")
	}
	for _, pair := range o.Values("-c", "--config") {
		key, value, _ := strings.Cut(pair, "=")
		created.setConfig(key, value)
	}
}

// localRepoBranch returns the current branch of the repository at a URL, or "" if that is not on this machine.
func (c *Call) localRepoBranch(url string) string {
	dir := c.path(strings.TrimPrefix(url, "file://"))
	head := cmp.Or(repo.ReadLine(dir+"/HEAD"), repo.ReadLine(dir+"/.git/HEAD"))

	branch, found := strings.CutPrefix(head, "ref: "+heads)
	if !found || branch == ".invalid" { // HEAD names this placeholder if the refs are in a reftable.
		return ""
	}
	return branch
}
