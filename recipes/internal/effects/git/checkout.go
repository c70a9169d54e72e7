package git

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/recipes/internal/effects/shell"
	"sentinela/recipes/internal/paths"
	"sentinela/recipes/internal/repo"
)

func (c *Call) checkoutOptions() shell.Options {
	return shell.ParseOptions(c.Args,
		"-b= -B= -c= -C= --create= --force-create= --orphan= --conflict= --pathspec-from-file= --detach --track --force --patch")
}

// checkout models git checkout and git switch.
func (c *Call) checkout() shell.Status {
	o := c.checkoutOptions()
	name := o.Operand(0)
	fresh, forced := o.Value("-b", "-c", "--create", "--orphan"), o.Value("-B", "-C", "--force-create")
	if fresh+forced == "" && o.Has("-t", "--track") {
		_, fresh, _ = strings.Cut(strings.TrimPrefix(strings.TrimPrefix(name, "refs/"), "remotes/"), "/")
	}
	switch {
	case fresh != "" && c.hasRef(heads+fresh):
		return shell.Unlikely
	case fresh+forced != "":
		c.newBranch(fresh+forced, name, o)
		c.moveHead(heads + fresh + forced)
	case o.Has("--detach", "-d"):
		c.moveHead(detached)
	case name == "" || name == "HEAD" || c.restoresFiles(o):
	default:
		return c.switchTo(name, o)
	}
	return shell.Likely
}

// restoresFiles reports whether a checkout names paths, and so stays on its branch.
func (c *Call) restoresFiles(o shell.Options) bool {
	name := o.Operand(0)
	switch {
	case c.Subcommand != "checkout" || name == "":
		return false
	case o.Dashes >= 0:
		return o.Dashes < len(o.Operands)
	}
	return len(o.Operands) > 1 || o.Has("-p", "--patch", "--ours", "--theirs") || strings.ContainsAny(name, "*?") ||
		paths.Exists(c.path(name)) && c.resolve(name) == "" && c.remoteBranch(name) == ""
}

func (c *Call) switchTo(name string, o shell.Options) shell.Status {
	ref := heads + name
	if name == "-" || name == "@{-1}" {
		ref = c.resolve(name)
	}
	_, fetched := c.cmd.Fact("fetched:" + c.repo().Common)
	switch {
	case !shell.Known(ref) || strings.HasPrefix(name, "@{-") && name != "@{-1}":
		ref = shell.Unknown
	case c.hasRef(ref):
		if c.checkedOutElsewhere(ref) && !o.Has("--ignore-other-worktrees") {
			return shell.Unlikely
		}
	case ref == detached || c.resolve(name) != "" || isRevision(name):
		if c.Subcommand == "switch" {
			return shell.Unlikely
		}
		ref = detached
	case c.remoteBranch(name) != "":
		c.newBranch(name, c.remoteBranch(name), o)
	case fetched && !looksLikeFile(name) || c.repo().Common == shell.Unknown:
		c.newBranch(name, remotes+"origin/"+name, o) // the fetch may have brought it
	default:
		return shell.Unlikely
	}
	c.moveHead(ref)
	return shell.Likely
}

// looksLikeFile tells a deleted main.go, which a checkout restores, from a branch such as release-1.2.
func looksLikeFile(name string) bool {
	extension := path.Ext(name)
	return extension != "" && extension != ".x" && !strings.ContainsAny(extension, "0123456789")
}

func isRevision(name string) bool {
	return strings.ContainsAny(name, "~^") || strings.Contains(name, "@{") || strings.HasSuffix(name, "_HEAD") ||
		len(name) >= 4 && strings.Trim(name, "0123456789abcdef") == ""
}

// remoteBranch returns the remote-tracking ref from which git would create a missing branch.
func (c *Call) remoteBranch(name string) string {
	config := c.config()
	holders := slices.DeleteFunc(config.remotes(), func(remote string) bool { return !c.hasRef(remotes + remote + "/" + name) })
	if preferred := config.last("checkout.defaultremote"); slices.Contains(holders, preferred) {
		holders = []string{preferred}
	}
	if len(holders) != 1 {
		return ""
	}
	return remotes + holders[0] + "/" + name
}

func (c *Call) checkedOutElsewhere(ref string) bool {
	r := c.repo()
	gitDirs, _ := filepath.Glob(filepath.Join(r.Common, "worktrees", "*"))
	if filepath.Base(r.Common) == ".git" {
		gitDirs = append(gitDirs, r.Common)
	}
	for dir, common := range c.cmd.Facts("repo:") {
		if common == r.Common {
			gitDirs = append(gitDirs, filepath.Join(dir, ".git"))
		}
	}
	_, freed := c.cmd.Fact("pruned:" + r.Common)
	return !freed && slices.ContainsFunc(gitDirs, func(gitDir string) bool {
		other := *c
		other.located = &repo.Repo{GitDir: gitDir, Common: r.Common}
		return gitDir != r.GitDir && other.head() == ref
	})
}

// newBranch creates a branch, and sets its upstream where git would.
func (c *Call) newBranch(name, start string, o shell.Options) {
	asked := o.Has("-t", "--track")
	if (start != "" || asked) && !o.Has("--no-track") {
		from := cmp.Or(c.resolve(cmp.Or(start, "HEAD")), c.unfetched(start))
		mode := strings.ToLower(c.config().last("branch.autosetupmerge"))
		switch {
		case o.Value("--track") == "inherit" || !asked && mode == "inherit":
			c.inheritUpstream(name, from)
		case asked, mode == "always",
			mode == "simple" && strings.HasSuffix(from, "/"+name) && strings.HasPrefix(from, remotes),
			mode != "simple" && mode != "false" && (strings.HasPrefix(from, remotes) || from == shell.Unknown):
			c.track(name, from)
		}
	}
	c.setRef(heads+name, true)
}

