// Package paths resolves, compares and matches the paths of files.
package paths

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Join returns name as seen from dir. It keeps "..", whose meaning depends on symlinks.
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

// Inside reports whether path is dir or lies under it, as both are spelled.
func Inside(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

// Physical resolves the symlinks of a path that may not exist yet, a dangling one included.
func Physical(path string) string {
	return Remembered("physical", path, func() string {
		links := 40
		return physical(path, &links)
	})
}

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

// IsLink reports whether path is a symlink.
func IsLink(path string) bool {
	return Remembered("link", path, func() bool {
		_, err := os.Readlink(path)
		return err == nil
	})
}

// Exists reports whether path leads to anything.
func Exists(path string) bool { return typeOf(path) != absent }

// absent is the type of a path that leads to nothing. No other is a link, since links are followed.
const absent = fs.ModeSymlink

func typeOf(path string) fs.FileMode {
	return Remembered("type", path, func() fs.FileMode {
		info, err := os.Stat(path)
		if err != nil {
			return absent
		}
		return info.Mode().Type()
	})
}

// Names lists a folder's entries, or nothing if it cannot be read.
func Names(dir string) (names []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// Shown returns path as a person in dir would write it.
func Shown(dir, path string) string {
	if relative, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(relative) {
		return filepath.ToSlash(relative)
	}
	return path
}

// IsDependencies reports whether a folder holds installed packages or git's data, which no search enters.
func IsDependencies(name string) bool {
	return slices.Contains([]string{".git", "node_modules", ".venv", "venv", "site-packages", "__pycache__"}, name)
}

// IsRemote reports whether an operand of scp or rsync is host:path, and not C:/path.
func IsRemote(operand string) bool {
	at := strings.IndexAny(operand, ":/")
	return at > 1 && operand[at] == ':'
}
