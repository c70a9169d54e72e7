package checkpoint

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/store"
)

// The bounds of the store.
const (
	MaxAge = 7 * 24 * time.Hour
	// MaxAgeWithLosses is for a checkpoint that holds lost work. Such a checkpoint also goes last when space is short.
	MaxAgeWithLosses = 30 * 24 * time.Hour
	// MaxCheckpoints is how many checkpoints without lost work a project keeps.
	MaxCheckpoints = 300
	// MaxStoreSize is for all projects together.
	MaxStoreSize = 5 << 30
)

const (
	// expiryGrowth is how much the store may grow between two runs of [Expire].
	expiryGrowth = 128 << 20
	// inUse is how long a new file is left alone, since the checkpoint that needs it may not have its record yet.
	inUse = time.Minute
)

func (c *Checkpoint) callsForExpiry() bool { return c.Growth >= expiryGrowth }

// ExpiryIsDue reports whether [Expire] should run after this checkpoint. That is so once a day, and whenever the store
// has grown by much.
func (c *Checkpoint) ExpiryIsDue() bool {
	stamp, _ := store.Home(storeFolder, "expired")
	info, err := os.Stat(stamp)
	isDue := c.callsForExpiry() || err == nil && time.Since(info.ModTime()) > 24*time.Hour
	if isDue || err != nil {
		_ = os.WriteFile(stamp, nil, 0o600) // At worst it runs more often.
	}
	return isDue
}

// Expire deletes the checkpoints of all projects that are past the bounds, and the content that only those needed.
// It may run while checkpoints are being taken.
func Expire() { expire(time.Now(), MaxStoreSize) }

// HoldsLosses reports whether the call after the checkpoint destroyed work that the user was told of.
func (c *Checkpoint) HoldsLosses() bool { return c.Taken != nil && c.Taken.HoldsLosses }

func expire(now time.Time, maxSize int64) {
	var candidates []*Checkpoint
	projects := allProjects()
	for _, p := range projects {
		candidates = append(candidates, p.expireByAge(now)...)
	}
	slices.SortStableFunc(candidates, func(a, b *Checkpoint) int { return a.Time.Compare(b.Time) })

	_, holdLosses := lists.Group(candidates, (*Checkpoint).HoldsLosses)
	for _, left := range [][]*Checkpoint{holdLosses[false], holdLosses[true]} {
		// Checkpoints share content, so only a sweep shows how much deleting some has freed.
		for sweepAll(projects, now) > maxSize && len(left) > 0 {
			oldest := (len(left) + 3) / 4
			for _, c := range left[:oldest] {
				_ = os.Remove(c.record)
			}
			left = left[oldest:]
		}
	}
}

// expireByAge deletes the project's checkpoints that are too old or too many, and returns the others. It leaves out a
// newest one that a running session may be building on.
func (p Project) expireByAge(now time.Time) (kept []*Checkpoint) {
	ordinary := 0
	for i, c := range p.List() {
		age := now.Sub(c.Time)
		if !c.HoldsLosses() {
			ordinary++
		}

		switch {
		case age > MaxAgeWithLosses, !c.HoldsLosses() && (age > MaxAge || ordinary > MaxCheckpoints):
			_ = os.Remove(c.record)
		case i > 0 || age > time.Hour:
			kept = append(kept, c)
		}
	}
	return kept
}

func sweepAll(projects []Project, now time.Time) (size int64) {
	for _, p := range projects {
		size += p.sweep(now)
	}
	return size
}

// sweep deletes the content that no checkpoint of the project needs, and returns the size of the rest.
func (p Project) sweep(now time.Time) (size int64) {
	needed := map[string]bool{}
	repositories := map[string]Repository{}
	var oldest time.Time
	for _, id := range p.ids() {
		c, err := p.read(id)
		if errors.Is(err, errNewer) {
			return 0 // This version cannot tell what that record needs.
		} else if err != nil {
			continue
		}

		oldest = c.Time
		needed[c.Files] = true
		if c.Taken != nil {
			needed[c.Taken.Files] = true
		}
		for _, r := range c.Repositories {
			repositories[p.keptObjects(r)] = r
		}
	}
	for _, list := range slices.Collect(maps.Keys(needed)) {
		files, _ := p.loadFiles(list)
		for _, file := range files {
			needed[file.Sum] = true
		}
	}

	isIdle := true
	for _, name := range paths.Names(p.path(blobsFolder)) {
		switch info, err := os.Stat(p.blobPath(name)); {
		case err != nil:
		case needed[name]:
			size += info.Size()
		case now.Sub(info.ModTime()) > inUse:
			_ = os.RemoveAll(p.blobPath(name))
		default:
			isIdle = false
		}
	}

	for _, name := range paths.Names(p.path(objectsFolder)) {
		folder := p.path(objectsFolder, name)
		if r, isNeeded := repositories[folder]; isNeeded {
			size += p.sweepObjects(r, oldest, now)
		} else if isIdle {
			_ = os.RemoveAll(folder)
		}
	}
	if oldest.IsZero() && isIdle {
		_ = os.RemoveAll(p.folder)
	}
	return size
}

// sweepObjects deletes the object files that the repository had dropped before the oldest checkpoint was taken. It
// returns the size of those that take space of their own, being copies or the last link to a file.
func (p Project) sweepObjects(r Repository, oldest, now time.Time) (size int64) {
	kept := p.keptObjects(r)
	// This says when each file was first seen to be gone.
	stored := store.SharedValue[map[string]time.Time]("objects dropped from " + kept).About(kept)
	earlier, dropped := stored.Get(), map[string]time.Time{}

	_ = filepath.WalkDir(kept, func(path string, _ fs.DirEntry, _ error) error {
		info, err := os.Stat(path)
		if err != nil || info.IsDir() {
			return nil
		}

		name := paths.Display(kept, path)
		original, isGone := os.Stat(filepath.Join(r.Common, "objects", name))
		since, wasGone := earlier[name]
		switch {
		case isGone == nil && os.SameFile(info, original):
			return nil
		case isGone != nil && wasGone && since.Before(oldest):
			_ = os.Remove(path)
			return nil
		case isGone != nil && wasGone:
			dropped[name] = since
		case isGone != nil:
			dropped[name] = now
		}
		size += info.Size()
		return nil
	})

	_ = stored.Set(dropped) // Without the times, the files are only kept for longer.
	return size
}
