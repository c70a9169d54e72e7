package worktree

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"sentinela/internal/effects"
	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/text"
)

// FilesOfCommit returns the sorted files that a commit would hold: those that are staged now, those that the line
// stages before the commit, and those that the commit's own arguments add. Known is false if the line does not show
// which files those are, as with "git add -p".
func FilesOfCommit(commit effects.Commit) (files []string, known bool) {
	index := indexAt(commit)
	return slices.Sorted(maps.Keys(index.staged)), index.known
}

// Staged lists the files whose index entry differs from the last commit. It is quicker than a status, since it does not
// look at the working tree.
func Staged(top string) []string {
	files, _ := repo.List(top, top, "diff", "--cached", "--name-only", "--no-renames", "-z")
	return files
}

// ChangedSinceStaged returns those of the files that have changed since they were staged, and that the line does not
// stage again. The commit would hold their older content.
func ChangedSinceStaged(commit effects.Commit, files []string) (stale []string) {
	if len(files) == 0 {
		return nil
	}

	index := indexAt(commit)
	for _, file := range index.status(index.top, nil, repo.UntrackedNo) {
		takenAsStaged := index.known && index.staged[file.Path] && !index.added[file.Path]
		if takenAsStaged && file.Unstaged != repo.Unmodified && slices.Contains(files, file.Path) {
			stale = append(stale, file.Path)
		}
	}
	return stale
}

// WrittenBefore lists the files of the commit's working tree that the line writes by name before the commit, as in
// "echo 2 > VERSION && git commit -a". It leaves out ignored files, the commit's message file, and a file that receives
// the commit's output.
func WrittenBefore(commit effects.Commit) []string {
	top := commit.Repo.Top

	var own, written []string
	for _, name := range commit.Options.Values("-F", "--file") {
		own = append(own, paths.Physical(paths.Join(commit.Command.GitCwd, name)))
	}

	for _, file := range commit.Written {
		switch path := paths.Physical(file.Path); {
		case file.By == commit.Command:
			own = append(own, path)
		case file.Write && paths.Inside(top, path) && !paths.Inside(filepath.Join(top, ".git"), path):
			written = append(written, path)
		}
	}
	return WithoutIgnored(top, lists.Without(written, own))
}

// indexAt returns the model of the index from which a commit would be made.
func indexAt(commit effects.Commit) *indexModel {
	index := &indexModel{top: commit.Repo.Top, staged: pathSet{}, added: pathSet{}, committed: pathSet{}}
	index.known = shell.Known(index.top) && paths.IsDir(index.top)
	if !index.known {
		return index
	}

	index.written = WrittenBefore(commit)
	index.stage(Staged(index.top))
	for _, command := range commit.Before {
		if command.Git != nil && repo.Find(paths.Physical(command.GitCwd)).Top == index.top {
			index.follow(command.GitCwd, command.Git[0], command.Git[1:])
		}
	}
	index.commit(commit.Command.GitCwd, commit.Options)
	return index
}

// pathSet is a set of absolute paths.
type pathSet = map[string]bool

// indexModel tracks which files are staged as a line runs. It asks git which files each pathspec matches, but never
// changes the real index.
type indexModel struct {
	top       string
	written   []string // The files that the line writes, whose changes git cannot see yet.
	staged    pathSet
	added     pathSet // The files that the line itself stages.
	committed pathSet // The files in earlier commits of the line.
	known     bool    // It is false once the line has staged something that the model cannot follow.
}

// follow applies one git command, which runs in dir, to the model.
func (index *indexModel) follow(dir, subcommand string, args []string) {
	o := getopt.Parse(args, "-m= -F= -s= --source= --chmod= --pathspec-from-file= --all --update --dry-run")
	if o.Has("--dry-run") || o.Has("-n") && subcommand != "commit" {
		return
	}
	if o.Has("--pathspec-from-file", "-p", "--patch") {
		index.known = false
	}

	switch subcommand {
	case "add", "stage":
		if len(o.Operands) > 0 || o.Has("-A", "--all", "-u", "--update") {
			index.add(dir, o.Operands, !o.Has("-u", "--update"))
		}
	case "rm":
		index.stage(index.list(dir, o.Operands, "ls-files", "-z", "--full-name"))
	case "mv":
		index.move(dir, o.Operands)
	case "reset":
		index.reset(dir, o)
	case "restore":
		if o.Has("-S", "--staged") {
			index.unstage(dir, o.Operands)
		}
	case "commit":
		index.commit(dir, o)
		maps.Copy(index.committed, index.staged)
		clear(index.staged)
	case "stash", "merge", "cherry-pick", "revert", "apply", "am", "update-index", "read-tree":
		index.known = false
	}
}

// commit applies the staging that "git commit" does itself, so that staged holds the files of the new commit.
func (index *indexModel) commit(dir string, o getopt.Options) {
	if o.Has("--pathspec-from-file", "-p", "--patch", "--interactive") {
		index.known = false
	}
	// "git commit a.go" commits only a.go, whatever else is staged.
	namesFiles := len(o.Operands) > 0
	if (namesFiles || o.Has("-o", "--only")) && !o.Has("-i", "--include") {
		clear(index.staged)
	}
	if namesFiles || o.Has("-a", "--all") {
		index.add(dir, o.Operands, false)
	}

	// An amended commit also holds the files of the commit that it replaces.
	switch {
	case !o.Has("--amend"):
	case len(index.committed) > 0:
		maps.Copy(index.staged, index.committed)
	default:
		index.stageDiff("--root", "--no-commit-id", "HEAD")
	}
}

