package git

import (
	"cmp"
	"slices"
	"strings"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/text"
)

// MayChangeFiles reports whether [Call.Changes], which has to start git, could list anything.
func (c *Call) MayChangeFiles() bool {
	switch c.Subcommand {
	case "restore", "rm", "clean":
		return true
	case "reset":
		return changeOptions(c.Args).Has("--hard")
	case "checkout", "switch":
		o := c.checkoutOptions()
		return discardsChanges(o) || c.restoresFiles(o)
	case "stash":
		_, saves := stashedPaths(changeOptions(c.Args))
		return saves
	case "submodule":
		return slices.Contains(c.Args, "deinit")
	}
	return false
}

func changeOptions(args []string) getopt.Options {
	const spec = "-s= --source= -e= --exclude= -m= --message= --staged --worktree --cached --dry-run --hard"
	return getopt.Parse(args, spec)
}

// Changes lists the files of the working tree that the command would overwrite or delete. A folder, which ends in
// "/", stands for all in it. Commands that bring in commits, such as merge, are left out: they lose nothing.
func (c *Call) Changes() []string {
	o := changeOptions(c.Args)
	isDryRun := o.Has("-n", "--dry-run")

	switch c.Subcommand {
	case "restore":
		if !o.Has("-S", "--staged") || o.Has("-W", "--worktree") {
			return c.restored(o.Value("-s", "--source"), o.Operands)
		}
	case "checkout", "switch":
		return c.checkedOut(c.checkoutOptions())
	case "reset":
		if o.Has("--hard") {
			return c.restored(o.Operand(0), nil)
		}
	case "rm":
		if !o.Has("--cached") && !isDryRun {
			return append(c.named(o.Operands), c.tracked(o.Operands)...)
		}
	case "clean":
		if !isDryRun {
			return c.cleaned(o)
		}
	case "stash":
		return c.stashed(o)
	case "submodule":
		if o.Operand(0) == "deinit" && (len(o.Operands) > 1 || o.Has("--all")) {
			isFile := func(path string) bool { return !strings.HasSuffix(path, "/") }
			return slices.DeleteFunc(c.tracked(o.After(1)), isFile)
		}
	}
	return nil
}

func (c *Call) checkedOut(o getopt.Options) []string {
	if !c.restoresFiles(o) {
		if discardsChanges(o) {
			return c.status(nil, trackedOnly)
		}
		return nil
	}

	startsWithCommit := o.Dashes == 1 || o.Dashes < 0 && len(o.Operands) > 1 && !paths.Exists(c.path(o.Operand(0)))
	if startsWithCommit {
		return c.restored(o.Operand(0), o.After(1))
	}
	return c.restored("", o.Operands)
}

// stashedPaths returns the pathspecs of a git stash, and whether it puts changes away.
func stashedPaths(o getopt.Options) (pathspecs []string, saves bool) {
	switch action := cmp.Or(o.Operand(0), "push"); {
	case o.Dashes == 0:
		return o.Operands, true
	case action == "push":
		return o.After(1), true
	default:
		return nil, action == "save"
	}
}

func (c *Call) stashed(o getopt.Options) []string {
	pathspecs, saves := stashedPaths(o)
	switch {
	case !saves:
		return nil
	case o.Has("-a", "--all"):
		return c.status(pathspecs, withIgnored)
	case o.Has("-u", "--include-untracked"):
		return c.status(pathspecs, withUntracked)
	}
	return c.status(pathspecs, trackedOnly)
}

// tracked lists what the index has under the pathspecs. A submodule is a folder.
func (c *Call) tracked(pathspecs []string) []string {
	const submoduleMode = "160000 "

	if !paths.Exists(c.inTree(".gitmodules")) { // without the modes, git takes half the time
		return c.listed(pathspecs, "ls-files", "-z")
	}

	entries := c.entries(pathspecs, []string{"ls-files", "-z", "--stage"})
	for i, entry := range entries {
		_, name, _ := strings.Cut(entry, "\t")
		if strings.HasPrefix(entry, submoduleMode) {
			name += "/"
		}
		entries[i] = c.inTree(name)
	}
	return entries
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

// restored lists the files that differ from source, which is a commit or, for "", the index.
func (c *Call) restored(source string, pathspecs []string) []string {
	found := append(c.named(pathspecs), c.status(pathspecs, trackedOnly)...)
	if source == "" || source == "HEAD" || !shell.Known(source) || strings.HasPrefix(source, "-") {
		return found
	}
	return append(found, c.listed(pathspecs, "diff-index", "--cached", "--name-only", "-z", source)...)
}

func (c *Call) cleaned(o getopt.Options) []string {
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

// listed runs a git command that prints names from the top of the working tree.
func (c *Call) listed(pathspecs []string, args ...string) []string {
	names := c.entries(pathspecs, args)
	for i, name := range names {
		names[i] = c.inTree(name)
	}
	return names
}

func (c *Call) inTree(name string) string { return c.repo().Top + "/" + name }

func (c *Call) entries(pathspecs, args []string) []string {
	output := c.git(nil, slices.Concat(args, []string{"--"}, c.fromAnywhere(pathspecs))...)
	return text.Records(output)
}

// fromAnywhere makes pathspecs absolute, since git is asked at the top of the working tree.
func (c *Call) fromAnywhere(pathspecs []string) (absolute []string) {
	for _, pathspec := range pathspecs {
		if !strings.HasPrefix(pathspec, ":") {
			pathspec = paths.Physical(shell.Join(c.dir, pathspec))
		}
		absolute = append(absolute, pathspec)
	}
	return absolute
}

// Input is [shell.Command.Input].
func (c *Call) Input(name string) string { return c.cmd.Input(name) }
