package generator

import (
	"os"
	"path/filepath"
	"slices"

	"sentinela/generator/transaction"
	"sentinela/internal/sys/paths"
)

// No system replaces several files in one step, so a run that is killed may leave some replaced. While it writes, a
// mark stands in the backup that holds each file before and after, and from that the next run completes the write.
const unfinishedMark = "unfinished"

// markUnfinished marks the plan's backup or, for an undo, the one that it goes back to.
func (p *Plan) markUnfinished(backup string) error {
	if len(p.undoes) > 0 {
		backup = p.undoes[len(p.undoes)-1]
	}
	if backup == "" {
		return nil
	}
	return os.WriteFile(filepath.Join(backup, unfinishedMark), nil, 0o600)
}

// markFinished also clears away what runs that were killed have left.
func (t Target) markFinished() {
	for _, path := range t.files() {
		transaction.RemoveLeftovers(paths.Physical(path))
	}
	for _, backup := range t.marked() {
		_ = os.Remove(filepath.Join(backup, unfinishedMark))
	}
}

func (t Target) marked() []string {
	return slices.DeleteFunc(t.backups(), func(backup string) bool {
		return !exists(filepath.Join(backup, unfinishedMark))
	})
}

// unfinished returns the plan that completes a write which was cut short, or nil. There is none if the write had
// replaced no file yet, or if someone has edited one since: the files then count as they stand.
func (t Target) unfinished() *Plan {
	marked := t.marked()
	if len(marked) == 0 {
		return nil
	}

	written, _ := t.readBackup(marked[0])
	p := &Plan{Target: t, finishes: true}
	for _, change := range written {
		now, err := readFile(change.Path)
		if err != nil || !same(now, change.Before) && !same(now, change.After) {
			return nil
		}
		p.add(Change{Path: change.Path, Before: now, After: change.After, mode: change.mode})
	}

	if len(p.Changes) == 0 || len(p.unchanged) == 0 {
		return nil
	}
	return p
}

// isUnfinished first waits for a write that is still under way.
func (t Target) isUnfinished() bool {
	if len(t.marked()) == 0 {
		return false
	}
	if unlock, err := transaction.Lock(t.Settings); err == nil {
		defer unlock()
	}
	return t.unfinished() != nil
}

// Finish completes a write that a killed run left half done, and says so. Call it before planning a write.
func Finish(t Target) (notes []string, err error) {
	if len(t.marked()) == 0 {
		return nil, nil
	}
	unlock, err := transaction.Lock(t.Settings)
	if err != nil {
		return nil, err
	}
	defer unlock()

	p := t.unfinished()
	if p == nil {
		t.markFinished()
		return nil, nil
	}
	return []string{transaction.ErrUnfinished.Error() + ", and is now complete"}, p.write()
}
