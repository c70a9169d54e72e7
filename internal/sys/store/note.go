package store

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/rogpeppe/go-internal/robustio"

	"sentinela/internal/sys/paths"
)

const (
	sessionsFolder = "sessions"
	notesFolder    = "notes"
)

// Note is a small value that outlives one hook call.
type Note struct {
	path string // "" if the home folder is not known
}

// SessionNote returns a note that lasts as long as a client session.
func SessionNote(session, name string) Note {
	path, _ := Home(sessionsFolder, Key(session), Key(name))
	return Note{path}
}

// SharedNote returns a note that all sessions see.
func SharedNote(name string) Note {
	path, _ := Home(notesFolder, Key(name))
	return Note{path}
}

// Get returns the note's text, or "".
func (n Note) Get() string {
	data, _ := robustio.ReadFile(n.path)
	return string(data)
}

// Holds reports whether the note's text is exactly this. It spares a large note the memory that [Note.Get] takes.
func (n Note) Holds(text string) bool {
	file, err := os.Open(n.path)
	if err != nil {
		return text == ""
	}
	defer file.Close()

	chunk := make([]byte, min(len(text)+1, 8<<10))
	for {
		size, err := file.Read(chunk)
		if size > len(text) || string(chunk[:size]) != text[:size] {
			return false
		}
		text = text[size:]
		if err != nil {
			return errors.Is(err, io.EOF) && text == ""
		}
	}
}

// Set replaces the note's text in one step: a reader sees the old text or the new, and a failure keeps the old.
// Its error is a [HomeError].
func (n Note) Set(text string) error {
	if n.path == "" {
		return &HomeError{}
	}

	// The message names the same folder in every session.
	home, _ := Home()
	return homeError(home, n.replace(text))
}

func (n Note) replace(text string) error {
	dir := filepath.Dir(n.path)
	if !paths.Exists(dir) {
		forgetOldSessions()
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
	}

	temporary, err := writeTemporary(dir, text)
	if err != nil {
		return err
	}
	if err := robustio.Rename(temporary, n.path); err != nil { // Windows refuses while the note is being read
		_ = os.Remove(temporary)
		return err
	}
	return nil
}

func forgetOldSessions() {
	const keep = 30 * 24 * time.Hour

	dir, _ := Home(sessionsFolder)
	sessions, _ := os.ReadDir(dir)
	for _, session := range sessions {
		if info, err := session.Info(); err == nil && time.Since(info.ModTime()) > keep {
			_ = os.RemoveAll(filepath.Join(dir, session.Name()))
		}
	}
}
