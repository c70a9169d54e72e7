package lock

import (
	"path/filepath"

	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/store"
)

// Memory is what this machine remembers about one lock, under ~/.sentinela: the last good copy, and a hash of the text
// that sentinela last wrote. Both are raw text and not JSON, because the hook compares the lock with its copy on every
// call, and because other versions of sentinela read the same files.
type Memory struct {
	path               string
	lastGood, approved store.Text
}

// MemoryOf returns the memory of the lock at path.
func MemoryOf(path string) Memory {
	path = filepath.Join(paths.Physical(filepath.Dir(path)), filepath.Base(path))
	project := filepath.Dir(filepath.Dir(path))
	return Memory{
		path:     path,
		lastGood: store.SharedText("last good " + path).About(project),
		approved: store.SharedText("approved " + path).About(project),
	}
}

// LastGood returns the text of the lock as it was last in force, or "". A damaged copy, such as the NUL bytes that a
// power cut can leave, counts as none.
func (m Memory) LastGood() string {
	text := m.lastGood.Get()
	if _, err := Parse(text); err != nil {
		return ""
	}
	return text
}

// IsLastGood reports whether text equals [Memory.LastGood], without loading the copy into memory.
func (m Memory) IsLastGood(text string) bool { return m.lastGood.Equals(text) }

// Keep makes text the last good copy. For a lock that was removed, pass "".
func (m Memory) Keep(text string) error {
	if m.IsLastGood(text) {
		return nil
	}
	NoteHistory(m.path)
	return m.lastGood.Set(text)
}

// Approve records that sentinela itself is about to write text, so that config-guard lets it take effect.
func (m Memory) Approve(text string) error { return m.approved.Set(store.Key(text)) }

// IsApproved reports whether text is what sentinela last wrote.
func (m Memory) IsApproved(text string) bool { return m.approved.Get() == store.Key(text) }
