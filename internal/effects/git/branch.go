package git

import (
	"cmp"
	"slices"
	"strings"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/getopt"
)

const branchOptions = "-u= --set-upstream-to= --unset-upstream --format= --sort= --points-at= " +
	"--delete --move --copy --force --track --list"

// branch models git branch.
func (c *Call) branch() shell.Status {
	o := getopt.Parse(c.Args, branchOptions)
	name := o.Operand(0)
	lists := o.Has("-l", "--list", "-r", "-a", "--all", "--contains", "--no-contains", "--merged", "--no-merged")

	switch {
	case o.Has("-u", "--set-upstream-to"):
		upstream := o.Value("-u", "--set-upstream-to")
		c.track(cmp.Or(name, c.currentBranch()), cmp.Or(c.resolve(upstream), c.unfetched(upstream)))
	case o.Has("--unset-upstream"):
		c.unsetUpstream(cmp.Or(name, c.currentBranch()))
	case name == "" || lists:
	case o.Has("-d", "-D", "--delete"):
		for _, branch := range o.Operands {
			if branch != c.currentBranch() && !c.checkedOutElsewhere(heads+branch) {
				c.setRef(heads+branch, false)
				c.unsetUpstream(branch)
			}
		}
	case o.Has("-m", "-M", "--move", "-c", "-C", "--copy"):
		return c.renameBranch(o)
	case !c.canCreate(name, o.Has("-f", "--force")):
		return shell.Unlikely
	default:
		c.newBranch(name, o.Operand(1), o)
	}
	return shell.Likely
}

// renameBranch models git branch --move and --copy.
func (c *Call) renameBranch(o getopt.Options) shell.Status {
	from, to := o.Operand(0), o.Operand(1)
	if to == "" {
		from, to = c.currentBranch(), from
	}
	if from == to {
		return shell.Likely
	}

	moves := !o.Has("-c", "-C", "--copy")
	makesRoom := moves && strings.HasPrefix(to, from+"/") // fix may become fix/login
	if !makesRoom && !c.canCreate(to, o.Has("-M", "-C", "-f", "--force")) {
		return shell.Unlikely
	}

	c.copySection("branch."+from, "branch."+to)
	c.setRef(heads+to, true)
	if !moves {
		return shell.Likely
	}

	if from == c.currentBranch() {
		c.cmd.Record("head:"+c.repo().GitDir, heads+to)
	}
	c.removeSection("branch." + from)
	c.setRef(heads+from, false)
	return shell.Likely
}

// canCreate reports whether git would make a branch of this name. One that is unknown is taken to be new.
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
	return !c.hasRefsUnder(heads + name + "/")
}

// isValidBranchName follows git check-ref-format --branch.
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

// newBranch creates a branch, and sets its upstream where git would.
func (c *Call) newBranch(name, start string, o getopt.Options) {
	defer c.setRef(heads+name, true)

	asked := o.Has("-t", "--track")
	if start == "" && !asked || o.Has("--no-track") {
		return
	}

	from := cmp.Or(c.resolve(cmp.Or(start, "HEAD")), c.unfetched(start))
	isRemote := strings.HasPrefix(from, remotes)
	switch mode := strings.ToLower(c.config().last("branch.autosetupmerge")); {
	case o.Value("--track") == "inherit" || !asked && mode == "inherit":
		c.inheritUpstream(name, from)
	case asked, mode == "always",
		mode == "simple" && isRemote && strings.HasSuffix(from, "/"+name),
		mode != "simple" && mode != "false" && (isRemote || from == shell.Unknown):
		c.track(name, from)
	}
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
	settings := c.config()
	section := "branch." + strings.TrimPrefix(from, heads)
	if merge := settings.last(section + ".merge"); merge != "" {
		c.setUpstream(branch, settings.last(section+".remote"), merge)
	}
}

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

func (c *Call) setUpstream(branch, remote, merge string) {
	c.setConfig("branch."+branch+".remote", remote)
	c.setConfig("branch."+branch+".merge", merge)
}

func (c *Call) unsetUpstream(branch string) {
	c.unsetConfig("branch." + branch + ".remote")
	c.unsetConfig("branch." + branch + ".merge")
}
