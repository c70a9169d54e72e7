// Package repo finds a git repository from its files, and is the one place that starts git.
package repo

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"

	"sentinela/internal/sys/paths"
)

// Repo is where a repository keeps its files. The zero Repo stands for a folder outside any.
type Repo struct {
	Top    string // of the working tree
	GitDir string // the working tree's own data
	Common string // the data that all its worktrees share
}

// Find returns the repository that holds dir.
func Find(dir string) Repo {
	return FindPlanned(dir, func(string) (Repo, bool) { return Repo{}, false })
}

// FindPlanned is [Find], but first asks planned about each folder: a command line may create a repository there.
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

// isGitFolder tells a bare repository, whatever its name, as git does.
func isGitFolder(dir string) bool {
	has := func(name string) bool { return paths.Exists(filepath.Join(dir, name)) }
	return has("HEAD") && (has("objects") && has("refs") || has("commondir"))
}

// Open reads a git folder, or the file that stands for one in a worktree or submodule.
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

// MainCheckout returns the top of the first working tree, from which the others were added.
func (r Repo) MainCheckout() string {
	if filepath.Base(r.Common) == ".git" {
		return filepath.Dir(r.Common)
	}
	return r.Top
}

// ReadLine returns the text of one of git's small files, or "".
func ReadLine(path string) string {
	if !paths.IsFile(path) {
		return ""
	}
	return paths.Remembered("line", path, func() string {
		data, _ := os.ReadFile(path)
		return string(bytes.TrimSpace(data))
	})
}
