package git

import (
	"cmp"
	"slices"
	"strings"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/text"
	"sentinela/internal/sys/wordlist"
)

// MayChangeFiles reports whether [Call.Changes] could list anything. Unlike Changes, it rarely has to start git.
// Commands that bring in commits, such as merge, are left out because they lose no work.
func (c *Call) MayChangeFiles() bool {
	switch c.Subcommand {
	case "restore":
		return !c.Has("-S", "--staged") || c.Has("-W", "--worktree")
	case "rm", "clean":
		return !c.Has("-n", "--dry-run") && !c.Has("--cached")
	case "reset":
		return c.Has("--hard")
	case "checkout", "switch":
		return c.discardsChanges() || c.restoresFiles()
	case "stash":
		return c.Dashes == 0 || wordlist.Has("push save", cmp.Or(c.Operand(0), "push"))
	case "submodule":
		return c.Operand(0) == "deinit" && (len(c.Operands) > 1 || c.Has("--all"))
	}
	return false
}

// Changes lists the files of the working tree that the command would overwrite or delete, by absolute path. A path that
// ends in "/" is a folder, and stands for everything in it.
func (c *Call) Changes() []string {
	if !c.MayChangeFiles() {
		return nil
	}

	switch c.Subcommand {
	case "restore":
		return c.restoredFiles(c.Value("-s", "--source"), c.Operands)
	case "reset":
		return c.restoredFiles(c.Operand(0), nil)
	case "rm":
		return append(c.namedFiles(c.Operands), c.trackedFiles(c.Operands)...)
	case "clean":
		return c.cleanedFiles()
	case "stash":
		return c.changedFiles(c.stashedPaths(), c.Has("-u", "--include-untracked"), c.Has("-a", "--all"))
	case "submodule":
		return slices.DeleteFunc(c.trackedFiles(c.After(1)), func(path string) bool { return !isFolder(path) })
	}
	return c.checkedOutFiles()
}

func isFolder(path string) bool { return strings.HasSuffix(path, "/") }

// checkedOutFiles lists the files that "git checkout" or "git switch" would overwrite.
func (c *Call) checkedOutFiles() []string {
	// In "git checkout main -- a.go" and "git checkout main a.go", the first operand is the source.
	isAmbiguous := c.Dashes < 0 && len(c.Operands) > 1
	switch {
	case !c.restoresFiles():
		return c.restoredFiles("", nil)
	case c.Dashes == 1 || isAmbiguous && !paths.Exists(c.path(c.Operand(0))):
		return c.restoredFiles(c.Operand(0), c.After(1))
	}
	return c.restoredFiles("", c.Operands)
}

// stashedPaths returns the pathspecs of a "git stash" that saves changes.
func (c *Call) stashedPaths() []string {
	switch {
	case c.Dashes == 0:
		return c.Operands
	case c.Operand(0) == "push":
		return c.After(1)
	}
	return nil // The operands of "git stash save" are its message.
}

// changedFiles lists the changed files that the pathspecs match. With ignored files, untracked ones count too.
func (c *Call) changedFiles(pathspecs []string, withUntracked, withIgnored bool) (found []string) {
	pathspecs = c.absolutePathspecs(pathspecs)
	options := repo.StatusOptions{Untracked: repo.UntrackedNo, Ignored: withIgnored, Pathspecs: pathspecs}
	switch {
	case len(pathspecs) == 0 || slices.Equal(pathspecs, []string{c.Repo().Top}):
		options = repo.FullStatus() // The checkpoint needs the same answer.
	case withUntracked || withIgnored:
		options.Untracked = repo.UntrackedAll
	}

	for _, entry := range repo.ParseStatus(c.gitOutput(nil, options.Args()...)).Entries {
		if entry.IsTracked() || withIgnored || withUntracked && entry.Kind == repo.Untracked {
			found = append(found, c.treePath(entry.Path))
		}
	}
	return found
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
	found := append(c.namedFiles(pathspecs), c.changedFiles(pathspecs, false, false)...)
	isSafeToPass := shell.Known(source) && !strings.HasPrefix(source, "-")
	if source == "" || source == "HEAD" || !isSafeToPass {
		return found
	}
	return append(found, c.listPaths(pathspecs, "diff-index", "--cached", "--name-only", "-z", source)...)
}

// cleanedFiles lists what "git clean" would delete: untracked files, with ignored files too for -x, or only ignored
// files for -X.
func (c *Call) cleanedFiles() []string {
	args := []string{"ls-files", "-z", "--others", "--directory"}
	switch {
	case c.Has("-X"):
		args = append(args, "--ignored", "--exclude-standard")
	case !c.Has("-x"):
		args = []string{"ls-files", "-z", "--others", "--exclude-standard"}
	}
	for _, pattern := range c.Values("-e", "--exclude") {
		args = append(args, "--exclude="+pattern)
	}

	switch {
	case len(c.Operands) > 0:
		return c.listPaths(c.Operands, args...)
	case c.Has("-d"):
		return c.listPaths([]string{"."}, args...)
	}

	// With neither a path nor -d, git leaves untracked folders alone.
	return slices.DeleteFunc(c.listPaths([]string{"."}, append(args, "--directory")...), isFolder)
}

// listPaths runs a git command that prints file names, and returns them as absolute paths.
func (c *Call) listPaths(pathspecs []string, args ...string) []string {
	return lists.Map(c.records(pathspecs, args), c.treePath)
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
