// Package store keeps what hooks write: state under ~/.sentinela, and private files in the project.
package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Home returns a path under ~/.sentinela.
func Home(elements ...string) (string, error) {
	home, err := os.UserHomeDir()
	return filepath.Join(append([]string{home, ".sentinela"}, elements...)...), err
}

// Key turns any text into a file name.
func Key(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}

func makeDir(elements ...string) (string, error) {
	dir, err := Home(elements...)
	if err != nil {
		return "", err
	}
	return dir, os.MkdirAll(dir, 0o700)
}

// Lock takes the lock with this name, which the system releases if the process dies.
func Lock(name string, shared bool, wait time.Duration) (unlock func(), err error) {
	dir, err := makeDir("locks")
	if err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, Key(name)))
	try := lock.TryLockContext
	if shared {
		try = lock.TryRLockContext
	}
	ctx, cancel := context.WithTimeout(context.Background(), wait)
	defer cancel()
	if _, err := try(ctx, 5*time.Millisecond); err != nil {
		return nil, fmt.Errorf("waiting for another sentinela to finish with %s: %w", name, err)
	}
	return func() { _ = lock.Close() }, nil
}

// Note is a small value that outlives one hook call.
type Note struct{ path string }

// SessionNote returns a note that lasts as long as a client session.
func SessionNote(session, name string) Note {
	path, _ := Home("sessions", Key(session), Key(name))
	return Note{path}
}

// SharedNote returns a note that all sessions see.
func SharedNote(name string) Note {
	path, _ := Home("notes", Key(name))
	return Note{path}
}

// Get returns the note's text, or "".
func (n Note) Get() string {
	data, _ := os.ReadFile(n.path)
	return string(data)
}

// Set replaces the note's text.
func (n Note) Set(text string) error {
	dir := filepath.Dir(n.path)
	if !filepath.IsAbs(dir) {
		return errors.New("the home folder is not known; set HOME")
	}
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		forgetOldSessions()
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
	}
	return os.WriteFile(n.path, []byte(text), 0o600)
}

func forgetOldSessions() {
	const keep = 30 * 24 * time.Hour
	dir, _ := Home("sessions")
	sessions, _ := os.ReadDir(dir)
	for _, session := range sessions {
		if info, err := session.Info(); err == nil && time.Since(info.ModTime()) > keep {
			_ = os.RemoveAll(filepath.Join(dir, session.Name()))
		}
	}
}
