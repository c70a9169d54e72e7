package paths

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"
)

// These are the limits on what one [Disk] reads. The time is well inside a guard's deadline, so that on a slow disk the
// guard asks the user and does not fail closed.
const (
	maxEntries = 500_000
	maxReading = 4 * time.Second
)

// ErrTooLarge says that a [Disk] has read as much as it may.
var ErrTooLarge = errors.New("too many files to search")

// Disk remembers what it has read of the file system, so that all the checks of one call read each folder once.
// The zero Disk is ready to use, and is safe to share between goroutines. Callers must not change what it returns.
type Disk struct {
	// Limit is how many directory entries may be read in all. Zero selects the default.
	Limit int

	physical cache // It holds the resolved path of each folder.

	mutex    sync.Mutex
	listings map[string]listing // The folders that have been read, by path.
	entries  int                // How many entries have been read so far.
	reading  time.Duration      // How long that has taken.
}

// listing is the cached result of reading one folder.
type listing struct {
	entries []fs.DirEntry
	err     error
}

// ReadDir is [os.ReadDir], but fails with [ErrTooLarge] once the limits are reached.
func (d *Disk) ReadDir(dir string) ([]fs.DirEntry, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()

	if known, found := d.listings[dir]; found {
		return known.entries, known.err
	}
	if d.entries > cmp.Or(d.Limit, maxEntries) || d.reading > maxReading {
		return nil, ErrTooLarge
	}

	began := time.Now()
	entries, err := os.ReadDir(dir)
	d.entries += len(entries)
	d.reading += time.Since(began)

	if d.listings == nil {
		d.listings = map[string]listing{}
	}
	d.listings[dir] = listing{entries: entries, err: err}
	return entries, err
}

// Below lists every file and folder under dir, and reports whether the list is complete. It skips the folders of
// [IsDependencyFolder], and follows no symlink.
func (d *Disk) Below(dir string) (found []string, complete bool) {
	for pending := []string{dir}; len(pending) > 0; pending = pending[1:] {
		entries, err := d.ReadDir(pending[0])
		if errors.Is(err, ErrTooLarge) {
			return found, false
		}

		for _, entry := range entries {
			if entry.IsDir() && IsDependencyFolder(entry.Name()) {
				continue
			}
			path := Child(pending[0], entry.Name())
			found = append(found, path)
			if entry.IsDir() {
				pending = append(pending, path)
			}
		}
	}
	return found, true
}

// Physical is like the function [Physical], but resolves a folder only once for all the files in it.
func (d *Disk) Physical(path string) string {
	entry := d.PhysicalEntry(path)
	if runtime.GOOS == "windows" || IsLink(entry) { // On Windows, the name may be a short one such as PROGRA~1.
		return Physical(entry)
	}
	return entry
}

// PhysicalEntry is like [Disk.Physical], but does not follow a symlink at the end of the path.
func (d *Disk) PhysicalEntry(path string) string {
	resolve := func(dir string) string {
		return remember(&d.physical, "physical", dir, func() string { return Physical(dir) })
	}

	dir, name := filepath.Split(path)
	namesFolder := name == "" || name == "." || name == ".."
	if dir == "" || namesFolder {
		return resolve(path)
	}
	return Child(resolve(dir), name)
}

// Child is [filepath.Join] for a clean folder and one name, at a fraction of the cost.
func Child(dir, name string) string {
	if dir == "" || os.IsPathSeparator(dir[len(dir)-1]) {
		return dir + name
	}
	return dir + string(filepath.Separator) + name
}
