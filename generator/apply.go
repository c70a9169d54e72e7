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
	"sentinela/recipes/hook/settings"
	"sentinela/recipes/lock"
)

// ErrChanged marks a plan that was refused because a file changed after it was made.
var ErrChanged = errors.New("changed after the plan was made")

// Apply installs the companions, backs the files up and replaces each in one step, the settings last.
// Notes are things that the user should hear about.
func (p *Plan) Apply() (notes []string, err error) {
	if err := p.checkSizes(); err != nil {
		return nil, err
	}
	if p.Installs {
		if notes, err = installCompanions(); err != nil {
			return nil, fmt.Errorf("installing the companions: %w\nNothing was written", err)
		}
	}
	if len(p.Changes) == 0 && !p.Installs {
		return notes, nil
	}
	unlock, err := recipes.Lock(p.Settings)
	if err != nil {
		return notes, err
	}
	defer unlock()

	// All that can fail for want of space or permission comes before the first rename.
	var replacements []replacement
	defer func() {
		for _, r := range replacements {
			_ = os.Remove(r.temporary) // gone already, if all went well
		}
	}()
	backup, err := p.prepare(&replacements)
	if err != nil {
		_ = os.RemoveAll(backup)
		return notes, fmt.Errorf("%w\nNothing was written", err)
	}
	for _, r := range replacements {
		if err := r.commit(); err != nil {
			return notes, fmt.Errorf("%w\nRun the command again to finish", err)
		}
	}
	for _, used := range p.undoes {
		err = errors.Join(err, os.RemoveAll(used))
	}
	return notes, errors.Join(err, p.keepLock(), p.pruneBackups())
}

func (p *Plan) prepare(replacements *[]replacement) (backup string, err error) {
	if err := p.verify(); err != nil {
		return "", err
	}
	for _, change := range p.Changes {
		r := replacement{path: recipes.RealPath(change.Path)}
		if change.After != nil {
			if r, err = stage(r.path, bytes.NewReader(change.After), change.mode); err != nil {
				return "", fmt.Errorf("cannot write %s: %w", p.Name(change.Path), err)
			}
		}
		*replacements = append(*replacements, r)
	}
	if p.undoes == nil {
		if backup, err = p.backUp(); err != nil {
			return backup, fmt.Errorf("cannot make a backup: %w", err)
		}
	}
	if err := p.approve(); err != nil {
		return backup, err
	}
	return backup, p.verify() // again, since other programs do not take our lock
}

// approve tells config-guard beforehand that what is written is ours, so that a running session takes it up.
func (p *Plan) approve() (err error) {
	if text, planned := p.textAfter(p.Settings); planned {
		err = recipes.Approve(p.Settings, text)
	}
	if text, _ := p.textAfter(p.Lock); text != "" {
		err = errors.Join(err, lock.MemoryOf(p.Lock).Approve(text))
	}
	return err
}

// keepLock saves the copy with which the hook goes on if the lock is damaged.
func (p *Plan) keepLock() error {
	text, planned := p.textAfter(p.Lock)
	if _, damage := lock.Parse(text); !planned || text != "" && damage != nil { // undo may bring a damaged one back
		return nil
	}
	return lock.MemoryOf(p.Lock).Keep(text)
}

// textAfter returns what a file will hold, if the plan has read it.
func (p *Plan) textAfter(path string) (text string, planned bool) {
	for _, change := range slices.Concat(p.Changes, p.unchanged) {
		if change.Path == path {
			return settings.Decode(change.After), true
		}
	}
	return "", false
}

func (p *Plan) verify() error {
	for _, change := range slices.Concat(p.unchanged, p.Changes) {
		now, err := readFile(change.Path)
		if err != nil {
			return err
		}
		if !same(now, change.Before) {
			return fmt.Errorf("%s %w; run the command again", p.Name(change.Path), ErrChanged)
		}
	}
	return nil
}

// replacement is a file's next content, ready beside it. Without a temporary, the file is to be deleted.
type replacement struct{ path, temporary string }

// stage writes content beside path with that file's mode, else the given one, else the usual one.
// The caller holds the lock for path.
func stage(path string, content io.Reader, mode fs.FileMode) (replacement, error) {
	dir, prefix := filepath.Dir(path), "."+filepath.Base(path)+".sentinela-"
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return replacement{}, err
	}
	siblings, _ := os.ReadDir(dir)
	for _, sibling := range siblings {
		if strings.HasPrefix(sibling.Name(), prefix) { // left by a run that was killed
			_ = os.Remove(filepath.Join(dir, sibling.Name()))
		}
	}
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	initial := fs.FileMode(0o666)
	if mode != 0 {
		initial = 0o600
	}
	file, err := os.OpenFile(filepath.Join(dir, prefix+rand.Text()[:8]), os.O_WRONLY|os.O_CREATE|os.O_EXCL, initial)
	if err != nil {
		return replacement{}, err
	}
	_, err = io.Copy(file, content)
	if err == nil && mode != 0 {
		err = file.Chmod(mode)
	}
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		_ = os.Remove(file.Name())
	}
	return replacement{path, file.Name()}, err
}

func (r replacement) commit() error {
	if r.temporary != "" {
		return os.Rename(r.temporary, r.path)
	}
	err := os.Remove(r.path)
	if dir := filepath.Dir(r.path); filepath.Base(dir) == ".claude" {
		_ = os.Remove(dir) // only if it is empty
	}
	return err
}
