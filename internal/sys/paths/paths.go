// Package paths resolves, compares and matches the paths of files.
//
// A path has two forms. As written, it may pass through symlinks, so [Join] does not clean it. [Physical] resolves the
// links, even for a file that does not exist yet. [Inside] and [Patterns] compare paths as they are spelled, so a
// caller that must not be misled by a link resolves the path first.
//
// Tests such as [Exists] and [IsDir] return no error: a path that cannot be read counts as absent.
//
// There are two caches. A [Disk] serves the checks of one tool call, and bounds how much they read. [Freeze] serves a
// process that judges many calls against files that do not change.
package paths

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"sentinela/internal/sys/lists"
)

// Join resolves name against dir, unless name is absolute. Unlike [filepath.Join] it keeps "..", whose meaning depends
// on symlinks.
func Join(dir, name string) string {
	if runtime.GOOS == "windows" {
		name = plainWindowsPath(name)
	}
	if filepath.IsAbs(name) || strings.HasPrefix(name, "/") {
		return name
	}
	return dir + "/" + name
}

// plainWindowsPath rewrites Git Bash's /c/folder and the system's \\?\C:\folder as C:/folder.
func plainWindowsPath(name string) string {
	slashed := strings.ReplaceAll(name, `\`, "/")
	hasDevicePrefix := strings.HasPrefix(slashed, "//?/") || strings.HasPrefix(slashed, "//./")

	switch {
	case hasDevicePrefix && strings.HasPrefix(strings.ToUpper(slashed[4:]), "UNC/"):
		return "//" + slashed[8:]
	case hasDevicePrefix && len(slashed) > 5 && slashed[5] == ':':
		return slashed[4:]
	case len(name) > 2 && name[0] == '/' && name[2] == '/':
		return name[1:2] + ":" + name[2:]
	}
	return name
}

// IsDir reports whether path is a folder, or a link to one.
func IsDir(path string) bool {
	return typeOf(path).IsDir()
}

// Inside reports whether path is dir or lies under dir. It compares the spellings, and follows no symlinks.
func Inside(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

// Physical resolves the symlinks in a path. Unlike [filepath.EvalSymlinks], it accepts a path that does not exist yet,
// and follows a dangling link to the file that a write would create.
func Physical(path string) string {
	return Cached("physical", path, func() string {
		links := 40 // Linux has the same limit.
		return physical(path, &links)
	})
}

// physical resolves the parent folder and then the last name. LinksLeft stops a loop of links.
func physical(path string, linksLeft *int) string {
	const maxPath = 4096
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}

	dir, name := filepath.Split(strings.TrimRight(filepath.FromSlash(path), string(filepath.Separator)))
	if dir == "" || name == "" || len(path) > maxPath {
		return filepath.Clean(path)
	}

	dir = physical(dir, linksLeft)
	if target, err := os.Readlink(filepath.Join(dir, name)); err == nil && *linksLeft > 0 {
		*linksLeft--
		return physical(Join(dir, target), linksLeft)
	}
	return filepath.Join(dir, name)
}

// IsFile reports whether path is a regular file, or a link to one.
func IsFile(path string) bool {
	return typeOf(path).IsRegular()
}

// ExistingFiles sorts the paths in place, and drops duplicates and paths that are not files.
func ExistingFiles(files []string) []string {
	slices.Sort(files)
	return slices.DeleteFunc(slices.Compact(files), func(path string) bool { return !IsFile(path) })
}

// IsExecutable reports whether a file exists and its owner may execute it. Windows has no such permission.
func IsExecutable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (info.Mode()&0o100 != 0 || runtime.GOOS == "windows")
}

// IsLink reports whether path is a symlink.
func IsLink(path string) bool {
	return Cached("link", path, func() bool {
		_, err := os.Readlink(path)
		return err == nil
	})
}

// Exists reports whether path leads to anything. A dangling symlink does not.
func Exists(path string) bool { return typeOf(path) != absent }

// absent is what [typeOf] returns for a path that leads to nothing. The value is free because typeOf follows links.
const absent = fs.ModeSymlink

func typeOf(path string) fs.FileMode {
	return Cached("type", path, func() fs.FileMode {
		info, err := os.Stat(path)
		if err != nil {
			return absent
		}
		return info.Mode().Type()
	})
}

// Names lists the sorted names in a folder, or nothing if the folder cannot be read.
func Names(dir string) []string {
	entries, _ := os.ReadDir(dir)
	return lists.Map(entries, os.DirEntry.Name)
}

// Display returns a path as a person in dir would write it: relative, with forward slashes, if it is inside dir, and
// otherwise unchanged.
func Display(dir, path string) string {
	if relative, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(relative) {
		return filepath.ToSlash(relative)
	}
	return path
}

// IsDependencyFolder reports whether a folder of this name holds installed packages, caches or git's data. Searches
// skip such folders.
func IsDependencyFolder(name string) bool {
	return slices.Contains([]string{".git", "node_modules", ".venv", "venv", "site-packages", "__pycache__"}, name)
}

// IsRemote reports whether an operand of scp or rsync has the form host:path. A drive, as in C:/path, is not a host.
func IsRemote(operand string) bool {
	at := strings.IndexAny(operand, `:/\`)
	return at > 1 && operand[at] == ':'
}

// Home returns the user's home folder, or "" if the environment does not name one.
func Home() string {
	home, _ := os.UserHomeDir()
	return home
}

// ExpandHome replaces the "~" of a path that starts with "~/" by the home folder. Other paths stay as they are.
func ExpandHome(path string) string {
	rest, found := strings.CutPrefix(path, "~/")
	if !found {
		return path
	}
	return filepath.ToSlash(Home()) + "/" + rest
}

// WalkProject visits the files under root. It skips hidden folders, installed packages, Python virtual environments of
// any name, and folders that cannot be read.
func WalkProject(root string, visit func(path string)) {
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == root:
		case !entry.IsDir():
			visit(path)
		case entry.Name()[0] == '.', IsDependencyFolder(entry.Name()), IsFile(filepath.Join(path, "pyvenv.cfg")):
			return fs.SkipDir
		}
		return nil
	})
}
