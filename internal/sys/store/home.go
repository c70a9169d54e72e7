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
	"runtime"
	"strings"

	"sentinela/internal/sys/paths"
)

const homeName = ".sentinela"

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
	home := paths.Home()
	if home == "" {
		return "", &HomeError{}
	}
	return filepath.Join(home, homeName, filepath.Join(elements...)), nil
}

// Homes returns each folder that a shell may mean by ~/.sentinela. The first is [Home], and only it holds state.
// There is a second on Windows if Git Bash's ~ is not USERPROFILE, which is PowerShell's.
func Homes() ([]string, error) {
	home, err := Home()
	if err != nil {
		return nil, err
	}
	if runtime.GOOS != "windows" {
		return []string{home}, nil
	}

	other := gitBashHome()
	if !filepath.IsAbs(other) || !paths.IsDir(other) || strings.EqualFold(other, filepath.Dir(home)) {
		return []string{home}, nil
	}
	return []string{home, filepath.Join(other, homeName)}, nil
}

// gitBashHome returns HOME or, as Git for Windows does without one, the home folder of the user's account.
func gitBashHome() string {
	if home := os.Getenv("HOME"); home != "" {
		return filepath.Clean(paths.Join(".", home))
	}

	home := filepath.Clean(os.Getenv("HOMEDRIVE") + os.Getenv("HOMEPATH"))
	if paths.Inside(os.Getenv("SystemRoot"), home) { // as it is in some elevated shells
		return ""
	}
	return home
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