func (index *indexModel) stage(files []string) {
	for _, path := range files {
		index.staged[path] = true
	}
}

// stageDiff stages the files that "git diff-tree" lists when it is given args.
func (index *indexModel) stageDiff(args ...string) {
	index.stage(index.list(index.top, nil, append([]string{"diff-tree", "-r", "-z", "--name-only"}, args...)...))
}

// add models "git add". No pathspecs mean the whole working tree.
func (index *indexModel) add(dir string, pathspecs []string, untrackedToo bool) {
	for _, file := range index.status(dir, pathspecs, repo.UntrackedAll) {
		switch {
		case index.committed[file.Path], !file.IsTracked() && !untrackedToo:
		case file.Staged == 'A' && file.Unstaged == 'D':
			delete(index.staged, file.Path) // The file was staged as new and then deleted, so nothing is left.
		default:
			index.staged[file.Path] = true
			index.added[file.Path] = true
		}
	}

	// The status does not show the files that the line has yet to write.
	written := slices.DeleteFunc(slices.Clone(index.written), func(path string) bool {
		return index.committed[path] || !matchesPathspecs(dir, pathspecs, path)
	})
	if len(written) == 0 {
		return
	}
	if !untrackedToo {
		index.stage(index.list(index.top, written, "ls-files", "-z", "--full-name"))
		return
	}
	index.known = index.known && shell.Known(strings.Join(written, ""))
	index.stage(written)
}

// matchesPathspecs approximates git's matching of pathspecs, for a file that may not exist yet.
func matchesPathspecs(dir string, pathspecs []string, path string) bool {
	return len(pathspecs) == 0 || slices.ContainsFunc(pathspecs, func(pathspec string) bool {
		return paths.Inside(paths.Physical(paths.Join(dir, pathspec)), path) ||
			paths.Inside(dir, path) && doublestar.MatchUnvalidated("**/"+pathspec, paths.Display(dir, path))
	})
}

// move models "git mv", which stages both the old and the new path of each file.
func (index *indexModel) move(dir string, operands []string) {
	if len(operands) < 2 {
		return
	}

	last := len(operands) - 1
	target := paths.Physical(paths.Join(dir, operands[last]))
	for _, name := range operands[:last] {
		source := paths.Physical(paths.Join(dir, name))
		destination := target
		if paths.IsDir(target) {
			destination = filepath.Join(target, filepath.Base(source))
		}
		for _, path := range index.list(dir, []string{name}, "ls-files", "-z", "--full-name") {
			index.stage([]string{path, destination + strings.TrimPrefix(path, source)})
		}
	}
}

// reset models "git reset", whose first operand may be a commit or a pathspec.
func (index *indexModel) reset(dir string, o getopt.Options) {
	pathspecs := o.Operands
	if first := o.Operand(0); first == "HEAD" {
		pathspecs = o.After(1)
	} else if first != "" && o.Dashes != 0 && !paths.Exists(paths.Join(dir, first)) {
		// "git reset --soft HEAD~2" stages the files of the commits that it undoes.
		index.known = index.known && o.Has("--soft") && shell.Known(first)
		index.stageDiff("--end-of-options", first, "HEAD")
		return
	}

	if !o.Has("--soft") {
		index.unstage(dir, pathspecs)
	}
}

// unstage removes the files that the pathspecs match from the staged set.
func (index *indexModel) unstage(dir string, pathspecs []string) {
	for _, file := range index.status(dir, pathspecs, repo.UntrackedAll) {
		delete(index.staged, file.Path)
	}
}

// status returns the entries of git status that the pathspecs match, with absolute paths.
func (index *indexModel) status(dir string, pathspecs []string, untracked repo.UntrackedMode) []repo.StatusEntry {
	status, err := repo.ReadStatus(dir, repo.StatusOptions{Untracked: untracked, Pathspecs: pathspecs})
	index.known = index.known && err == nil && shell.Known(strings.Join(pathspecs, ""))
	for i, entry := range status.Entries {
		status.Entries[i].Path = filepath.Join(index.top, entry.Path)
	}
	return status.Entries
}

// list runs a git command that prints NUL-separated names, and returns them as absolute paths.
func (index *indexModel) list(dir string, pathspecs []string, args ...string) []string {
	files, ok := repo.List(dir, index.top, slices.Concat(args, []string{"--"}, pathspecs)...)
	index.known = index.known && ok && shell.Known(strings.Join(pathspecs, ""))
	return files
}

// WithoutIgnored returns those of the files under top that git does not ignore.
func WithoutIgnored(top string, files []string) []string {
	if len(files) == 0 {
		return nil
	}

	check := repo.Git(top, "check-ignore", "-z", "--stdin")
	check.Stdin = strings.Join(files, "\x00")
	out, _ := check.Output() // The command fails when nothing is ignored.

	return lists.Without(files, text.Records(out))
}

// MayBeCommitted reports whether a file is in a working tree, and is not ignored there.
func MayBeCommitted(file string) bool {
	top := repo.Find(filepath.Dir(file)).Top
	return top != "" && !paths.Inside(filepath.Join(top, ".git"), file) &&
		len(WithoutIgnored(top, []string{file})) > 0
}
