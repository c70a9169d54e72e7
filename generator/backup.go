package generator

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"sentinela/generator/transaction"
	"sentinela/internal/entry"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/store"
	"sentinela/internal/sys/textfile"
)

const (
	backupVersion = 1
	keptBackups   = 20
	recordName    = "write.json"
)

// backupRecord describes one write. It is stored in a numbered folder under ~/.sentinela/backups, beside two copies of
// each file: NAME as it was, and NAME.new as it was written.
type backupRecord struct {
	Version int          `json:"version"`
	Time    time.Time    `json:"time"`
	Files   []backupFile `json:"files"`
}

// backupFile describes one file of a write.
type backupFile struct {
	Path    string      `json:"path"`
	Existed bool        `json:"existed"`
	Deleted bool        `json:"deleted"`
	Mode    fs.FileMode `json:"mode"`
	Sum     string      `json:"sum,omitempty"` // It covers both copies. Releases before 0.3.0 wrote none.
}

func sumOf(change Change) string {
	return fmt.Sprintf("%.8x%.8x", sha256.Sum256(change.Before), sha256.Sum256(change.After))
}

// isWhole reports whether the copies are as they were saved. Without a sum, it looks for what a power cut leaves: a
// file that is empty or all NUL bytes.
func (f backupFile) isWhole(copies Change) bool {
	isLost := func(data []byte) bool { return data != nil && len(bytes.Trim(data, "\x00")) == 0 }
	return f.Sum == sumOf(copies) || f.Sum == "" && !isLost(copies.Before) && !isLost(copies.After)
}

// writePrivate replaces a file that only the user may read, and waits until its content is on the disk. Nil content
// makes no file.
func writePrivate(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil || content == nil {
		return err
	}
	staged, err := transaction.Stage(path, content, 0o600)
	if err != nil {
		return err
	}
	return staged.Commit()
}

// backupDir returns the folder that holds the target's backups. Its name is a hash of the settings file's path.
func (t Target) backupDir() (string, error) {
	path := filepath.Join(paths.Physical(filepath.Dir(t.Settings)), filepath.Base(t.Settings))
	return store.Home("backups", fmt.Sprintf("%.8x", sha256.Sum256([]byte(path))))
}

// backups lists the target's backup folders, newest first.
func (t Target) backups() (dirs []string) {
	dir, _ := t.backupDir()
	for _, name := range slices.Backward(paths.Names(dir)) {
		if _, err := strconv.Atoi(name); err == nil {
			dirs = append(dirs, filepath.Join(dir, name))
		}
	}
	return dirs
}

// backUp saves the target's changing files in a new backup folder, and returns that folder. Other files, such as
// .git/info/exclude, are not saved.
func (p *Plan) backUp() (dir string, err error) {
	isOther := func(change Change) bool { return !slices.Contains(p.files(), change.Path) }
	saved := slices.DeleteFunc(slices.Clone(p.Changes), isOther)
	parent, err := p.backupDir()
	if err != nil || len(saved) == 0 {
		return "", err
	}
	number := 0
	if earlier := p.backups(); len(earlier) > 0 {
		number, _ = strconv.Atoi(filepath.Base(earlier[0]))
	}
	dir = filepath.Join(parent, fmt.Sprintf("%08d", number+1))

	r := backupRecord{Version: backupVersion, Time: time.Now().UTC()}
	for _, change := range saved {
		file := backupFile{Path: change.Path, Existed: change.Before != nil, Deleted: change.After == nil}
		file.Sum = sumOf(change)
		if info, err := os.Stat(change.Path); err == nil {
			file.Mode = info.Mode().Perm()
		}
		r.Files = append(r.Files, file)

		name := filepath.Join(dir, filepath.Base(change.Path))
		if err := cmp.Or(writePrivate(name, change.Before), writePrivate(name+".new", change.After)); err != nil {
			return dir, err
		}
	}
	// The record comes last, so a folder without a whole record is from a killed run, and is skipped.
	encoded, _ := json.Marshal(r)
	return dir, writePrivate(filepath.Join(dir, recordName), encoded)
}

// pruneBackups deletes all but the newest backups.
func (t Target) pruneBackups() (err error) {
	dirs := t.backups()
	for _, dir := range dirs[min(len(dirs), keptBackups):] {
		err = errors.Join(err, removeBackup(dir))
	}
	return err
}

