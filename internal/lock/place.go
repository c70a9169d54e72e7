package lock

import (
	"path/filepath"

	"sentinela/internal/client/settings"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/store"
)

// Path returns where a scope keeps its lock: beside its settings file.
func Path(scope settings.Scope, project string) string {
	return scope.File(project, "sentinela", ".lock")
}

// Memory is what this machine remembers of one lock, outside the project.
type Memory struct{ lastGood, approved store.Note }

// MemoryOf returns the memory of the lock at path.
func MemoryOf(path string) Memory {
	path = filepath.Join(paths.Physical(filepath.Dir(path)), filepath.Base(path))
	return Memory{
		lastGood: store.SharedNote("last good " + path),
		approved: store.SharedNote("approved " + path),
	}
}

// LastGood returns the text of the lock as it was last in force, or "".
func (m Memory) LastGood() string { return m.lastGood.Get() }

// IsLastGood reports whether text is that of [Memory.LastGood].
func (m Memory) IsLastGood(text string) bool { return m.lastGood.Holds(text) }

// Keep makes text the last good copy. For a lock that was removed, it is "".
func (m Memory) Keep(text string) error {
	if m.IsLastGood(text) {
		return nil
	}
	return m.lastGood.Set(text)
}

// Approve records that sentinela itself is about to write text, so that config-guard lets it take effect.
func (m Memory) Approve(text string) error { return m.approved.Set(store.Key(text)) }

// IsApproved reports whether text is what sentinela last wrote.
func (m Memory) IsApproved(text string) bool { return m.approved.Get() == store.Key(text) }
