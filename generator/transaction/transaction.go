// Package transaction replaces files so that a failure or a kill never leaves one half written.
//
// New content is first staged beside its file, which is the step that can fail for want of space or permission. Only
// then is it renamed into place.
package transaction

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/store"
)

// ErrUnfinished marks files of which a write replaced only some.
var ErrUnfinished = errors.New("an earlier write of the manifest, the lock and the settings was cut short")

// Lock waits for other sentinela processes to finish with the file at path.
func Lock(path string) (unlock func(), err error) {
	return store.RequireLock(paths.Physical(path), 30*time.Second)
}

// Transaction replaces several files, or none of them.
type Transaction struct{ steps []step }

// step holds a file's next content and its present one, both ready beside it, so that going back needs no free space.
type step struct {
	name          string
	forward, back Replacement
}

// Add stages the change of the file at path, which messages call name. Nil content stands for a file that does not
// exist. The mode is for a new file, and 0 stands for the usual one.
func (t *Transaction) Add(name, path string, before, after []byte, mode fs.FileMode) error {
	path = paths.Physical(path)
	RemoveLeftovers(path)

	forward, err := Stage(path, after, mode)
	var back Replacement
	if err == nil {
		back, err = Stage(path, before, mode)
	}

	t.steps = append(t.steps, step{name, forward, back})
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", name, err)
	}
	return nil
}

// Commit replaces the files in order. If one cannot be, it puts the earlier ones back; failing that too, its error is
// [ErrUnfinished].
func (t *Transaction) Commit() error {
	for i, s := range t.steps {
		err := s.forward.Commit()
		if err == nil {
			continue
		}

		err = fmt.Errorf("cannot replace %s: %w. If it is mounted by itself, mount its folder instead", s.name, err)
		for _, done := range slices.Backward(t.steps[:i]) {
			if stuck := done.back.Commit(); stuck != nil {
				return fmt.Errorf("%w\n%w, since %s could not be put back; run the command again",
					err, ErrUnfinished, done.name)
			}
		}
		return err
	}
	return nil
}

// CleanUp deletes what was staged and not used.
func (t *Transaction) CleanUp() {
	for _, s := range t.steps {
		_ = os.Remove(s.forward.Temporary)
		_ = os.Remove(s.back.Temporary)
	}
}

// Replacement is a file's next content, staged beside the file. If Temporary is "", the file is to be deleted.
type Replacement struct{ Path, Temporary string }

// Commit puts the content in place, or deletes the file.
func (r Replacement) Commit() error {
	if r.Temporary == "" {
		return os.Remove(r.Path)
	}
	err := os.Rename(r.Temporary, r.Path)
	if err == nil || runtime.GOOS != "windows" || filepath.Ext(r.Path) != ".exe" {
		return err
	}

	// Windows cannot replace a running program, but can rename it out of the way.
	if os.Rename(r.Path, fmt.Sprint(r.Path, MovedAside, time.Now().UnixNano())) != nil {
		return err
	}
	return os.Rename(r.Temporary, r.Path)
}

// MovedAside is part of the name of a program that was replaced while it ran.
const MovedAside = ".old-"

func temporaryPrefix(path string) string { return "." + filepath.Base(path) + ".sentinela-" }

// RemoveLeftovers deletes what a run that was killed had staged for path. The caller holds the lock for it.
func RemoveLeftovers(path string) {
	for _, sibling := range paths.Names(filepath.Dir(path)) {
		if strings.HasPrefix(sibling, temporaryPrefix(path)) {
			_ = os.Remove(filepath.Join(filepath.Dir(path), sibling))
		}
	}
}

// Stage writes content beside path with that file's mode, else the given one, else the usual one. A given mode with
// executable bits comes first, since the file that is replaced may have lost them. Nil content stages a deletion.
func Stage(path string, content []byte, mode fs.FileMode) (Replacement, error) {
	r := Replacement{Path: path}
	if content == nil {
		return r, nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return r, err
	}

	if info, err := os.Stat(path); err == nil && mode&0o111 == 0 {
		mode = info.Mode().Perm()
	}
	// A file with a mode of its own stays private until it is written, since it may hold credentials.
	initial := fs.FileMode(0o666)
	if mode != 0 {
		initial = 0o600
	}

	r.Temporary = filepath.Join(filepath.Dir(path), temporaryPrefix(path)+rand.Text()[:8])
	file, err := os.OpenFile(r.Temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, initial)
	if err != nil {
		return r, err
	}

	_, err = file.Write(content)
	if err == nil && mode != 0 {
		err = file.Chmod(mode)
	}

	err = errors.Join(err, file.Sync(), file.Close())
	if err != nil {
		_ = os.Remove(r.Temporary)
	}
	return r, err
}
