package git

import (
	"strings"

	"sentinela/internal/effects/shell"
)

// fetch models "git fetch" and the first half of "git pull". A refspec such as main:topic creates a local branch.
func (c *Call) fetch() {
	c.recordEvent(fetched)

	if c.Has("--set-upstream") && len(c.Operands) == 2 {
		c.setUpstream(c.currentBranch(), c.Operand(0), qualifyBranch(c.Operand(1)))
	}
	for _, refspec := range c.After(1) {
		if _, ref, _ := strings.Cut(refspec, ":"); ref != "" && !strings.Contains(ref, "*") {
			c.setRef(qualifyBranch(ref), true)
		}
	}
}

// editRef models the forms of tag, update-ref, symbolic-ref and stash that create or delete a ref, or move HEAD.
func (c *Call) editRef() {
	deleting := c.Has("-d", "--delete")

	switch name := c.Operand(0); {
	case c.Subcommand == "tag" && name != "" && !c.Has("-l", "--list", "--contains", "--points-at", "-v"):
		c.setRef(tags+name, !deleting)
	case c.Subcommand == "update-ref":
		c.setRef(name, !deleting)
	case c.Subcommand == "symbolic-ref" && name == "HEAD" && c.Operand(1) != "":
		c.moveHead(c.Operand(1))
	case c.Subcommand == "stash" && name == "branch" && c.canCreate(c.Operand(1), false):
		c.setRef(heads+c.Operand(1), true)
		c.moveHead(heads + c.Operand(1))
	}
}

// createUnbornBranch creates the ref of the current branch, which does not exist until the branch has a commit.
func (c *Call) createUnbornBranch() {
	if head := c.head(); strings.HasPrefix(head, heads) && shell.Known(head) && !c.hasRef(head) {
		c.setRef(head, true)
	}
}