// removeBackup deletes the record first, so that a run which is killed leaves a folder that readers skip.
func removeBackup(dir string) error {
	_ = os.Remove(filepath.Join(dir, recordName))
	// On Windows, RemoveAll deletes files by a call that not every file system has.
	for _, name := range paths.Names(dir) {
		_ = os.Remove(filepath.Join(dir, name))
	}
	return os.RemoveAll(dir)
}

// readBackup returns the changes of one write, or none if its folder is incomplete.
func (t Target) readBackup(dir string) (changes []Change, err error) {
	var r backupRecord
	if data, _ := os.ReadFile(filepath.Join(dir, recordName)); json.Unmarshal(data, &r) != nil {
		return nil, nil // No file was replaced before the record was whole.
	}
	if r.Version > backupVersion {
		return nil, fmt.Errorf("the backup in %s is from a newer sentinela; upgrade this one", dir)
	}
	for _, file := range r.Files {
		// The path is rebuilt from the target, so a record cannot direct a write to any other folder.
		name := filepath.Base(file.Path)
		change := Change{Path: filepath.Join(filepath.Dir(t.Settings), name), Mode: file.Mode}
		if name == codexHooksName {
			change.Path = t.CodexHooks()
		}
		if file.Existed {
			change.Before, err = os.ReadFile(filepath.Join(dir, name))
		}
		if err == nil && !file.Deleted {
			change.After, err = os.ReadFile(filepath.Join(dir, name+".new"))
		}
		if err == nil && !file.isWhole(change) {
			err = fmt.Errorf("its copy of %s is not as it was saved", name)
		}
		if err != nil {
			return nil, fmt.Errorf("the backup in %s is damaged; delete that folder to go further back: %w", dir, err)
		}
		changes = append(changes, change)
	}
	return changes, nil
}

// holdsEntries reports whether a file's bytes name the folder of the hook program, as all of sentinela's entries do.
func holdsEntries(data []byte) bool {
	return strings.Contains(textfile.Decode(data), entry.Folder)
}

// beforeFirstEntries returns a file as it was before sentinela's entries went in, or nil if no backup has that.
func (t Target) beforeFirstEntries(path string) []byte {
	for _, dir := range t.backups() {
		changes, _ := t.readBackup(dir)
		for _, change := range changes {
			if change.Path == path && !holdsEntries(change.Before) {
				return change.Before
			}
		}
	}
	return nil
}

// planFromBackup plans to take each file of a write to one side of it. It refuses a file that is at neither side.
func (t Target) planFromBackup(dir string, side func(written Change) []byte) (*Plan, error) {
	written, err := t.readBackup(dir)
	if err != nil {
		return nil, err
	}

	p := &Plan{Target: t}
	for _, change := range written {
		now, err := readFile(change.Path)
		if err != nil {
			return nil, err
		}
		if name := t.Name(change.Path); !same(now, change.After) && !same(now, change.Before) {
			return nil, fmt.Errorf("%s was edited after sentinela wrote it, and undo would lose this:\n\n%s\n"+
				"Nothing was written. The earlier files are in %s",
				name, Change{Before: change.After, After: now}.diff(name), t.Name(dir))
		}
		if now != nil {
			change.Mode = 0 // The file keeps the mode that it has now, which may be stricter.
		}
		p.Add(Change{Path: change.Path, Before: now, After: side(change), Mode: change.Mode})
	}
	return p, nil
}

// Undo plans to put back what the last write replaced. It refuses if that would lose a later edit.
func Undo(t Target) (*Plan, error) {
	if _, err := t.backupDir(); err != nil {
		return nil, err
	}

	var used []string
	for _, dir := range t.backups() {
		p, err := t.planFromBackup(dir, func(written Change) []byte { return written.Before })
		if err != nil {
			return nil, err
		}
		used = append(used, dir)

		// A write that never landed, or that was undone by hand, is skipped for the one before it.
		if len(p.Changes) > 0 {
			settings, _ := p.fileAt(t.Settings)
			p.Installs = holdsEntries(settings.After)
			p.undoes = used
			p.planCopies()
			return p, p.refusal
		}
	}
	return nil, fmt.Errorf("nothing to undo: sentinela has no earlier write of %s on this machine", t.Name(t.Settings))
}
