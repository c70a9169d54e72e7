package store

import (
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/robustio"

	"sentinela/internal/sys/paths"
)

const (
	sessionsFolder = "sessions"
	sharedFolder   = "notes"
)

// Text is a piece of raw text that outlives one hook call, in a file of its own. Use a [Value] instead, unless the
// exact bytes of the file matter, as they do for the last good copy of a lock.
type Text struct {
	path    string // It is "" if the home folder is not known.
	subject string // It is the folder that the text is about, if the text must last as long as that folder.
}

// sessionText returns a text that lasts as long as a session of the client.
func sessionText(session, name string) Text {
	path, _ := Home(sessionsFolder, Key(session), Key(name))
	return Text{path: path}
}

// SharedText returns a text that all sessions see.
func SharedText(name string) Text {
	path, _ := Home(sharedFolder, Key(name))
	return Text{path: path}
}

// About returns the same text, which once it is set does not expire while the folder exists.
func (t Text) About(folder string) Text { return Text{path: t.path, subject: folder} }

// Get returns the text, or "" if there is none or it cannot be read.
func (t Text) Get() string {
	markUsed(t.path)
	data, _ := robustio.ReadFile(t.path)
	return string(data)
}

// Equals reports whether the stored text is exactly text. Every hook call asks this of the lock, so the file is read in
// chunks, which costs far less than the memory for all of it.
func (t Text) Equals(text string) bool {
	file, err := os.Open(t.path)
	if err != nil {
		return text == ""
	}
	defer file.Close()
	markUsed(t.path)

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

// Set replaces the text as [Replace] does. Any error is a [HomeError]. A session's first write also clears away old
// state.
func (t Text) Set(text string) error {
	if t.path == "" {
		return &HomeError{}
	}
	if !paths.Exists(filepath.Dir(t.path)) {
		forgetOldState()
	}

	err := Replace(t.path, text, 0o600)
	if t.subject != "" {
		_ = os.WriteFile(t.path+subjectEnding, []byte(t.subject), 0o600) // Without it, only use keeps the text.
	}

	// The message names ~/.sentinela and not the session's folder, so that it is the same in every session.
	home, _ := Home()
	return homeError(home, err)
}

// Replace writes a file in one step: a reader sees the old text or the new one, and a failure keeps the old one. It
// creates the missing folders, owner-only.
func Replace(path, text string, mode os.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	// Windows refuses the rename while another process reads the file, so robustio tries again.
	rename := func(temporary string) error { return robustio.Rename(temporary, path) }
	return WriteAside(TemporaryIn(filepath.Dir(path)), strings.NewReader(text), mode, rename)
}

// TemporaryIn returns a path in dir that no other process uses. It creates nothing.
func TemporaryIn(dir string) string {
	return filepath.Join(dir, ".sentinela-"+strconv.FormatUint(rand.Uint64(), 36))
}

// WriteAside copies content to a new file at the path temporary, and then has that file moved into place. If either
// step fails, it removes the file.
func WriteAside(temporary string, content io.Reader, mode os.FileMode, moveIntoPlace func(string) error) error {
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer os.Remove(temporary)

	_, err = io.Copy(file, content)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return moveIntoPlace(temporary)
}
