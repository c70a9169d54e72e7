package paths

import (
	"io/fs"
	"path/filepath"
)

// WalkProject visits the files under root, leaving out hidden folders and installed packages.
func WalkProject(root string, visit func(path string)) {
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == root:
		case !entry.IsDir():
			visit(path)
		case entry.Name()[0] == '.', IsDependencies(entry.Name()), IsFile(filepath.Join(path, "pyvenv.cfg")):
			return fs.SkipDir
		}
		return nil
	})
}
