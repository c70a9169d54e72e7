package git

import (
	"cmp"
	"path/filepath"
	"strings"

	"sentinela/recipes/internal/effects/shell"
	"sentinela/recipes/internal/paths"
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
		if c.cmd.Captured() && o.Only("--list") && (name == "" || o.Has("--list") && len(o.Operands) == 1) &&
			!strings.ContainsAny(strings.Replace(name, "*", "", 1), "*?[") && shell.Known(name+c.head()) && c.head() != detached {
			return c.listBranches(cmp.Or(name, "*")), true
		}
	case "name-rev":
		if o.Has("--name-only") && name == "HEAD" {
			return c.answer(strings.Replace(c.head(), detached, shell.Unknown, 1), true, true), true
		}
	case "describe":
		if c.cmd.Captured() && o.Value("--abbrev") == "0" && !o.Has("--all", "--always") { // which tag does not matter
			c.setRef(tags+shell.Unknown+"(a tag)", true)
			return c.answer(shell.Unknown+"(a tag)", true, false), true
		}
	case "ls-files":
		if c.cmd.ListsFiles() && o.Only("-z") {
			var names strings.Builder
			for _, path := range c.listed(append(o.After(1), cmp.Or(name, ".")), "ls-files", "-z") {
				if relative, err := filepath.Rel(paths.Physical(c.dir), path); err == nil {
					names.WriteString(relative + "\n")
				}
			}
			c.cmd.Print(names.String())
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
		if len(c.Args) == 0 && c.repo().Common != shell.Unknown {
			return c.answer(strings.Join(c.config().remotes(), "\n"), true, false), true
		}
		if name == "get-url" && c.cmd.Captured() && shell.Known(o.Operand(1)+c.repo().Common) {
			return c.answer(c.config().last("remote."+o.Operand(1)+".url"), true, false), true
		}
	case "config":
		if action, o := c.configCommand(); action == "get" && c.cmd.Captured() && shell.Known(o.Operand(0)+c.repo().Common) {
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

func (c *Call) listBranches(pattern string) shell.Status {
	head := c.head()
	for _, ref := range c.refs(heads) {
		if _, matches := mapGlob(heads+pattern, "", ref); matches && ref == head {
			c.cmd.Print("* " + shorten(ref) + "\n")
		} else if matches {
			c.cmd.Print("  " + shorten(ref) + "\n")
		}
	}
	return shell.Succeeds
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
		return c.answer(c.repo().Top, true, false)
	case o.Has("--show-cdup"):
		if up, err := filepath.Rel(paths.Physical(c.dir), c.repo().Top); err == nil {
			c.cmd.Print(strings.TrimPrefix(filepath.ToSlash(up)+"/", "./") + "\n")
			return shell.Succeeds
		}
	case o.Has("--git-common-dir", "--git-dir", "--absolute-git-dir"):
		return c.answer(c.gitFolder(o), true, false)
	case len(o.Operands) == 1 && o.Has("--abbrev-ref", "--symbolic-full-name") && !strings.Contains(o.Operand(0), "{push}"):
		return c.answer(c.resolve(o.Operand(0)), true, o.Has("--abbrev-ref"))
	}
	if c.cmd.Print(shell.Unknown); len(o.Operands) == 1 && o.Has("--verify") {
		return c.verify(o.Operand(0))
	}
	return shell.Likely
}

// gitFolder spells the repository's folder as git does: relative at the top of its first working tree.
func (c *Call) gitFolder(o shell.Options) string {
	dir := c.repo().GitDir
	if o.Has("--git-common-dir") {
		dir = c.repo().Common
	}
	if dir == filepath.Join(paths.Physical(c.dir), ".git") && !o.Has("--absolute-git-dir", "--path-format") {
		return ".git"
	}
	return dir
}

func (c *Call) verify(name string) shell.Status {
	_, fetched := c.cmd.Fact("fetched:" + c.repo().Common)
	ref := c.resolve(name)
	if !shell.Known(ref+c.repo().Common) || ref == "" && (fetched || isRevision(name)) {
		return shell.Unsure
	}
	return shell.StatusOf(ref != "")
}