// unfetched reads a name such as origin/topic, which a fetch earlier in the line may bring.
func (c *Call) unfetched(name string) string {
	name = strings.TrimPrefix(name, remotes)
	if remote, _, found := strings.Cut(name, "/"); found && slices.Contains(c.config().remotes(), remote) {
		return remotes + name
	}
	return ""
}

func (c *Call) inheritUpstream(branch, from string) {
	if config, source := c.config(), "branch."+strings.TrimPrefix(from, heads); config.last(source+".merge") != "" {
		c.setUpstream(branch, config.last(source+".remote"), config.last(source+".merge"))
	}
}

func (c *Call) track(branch, ref string) {
	if rest, isRemote := strings.CutPrefix(ref, remotes); isRemote {
		remote, name, _ := strings.Cut(rest, "/")
		c.setUpstream(branch, remote, heads+name)
	} else if ref == shell.Unknown {
		c.setUpstream(branch, "origin", heads+shell.Unknown)
	} else if strings.HasPrefix(ref, heads) {
		c.setUpstream(branch, ".", ref)
	}
}

func (c *Call) setUpstream(branch, remote, merge string) {
	c.editConfig("set", "local", "branch."+branch+".remote", remote)
	c.editConfig("set", "local", "branch."+branch+".merge", merge)
}

func (c *Call) rebase() {
	o := shell.ParseOptions(c.Args, "--onto= -s= --strategy= -X= --strategy-option= -x= --exec= --continue --abort --skip")
	branch := o.Operand(1)
	if o.Has("--root") {
		branch = o.Operand(0)
	}
	if branch != "" && branch != "HEAD" {
		c.switchTo(branch, o)
	}
	if o.Has("--continue", "--abort", "--skip") {
		gitDir := c.repo().GitDir
		if ref := repo.ReadLine(gitDir+"/rebase-merge/head-name") + repo.ReadLine(gitDir+"/rebase-apply/head-name"); strings.HasPrefix(ref, heads) {
			c.moveHead(ref)
		}
	}
	for _, script := range o.Values("-x", "--exec") {
		c.cmd.Shell(script, c.repo().Top, nil)
	}
}

// plan records a working tree that the line will create, and returns a call that works in it.
func (c *Call) plan(dir, common string) *Call {
	dir = paths.Physical(c.path(dir))
	c.cmd.Record("repo:"+dir, cmp.Or(common, filepath.Join(dir, ".git")))
	return &Call{cmd: c.cmd, cache: c.cache, dir: dir, Subcommand: "checkout"}
}

func (c *Call) worktree() shell.Status {
	o := shell.ParseOptions(c.Args, "-b= -B= --reason= --detach --force")
	dir, start, branch := o.Operand(1), o.Operand(2), o.Value("-b", "-B")
	if o.Operand(0) == "remove" || o.Operand(0) == "prune" {
		c.cmd.Record("pruned:"+c.repo().Common, "")
	}
	if o.Operand(0) != "add" || !shell.Known(dir) {
		return shell.Likely
	}
	added := c.plan(dir, c.repo().Common)
	added.moveHead(detached)
	if branch == "" && start == "" && !o.Has("--detach", "-d") {
		if start = filepath.Base(dir); !c.hasRef(heads + start) {
			branch, start = start, ""
		}
	}
	switch {
	case branch != "":
		c.newBranch(branch, start, o)
		added.moveHead(heads + branch)
	case o.Has("--detach", "-d"):
	case o.Has("-f", "--force") && c.hasRef(heads+start):
		added.moveHead(heads + start)
	default:
		return added.switchTo(start, o)
	}
	return shell.Likely
}

// create models git init and git clone.
func (c *Call) create() {
	o := shell.ParseOptions(c.Args, "-b= --branch= --initial-branch= -o= --origin= --depth= -c= --config= --reference= --template= --filter= -j= --jobs=")
	branch := o.Value("-b", "--branch", "--initial-branch")
	if c.Subcommand == "init" {
		if dir := c.path(o.Operand(0)); shell.Known(dir) && !paths.Exists(filepath.Join(dir, ".git")) {
			created := c.plan(dir, "")
			branch = cmp.Or(branch, created.config().last("init.defaultbranch"), "master")
			created.setRef(heads+branch, true)
			created.moveHead(heads + branch)
		}
		return
	}
	url := o.Operand(0)
	dir := cmp.Or(o.Operand(1), strings.TrimSuffix(path.Base(strings.TrimSuffix(url, "/.git")), ".git"))
	if !shell.Known(c.path(dir)) {
		return
	}
	local := c.path(strings.TrimPrefix(url, "file://"))
	if head, found := strings.CutPrefix(repo.ReadLine(local+"/HEAD")+repo.ReadLine(local+"/.git/HEAD"), "ref: "+heads); found && head != ".invalid" {
		branch = cmp.Or(branch, head)
	}
	branch = cmp.Or(branch, shell.Unknown)
	created, remote := c.plan(dir, ""), cmp.Or(o.Value("-o", "--origin"), "origin")
	created.editConfig("set", "local", "remote."+remote+".url", url)
	created.setUpstream(branch, remote, heads+branch)
	created.setRef(heads+branch, true)
	created.moveHead(heads + branch)
	c.cmd.Record("fetched:"+created.repo().Common, "")
}
