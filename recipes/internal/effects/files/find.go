package files

import (
	"io/fs"
	"path/filepath"
	"strings"

	"sentinela/recipes/internal/effects/shell"
	"sentinela/recipes/internal/paths"
)

// maxEntries bounds the search of a folder that a command acts on as a whole.
const maxEntries = 100_000

// Find returns a path that the access reaches and that wanted accepts, or "".
// If it gave up on a folder with too many files, complete is false.
func (a Access) Find(project string, wanted func(path string) bool) (found string, complete bool) {
	spelled := filepath.Clean(a.Path)
	actual := spelled
	if dir, name := filepath.Split(a.Path); shell.Known(a.Path) && a.Link && name != "" && name != "." && name != ".." {
		actual = filepath.Join(paths.Physical(dir), name)
	} else if shell.Known(a.Path) {
		actual = paths.Physical(a.Path)
	}
	for _, path := range []string{actual, spelled, filepath.Clean(strings.ReplaceAll(a.Path, `\`, "/"))} {
		if wanted(path) {
			return path, true
		}
	}
	source := a.From
	if a.Tree {
		source = actual
	}
	if source == "" {
		return "", true
	}
	source, entries := filepath.Clean(source), 0
	// Outside the project, a copy of a folder harms only the files that it replaces.
	anyFile := a.Tree || paths.Inside(paths.Physical(project), actual)
	_ = filepath.WalkDir(source, func(path string, entry fs.DirEntry, err error) error {
		switch entries++; {
		case entries > maxEntries:
			return fs.SkipAll
		case err != nil:
		case entry.IsDir() && paths.IsDependencies(entry.Name()):
			return fs.SkipDir
		default:
			if reached := filepath.Join(actual, path[len(source):]); wanted(reached) && (anyFile || isFile(reached)) {
				found = reached
				return fs.SkipAll
			}
		}
		return nil
	})
	return found, entries <= maxEntries
}
