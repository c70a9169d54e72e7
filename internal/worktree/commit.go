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
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/text"
)

// OfCommit lists the files that a commit would hold, in order: what is staged now, what the line stages on its way
// there, and what the commit's own arguments add. Known is false if the line does not show which files those are.
func OfCommit(commit effects.Commit) (files []string, known bool) {
	x := indexAt(commit)
	return slices.Sorted(maps.Keys(x.staged)), x.known
}

// Staged lists the files whose index differs from the last commit. It spares the look at the working tree.
func Staged(top string) (files []string) {
	out, _ := repo.Ask(top, "diff", "--cached", "--name-only", "--no-renames", "-z")
	for _, name := range text.Records(out) {
		files = append(files, filepath.Join(top, name))
	}
	return files
}

// AsStaged returns those of the files that a commit would take as they are staged, though they have changed since.
func AsStaged(commit effects.Commit, files []string) (behind []string) {
	if len(files) == 0 {
		return nil
	}

	x := indexAt(commit)
	for _, file := range x.status(x.top, nil, repo.UntrackedNo) {
		takenAsStaged := x.known && x.staged[file.Path] && !x.added[file.Path]
		if takenAsStaged && file.Unstaged != repo.Unmodified && slices.Contains(files, file.Path) {
			behind = append(behind, file.Path)
		}
	}
	return behind
}

// WrittenBefore lists the files of the commit's working tree that the line changes by name on its way there.
// Those that git ignores are left out, as are the commit's own message and output.
func WrittenBefore(commit effects.Commit) []string {
	top := commit.Repo.Top

	var own, written []string
	for _, name := range commit.Options.Values("-F", "--file") {
		own = append(own, paths.Physical(paths.Join(commit.Command.GitCwd, name)))
	}

	for _, use := range commit.Written {
		switch path := paths.Physical(use.Path); {
		case use.By == commit.Command:
			own = append(own, path)
		case use.Write && paths.Inside(top, path) && !paths.Inside(filepath.Join(top, ".git"), path):
			written = append(written, path)
		}
	}
	written = slices.DeleteFunc(written, func(path string) bool { return slices.Contains(own, path) })
	return WithoutIgnored(top, written)
}

func indexAt(commit effects.Commit) *index {
	x := &index{top: commit.Repo.Top, staged: map[string]bool{}, added: map[string]bool{}, committed: map[string]bool{}}
	x.known = shell.Known(x.top) && paths.IsDir(x.top)
	if !x.known {
		return x
	}

	x.written = WrittenBefore(commit)
	x.stage(Staged(x.top))
	for _, command := range commit.Before {
		if command.Git != nil && repo.Find(paths.Physical(command.GitCwd)).Top == x.top {
			x.follow(command.GitCwd, command.Git[0], command.Git[1:])
		}
	}
	x.commit(commit.Command.GitCwd, commit.Options)
	return x
}

// index follows what a line stages, by asking git which files each of its pathspecs matches.
type index struct {
	top       string
	written   []string // by the line, so git does not know of them yet
	staged    map[string]bool
	added     map[string]bool // by the line
	committed map[string]bool // by an earlier commit of the line
	known     bool
}

func (x *index) follow(dir, subcommand string, args []string) {
	o := getopt.Parse(args, "-m= -F= -s= --source= --chmod= --pathspec-from-file= --all --update --dry-run")
	if o.Has("--dry-run") || o.Has("-n") && subcommand != "commit" {
		return
	}
	if o.Has("--pathspec-from-file", "-p", "--patch") {
		x.known = false
	}

	switch subcommand {
	case "add", "stage":
		if len(o.Operands) > 0 || o.Has("-A", "--all", "-u", "--update") {
			x.add(dir, o.Operands, !o.Has("-u", "--update"))
		}
	case "rm":
		x.stage(x.list(dir, o.Operands, "ls-files", "-z", "--full-name"))
	case "mv":
		x.move(dir, o.Operands)
	case "reset":
		x.reset(dir, o)
	case "restore":
		if o.Has("-S", "--staged") {
			x.unstage(dir, o.Operands)
		}
	case "commit":
		x.commit(dir, o)
		maps.Copy(x.committed, x.staged)
		clear(x.staged)
	case "stash", "merge", "cherry-pick", "revert", "apply", "am", "update-index", "read-tree":
		x.known = false
	}
}

