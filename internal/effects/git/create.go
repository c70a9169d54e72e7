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

// plan records a working tree that the line will create, and returns a call that works in it.
// The tree belongs to the repository at common or, for "", to a new one.
func (c *Call) plan(dir, common string) *Call {
	dir = paths.Physical(c.path(dir))
	c.cmd.Record("repo:"+dir, cmp.Or(common, filepath.Join(dir, ".git")))
	return &Call{cmd: c.cmd, cache: c.cache, dir: dir, Subcommand: "checkout"}
}

// worktree models git worktree.
func (c *Call) worktree() shell.Status {
	o := getopt.Parse(c.Args, "-b= -B= --reason= --detach --force")
	switch o.Operand(0) {
	case "remove", "prune":
		c.note(pruned)
	case "add":
		if dir := o.Operand(1); shell.Known(dir) {
			return c.addWorktree(dir, o.Operand(2), o)
		}
	}
	return shell.Likely
}

func (c *Call) addWorktree(dir, start string, o getopt.Options) shell.Status {
	branch := o.Value("-b", "-B")
	detaches := o.Has("--detach", "-d")
	if branch == "" && start == "" && !detaches { // the branch is named after the folder
		if name := filepath.Base(dir); c.hasRef(heads + name) {
			start = name
		} else {
			branch = name
		}
	}
	if branch != "" && !c.canCreate(branch, o.Has("-B")) {
		return shell.Unlikely
	}

	added := c.plan(dir, c.repo().Common)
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

// initialize models git init.
func (c *Call) initialize() {
	o := getopt.Parse(c.Args, "-b= --initial-branch= --template=")
	dir := c.path(o.Operand(0))
	if !shell.Known(dir) || paths.Exists(filepath.Join(dir, ".git")) {
		return
	}

	created := c.plan(dir, "")
	branch := o.Value("-b", "--initial-branch")
	if branch == "" {
		branch = cmp.Or(created.config().last("init.defaultbranch"), "master")
	}
	created.setRef(heads+branch, true)
	created.moveHead(heads + branch)
}

// clone models git clone.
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
	branch := cmp.Or(o.Value("-b", "--branch"), c.branchOfLocal(url), shell.Unknown)

	created := c.plan(dir, "")
	created.setConfig("remote."+remote+".url", url)
	created.setUpstream(branch, remote, heads+branch)
	created.setRef(heads+branch, true)
	created.moveHead(heads + branch)
	created.note(fetched)

	if isBare {
		created.setRef(heads+shell.Unknown, true) // it has all the branches
	}
	if o.Has("--mirror") {
		created.setConfig("remote."+remote+".mirror", "true")
	}
	for _, pair := range o.Values("-c", "--config") {
		key, value, _ := strings.Cut(pair, "=")
		created.setConfig(key, value)
	}
}

// branchOfLocal returns the current branch of the repository at a URL, if that is on this machine.
func (c *Call) branchOfLocal(url string) string {
	dir := c.path(strings.TrimPrefix(url, "file://"))
	head := cmp.Or(repo.ReadLine(dir+"/HEAD"), repo.ReadLine(dir+"/.git/HEAD"))

	branch, found := strings.CutPrefix(head, "ref: "+heads)
	if !found || branch == ".invalid" { // which stands in HEAD where refs are in a reftable
		return ""
	}
	return branch
}
