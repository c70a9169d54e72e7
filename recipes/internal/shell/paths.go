package shell

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// Join returns name as seen from dir. It keeps "..", whose meaning depends on symlinks.
func Join(dir, name string) string {
	if runtime.GOOS == "windows" && len(name) > 2 && name[0] == '/' && name[2] == '/' {
		name = name[1:2] + ":" + name[2:] // Git Bash's /c/folder
	}
	if filepath.IsAbs(name) || strings.HasPrefix(name, "/") || strings.HasPrefix(name, Unknown) {
		return name
	}
	return dir + "/" + name
}

// IsDir reports whether path is a folder, or a link to one.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Inside reports whether path is dir or lies under it, as both are spelled.
func Inside(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

// Physical resolves the symlinks of a path that may not exist yet, a dangling one included.
func Physical(path string) string {
	links := 40
	return physical(path, &links)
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
