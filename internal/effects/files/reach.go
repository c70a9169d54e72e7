package files

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/paths"
)

// Reach is the set of files that an access affects, through links and inside folders. The files are worked out on first
// use and then kept. A Reach is safe to share between goroutines.
type Reach struct {
	access Access
	disk   *paths.Disk

	resolving sync.Once
	names     []string // These are the names of the path itself. The first is where the path really leads.

	listing  sync.Once
	below    []string
	complete bool
}

// On returns the reach of the access on a disk.
func (a Access) On(disk *paths.Disk) *Reach { return &Reach{access: a, disk: disk} }

// Physical returns the path with its links resolved, except a last one that is itself replaced or removed.
func (a Access) Physical(disk *paths.Disk) string {
	switch {
	case !shell.Known(a.Path):
		return filepath.Clean(a.Path)
	case a.Link:
		return disk.PhysicalEntry(a.Path)
	}
	return disk.Physical(a.Path)
}

// Names returns the path with its links resolved, and then as it is spelled, if that differs. A path with backslashes
// is also given with slashes.
func (r *Reach) Names() []string {
	r.resolving.Do(func() {
		path := r.access.Path
		r.names = slices.Compact([]string{r.access.Physical(r.disk), filepath.Clean(path)})
		if strings.Contains(path, `\`) {
			r.names = append(r.names, filepath.Clean(strings.ReplaceAll(path, `\`, "/")))
		}
	})
	return r.names
}

// source returns the folder that now holds the files under the path: the path itself, or the source of a copy. It
// returns "" if the access is not to a folder's content.
func (r *Reach) source() string {
	source := r.Names()[0]
	switch {
	case r.access.Tree:
	case r.access.From != "":
		source = r.disk.PhysicalEntry(r.access.From)
	default:
		return ""
	}

	if info, err := os.Lstat(source); err != nil || !info.IsDir() {
		return ""
	}
	return source
}

// Below lists the files that are reached under the path. If there were too many to list, complete is false.
func (r *Reach) Below() (below []string, complete bool) {
	r.listing.Do(func() {
		source := r.source()
		if source == "" {
			r.complete = true
			return
		}

		r.below, r.complete = r.disk.Below(source)
		// The files of a copy are named as they will be at the destination.
		if actual := r.Names()[0]; actual != source {
			for i, path := range r.below {
				r.below[i] = filepath.Join(actual, path[len(source):])
			}
		}
	})
	return r.below, r.complete
}

// Find returns a path that is reached and that wanted accepts, or "".
// If it gave up on a folder with too many files, complete is false.
func (r *Reach) Find(project string, wanted func(path string) bool) (found string, complete bool) {
	if i := slices.IndexFunc(r.Names(), wanted); i >= 0 {
		return r.Names()[i], true
	}

	below, complete := r.Below()
	if len(below) == 0 {
		return "", complete
	}

	// Outside the project, a copy of a folder harms only the files that it replaces.
	harmsAny := r.access.Tree || paths.Inside(r.disk.Physical(project), r.Names()[0])
	for _, path := range below {
		if wanted(path) && (harmsAny || paths.IsFile(path)) {
			return path, true
		}
	}
	return "", complete
}

// Holds reports whether a path, whose links are resolved, is among those reached under this one. It lists no folder.
func (r *Reach) Holds(path string) bool {
	rest, isUnder := strings.CutPrefix(path, paths.Child(r.Names()[0], ""))
	if !isUnder {
		return false
	}

	source := r.source()
	_, err := os.Lstat(filepath.Join(source, rest))
	return source != "" && err == nil
}
