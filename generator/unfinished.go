package generator

import (
	"os"
	"path/filepath"
	"slices"

	"sentinela/generator/transaction"
	"sentinela/internal/sys/paths"
)

// unfinishedMark is the name of an empty file that stands in a backup while its write is under way.
//
// No system replaces several files in one step, so a run that is killed may have replaced only some. The backup holds
// each file before and after, and from those the next run completes the write.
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

// markFinished removes the marks, and the temporary files that killed runs have left.
func (t Target) markFinished() {
	for _, path := range t.files() {
		transaction.RemoveLeftovers(paths.Physical(path))
	}
	for _, backup := range t.markedBackups() {
		_ = os.Remove(filepath.Join(backup, unfinishedMark))
	}
}

// markedBackups lists the backups whose write has not finished, newest first.
func (t Target) markedBackups() []string {
	return slices.DeleteFunc(t.backups(), func(backup string) bool {
		return !paths.Exists(filepath.Join(backup, unfinishedMark))
	})
}

// finishingPlan returns the plan that completes a write which was cut short, or nil. There is no such plan if the write
// had replaced no file yet, or if someone has edited a file since. The files then count as they stand.
func (t Target) finishingPlan() *Plan {
	marked := t.markedBackups()
	if len(marked) == 0 {
		return nil
	}

	p, err := t.planFromBackup(marked[0], func(written Change) []byte { return written.After })
	if err != nil || len(p.Changes) == 0 || len(p.unchanged) == 0 {
		return nil
	}
	p.finishes = true
	return p
}

// isUnfinished reports whether a write was cut short. It first waits for any write that is still under way.
func (t Target) isUnfinished() bool {
	if len(t.markedBackups()) == 0 {
		return false
	}
	if unlock, err := transaction.Lock(t.Settings); err == nil {
		defer unlock()
	}
	return t.finishingPlan() != nil
}

// Finish completes a write that a killed run left half done, and returns a note that says so. Call it before planning a
// write.
func Finish(t Target) (notes []string, err error) {
	if len(t.markedBackups()) == 0 {
		return nil, nil
	}
	unlock, err := transaction.Lock(t.Settings)
	if err != nil {
		return nil, err
	}
	defer unlock()

	p := t.finishingPlan()
	if p == nil {
		t.markFinished()
		return nil, nil
	}
	return []string{transaction.ErrUnfinished.Error() + ", and is now complete"}, p.write()
}
