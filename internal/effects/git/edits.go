package git

import (
	"strings"

	"sentinela/internal/sys/getopt"
)

func (c *Call) fetch() {
	c.note(fetched)

	o := getopt.Parse(c.Args, "--depth=")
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
	o := getopt.Parse(c.Args, "-m= --message= -F= --file= -u= --local-user=")
	deleting := o.Has("-d", "--delete")

	switch name := o.Operand(0); {
	case c.Subcommand == "tag" && name != "" && !o.Has("-l", "--list", "--contains", "--points-at", "-v"):
		c.setRef(tags+name, !deleting)
	case c.Subcommand == "update-ref":
		c.setRef(name, !deleting)
	case c.Subcommand == "symbolic-ref" && name == "HEAD" && o.Operand(1) != "":
		c.moveHead(o.Operand(1))
	case c.Subcommand == "symbolic-ref" && o.Operand(1) != "":
		c.setRef(name, true)
		c.cmd.Record(c.key("symbolic")+name, o.Operand(1))
	case c.Subcommand == "stash" && name == "branch" && c.canCreate(o.Operand(1), false):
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
