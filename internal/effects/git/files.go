package git

import (
	"cmp"
	"slices"
	"strings"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/text"
)

// MayChangeFiles reports whether [Call.Changes] could list anything. Unlike Changes, it rarely has to start git.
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

// changeOptions parses the arguments of restore, reset, rm, clean, stash or submodule.
func changeOptions(args []string) getopt.Options {
	const spec = "-s= --source= -e= --exclude= -m= --message= --staged --worktree --cached --dry-run --hard"
	return getopt.Parse(args, spec)
}

// Changes lists the files of the working tree that the command would overwrite or delete, by absolute path. A path that
// ends in "/" is a folder, and stands for everything in it. Commands that bring in commits, such as merge, are left out
// because they lose no work.
func (c *Call) Changes() []string {
	o := changeOptions(c.Args)
	isDryRun := o.Has("-n", "--dry-run")

	switch c.Subcommand {
	case "restore":
		if !o.Has("-S", "--staged") || o.Has("-W", "--worktree") {
			return c.restoredFiles(o.Value("-s", "--source"), o.Operands)
		}
	case "checkout", "switch":
		return c.checkedOutFiles(c.checkoutOptions())
	case "reset":
		if o.Has("--hard") {
			return c.restoredFiles(o.Operand(0), nil)
		}
	case "rm":
		if !o.Has("--cached") && !isDryRun {
			return append(c.namedFiles(o.Operands), c.trackedFiles(o.Operands)...)
		}
	case "clean":
		if !isDryRun {
			return c.cleanedFiles(o)
		}
	case "stash":
		return c.stashedFiles(o)
	case "submodule":
		if o.Operand(0) == "deinit" && (len(o.Operands) > 1 || o.Has("--all")) {
			isFile := func(path string) bool { return !strings.HasSuffix(path, "/") }
			return slices.DeleteFunc(c.trackedFiles(o.After(1)), isFile)
		}
	}
	return nil
}

// checkedOutFiles lists the files that "git checkout" or "git switch" would overwrite.
func (c *Call) checkedOutFiles(o getopt.Options) []string {
	if !c.restoresFiles(o) {
		if discardsChanges(o) {
			return c.changedFiles(nil, trackedOnly)
		}
		return nil
	}

	// In "git checkout main -- a.go" and "git checkout main a.go", the first operand is the source.
	isAmbiguous := o.Dashes < 0 && len(o.Operands) > 1
	if o.Dashes == 1 || isAmbiguous && !paths.Exists(c.path(o.Operand(0))) {
		return c.restoredFiles(o.Operand(0), o.After(1))
	}
	return c.restoredFiles("", o.Operands)
}

// stashedPaths returns the pathspecs of a "git stash", and whether the command saves changes. The forms that do not
// save include pop, apply and list.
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

// stashedFiles lists the files whose changes "git stash" would take out of the working tree.
func (c *Call) stashedFiles(o getopt.Options) []string {
	pathspecs, saves := stashedPaths(o)
	switch {
	case !saves:
		return nil
	case o.Has("-a", "--all"):
		return c.changedFiles(pathspecs, withIgnored)
	case o.Has("-u", "--include-untracked"):
		return c.changedFiles(pathspecs, withUntracked)
	}
	return c.changedFiles(pathspecs, trackedOnly)
}

// trackedFiles lists the files of the index that the pathspecs match. A submodule is listed as a folder.
func (c *Call) trackedFiles(pathspecs []string) []string {
	if !paths.Exists(c.treePath(".gitmodules")) { // Without the modes, git takes half the time.
		return c.listPaths(pathspecs, "ls-files", "-z")
	}

	entries := c.records(pathspecs, []string{"ls-files", "-z", "--stage"})
	for i, entry := range entries {
		_, name, _ := strings.Cut(entry, "\t")
		if strings.HasPrefix(entry, repo.SubmoduleMode) {
			name += "/"
		}
		entries[i] = c.treePath(name)
	}
	return entries
}

// namedFiles returns the paths of the pathspecs that are not folders. A file that the command names counts as changed,
// whether or not it differs now.
func (c *Call) namedFiles(pathspecs []string) (found []string) {
	for _, pathspec := range pathspecs {
		if !paths.Exists(c.path(pathspec) + "/.") {
			found = append(found, c.path(pathspec))
		}
	}
	return found
}

// restoredFiles lists the files that would be overwritten from source, which is a commit or, for "", the index.
func (c *Call) restoredFiles(source string, pathspecs []string) []string {
	found := append(c.namedFiles(pathspecs), c.changedFiles(pathspecs, trackedOnly)...)
	isSafeToPass := shell.Known(source) && !strings.HasPrefix(source, "-")
	if source == "" || source == "HEAD" || !isSafeToPass {
		return found
	}
	return append(found, c.listPaths(pathspecs, "diff-index", "--cached", "--name-only", "-z", source)...)
}

// cleanedFiles lists what "git clean" would delete: untracked files, with ignored files too for -x, or only ignored
// files for -X.
func (c *Call) cleanedFiles(o getopt.Options) []string {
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

	switch {
	case len(o.Operands) > 0:
		return c.listPaths(o.Operands, args...)
	case o.Has("-d"):
		return c.listPaths([]string{"."}, args...)
	}

	// With neither a path nor -d, git leaves untracked folders alone.
	isFolder := func(path string) bool { return strings.HasSuffix(path, "/") }
	return slices.DeleteFunc(c.listPaths([]string{"."}, append(args, "--directory")...), isFolder)
}

// listPaths runs a git command that prints file names, and returns them as absolute paths.
func (c *Call) listPaths(pathspecs []string, args ...string) []string {
	names := c.records(pathspecs, args)
	for i, name := range names {
		names[i] = c.treePath(name)
	}
	return names
}

// treePath makes a name from git's output absolute. It keeps the "/" at the end of a folder.
func (c *Call) treePath(name string) string { return c.Repo().Top + "/" + name }

// records runs a git command with pathspecs, and splits its NUL-separated output.
func (c *Call) records(pathspecs, args []string) []string {
	output := c.gitOutput(nil, slices.Concat(args, []string{"--"}, c.absolutePathspecs(pathspecs))...)
	return text.Records(output)
}

// absolutePathspecs makes pathspecs absolute, since queries run at the top of the working tree. A pathspec with magic,
// such as ":/src", stays as it is.
func (c *Call) absolutePathspecs(pathspecs []string) (absolute []string) {
	for _, pathspec := range pathspecs {
		if !strings.HasPrefix(pathspec, ":") {
			pathspec = paths.Physical(shell.Join(c.dir, pathspec))
		}
		absolute = append(absolute, pathspec)
	}
	return absolute
}
