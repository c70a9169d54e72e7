package generator

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"sentinela/generator/install"
	"sentinela/generator/migrate"
	"sentinela/generator/transaction"
	"sentinela/internal/client/settings"
	"sentinela/internal/lock"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/textfile"
	"sentinela/recipes/guards"
)

// ErrChanged marks a plan that was refused because a file changed after it was made.
var ErrChanged = errors.New("changed after the plan was made")

// Apply installs the hook program, backs the files up, and replaces all of them or none, the settings last. The notes
// are sentences for the user, such as that a newer hook program was kept.
func (p *Plan) Apply() (notes []string, err error) {
	if err := p.checkWritable(); err != nil {
		return nil, err
	}
	if p.Installs {
		notes, err = install.Hook()
		if err != nil {
			return nil, fmt.Errorf("installing the hook program: %w\nNothing was written", err)
		}
	}
	if len(p.Changes) == 0 && !p.Installs {
		return notes, nil
	}

	unlock, err := transaction.Lock(p.Settings)
	if err != nil {
		return notes, err
	}
	defer unlock()
	return notes, p.write()
}

// write replaces the files. The caller holds the lock for the settings file.
func (p *Plan) write() error {
	var t transaction.Transaction
	defer p.removeEmptyFolders()
	defer t.CleanUp()

	for _, change := range p.unchanged {
		if change.IsProgram {
			transaction.RemoveLeftovers(change.Path) // An export that was killed may have had other builds.
		}
	}

	// All that can fail for want of space or permission comes before the first rename.
	backup, err := p.prepare(&t)
	if err == nil {
		err = t.Commit()
	}
	// The backup and its mark must stay, since the next run completes the write from them.
	if errors.Is(err, transaction.ErrUnfinished) {
		return err
	}
	if err == nil || p.undoes != nil {
		p.markFinished()
	}
	if err != nil {
		_ = os.RemoveAll(backup)
		return fmt.Errorf("%w\nNothing was written", err)
	}

	for _, used := range p.undoes {
		err = errors.Join(err, removeBackup(used))
	}
	return errors.Join(err, p.saveLockCopy(), p.pruneBackups())
}

// removeEmptyFolders deletes the folders of a client, a policy or a build that were only there for the plan's files.
func (p *Plan) removeEmptyFolders() {
	for _, change := range p.Changes {
		for dir := filepath.Dir(change.Path); ; dir = filepath.Dir(dir) {
			isClients := filepath.Base(dir) == ".claude" || filepath.Base(dir) == ".codex"
			isOurs := isClients || p.IsPolicyFile(dir) || change.IsProgram && dir == filepath.Dir(change.Path)
			if !isOurs || paths.IsLink(dir) || os.Remove(dir) != nil { // A folder that still holds something stays.
				break
			}
		}
	}
}

// prepare stages the new files and backs up the old ones. It returns the backup's folder, if it made one.
func (p *Plan) prepare(t *transaction.Transaction) (backup string, err error) {
	if err := p.stage(t); err != nil {
		return "", err
	}

	if p.undoes == nil && !p.finishes {
		backup, err = p.backUp()
		if err != nil {
			return backup, fmt.Errorf("cannot make a backup: %w", err)
		}
	}
	if err := errors.Join(p.saveWithheld(), p.approve(), p.markUnfinished(backup)); err != nil {
		return backup, err
	}
	// The files are checked again, since other programs, the client among them, do not take sentinela's lock.
	return backup, p.Verify()
}

// stage checks the plan, and writes each new file beside the one that it will replace.
func (p *Plan) stage(t *transaction.Transaction) error {
	if err := p.Verify(); err != nil {
		return err
	}
	for _, change := range p.Changes {
		if err := t.Add(p.Name(change.Path), change.Path, change.Before, change.After, change.Mode); err != nil {
			return err
		}
	}
	return nil
}

// approve tells config-guard beforehand that sentinela makes this change, so that a running session accepts it.
func (p *Plan) approve() (err error) {
	if text, planned := p.textAfter(p.Settings); planned {
		err = guards.ApproveSettings(p.Settings, text)
	}
	if i := indexOfFile(p.Changes, p.Settings); i >= 0 {
		err = errors.Join(err, migrate.ApproveChange(p.Settings, textfile.Decode(p.Changes[i].Before)))
	}
	if local := settings.Local.Path(p.Project); p.IsPersonal(local) && indexOfFile(p.Changes, local) >= 0 {
		err = errors.Join(err, guards.ApproveSettings(local, p.finalText(local)))
	}
	if text, _ := p.textAfter(p.Lock); text != "" {
		err = errors.Join(err, lock.MemoryOf(p.Lock).Approve(text))
	}
	return err
}

// saveLockCopy saves the last good copy of the lock, which the hook falls back on if the lock is damaged.
func (p *Plan) saveLockCopy() error {
	text, planned := p.textAfter(p.Lock)
	_, damage := lock.Parse(text)
	isDamaged := text != "" && damage != nil // An undo may bring a damaged lock back.
	if !planned || isDamaged {
		return nil
	}
	return lock.MemoryOf(p.Lock).Keep(text)
}

// textAfter returns what a file will hold, if the plan has read it.
func (p *Plan) textAfter(path string) (text string, planned bool) {
	change, planned := p.fileAt(path)
	return textfile.Decode(change.After), planned
}

// Verify returns an error if the plan cannot be written: a file would be too large, or has changed since the plan read
// it, which is [ErrChanged]. [Plan.Apply] makes the same checks.
func (p *Plan) Verify() error {
	for _, change := range slices.Concat(p.unchanged, p.Changes) {
		now, err := change.Current()
		if err != nil {
			return err
		}
		if !same(now, change.Before) {
			return fmt.Errorf("%s %w; run the command again", p.Name(change.Path), ErrChanged)
		}
	}
	return p.checkWritable()
}
