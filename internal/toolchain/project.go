// Package toolchain knows which package a file belongs to, which tools the project has chosen for it, and where those
// are installed. The commands that it prepares never download, install or rewrite a lock file. Start with [Open].
package toolchain

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
)

// Project is a folder in which an agent works. Paths given to its methods must be absolute and free of symlinks.
type Project struct {
	Root string

	top  string // of its working tree, where every search upward ends
	main string // the top of the main checkout, if top is another worktree
}

// Open returns the project at root.
func Open(root string) Project {
	root = paths.Physical(root)
	found := repo.Find(root)

	p := Project{Root: root, top: cmp.Or(found.Top, root)}
	if found.GitDir != found.Common && paths.Physical(found.MainCheckout()) != p.top {
		p.main = paths.Physical(found.MainCheckout())
	}
	return p
}

// upward lists dir and its parents, as far as the top of the working tree.
func (p Project) upward(dir string) []string {
	dirs := []string{dir}
	for dir != p.top && paths.Inside(p.top, dir) {
		dir = filepath.Dir(dir)
		dirs = append(dirs, dir)
	}
	return dirs
}

// installDirs lists the folders whose installed tools serve dir, best first.
// A new worktree has none, since git ignores them, so it borrows those of the main checkout.
func (p Project) installDirs(dir string) []string {
	dirs := p.upward(dir)
	if p.main == "" {
		return dirs
	}

	for _, own := range p.upward(dir) {
		if relative, err := filepath.Rel(p.top, own); err == nil {
			dirs = append(dirs, filepath.Join(p.main, relative))
		}
	}
	return dirs
}

// nearest returns the first folder from dir upward that holds one of the files, or "".
func (p Project) nearest(dir string, names ...string) string {
	return p.nearestWhere(dir, func(dir string) bool { return holds(dir, names...) })
}

func (p Project) nearestWhere(dir string, wanted func(dir string) bool) string {
	for _, dir := range p.upward(dir) {
		if wanted(dir) {
			return dir
		}
	}
	return ""
}

func holds(dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return paths.IsFile(filepath.Join(dir, name)) })
}

// Packages lists the root, and then the folders near it that have a package's manifest, shallowest first.
func (p Project) Packages() []string {
	packages := []string{p.Root}
	for _, dir := range p.Folders()[1:] {
		if holds(dir, "package.json", "tsconfig.json", "pyproject.toml", "setup.py", "go.mod", "Cargo.toml") {
			packages = append(packages, dir)
		}
	}
	return packages
}

// Folders lists the root, and then the folders near it that hold the project's own files, shallowest first.
func (p Project) Folders() []string {
	const (
		maxDepth   = 3
		maxFolders = 2000
	)

	folders := []string{p.Root}
	level := []string{p.Root}
	for range maxDepth {
		level = subfolders(level)
		level = level[:min(len(level), maxFolders)]
		folders = append(folders, level...)
	}
	return folders
}

func subfolders(dirs []string) (found []string) {
	notOwn := []string{"vendor", "third_party", "testdata", "fixtures", "examples", "target", "build", "dist"}
	for _, dir := range dirs {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			name := entry.Name()
			if entry.IsDir() && name[0] != '.' && !paths.IsDependencies(name) && !slices.Contains(notOwn, name) {
				found = append(found, filepath.Join(dir, name))
			}
		}
	}
	return found
}
