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

// discardsChanges reports whether a checkout or a switch is told to overwrite uncommitted changes.
func discardsChanges(o getopt.Options) bool { return o.Has("-f", "--force", "--discard-changes") }

// checkout models the effect of "git checkout" and "git switch" on HEAD and on the branches.
func (c *Call) checkout() shell.Status {
	o := c.checkoutOptions()
	name := o.Operand(0)

	created := o.Value("-b", "-c", "--create", "--orphan", "-B", "-C", "--force-create")
	if created == "" && o.Has("-t", "--track") {
		// "git switch --track origin/topic" creates the branch topic.
		_, created, _ = strings.Cut(strings.TrimPrefix(strings.TrimPrefix(name, "refs/"), "remotes/"), "/")
	}

	switch {
	case c.mixesUpSyntax(o), created == "" && o.Has("-b", "-c", "-B", "-C"):
		return shell.Fails
	case created != "":
		return c.switchToNew(created, name, o)
	case o.Has("--detach", "-d"):
		return c.switchUnlessRefused(detached, name, o)
	case name == "" || name == "HEAD" || c.restoresFiles(o):
		return shell.Likely
	}
	return c.switchTo(name, o)
}

// mixesUpSyntax reports whether the command uses the syntax of checkout with switch or the reverse, as in "git switch
// -b topic". Git rejects such a command.
func (c *Call) mixesUpSyntax(o getopt.Options) bool {
	hasExtraOperand := len(o.Operands) > 1 && shell.Known(strings.Join(o.Operands, ""))
	if c.Subcommand == "switch" {
		return o.Has("-b", "-B") || hasExtraOperand
	}
	return o.Has("-c", "-C", "--create", "--force-create") || o.Has("-b", "-B") && hasExtraOperand
}

// restoresFiles reports whether a checkout names paths, and so stays on its branch. A name that is both a file and a
// branch means the branch, unless it comes after "--".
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

// switchToNew creates a branch at start, which is "" for HEAD, and switches to that branch.
func (c *Call) switchToNew(branch, start string, o getopt.Options) shell.Status {
	if !c.canCreate(branch, o.Has("-B", "-C", "--force-create")) {
		return c.moveHeadIfSuccessful(heads + branch)
	}
	if c.isSwitchRefused(heads+branch, start, o) {
		return shell.Fails
	}

	c.newBranch(branch, start, o)
	c.moveHead(heads + branch)
	return shell.Likely
}

// switchTo models a switch to a name. Like git, it tries a local branch, then any other revision, and then a remote's
// branch from which to create a local one.
func (c *Call) switchTo(name string, o getopt.Options) shell.Status {
	ref := heads + name
	if name == "-" || name == "@{-1}" {
		ref = c.resolve(name)
	}

	switch {
	case !shell.Known(ref) || strings.HasPrefix(name, "@{-") && name != "@{-1}":
		return c.switchUnlessRefused(shell.Unknown, "", o)
	case c.hasRef(ref):
		if c.checkedOutElsewhere(ref) && !o.Has("--ignore-other-worktrees") {
			return c.moveHeadIfSuccessful(ref)
		}
		return c.switchUnlessRefused(ref, ref, o)
	case ref == detached || c.resolve(name) != "" || isRevision(name):
		if c.Subcommand == "switch" {
			return shell.Unlikely // Unlike checkout, switch needs --detach for this.
		}
		return c.switchUnlessRefused(detached, name, o)
	case o.Has("--no-guess") || strings.EqualFold(c.config().last("checkout.guess"), "false"):
	case c.remoteBranch(name) != "":
		return c.switchToNew(name, c.remoteBranch(name), o)
	case c.happened(fetched) && !looksLikeFile(name) || c.Repo().Common == shell.Unknown:
		return c.switchToNew(name, remotes+"origin/"+name, o) // A fetch may have brought the branch.
	}

	if c.Subcommand == "checkout" {
		return shell.Unlikely // If the command succeeds, it may only have restored a deleted file.
	}
	return c.moveHeadIfSuccessful(ref)
}

