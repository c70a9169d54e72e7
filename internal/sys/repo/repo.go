// Package repo finds git repositories, starts git, and reads its status.
//
// [Find] locates a repository from its files alone, because starting git would take longer than the rest of a typical
// hook call. It understands linked worktrees, submodules and bare repositories.
//
// Every git process starts from [Git], which returns a command for the caller to adjust and run. [Ask] is the short
// form for a command whose output is all that matters, and [Query] is the quickest form, for guards. [ReadStatus] and
// [ParseStatus] turn "git status" into typed entries.
package repo

import (
	"os"
	"path/filepath"
	"strings"

	"sentinela/internal/sys/paths"
)

// Repo says where a repository keeps its files. The zero Repo stands for a folder outside any repository.
type Repo struct {
	Top    string // The top of the working tree, or "" in a bare repository.
	GitDir string // The git folder of this working tree, which holds its HEAD and index.
	Common string // The git folder that all the worktrees share, which holds objects, refs and configuration.
}

// Find returns the repository that holds dir, which must be absolute. It searches upwards, as git does.
func Find(dir string) Repo {
	return FindPlanned(dir, func(string) (Repo, bool) { return Repo{}, false })
}

// FindPlanned is like [Find], but first asks planned about each folder, since a command line such as "git init new &&
// cd new" may be about to create a repository there.
func FindPlanned(dir string, planned func(dir string) (Repo, bool)) Repo {
	for ; ; dir = filepath.Dir(dir) {
		if r, found := planned(dir); found {
			return r
		}
		if r := Open(filepath.Join(dir, ".git")); r.GitDir != "" {
			r.Top = dir
			return r
		}
		if dir == filepath.Dir(dir) {
			return Repo{}
		}
		if isGitFolder(dir) {
			return Open(dir)
		}
	}
}

// isGitFolder recognises a git folder by its contents, as git does, since a bare repository may have any name.
func isGitFolder(dir string) bool {
	has := func(name string) bool { return paths.Exists(filepath.Join(dir, name)) }
	if !has("HEAD") {
		return false
	}
	return has("objects") && has("refs") || has("commondir")
}

// Open returns the repository of a git folder, without its Top. In a linked worktree or a submodule, gitDir may be the
// ".git" file that points to the folder. Anything else gives the zero Repo.
func Open(gitDir string) Repo {
	if !paths.Exists(filepath.Join(gitDir, "HEAD")) {
		target, isLink := strings.CutPrefix(ReadLine(gitDir), "gitdir: ")
		if !isLink {
			return Repo{}
		}
		gitDir = filepath.Clean(paths.Join(filepath.Dir(gitDir), target))
	}

	common := paths.Join(gitDir, ReadLine(filepath.Join(gitDir, "commondir")))
	return Repo{GitDir: gitDir, Common: filepath.Clean(common)}
}

// MainCheckout returns the top of the main working tree, from which the linked worktrees were added.
func (r Repo) MainCheckout() string {
	if filepath.Base(r.Common) == ".git" {
		return filepath.Dir(r.Common)
	}
	return r.Top
}

// IsSameAs reports whether two working trees belong to one repository.
func (r Repo) IsSameAs(other Repo) bool {
	return r.Common != "" && other.Common != "" && paths.Physical(r.Common) == paths.Physical(other.Common)
}

// UsesReftable reports whether the refs are stored in git's binary format, which takes git itself to read.
func (r Repo) UsesReftable() bool { return paths.Exists(filepath.Join(r.Common, "reftable")) }

// ReadLine returns the trimmed text of one of git's small files, such as HEAD, or "" if it cannot be read.
func ReadLine(path string) string {
	if !paths.IsFile(path) {
		return ""
	}
	return paths.Cached("line", path, func() string {
		data, _ := os.ReadFile(path)
		return strings.TrimSpace(string(data))
	})
}

// LinkedWorktrees returns the worktrees that have been added to the repository. Their folders may have gone.
func (r Repo) LinkedWorktrees() (linked []Repo) {
	for _, name := range paths.Names(filepath.Join(r.Common, "worktrees")) {
		gitDir := filepath.Join(r.Common, "worktrees", name)
		top := filepath.Dir(paths.Join(gitDir, ReadLine(filepath.Join(gitDir, "gitdir"))))
		linked = append(linked, Repo{Top: top, GitDir: gitDir, Common: r.Common})
	}
	return linked
}
