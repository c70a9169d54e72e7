package git

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
)

func (c *Call) checkoutOptions() getopt.Options {
	const spec = "-b= -B= -c= -C= --create= --force-create= --orphan= --conflict= --pathspec-from-file= " +
		"--detach --track --force --patch --quiet --merge"
	return getopt.Parse(c.Args, spec)
}

func discardsChanges(o getopt.Options) bool { return o.Has("-f", "--force", "--discard-changes") }

// checkout models git checkout and git switch.
func (c *Call) checkout() shell.Status {
	o := c.checkoutOptions()
	name := o.Operand(0)

	created := o.Value("-b", "-c", "--create", "--orphan", "-B", "-C", "--force-create")
	if created == "" && o.Has("-t", "--track") {
		_, created, _ = strings.Cut(strings.TrimPrefix(strings.TrimPrefix(name, "refs/"), "remotes/"), "/")
	}

	switch {
	case c.isMisspelt(o), created == "" && o.Has("-b", "-c", "-B", "-C"):
		return shell.Fails
	case created != "":
		return c.switchToNew(created, name, o)
	case o.Has("--detach", "-d"):
		return c.arriveAt(detached, name, o)
	case name == "" || name == "HEAD" || c.restoresFiles(o):
		return shell.Likely
	}
	return c.switchTo(name, o)
}

// isMisspelt catches the slips between the two commands, such as git switch -b.
func (c *Call) isMisspelt(o getopt.Options) bool {
	hasExtraOperand := len(o.Operands) > 1 && shell.Known(strings.Join(o.Operands, ""))
	if c.Subcommand == "switch" {
		return o.Has("-b", "-B") || hasExtraOperand
	}
	return o.Has("-c", "-C", "--create", "--force-create") || o.Has("-b", "-B") && hasExtraOperand
}

// restoresFiles reports whether a checkout names paths, and so stays on its branch.
func (c *Call) restoresFiles(o getopt.Options) bool {
	name := o.Operand(0)
	switch {
	case c.Subcommand != "checkout" || name == "":
		return false
	case o.Dashes >= 0:
		return o.Dashes < len(o.Operands)
	case len(o.Operands) > 1 || o.Has("-p", "--patch", "--ours", "--theirs") || strings.ContainsAny(name, "*?"):
		return true
	}
	return paths.Exists(c.path(name)) && c.resolve(name) == "" && c.remoteBranch(name) == ""
}

func (c *Call) switchToNew(branch, start string, o getopt.Options) shell.Status {
	if !c.canCreate(branch, o.Has("-B", "-C", "--force-create")) {
		return c.unlikelyMove(heads + branch)
	}
	if c.refuses(heads+branch, start, o) {
		return shell.Fails
	}

	c.newBranch(branch, start, o)
	c.moveHead(heads + branch)
	return shell.Likely
}

// switchTo models a change to what a name stands for.
func (c *Call) switchTo(name string, o getopt.Options) shell.Status {
	ref := heads + name
	if name == "-" || name == "@{-1}" {
		ref = c.resolve(name)
	}

	switch {
	case !shell.Known(ref) || strings.HasPrefix(name, "@{-") && name != "@{-1}":
		return c.arriveAt(shell.Unknown, "", o)
	case c.hasRef(ref):
		if c.checkedOutElsewhere(ref) && !o.Has("--ignore-other-worktrees") {
			return c.unlikelyMove(ref)
		}
		return c.arriveAt(ref, ref, o)
	case ref == detached || c.resolve(name) != "" || isRevision(name):
		if c.Subcommand == "switch" {
			return shell.Unlikely
		}
		return c.arriveAt(detached, name, o)
	case o.Has("--no-guess") || strings.EqualFold(c.config().last("checkout.guess"), "false"):
	case c.remoteBranch(name) != "":
		return c.switchToNew(name, c.remoteBranch(name), o)
	case c.noted(fetched) && !looksLikeFile(name) || c.repo().Common == shell.Unknown:
		return c.switchToNew(name, remotes+"origin/"+name, o) // the fetch may have brought it
	}

	if c.Subcommand == "checkout" {
		return shell.Unlikely // if it succeeds, it may have restored a deleted file
	}
	return c.unlikelyMove(ref)
}

// unlikelyMove is a change of branch that git would refuse, unless something that is not modelled has cleared the way.
func (c *Call) unlikelyMove(head string) shell.Status {
	return c.cmd.Suppose(func() { c.moveHead(head) })
}

// arriveAt moves HEAD, unless git is taken to refuse to bring the files to a revision.
func (c *Call) arriveAt(head, revision string, o getopt.Options) shell.Status {
	if c.refuses(head, revision, o) {
		return shell.Fails
	}
	c.moveHead(head)
	return shell.Likely
}

// looksLikeFile tells a deleted main.go, which a checkout restores, from a branch such as release-1.2.
func looksLikeFile(name string) bool {
	extension := path.Ext(name)
	return extension != "" && extension != ".x" && !strings.ContainsAny(extension, "0123456789")
}

func isRevision(name string) bool {
	isID := len(name) >= 4 && strings.Trim(name, "0123456789abcdef") == ""
	return isID || strings.ContainsAny(name, "~^") || strings.Contains(name, "@{") || strings.HasSuffix(name, "_HEAD")
}

// remoteBranch returns the remote-tracking ref from which git would create a missing branch.
func (c *Call) remoteBranch(name string) string {
	if !isValidBranchName(name) {
		return "" // as for git checkout .
	}

	settings := c.config()
	holders := slices.DeleteFunc(settings.remotes(), func(remote string) bool {
		return !c.hasRef(remotes + remote + "/" + name)
	})
	if preferred := settings.last("checkout.defaultremote"); slices.Contains(holders, preferred) {
		holders = []string{preferred}
	}

	if len(holders) != 1 {
		return ""
	}
	return remotes + holders[0] + "/" + name
}

func (c *Call) checkedOutElsewhere(ref string) bool {
	if c.noted(pruned) {
		return false
	}

	here := c.repo()
	gitDirs, _ := filepath.Glob(filepath.Join(here.Common, "worktrees", "*"))
	if filepath.Base(here.Common) == ".git" {
		gitDirs = append(gitDirs, here.Common)
	}
	for dir, common := range c.cmd.Facts("repo:") {
		if common == here.Common {
			gitDirs = append(gitDirs, filepath.Join(dir, ".git"))
		}
	}

	return slices.ContainsFunc(gitDirs, func(gitDir string) bool {
		other := *c
		other.located = &repo.Repo{GitDir: gitDir, Common: here.Common}
		return gitDir != here.GitDir && other.head() == ref
	})
}

func (c *Call) rebase() shell.Status {
	const spec = "--onto= -s= --strategy= -X= --strategy-option= -x= --exec= --continue --abort --skip"
	o := getopt.Parse(c.Args, spec)

	branch := o.Operand(1)
	if o.Has("--root") {
		branch = o.Operand(0)
	}
	if branch != "" && branch != "HEAD" {
		if status := c.switchTo(branch, o); status == shell.Fails {
			return status
		}
	}

	if o.Has("--continue", "--abort", "--skip") {
		gitDir := c.repo().GitDir
		ref := cmp.Or(repo.ReadLine(gitDir+"/rebase-merge/head-name"), repo.ReadLine(gitDir+"/rebase-apply/head-name"))
		if strings.HasPrefix(ref, heads) {
			c.moveHead(ref)
		}
	}

	for _, script := range o.Values("-x", "--exec") {
		c.cmd.Shell(script, c.repo().Top, nil)
	}
	return shell.Likely
}
