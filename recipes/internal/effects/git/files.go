package git

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/recipes/internal/effects/shell"
	"sentinela/recipes/internal/paths"
)

// MayChangeFiles reports whether [Call.Changes], which has to start git, could list anything.
func (c *Call) MayChangeFiles() bool {
	return slices.Contains([]string{"restore", "checkout", "switch", "reset", "rm", "clean", "stash"}, c.Subcommand)
}

// Changes lists the files of the working tree that the command would overwrite or delete. A folder stands for all in it.
// Commands that bring in commits (merge, pull, a switch of branch) are left out: they lose nothing.
func (c *Call) Changes() []string {
	o := shell.ParseOptions(c.Args, "-s= --source= -e= --exclude= -m= --message= --staged --worktree --cached --dry-run --hard")
	switch c.Subcommand {
	case "restore":
		if !o.Has("-S", "--staged") || o.Has("-W", "--worktree") {
			return c.restored(o.Value("-s", "--source"), o.Operands)
		}
	case "checkout", "switch":
		switch o := c.checkoutOptions(); {
		case c.restoresFiles(o) && (o.Dashes == 1 || o.Dashes < 0 && len(o.Operands) > 1 && !paths.Exists(c.path(o.Operand(0)))):
			return c.restored(o.Operand(0), o.After(1))
		case c.restoresFiles(o):
			return c.restored("", o.Operands)
		case o.Has("-f", "--force", "--discard-changes"):
			return c.status(nil, false, false)
		}
	case "reset":
		if o.Has("--hard") && o.Operand(0) != "" {
			return c.restored(o.Operand(0), nil)
		} else if o.Has("--hard") {
			return c.status(nil, false, false)
		}
	case "rm":
		if !o.Has("--cached", "-n", "--dry-run") {
			return append(c.named(o.Operands), c.listed(o.Operands, "ls-files", "-z")...)
		}
	case "clean":
		if !o.Has("-n", "--dry-run") {
			return c.cleaned(o)
		}
	case "stash":
		if action := cmp.Or(o.Operand(0), "push"); action == "push" || action == "save" || o.Dashes == 0 {
			found := o.After(1)
			if o.Dashes == 0 {
				found = o.Operands
			} else if action == "save" {
				found = nil
			}
			return c.status(found, o.Has("-u", "--include-untracked", "-a", "--all"), o.Has("-a", "--all"))
		}
	}
	return nil
}

// named returns the pathspecs that are not folders. Naming a file is intent enough, whether or not it differs now.
func (c *Call) named(pathspecs []string) (found []string) {
	for _, pathspec := range pathspecs {
		if !paths.Exists(c.path(pathspec) + "/.") {
			found = append(found, c.path(pathspec))
		}
	}
	return found
}

func (c *Call) restored(source string, pathspecs []string) []string {
	if source == "" || !shell.Known(source) || strings.HasPrefix(source, "-") {
		return append(c.named(pathspecs), c.status(pathspecs, false, false)...)
	}
	return slices.Concat(c.named(pathspecs), c.status(pathspecs, false, false),
		c.listed(pathspecs, "diff-index", "--cached", "--name-only", "-z", source))
}

func (c *Call) cleaned(o shell.Options) []string {
	args := []string{"ls-files", "-z", "--others", "--directory"}
	switch {
	case o.Has("-X"):
		args = append(args, "--ignored", "--exclude-standard")
	case !o.Has("-x"):
		args = []string{"ls-files", "-z", "--others", "--exclude-standard"}
	}
	for _, pattern := range o.Values("-e", "--exclude") {
		args = append(args, "--exclude="+pattern)
	}
	if len(o.Operands) == 0 {
		o.Operands = []string{"."}
	}
	return c.listed(o.Operands, args...)
}

// status lists the modified files, and if asked the untracked and ignored ones.
func (c *Call) status(pathspecs []string, untracked, ignored bool) (found []string) {
	args := []string{"status", "--porcelain", "-z", "--no-renames", "--untracked-files=no"}
	if untracked {
		args = append(args, "--untracked-files=all")
	}
	if ignored {
		args = append(args, "--ignored=matching")
	}
	for _, entry := range c.entries(pathspecs, args) {
		if len(entry) > 3 {
			found = append(found, filepath.Join(c.repo().Top, entry[3:]))
		}
	}
	return found
}

func (c *Call) listed(pathspecs []string, args ...string) (found []string) {
	for _, entry := range c.entries(pathspecs, args) {
		found = append(found, filepath.Join(c.repo().Top, entry))
	}
	return found
}

func (c *Call) entries(pathspecs, args []string) []string {
	args = append(args, "--")
	for _, pathspec := range pathspecs {
		if !strings.HasPrefix(pathspec, ":") {
			pathspec = paths.Physical(shell.Join(c.dir, pathspec))
		}
		args = append(args, pathspec)
	}
	return strings.FieldsFunc(c.git(nil, args...), func(r rune) bool { return r == 0 })
}

// Input is [shell.Command.Input].
func (c *Call) Input(name string) string { return c.cmd.Input(name) }

// Path resolves a file argument.
func (c *Call) Path(name string) string { return shell.Join(c.dir, name) }
