package paths

import (
	"io/fs"
	"path/filepath"
)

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
