// Package store keeps what hooks write: state under ~/.sentinela, and private files in the project.
//
// Each hook call is a short process, and several may run at once, so all state is in files. A [Value] is a small typed
// piece of state, for one session or for all, which is replaced in one step. [Append] and [Records] write and read
// rotating logs of JSON lines. A [Folder] holds files that only their owner can read and that git ignores. [Lock] makes
// processes take turns.
//
// The home folder may be unknown, read-only or full. Reading then gives the zero value, and writing state gives a
// [HomeError], which tells the user what to repair.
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
	Dir   string // It is "" if the home folder is not known.
	Cause error  // It is the operating system's error.
}

func (e *HomeError) Error() string {
	if e.Dir == "" {
		return "the home folder is not known; set HOME"
	}
	return fmt.Sprintf("cannot write to %s: %v; sentinela needs this folder to be writable, with free space",
		e.Dir, e.Cause)
}

func (e *HomeError) Unwrap() error { return e.Cause }

// homeError explains a failure to write under dir, or returns nil for a nil error. It leaves out the file's name, which
// is a hash or a temporary name, and so means nothing to the user.
func homeError(dir string, err error) error {
	if err == nil {
		return nil
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	return &HomeError{Dir: dir, Cause: err}
}

// Home returns a path under ~/.sentinela, or a [HomeError] if the home folder is not known. It creates nothing.
func Home(elements ...string) (string, error) {
	home := paths.Home()
	if home == "" {
		return "", &HomeError{}
	}
	return filepath.Join(home, homeName, filepath.Join(elements...)), nil
}

// Homes returns each folder that a shell may mean by ~/.sentinela. The first is [Home], and only that one holds state.
// On Windows there is a second if Git Bash's ~ differs from PowerShell's, which is USERPROFILE.
func Homes() ([]string, error) {
	home, err := Home()
	if err != nil {
		return nil, err
	}

	other := gitBashHome()
	differs := runtime.GOOS == "windows" && !strings.EqualFold(other, filepath.Dir(home))
	if differs && filepath.IsAbs(other) && paths.IsDir(other) {
		return []string{home, filepath.Join(other, homeName)}, nil
	}
	return []string{home}, nil
}

// gitBashHome returns HOME or, as Git for Windows does without one, the home folder of the user's account.
func gitBashHome() string {
	if home := os.Getenv("HOME"); home != "" {
		return filepath.Clean(paths.Join(".", home))
	}

	home := filepath.Clean(os.Getenv("HOMEDRIVE") + os.Getenv("HOMEPATH"))
	if paths.Inside(os.Getenv("SystemRoot"), home) { // Some elevated shells have their home in the system folder.
		return ""
	}
	return home
}

// Key returns a short hash of any text, which is safe as a file name.
func Key(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}

// CheckHome returns a [HomeError] if hooks could not keep their state now. It leaves nothing behind.
func CheckHome() error {
	// Each folder is tried, because a run under sudo can leave just one of them owned by root.
	for _, name := range []string{".", locksFolder, sessionsFolder, sharedFolder, "logs"} {
		dir, err := Home(name)
		if err != nil {
			return err
		}
		for !paths.Exists(dir) && dir != filepath.Dir(dir) {
			dir = filepath.Dir(dir)
		}

		probe := filepath.Join(dir, ".sentinela-probe")
		if err := Replace(probe, "probe", 0o600); err != nil {
			return homeError(dir, err)
		}
		_ = os.Remove(probe)
	}
	return nil
}
