// Package store keeps what hooks write: state under ~/.sentinela, and private files in the project.
package store

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"sentinela/recipes/internal/paths"
)

// HomeError says that sentinela cannot write its state, as on a read-only or full disk.
type HomeError struct {
	Dir   string // "" if the home folder is not known
	Cause error  // the system's reason
}

func (e *HomeError) Error() string {
	if e.Dir == "" {
		return "the home folder is not known; set HOME"
	}
	return fmt.Sprintf("cannot write to %s: %v; sentinela needs this folder to be writable, with free space",
		e.Dir, e.Cause)
}

func (e *HomeError) Unwrap() error { return e.Cause }

// homeError explains a failure to write under dir. It leaves out the file's name, which is a hash or a temporary one.
func homeError(dir string, err error) error {
	if err == nil {
		return nil
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	return &HomeError{Dir: dir, Cause: err}
}

// Home returns a path under ~/.sentinela.
func Home(elements ...string) (string, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return "", &HomeError{Cause: err}
	}
	return filepath.Join(home, ".sentinela", filepath.Join(elements...)), nil
}

// Key turns any text into a file name.
func Key(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}

// CheckHome returns a [HomeError] if hooks could not keep their state now. It leaves nothing behind.
func CheckHome() error {
	// Each is tried, since a run under sudo can leave just one of them to root.
	for _, name := range []string{".", locksFolder, sessionsFolder, notesFolder, "logs"} {
		dir, err := Home(name)
		if err != nil {
			return err
		}
		for !paths.Exists(dir) && dir != filepath.Dir(dir) {
			dir = filepath.Dir(dir)
		}

		probe, err := writeTemporary(dir, "probe")
		if err != nil {
			return homeError(dir, err)
		}
		_ = os.Remove(probe)
	}
	return nil
}

// writeTemporary writes an owner-only file with a new name in dir, and returns its path.
func writeTemporary(dir, text string) (string, error) {
	file, err := os.CreateTemp(dir, ".sentinela-*")
	if err != nil {
		return "", err
	}

	_, err = file.WriteString(text)
	if err := errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(file.Name())
		return "", err
	}
	return file.Name(), nil
}