// moveHeadIfSuccessful models a change of branch that git would refuse, unless something that is not modelled has
// cleared the way. HEAD moves only for the commands that depend on success, as after "&&".
func (c *Call) moveHeadIfSuccessful(head string) shell.Status {
	return c.cmd.RecordIfSucceeds(func() { c.moveHead(head) })
}

// switchUnlessRefused moves HEAD, unless git is assumed to refuse to update the files to the revision.
func (c *Call) switchUnlessRefused(head, revision string, o getopt.Options) shell.Status {
	if c.isSwitchRefused(head, revision, o) {
		return shell.Fails
	}
	c.moveHead(head)
	return shell.Likely
}

// looksLikeFile tells the name of a deleted file such as main.go, which a checkout restores, from that of a branch such
// as release-1.2 or 2.x.
func looksLikeFile(name string) bool {
	extension := path.Ext(name)
	return extension != "" && extension != ".x" && !strings.ContainsAny(extension, "0123456789")
}

// isRevision reports whether a name is spelled like a commit and not a branch, as are 1a2b3c4, HEAD~2, main@{1} and
// FETCH_HEAD.
func isRevision(name string) bool {
	isID := len(name) >= 4 && strings.Trim(name, "0123456789abcdef") == ""
	isRelative := strings.ContainsAny(name, "~^") || strings.Contains(name, "@{")
	return isID || isRelative || strings.HasSuffix(name, "_HEAD")
}

// remoteBranch returns the remote-tracking ref from which git would create a missing branch. It returns "" if no remote
// has the branch, or if several do and checkout.defaultRemote names none of them.
func (c *Call) remoteBranch(name string) string {
	if !isValidBranchName(name) {
		return "" // An example is "git checkout .".
	}

	settings := c.config()
	candidates := slices.DeleteFunc(settings.remotes(), func(remote string) bool {
		return !c.hasRef(remotes + remote + "/" + name)
	})
	if preferred := settings.last("checkout.defaultremote"); slices.Contains(candidates, preferred) {
		candidates = []string{preferred}
	}

	if len(candidates) != 1 {
		return ""
	}
	return remotes + candidates[0] + "/" + name
}

// checkedOutElsewhere reports whether another worktree has the branch checked out. Worktrees that the line adds count
// too.
func (c *Call) checkedOutElsewhere(ref string) bool {
	if c.happened(worktreeRemoved) {
		return false
	}

	here := c.Repo()
	gitDirs, _ := filepath.Glob(filepath.Join(here.Common, "worktrees", "*"))
	if filepath.Base(here.Common) == ".git" {
		gitDirs = append(gitDirs, here.Common)
	}
	for dir, common := range c.cmd.Facts(repoFact) {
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

// rebase models how "git rebase" moves HEAD, and follows the scripts of --exec.
func (c *Call) rebase() shell.Status {
	const spec = "--onto= -s= --strategy= -X= --strategy-option= -x= --exec= --continue --abort --skip"
	o := getopt.Parse(c.Args, spec)

	// "git rebase main topic" first switches to topic.
	branch := o.Operand(1)
	if o.Has("--root") {
		branch = o.Operand(0)
	}
	if branch != "" && branch != "HEAD" {
		if status := c.switchTo(branch, o); status == shell.Fails {
			return status
		}
	}

	// HEAD is detached during a rebase, and returns to its branch when the rebase ends.
	if o.Has("--continue", "--abort", "--skip") {
		gitDir := c.Repo().GitDir
		ref := cmp.Or(repo.ReadLine(gitDir+"/rebase-merge/head-name"), repo.ReadLine(gitDir+"/rebase-apply/head-name"))
		if strings.HasPrefix(ref, heads) {
			c.moveHead(ref)
		}
	}

	for _, script := range o.Values("-x", "--exec") {
		c.cmd.Shell(script, c.Repo().Top, nil)
	}
	return shell.Likely
}
