package lock

import (
	"path/filepath"

	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/store"
)

// Scope is one of the client's three settings files, each of which has a lock of its own.
type Scope string

// The scopes.
const (
	Project Scope = "project"
	Local   Scope = "local"
	User    Scope = "user"
)

// Path returns where a scope keeps its lock.
func Path(scope Scope, project string) string {
	switch scope {
	case User:
		return filepath.Join(paths.ClientFolder(), "sentinela.lock")
	case Local:
		return filepath.Join(project, ".claude", "sentinela.local.lock")
	}
	return filepath.Join(project, ".claude", "sentinela.lock")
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
