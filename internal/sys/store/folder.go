package store

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
)

// ownIgnoreFile is the start of a .gitignore that sentinela created. It keeps that .gitignore out of git too.
const ownIgnoreFile = "# Written by sentinela.\n/.gitignore\n"

// Folder is an open folder for private files, which are owner-only and kept out of git. The caller must close it.
type Folder struct {
	*os.Root
	Path string
}

// Resolve returns the place that a path option names: under the project, unless it is absolute or starts with ~/.
func Resolve(project, path string) string {
	if strings.HasPrefix(path, "~/") || filepath.IsAbs(path) {
		return filepath.FromSlash(paths.ExpandHome(path))
	}
	return filepath.Join(project, path)
}

// OpenFolder opens dir, which it reads as [Resolve] does, and creates it if need be. If dir is relative, no symlink can
// lead it outside the project.
func OpenFolder(project, dir string) (Folder, error) {
	path := Resolve(project, dir)
	inHome := strings.HasPrefix(dir, "~/")
	if !inHome && !filepath.IsAbs(dir) {
		return openWithin(project, dir, path)
	}

	// Without a home, the path would be relative, and private files would land in the working folder.
	if _, err := Home(); inHome && err != nil {
		return Folder{}, err
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return openWithin(resolved, ".", path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return Folder{}, err
	}
	return openWithin(filepath.Dir(path), filepath.Base(path), path)
}

// openWithin opens dir, which must stay inside parent. Path is the same folder as messages name it.
func openWithin(parent, dir, path string) (Folder, error) {
	outer, err := os.OpenRoot(parent)
	if err != nil {
		return Folder{}, err
	}
	defer outer.Close()

	_, err = outer.Stat(dir)
	isNew := err != nil
	if isNew {
		if err := cmp.Or(outer.MkdirAll(filepath.Dir(dir), 0o755), outer.MkdirAll(dir, 0o700)); err != nil {
			return Folder{}, fmt.Errorf(
				"cannot use %s, which must be a writable folder and no link out of the project: %w", path, err)
		}
	}

	root, err := outer.OpenRoot(dir)
	if err != nil {
		return Folder{}, err
	}
	if isNew {
		if err := ensureLine(root, ".gitignore", ownIgnoreFile); err != nil {
			return Folder{}, errors.Join(err, root.Close())
		}
	}
	return Folder{root, path}, nil
}

// Ignore keeps the folder's files whose names match pattern out of git. It changes no file that the user commits: it
// writes to a .gitignore of sentinela's own, or else to the repository's info/exclude.
func (f Folder) Ignore(pattern string) error {
	line := "/" + pattern + "\n"
	if own, _ := f.ReadFile(".gitignore"); strings.HasPrefix(string(own), ownIgnoreFile) {
		return ensureLine(f.Root, ".gitignore", line)
	}

	dir, err := filepath.EvalSymlinks(f.Path)
	if err != nil {
		return err
	}
	repository := repo.Find(dir)
	if repository.Top == "" {
		return nil
	}

	// A new .gitignore is better than info/exclude, because only the former outranks a "!" line in a parent folder.
	if _, err := f.Lstat(".gitignore"); err != nil && dir != repository.Top {
		return ensureLine(f.Root, ".gitignore", ownIgnoreFile+line)
	}

	gitDir, err := os.OpenRoot(repository.Common)
	if err != nil {
		return err
	}
	defer gitDir.Close()

	if err := gitDir.MkdirAll("info", 0o755); err != nil {
		return err
	}
	fromTop := filepath.ToSlash(strings.TrimPrefix(dir, repository.Top))
	return ensureLine(gitDir, "info/exclude", Literal(fromTop)+line)
}

// Literal returns a .gitignore pattern that matches name, even if name contains wildcards.
func Literal(name string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "\n", "?").Replace(name)
}

// ensureLine appends a line to a file, unless the file has that line already.
func ensureLine(root *os.Root, name, line string) error {
	old, _ := root.ReadFile(name)
	if strings.Contains("\n"+string(old), "\n"+line) {
		return nil
	}
	return appendLine(root, name, []byte(line))
}

// appendLine writes line at the end of a file, on a line of its own even if the last one was cut short.
func appendLine(root *os.Root, name string, line []byte) error {
	file, err := root.OpenFile(name, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}

	last := []byte{'\n'}
	if info, err := file.Stat(); err == nil && info.Size() > 0 {
		_, _ = file.ReadAt(last, info.Size()-1)
	}
	if last[0] != '\n' {
		line = append([]byte{'\n'}, line...)
	}

	_, err = file.Write(line)
	return errors.Join(err, file.Close())
}
