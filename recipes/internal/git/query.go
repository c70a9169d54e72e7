package git

import (
	"cmp"
	"strings"

	"sentinela/recipes/internal/shell"
)

// query answers the read-only commands whose output or status commonly feeds another command.
func (c *Call) query() (status shell.Status, answered bool) {
	o := shell.ParseOptions(c.Args, "")
	name := o.Operand(0)
	switch c.Subcommand {
	case "branch":
		if o.Has("--show-current") {
			branch, onBranch := strings.CutPrefix(c.head(), heads)
			if onBranch || branch == shell.Unknown {
				c.cmd.Print(branch + "\n")
			}
			return shell.Succeeds, true
		}
	case "rev-parse":
		return c.revParse(o), true
	case "symbolic-ref":
		if len(o.Operands) == 1 {
			target := c.head()
			if name != "HEAD" {
				target = c.symbolic(name)
			}
			return c.answer(target, target != detached, o.Has("--short")), true
		}
	case "show-ref":
		if name != "" && !o.Has("--heads", "--tags", "--branches") {
			c.cmd.Print(shell.Unknown)
			return c.verify(name), true
		}
	case "remote":
		if len(c.Args) == 0 && c.repo().common != shell.Unknown {
			return c.answer(strings.Join(c.config().remotes(), "\n"), true, false), true
		}
	case "config":
		if action, o := c.configCommand(); action == "get" && c.cmd.Captured() && shell.Known(o.Operand(0)+c.repo().common) {
			return c.answer(cmp.Or(c.config().last(canonical(o.Operand(0))), o.Value("--default")), true, false), true
		}
	case "diff", "diff-index", "merge-base", "ls-remote", "grep":
		c.cmd.Print(shell.Unknown)
		return shell.Unsure, true
	case "status", "log", "show":
		c.cmd.Print(shell.Unknown)
		return shell.Likely, true
	}
	return shell.Unsure, false
}

func (c *Call) answer(text string, valid, short bool) shell.Status {
	if text == "" || !valid {
		return shell.Unlikely
	}
	if short {
		text = shorten(text)
	}
	if c.cmd.Print(text + "\n"); !shell.Known(text) {
		return shell.Likely
	}
	return shell.Succeeds
}

func (c *Call) revParse(o shell.Options) shell.Status {
	switch {
	case o.Has("--show-toplevel"):
		return c.answer(c.repo().top, true, false)
	case len(o.Operands) == 1 && o.Has("--abbrev-ref", "--symbolic-full-name") && !strings.Contains(o.Operand(0), "{push}"):
		return c.answer(c.resolve(o.Operand(0)), true, o.Has("--abbrev-ref"))
	}
	if c.cmd.Print(shell.Unknown); len(o.Operands) == 1 && o.Has("--verify") {
		return c.verify(o.Operand(0))
	}
	return shell.Likely
}

func (c *Call) verify(name string) shell.Status {
	_, fetched := c.cmd.Fact("fetched:" + c.repo().common)
	ref := c.resolve(name)
	if !shell.Known(ref+c.repo().common) || ref == "" && (fetched || isRevision(name)) {
		return shell.Unsure
	}
	return shell.StatusOf(ref != "")
}
