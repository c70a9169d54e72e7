package git

import (
	"cmp"
	"strings"

	"sentinela/recipes/internal/effects/shell"
)

func (c *Call) branch() shell.Status {
	o := shell.ParseOptions(c.Args, "-u= --set-upstream-to= --unset-upstream --format= --sort= --points-at= --delete --move --copy --force --track --list")
	name := o.Operand(0)
	current := func() string { return strings.TrimPrefix(c.head(), heads) }
	switch {
	case o.Has("-u", "--set-upstream-to"):
		upstream := o.Value("-u", "--set-upstream-to")
		c.track(cmp.Or(name, current()), cmp.Or(c.resolve(upstream), c.unfetched(upstream)))
	case o.Has("--unset-upstream"):
		c.editConfig("unset", "local", "branch."+cmp.Or(name, current())+".remote", "")
		c.editConfig("unset", "local", "branch."+cmp.Or(name, current())+".merge", "")
	case name == "" || o.Has("-l", "--list", "-r", "-a", "--all", "--contains", "--no-contains", "--merged", "--no-merged"):
	case o.Has("-d", "-D", "--delete"):
		for _, branch := range o.Operands {
			if branch != current() && !c.checkedOutElsewhere(heads+branch) {
				c.setRef(heads+branch, false)
				c.editConfig("unset", "local", "branch."+branch+".remote", "")
				c.editConfig("unset", "local", "branch."+branch+".merge", "")
			}
		}
	case o.Has("-m", "-M", "--move", "-c", "-C", "--copy"):
		from, to, copying := name, o.Operand(1), o.Has("-c", "-C", "--copy")
		if to == "" {
			from, to = current(), name
		}
		if from != to && c.hasRef(heads+to) && !o.Has("-M", "-C", "-f", "--force") {
			return shell.Unlikely
		}
		c.renameSection("branch."+from, "branch."+to, copying)
		c.setRef(heads+from, copying)
		c.setRef(heads+to, true)
		if !copying && from == current() {
			c.cmd.Record("head:"+c.repo().GitDir, heads+to)
		}
	case c.hasRef(heads+name) && !o.Has("-f", "--force"):
		return shell.Unlikely
	default:
		c.newBranch(name, o.Operand(1), o)
	}
	return shell.Likely
}

func (c *Call) fetch() {
	c.cmd.Record("fetched:"+c.repo().Common, "")
	o := shell.ParseOptions(c.Args, "--depth=")
	if o.Has("--set-upstream") && len(o.Operands) == 2 {
		c.setUpstream(strings.TrimPrefix(c.head(), heads), o.Operand(0), qualify(o.Operand(1)))
	}
	for _, refspec := range o.After(1) {
		if _, ref, _ := strings.Cut(refspec, ":"); ref != "" && !strings.Contains(ref, "*") {
			c.setRef(qualify(ref), true)
		}
	}
}

// editRef models the other commands that create a ref or move HEAD.
func (c *Call) editRef() {
	o := shell.ParseOptions(c.Args, "-m= --message= -F= --file= -u= --local-user=")
	deleting := o.Has("-d", "--delete")
	switch name := o.Operand(0); {
	case c.Subcommand == "tag" && name != "" && !o.Has("-l", "--list", "--contains", "--points-at", "-v"):
		c.setRef(tags+name, !deleting)
	case c.Subcommand == "update-ref":
		c.setRef(name, !deleting)
	case c.Subcommand == "symbolic-ref" && name == "HEAD" && o.Operand(1) != "":
		c.moveHead(o.Operand(1))
	case c.Subcommand == "stash" && name == "branch":
		c.setRef(heads+o.Operand(1), true)
		c.moveHead(heads + o.Operand(1))
	}
}

// qualify spells out a destination that names a branch.
func qualify(name string) string {
	switch {
	case strings.HasPrefix(name, "refs/"):
		return name
	case strings.HasPrefix(name, "heads/"):
		return "refs/" + name
	}
	return heads + name
}

func shorten(ref string) string {
	return strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(ref, heads), remotes), tags)
}
