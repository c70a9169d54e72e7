package install

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"sentinela/generator/transaction"
	"sentinela/internal/sys/paths"
)

// movedAside is part of the name of a program that was replaced while it ran.
const movedAside = ".old-"

// WriteProgram replaces the executable at path in one step, even while it runs. The caller holds the lock for it.
func WriteProgram(path string, content io.Reader, modified time.Time) error {
	transaction.RemoveLeftovers(path)
	staged, err := transaction.Stage(path, content, 0o755)
	if err != nil {
		return err
	}

	// Staging keeps the mode of the file that is replaced, which may have lost its executable bits.
	err = errors.Join(os.Chmod(staged.Temporary, 0o755), os.Chtimes(staged.Temporary, modified, modified))
	if err != nil {
		return err
	}

	err = staged.Commit()
	if err == nil || runtime.GOOS != "windows" {
		return err
	}

	// Windows cannot replace a running program, but can rename it out of the way.
	if os.Rename(path, fmt.Sprint(path, movedAside, time.Now().UnixNano())) != nil {
		return err
	}
	return staged.Commit()
}

func copyProgram(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()

	info, err := source.Stat()
	if err != nil {
		return err
	}
	return WriteProgram(to, source, info.ModTime())
}

// isCopy compares size and time, which a copy keeps, so that a run does not have to read both programs.
func isCopy(source, installed string) bool {
	original, sourceErr := os.Stat(source)
	copied, copyErr := os.Stat(installed)
	if sourceErr != nil || copyErr != nil || !paths.IsExecutable(installed) {
		return false
	}

	return copied.Size() == original.Size() && copied.ModTime().Equal(original.ModTime())
}

// removeMovedAside deletes the programs that earlier runs renamed out of the way on Windows.
func removeMovedAside(bin string) {
	for _, name := range paths.Names(bin) {
		if strings.Contains(name, movedAside) {
			_ = os.Remove(filepath.Join(bin, name)) // This fails while the program still runs.
		}
	}
}
