package generator

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/generator/lockfile"
	"sentinela/generator/ownership"
	"sentinela/internal/client/settings"
	"sentinela/internal/lock"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/textfile"
)

// lockAfter returns the lock's new bytes, or nil if the manifest is empty. A byte-order mark, line endings and white
// space, which a checkout or an editor may change, do not count as drift.
func (d *draft) lockAfter(ledger ownership.Ledger) []byte {
	if d.own.IsEmpty() {
		return nil
	}

	before := strings.TrimPrefix(textfile.Decode(d.state.lock), "\uFEFF")
	file := lockfile.Encode(d.joined, d.withhold(ledger))
	lockfile.KeepOrder(file, lock.Salvage(before)[0])
	after := file.String()
	if slices.Equal(nonBlankLines(before), nonBlankLines(after)) {
		return d.state.lock
	}
	if strings.Contains(before, "\r\n") {
		after = strings.ReplaceAll(after, "\n", "\r\n")
	}
	return []byte(after)
}

// nonBlankLines returns the lines that are not blank, without trailing white space.
func nonBlankLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimRight(line, " \t\r\n"); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// readLock sets the lock in force. The last good copy stands in for a lock that is damaged, and for one that is missing
// although the entries need it.
func (s *State) readLock(needed bool) {
	file, err := lock.Parse(textfile.Decode(s.lock))
	if err == nil {
		err = checkLockedInstances(file)
	}
	if err != nil && s.lock != nil {
		s.LockError = s.lockError(err)
	}
	if err != nil && (needed || s.lock != nil) {
		file, err = lock.Parse(lock.MemoryOf(s.Lock).LastGood())
	}

	if err == nil {
		s.inForce = &file
		s.locked = lockfile.DecodeChecks(file)
	}
}

// checkLockedInstances finds damage that leaves a lock readable, as the hook does. An example is a rule that a merge
// left without its action.
func checkLockedInstances(file lock.File) error {
	checks := lockfile.DecodeChecks(file)
	for _, instance := range checks.Instances {
		if err := instance.Validate(); err != nil && checks.Unknown == nil {
			return fmt.Errorf("the lock is damaged: %s cannot work: %w", instance.ID(), err)
		}
	}
	return nil
}

// lockError places an error at its line of the lock, or else at the first line.
func (s *State) lockError(err error) error {
	fault := &FileError{Path: s.Lock, Name: s.Name(s.Lock), Line: 1, Column: 1, Err: err}
	if damage, placed := errors.AsType[*lock.Error](err); placed {
		fault.Line = damage.Line
		fault.Err = errors.New("the lock is damaged: " + damage.Problem)
	}
	return fault
}

// recorded returns all that can be learnt of the last apply. If the lock is damaged or missing, it combines what is
// left with a copy, so that ownership and pins survive.
func (s *State) recorded() lockfile.Contents {
	text := textfile.Decode(s.lock)
	if s.lock != nil && s.LockError == nil {
		return lockfile.Decode(*s.inForce)
	}

	sides := lock.Salvage(text)
	contents := lockfile.Decode(sides[0])
	switch {
	case len(sides) > 1: // Each side of a conflict is whole, and says more than a copy from before the merge.
		return contents.Union(lockfile.Decode(sides[1]))
	case len(s.oldEntries) > 0, s.manifest == nil && s.lock == nil && s.inForce == nil:
		return contents
	}
	return contents.Union(lockfile.Decode(s.copyOfLock()))
}

// copyOfLock returns the last good copy or, on a machine that has none, the committed lock. It may be empty.
func (s *State) copyOfLock() lock.File {
	text := lock.MemoryOf(s.Lock).LastGood()
	if text == "" && s.Scope == settings.Project && s.settings != nil {
		text = repo.Query(s.Project, nil, "cat-file", "blob", "HEAD:./.claude/"+filepath.Base(s.Lock)).Output
	}

	file, _ := lock.Parse(text)
	return file
}

// readablePart returns a lock whole or, if it is damaged, the sections that are left of it.
func readablePart(text string) lock.File {
	if file, err := lock.Parse(text); err == nil {
		return file
	}
	return lock.Salvage(text)[0]
}
