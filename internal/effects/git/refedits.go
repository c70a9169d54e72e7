package git

import (
	"slices"
	"strings"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/repo"
)

// fetch models "git fetch" and the first half of "git pull". A refspec such as main:topic creates a local branch.
func (c *Call) fetch() {
	c.recordEvent(fetched)

	o := getopt.Parse(c.Args, "--depth=")
	if o.Has("--set-upstream") && len(o.Operands) == 2 {
		c.setUpstream(c.currentBranch(), o.Operand(0), qualifyBranch(o.Operand(1)))
	}
	for _, refspec := range o.After(1) {
		if _, ref, _ := strings.Cut(refspec, ":"); ref != "" && !strings.Contains(ref, "*") {
			c.setRef(qualifyBranch(ref), true)
		}
	}
}

// editRef models the forms of tag, update-ref, symbolic-ref and stash that create or delete a ref, or move HEAD.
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
		c.cmd.Record(c.factKey("symbolic")+name, o.Operand(1))
	case c.Subcommand == "stash" && name == "branch" && c.canCreate(o.Operand(1), false):
		c.setRef(heads+o.Operand(1), true)
		c.moveHead(heads + o.Operand(1))
	}
}

// createUnbornBranch creates the ref of the current branch, which does not exist until the branch has a commit.
func (c *Call) createUnbornBranch() {
	if head := c.head(); strings.HasPrefix(head, heads) && shell.Known(head) && !c.hasRef(head) {
		c.setRef(head, true)
	}
}

// bisect models "git bisect reset", which returns to the branch on which the bisection started.
func (c *Call) bisect() {
	if !slices.Equal(c.Args, []string{"reset"}) {
		return
	}
	if start := heads + repo.ReadLine(c.Repo().GitDir+"/BISECT_START"); c.hasRef(start) {
		c.moveHead(start)
	}
}
