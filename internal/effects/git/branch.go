package git

import (
	"cmp"
	"slices"
	"strings"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/wordlist"
)

// branch models the forms of "git branch" that create, delete or rename a branch, or set its upstream.
func (c *Call) branch() shell.Status {
	name := c.Operand(0)
	lists := c.Has("-l", "--list", "-r", "-a", "--all", "--contains", "--no-contains", "--merged", "--no-merged")

	switch {
	case c.Has("-u", "--set-upstream-to"):
		upstream := c.Value("-u", "--set-upstream-to")
		c.track(cmp.Or(name, c.currentBranch()), cmp.Or(c.resolve(upstream), c.unfetchedRef(upstream)))
	case c.Has("--unset-upstream"):
		c.unsetUpstream(cmp.Or(name, c.currentBranch()))
	case name == "" || lists:
	case c.Has("-d", "-D", "--delete"):
		for _, branch := range c.Operands {
			if branch != c.currentBranch() && !c.checkedOutElsewhere(heads+branch) {
				c.setRef(heads+branch, false)
				c.unsetUpstream(branch)
			}
		}
	case c.Has("-m", "-M", "--move", "-c", "-C", "--copy"):
		return c.renameBranch()
	case !c.canCreate(name, c.Has("-f", "--force")):
		return shell.Unlikely
	default:
		c.newBranch(name, c.Operand(1))
	}
	return shell.Likely
}

// renameBranch models "git branch --move" and "git branch --copy". Both carry the branch's configuration along.
func (c *Call) renameBranch() shell.Status {
	from, to := c.Operand(0), c.Operand(1)
	if to == "" {
		from, to = c.currentBranch(), from
	}
	if from == to {
		return shell.Likely
	}

	moves := !c.Has("-c", "-C", "--copy")
	makesRoom := moves && strings.HasPrefix(to, from+"/") // The branch fix may be renamed to fix/login.
	if !makesRoom && !c.canCreate(to, c.Has("-M", "-C", "-f", "--force")) {
		return shell.Unlikely
	}

	c.copySection("branch."+from, "branch."+to)
	c.setRef(heads+to, true)
	if !moves {
		return shell.Likely
	}

	if from == c.currentBranch() {
		c.cmd.Record(headFact+c.Repo().GitDir, heads+to)
	}
	c.removeSection("local", "branch."+from)
	c.setRef(heads+from, false)
	return shell.Likely
}

// canCreate reports whether git would create a branch of this name. A name that is not known is assumed to be new.
func (c *Call) canCreate(name string, mayReplace bool) bool {
	if !isValidBranchName(name) {
		return false
	}

	// Refs are paths, so fix and fix/login cannot both exist.
	for i, r := range name {
		if r == '/' && c.hasRef(heads+name[:i]) {
			return false
		}
	}

	switch {
	case !shell.Known(name):
		return true
	case c.hasRef(heads + name):
		return mayReplace
	}
	return len(c.refs(heads+name+"/")) == 0
}

// isValidBranchName applies the rules of "git check-ref-format --branch".
func isValidBranchName(name string) bool {
	isForbidden := func(r rune) bool { return r <= ' ' || r == 0x7f || strings.ContainsRune(`~^:?*[\`, r) }
	if strings.ContainsFunc(name, isForbidden) || strings.Contains(name, "..") || strings.Contains(name, "@{") {
		return false
	}
	if name == "HEAD" || strings.HasPrefix(name, "-") || strings.HasSuffix(name, ".") {
		return false
	}
	return !slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return part == "" || strings.HasPrefix(part, ".") || strings.HasSuffix(part, ".lock")
	})
}

// newBranch creates a branch at start, which is "" for HEAD. It sets the upstream where git would, according to
// --track, --no-track and branch.autoSetupMerge. An upstream that git would inherit from start is not modelled.
func (c *Call) newBranch(name, start string) {
	// The branch is recorded last, so that start cannot resolve to the new branch itself.
	defer c.setRef(heads+name, true)

	asksToTrack := c.Has("-t", "--track")
	if start == "" && !asksToTrack || c.Has("--no-track") {
		return
	}

	from := cmp.Or(c.resolve(cmp.Or(start, "HEAD")), c.unfetchedRef(start))
	isRemote := strings.HasPrefix(from, remotes)
	mode := strings.ToLower(c.config().last("branch.autosetupmerge"))
	tracksAnyRemote := !wordlist.Has("simple false inherit", mode) // This is git's default.
	switch {
	case asksToTrack, mode == "always",
		mode == "simple" && isRemote && strings.HasSuffix(from, "/"+name),
		tracksAnyRemote && (isRemote || from == shell.Unknown):
		c.track(name, from)
	}
}

// unfetchedRef returns the remote-tracking ref for a name such as origin/topic, which a fetch earlier in the line may
// create. It returns "" if the name does not start with a remote.
func (c *Call) unfetchedRef(name string) string {
	name = strings.TrimPrefix(name, remotes)
	if remote, _, found := strings.Cut(name, "/"); found && slices.Contains(c.config().remotes(), remote) {
		return remotes + name
	}
	return ""
}

// track makes a ref the upstream of a branch. Git writes the remote of a local upstream as ".".
func (c *Call) track(branch, ref string) {
	switch {
	case strings.HasPrefix(ref, remotes):
		remote, name, _ := strings.Cut(strings.TrimPrefix(ref, remotes), "/")
		c.setUpstream(branch, remote, heads+name)
	case strings.HasPrefix(ref, heads):
		c.setUpstream(branch, ".", ref)
	case ref == shell.Unknown:
		c.setUpstream(branch, "origin", heads+shell.Unknown)
	}
}

// setUpstream records that a branch follows the ref merge, such as refs/heads/main, of a remote.
func (c *Call) setUpstream(branch, remote, merge string) {
	c.setConfig("branch."+branch+".remote", remote)
	c.setConfig("branch."+branch+".merge", merge)
}

func (c *Call) unsetUpstream(branch string) {
	c.setConfig("branch." + branch + ".remote")
	c.setConfig("branch." + branch + ".merge")
}
