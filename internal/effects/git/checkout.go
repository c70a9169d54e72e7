package git

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
)

// discardsChanges reports whether a checkout or a switch is told to overwrite uncommitted changes.
func (c *Call) discardsChanges() bool { return c.Has("-f", "--force", "--discard-changes") }

// checkout models the effect of "git checkout" and "git switch" on HEAD and on the branches.
func (c *Call) checkout() shell.Status {
	name := c.Operand(0)

	created := c.Value("-b", "-c", "--create", "--orphan", "-B", "-C", "--force-create")
	if created == "" && c.Has("-t", "--track") {
		// "git switch --track origin/topic" creates the branch topic.
		_, created, _ = strings.Cut(strings.TrimPrefix(strings.TrimPrefix(name, "refs/"), "remotes/"), "/")
	}

	switch {
	case c.mixesUpSyntax(), created == "" && c.Has("-b", "-c", "-B", "-C"):
		return shell.Fails
	case created != "":
		return c.switchToNew(created, name)
	case c.Has("--detach", "-d"):
		return c.switchUnlessRefused(detached, name)
	case name == "" || name == "HEAD" || c.restoresFiles():
		return shell.Likely
	}
	return c.switchTo(name)
}

// mixesUpSyntax reports whether the command uses the syntax of checkout with switch or the reverse, as in "git switch
// -b topic". Git rejects such a command.
func (c *Call) mixesUpSyntax() bool {
	hasExtraOperand := len(c.Operands) > 1 && shell.Known(strings.Join(c.Operands, ""))
	if c.Subcommand == "switch" {
		return c.Has("-b", "-B") || hasExtraOperand
	}
	return c.Has("-c", "-C", "--create", "--force-create") || c.Has("-b", "-B") && hasExtraOperand
}

// restoresFiles reports whether a checkout names paths, and so stays on its branch. A name that is both a file and a
// branch means the branch, unless it comes after "--".
func (c *Call) restoresFiles() bool {
	name := c.Operand(0)
	switch {
	case c.Subcommand != "checkout" || name == "":
		return false
	case c.Dashes >= 0:
		return c.Dashes < len(c.Operands)
	case len(c.Operands) > 1 || c.Has("-p", "--patch", "--ours", "--theirs") || strings.ContainsAny(name, "*?"):
		return true
	}
	return paths.Exists(c.path(name)) && c.resolve(name) == "" && c.remoteBranch(name) == ""
}

// switchToNew creates a branch at start, which is "" for HEAD, and switches to that branch.
func (c *Call) switchToNew(branch, start string) shell.Status {
	lacksStart := start != "" && c.verify(start) == shell.Fails
	if lacksStart || !c.canCreate(branch, c.Has("-B", "-C", "--force-create")) {
		return c.moveHeadIfSuccessful(heads + branch)
	}

	c.newBranch(branch, start)
	return c.switchUnlessRefused(heads+branch, start)
}

// switchTo models a switch to a name. Like git, it tries a local branch, then any other revision, and then a remote's
// branch from which to create a local one.
func (c *Call) switchTo(name string) shell.Status {
	ref := heads + name
	if name == "-" || name == "@{-1}" {
		ref = c.resolve(name)
	}

	switch {
	case !shell.Known(ref) || strings.HasPrefix(name, "@{-") && name != "@{-1}":
		return c.moveHead(shell.Unknown)
	case c.hasRef(ref):
		if c.checkedOutElsewhere(ref) && !c.Has("--ignore-other-worktrees") {
			return c.moveHeadIfSuccessful(ref)
		}
		return c.switchUnlessRefused(ref, ref)
	case ref == detached || c.resolve(name) != "" || isRevision(name):
		if c.Subcommand == "switch" {
			return shell.Unlikely // Unlike checkout, switch needs --detach for this.
		}
		return c.switchUnlessRefused(detached, name)
	case c.Has("--no-guess") || strings.EqualFold(c.config().last("checkout.guess"), "false"):
	case c.remoteBranch(name) != "":
		return c.switchToNew(name, c.remoteBranch(name))
	case c.happened(fetched) && !looksLikeFile(name) || c.Repo().Common == shell.Unknown:
		return c.switchToNew(name, remotes+"origin/"+name) // A fetch may have brought the branch.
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
	// "git rebase main topic" first switches to topic.
	branch := c.Operand(1)
	if c.Has("--root") {
		branch = c.Operand(0)
	}
	if branch != "" && branch != "HEAD" {
		c.switchTo(branch)
	}

	// HEAD is detached during a rebase, and returns to its branch when the rebase ends.
	if c.Has("--continue", "--abort", "--skip") {
		gitDir := c.Repo().GitDir
		ref := cmp.Or(repo.ReadLine(gitDir+"/rebase-merge/head-name"), repo.ReadLine(gitDir+"/rebase-apply/head-name"))
		if strings.HasPrefix(ref, heads) {
			c.moveHead(ref)
		}
	}

	for _, script := range c.Values("-x", "--exec") {
		c.cmd.Shell(script, c.Repo().Top, nil)
	}
	return shell.Likely
}
