package paths

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"
)

// The limits on what one [Disk] reads. The time is well inside a guard's deadline, so that a slow disk ends in a
// question and not in a refusal.
const (
	maxEntries = 500_000
	maxReading = 4 * time.Second
)

// ErrTooLarge says that a [Disk] has read as much as it may.
var ErrTooLarge = errors.New("too many files to search")

// Disk remembers what it has read of the file system, so that all the checks of one call read each folder once.
// The zero Disk is ready to use, and is safe to share between goroutines. Callers must not change what it returns.
type Disk struct {
	// Limit is how many entries it reads in all. Zero stands for the usual limit.
	Limit int

	mutex    sync.Mutex
	listings map[string]listing
	physical map[string]string
	entries  int
	reading  time.Duration
}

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
	if d.isSpent() {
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

func (d *Disk) isSpent() bool {
	if d.Limit > 0 {
		return d.entries > d.Limit
	}
	return d.entries > maxEntries || d.reading > maxReading
}

// Below lists everything under a folder, but for dependencies, and reports whether the list is complete.
// It follows no link.
func (d *Disk) Below(dir string) (found []string, complete bool) {
	for pending := []string{dir}; len(pending) > 0; pending = pending[1:] {
		entries, err := d.ReadDir(pending[0])
		if errors.Is(err, ErrTooLarge) {
			return found, false
		}

		for _, entry := range entries {
			if entry.IsDir() && IsDependencies(entry.Name()) {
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

// Physical is the function [Physical], with one resolution for all the files of a folder.
func (d *Disk) Physical(path string) string {
	entry := d.PhysicalEntry(path)
	if runtime.GOOS == "windows" || IsLink(entry) { // on Windows, a file also has a short name
		return Physical(entry)
	}
	return entry
}

// PhysicalEntry is like [Disk.Physical], but does not follow a link that the path ends in.
func (d *Disk) PhysicalEntry(path string) string {
	dir, name := filepath.Split(path)
	if dir == "" || name == "" || name == "." || name == ".." {
		return d.physicalFolder(path)
	}
	return Child(d.physicalFolder(dir), name)
}

func (d *Disk) physicalFolder(dir string) string {
	d.mutex.Lock()
	defer d.mutex.Unlock()

	resolved, found := d.physical[dir]
	if found {
		return resolved
	}

	if d.physical == nil {
		d.physical = map[string]string{}
	}
	resolved = Physical(dir)
	d.physical[dir] = resolved
	return resolved
}

// Child is [filepath.Join] for a clean folder and one name, at a fraction of the cost.
func Child(dir, name string) string {
	if dir == "" || os.IsPathSeparator(dir[len(dir)-1]) {
		return dir + name
	}
	return dir + string(filepath.Separator) + name
}
