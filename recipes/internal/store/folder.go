package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"sentinela/recipes/internal/repo"
)

// Folder holds private files: owner-only, and out of git.
type Folder struct {
	*os.Root
	Path string
}

// Resolve returns the place that a path option names: under the project, unless it is absolute or starts with ~/.
func Resolve(project, path string) string {
	if rest, found := strings.CutPrefix(path, "~/"); found {
		home, _ := os.UserHomeDir()
		return filepath.Join(home, rest)
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(project, path)
}

// OpenFolder opens dir, creating it if need be. No symlink can take a relative dir outside the project.
func OpenFolder(project, dir string) (Folder, error) {
	path := Resolve(project, dir)
	if filepath.IsAbs(dir) || strings.HasPrefix(dir, "~/") {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return Folder{}, err
		}
		project, dir = filepath.Dir(path), filepath.Base(path)
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			project, dir = resolved, "."
		}
	}
	outer, err := os.OpenRoot(project)
	if err != nil {
		return Folder{}, err
	}
	defer outer.Close()
	_, missing := outer.Stat(dir)
	if missing != nil {
		if err := errors.Join(outer.MkdirAll(filepath.Dir(dir), 0o755), outer.MkdirAll(dir, 0o700)); err != nil {
			return Folder{}, fmt.Errorf("cannot use %s, which must be a writable folder and no link out of the project: %w", path, err)
		}
	}
	root, err := outer.OpenRoot(dir)
	if err == nil && missing != nil {
		err = addLine(root, ".gitignore", ownIgnoreFile)
	}
	return Folder{root, path}, err
}

// ownIgnoreFile starts a .gitignore that we created, and keeps that file out of git too.
const ownIgnoreFile = "# Written by sentinela.\n/.gitignore\n"

// Ignore keeps the files whose names match pattern out of git, changing no file that the user commits.
func (f Folder) Ignore(pattern string) error {
	if own, _ := f.ReadFile(".gitignore"); strings.HasPrefix(string(own), ownIgnoreFile) {
		return addLine(f.Root, ".gitignore", "/"+pattern+"\n")
	}
	dir, err := filepath.EvalSymlinks(f.Path)
	repository := repo.Find(dir)
	top := repository.Top
	if err != nil || top == "" {
		return err
	}
	if _, absent := f.Lstat(".gitignore"); absent != nil && dir != top { // it outranks a "!" further up, as info/exclude does not
		return addLine(f.Root, ".gitignore", ownIgnoreFile+"/"+pattern+"\n")
	}
	gitDir, err := os.OpenRoot(repository.Common)
	if err != nil {
		return err
	}
	defer gitDir.Close()
	line := Literal(filepath.ToSlash(strings.TrimPrefix(dir, top))) + "/" + pattern + "\n"
	return errors.Join(gitDir.MkdirAll("info", 0o755), addLine(gitDir, "info/exclude", line))
}

func addLine(root *os.Root, name, line string) error {
	old, _ := root.ReadFile(name)
	if strings.Contains("\n"+string(old), "\n"+line) {
		return nil
	}
	if len(old) > 0 && old[len(old)-1] != '\n' {
		line = "\n" + line
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(line)
	return errors.Join(err, file.Close())
}

// Literal makes a .gitignore pattern that matches name.
func Literal(name string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "\n", "?").Replace(name)
}

func (f Folder) refuseLink(name string) (fs.FileInfo, error) {
	info, err := f.Lstat(name)
	if err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is a link or a special file; remove it", filepath.Join(f.Path, name))
	}
	return info, nil
}
