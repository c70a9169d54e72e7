// Package toolchain finds a project's own tools: which package a file belongs to, which formatter, type checker and
// test runner the project has chosen for it, and where those programs are installed.
//
// Start with [Open]. A [Project] answers by reading configuration files, from a file's folder up to the top of the
// working tree, and the nearest configuration wins. It returns a [Formatter], a [Checker] or a [Suite]. Each embeds a
// [Tool], which may be chosen and yet not installed. [Project.Gate] instead returns the command lines that check the
// whole project. [Script] prepares a command line of the user's own, and a [Budget] runs the programs of one check.
//
// A tool installed in the project, in node_modules or a virtual environment, is preferred to one on PATH. A new git
// worktree has no installed tools, so it borrows those of the main checkout. The commands that this package prepares
// never download, install or rewrite a lock file. The caller runs them, with its own timeout. Finding a tool starts
// none of the project's programs, so it is safe in a stranger's clone.
package toolchain

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
)

// Project is a folder in which an agent works. Paths given to its methods must be absolute and free of symlinks.
type Project struct {
	Root string

	// top is the top of the working tree, where every upward search ends.
	top string
	// mainCheckout is the top of the main checkout if top is a linked worktree, and otherwise "".
	mainCheckout string
	// anyFile is set for a question about a language, which the project's choice of single files does not affect.
	anyFile bool
}

// Open returns the project at root.
func Open(root string) Project {
	root = paths.Physical(root)
	found := repo.Find(root)

	p := Project{Root: root, top: cmp.Or(found.Top, root)}
	if found.GitDir != found.Common && paths.Physical(found.MainCheckout()) != p.top {
		p.mainCheckout = paths.Physical(found.MainCheckout())
	}
	return p
}

// dirsUpward lists dir and its parents, as far as the top of the working tree.
func (p Project) dirsUpward(dir string) []string {
	dirs := []string{dir}
	for dir != p.top && paths.Inside(p.top, dir) {
		dir = filepath.Dir(dir)
		dirs = append(dirs, dir)
	}
	return dirs
}

// installDirs lists the folders whose installed tools serve dir, best first. A new worktree has no installed tools,
// since git ignores them, so the same folders of the main checkout come next.
func (p Project) installDirs(dir string) []string {
	dirs := p.dirsUpward(dir)
	for _, own := range slices.Clone(dirs) {
		if relative, err := filepath.Rel(p.top, own); err == nil && p.mainCheckout != "" {
			dirs = append(dirs, filepath.Join(p.mainCheckout, relative))
		}
	}
	return dirs
}

// nearest returns the first folder from dir upward that holds one of the files, or "".
func (p Project) nearest(dir string, names ...string) string {
	return p.nearestWhere(dir, func(dir string) bool { return hasFile(dir, names...) })
}

// nearestWhere returns the first folder from dir upward for which wanted is true, or "".
func (p Project) nearestWhere(dir string, wanted func(dir string) bool) string {
	return lists.First(p.dirsUpward(dir), wanted)
}

// hasFile reports whether dir has a file with one of the names.
func hasFile(dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return paths.IsFile(filepath.Join(dir, name)) })
}

// Packages lists the root, and then the folders near it that have a package's manifest, shallowest first.
func (p Project) Packages() []string {
	manifests := []string{"package.json", "tsconfig.json", "pyproject.toml", "setup.py", "go.mod", "Cargo.toml"}
	return slices.DeleteFunc(p.Folders(), func(dir string) bool { return dir != p.Root && !hasFile(dir, manifests...) })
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

// subfolders lists the folders directly inside dirs, except hidden ones, dependencies, samples and build output.
func subfolders(dirs []string) (found []string) {
	notOwn := []string{"vendor", "third_party", "testdata", "fixtures", "examples", "target", "build", "dist"}
	for _, dir := range dirs {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			name := entry.Name()
			if entry.IsDir() && name[0] != '.' && !paths.IsDependencyFolder(name) && !slices.Contains(notOwn, name) {
				found = append(found, filepath.Join(dir, name))
			}
		}
	}
	return found
}