func (x *index) commit(dir string, o getopt.Options) {
	if o.Has("--pathspec-from-file", "-p", "--patch", "--interactive") {
		x.known = false
	}
	if (len(o.Operands) > 0 || o.Has("-o", "--only")) && !o.Has("-i", "--include") {
		clear(x.staged)
	}
	if len(o.Operands) > 0 || o.Has("-a", "--all") {
		x.add(dir, o.Operands, false)
	}

	switch {
	case !o.Has("--amend"):
	case len(x.committed) > 0:
		maps.Copy(x.staged, x.committed)
	default:
		x.stage(x.list(x.top, nil, "diff-tree", "-r", "-z", "--root", "--no-commit-id", "--name-only", "HEAD"))
	}
}

func (x *index) stage(files []string) {
	for _, path := range files {
		x.staged[path] = true
	}
}

func (x *index) add(dir string, pathspecs []string, untrackedToo bool) {
	for _, file := range x.status(dir, pathspecs, repo.UntrackedAll) {
		switch {
		case x.committed[file.Path], !file.IsTracked() && !untrackedToo:
		case file.Staged == 'A' && file.Unstaged == 'D':
			delete(x.staged, file.Path)
		default:
			x.staged[file.Path] = true
			x.added[file.Path] = true
		}
	}

	written := slices.DeleteFunc(slices.Clone(x.written), func(path string) bool {
		return x.committed[path] || !covers(dir, pathspecs, path)
	})
	if len(written) == 0 {
		return
	}
	if !untrackedToo {
		x.stage(x.list(x.top, written, "ls-files", "-z", "--full-name"))
		return
	}
	x.known = x.known && shell.Known(strings.Join(written, ""))
	x.stage(written)
}

// covers matches pathspecs against a file that may not exist yet.
func covers(dir string, pathspecs []string, path string) bool {
	return len(pathspecs) == 0 || slices.ContainsFunc(pathspecs, func(pathspec string) bool {
		return paths.Inside(paths.Physical(paths.Join(dir, pathspec)), path) ||
			paths.Inside(dir, path) && doublestar.MatchUnvalidated("**/"+pathspec, paths.Shown(dir, path))
	})
}

func (x *index) move(dir string, operands []string) {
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
		for _, path := range x.list(dir, []string{name}, "ls-files", "-z", "--full-name") {
			x.stage([]string{path, destination + strings.TrimPrefix(path, source)})
		}
	}
}

func (x *index) reset(dir string, o getopt.Options) {
	pathspecs := o.Operands
	if first := o.Operand(0); first == "HEAD" {
		pathspecs = o.After(1)
	} else if first != "" && o.Dashes != 0 && !paths.Exists(paths.Join(dir, first)) {
		x.known = x.known && o.Has("--soft") && shell.Known(first)
		x.stage(x.list(x.top, nil, "diff-tree", "-r", "-z", "--name-only", "--end-of-options", first, "HEAD"))
		return
	}

	if !o.Has("--soft") {
		x.unstage(dir, pathspecs)
	}
}

func (x *index) unstage(dir string, pathspecs []string) {
	for _, file := range x.status(dir, pathspecs, repo.UntrackedAll) {
		delete(x.staged, file.Path)
	}
}

// status returns the entries of git status that the pathspecs match, with absolute paths.
func (x *index) status(dir string, pathspecs []string, untracked repo.UntrackedMode) []repo.StatusEntry {
	status, err := repo.ReadStatus(dir, repo.StatusOptions{Untracked: untracked, Pathspecs: pathspecs})
	x.known = x.known && err == nil && shell.Known(strings.Join(pathspecs, ""))
	for i, entry := range status.Entries {
		status.Entries[i].Path = filepath.Join(x.top, entry.Path)
	}
	return status.Entries
}

// list runs a git command that prints NUL-separated names, and returns them as absolute paths.
func (x *index) list(dir string, pathspecs []string, args ...string) (files []string) {
	out, ok := repo.Ask(dir, slices.Concat(args, []string{"--"}, pathspecs)...)
	x.known = x.known && ok && shell.Known(strings.Join(pathspecs, ""))
	for _, name := range text.Records(out) {
		files = append(files, filepath.Join(x.top, name))
	}
	return files
}

// WithoutIgnored returns those of the files under top that git does not ignore.
func WithoutIgnored(top string, files []string) []string {
	if len(files) == 0 {
		return nil
	}

	check := repo.Git(top, "check-ignore", "-z", "--stdin")
	check.Stdin = strings.Join(files, "\x00")
	out, _ := check.Output() // it fails when nothing is ignored

	ignored := map[string]bool{}
	for _, path := range text.Records(out) {
		ignored[path] = true
	}
	return slices.DeleteFunc(slices.Clone(files), func(path string) bool { return ignored[path] })
}
