package generator

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/recipes"
)

// transaction replaces several files, or none of them.
type transaction struct{ steps []step }

// step holds a file's next content and its present one, both ready beside it, so that going back needs no free space.
type step struct {
	name          string
	forward, back replacement
}

func (t *transaction) add(name string, change Change) error {
	path := recipes.RealPath(change.Path)
	removeLeftovers(path)

	forward, err := stageBytes(path, change.After, change.mode)
	var back replacement
	if err == nil {
		back, err = stageBytes(path, change.Before, change.mode)
	}

	t.steps = append(t.steps, step{name, forward, back})
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", name, err)
	}
	return nil
}

// commit replaces the files in order. If one cannot be, it puts the earlier ones back; failing that too, its error is
// [ErrUnfinished].
func (t *transaction) commit() error {
	for i, s := range t.steps {
		err := s.forward.commit()
		if err == nil {
			continue
		}

		err = fmt.Errorf("cannot replace %s: %w. If it is mounted by itself, mount its folder instead", s.name, err)
		for _, done := range slices.Backward(t.steps[:i]) {
			if stuck := done.back.commit(); stuck != nil {
				return fmt.Errorf("%w\n%w, since %s could not be put back; run the command again",
					err, ErrUnfinished, done.name)
			}
		}
		return err
	}
	return nil
}

func (t *transaction) cleanUp() {
	for _, s := range t.steps {
		_ = os.Remove(s.forward.temporary)
		_ = os.Remove(s.back.temporary)
	}

	// A client's folder that holds nothing now was made for these files.
	for _, s := range t.steps {
		if dir := filepath.Dir(s.forward.path); slices.Contains([]string{".claude", ".codex"}, filepath.Base(dir)) {
			_ = os.Remove(dir)
		}
	}
}

// replacement is a file's next content, ready beside it. Without a temporary, the file is to be deleted.
type replacement struct{ path, temporary string }

func (r replacement) commit() error {
	if r.temporary == "" {
		return os.Remove(r.path)
	}
	return os.Rename(r.temporary, r.path)
}

func temporaryPrefix(path string) string { return "." + filepath.Base(path) + ".sentinela-" }

// removeLeftovers deletes what a run that was killed had staged for path. The caller holds the lock for it.
func removeLeftovers(path string) {
	siblings, _ := os.ReadDir(filepath.Dir(path))
	for _, sibling := range siblings {
		if strings.HasPrefix(sibling.Name(), temporaryPrefix(path)) {
			_ = os.Remove(filepath.Join(filepath.Dir(path), sibling.Name()))
		}
	}
}

func stageBytes(path string, content []byte, mode fs.FileMode) (replacement, error) {
	if content == nil {
		return replacement{path: path}, nil
	}
	return stage(path, bytes.NewReader(content), mode)
}

// stage writes content beside path with that file's mode, else the given one, else the usual one.
func stage(path string, content io.Reader, mode fs.FileMode) (replacement, error) {
	r := replacement{path: path}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return r, err
	}

	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	initial := fs.FileMode(0o666)
	if mode != 0 {
		initial = 0o600
	}

	r.temporary = filepath.Join(filepath.Dir(path), temporaryPrefix(path)+rand.Text()[:8])
	file, err := os.OpenFile(r.temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, initial)
	if err != nil {
		return r, err
	}

	_, err = io.Copy(file, content)
	if err == nil && mode != 0 {
		err = file.Chmod(mode)
	}

	err = errors.Join(err, file.Sync(), file.Close())
	if err != nil {
		_ = os.Remove(r.temporary)
	}
	return r, err
}
