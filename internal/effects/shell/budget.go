package shell

import (
	"errors"
	"io/fs"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/shellwords"
)

const (
	maxDepth      = 32                 // This limits scripts, functions and evals inside one another.
	maxText       = shellwords.MaxText // This limits the bytes in a command line, and in any value.
	maxList       = 64 << 20           // This limits the bytes of the names that a search of the disk prints.
	maxScript     = 256 << 10          // This limits the bytes in a script file.
	maxLibrary    = 32 << 10           // This limits a file that is sourced from outside the line's folder.
	maxIterations = 2_000              // This limits one loop, unless the visitor wants lists of files.

	baseSteps    = 200_000 // Statements, expanded words and folders read all cost steps.
	stepsPerFile = 12      // Each file found adds this many, so that the line may do something with it.
	maxSteps     = 2_500_000
	maxTime      = 5 * time.Second
)

// budget bounds the work of a walk, so that no line can take the hook past its deadline.
type budget struct {
	steps   int
	allowed int // This is 0 once the walk has been ended.
	began   time.Time
}

// spend counts work, and reports whether the walk may go on.
func (w *walker) spend(steps int) bool {
	w.steps += steps
	if w.steps > w.allowed || steps > 0 && time.Since(w.began) > maxTime {
		w.exhaust()
	}
	return w.allowed > 0
}

// exhaust ends the walk, and records that the rest of the line was not followed.
func (w *walker) exhaust() {
	w.allowed = 0
	w.gaps.Exhausted = true
}

// allowForFiles raises the budget for files that the line may go on to use.
func (w *walker) allowForFiles(files int) {
	if w.allowed > 0 {
		w.allowed = min(w.allowed+files*stepsPerFile, maxSteps)
	}
}

// textLimit returns the length past which a value is not kept. It is greater once values may be lists of files.
func (w *walker) textLimit() int {
	if w.searched {
		return maxList
	}
	return maxText
}

// tooLong returns the replacement for a value that is past the limit. If the value may have been a list of files, it
// also ends the walk, since the files that later commands use can no longer be named.
func (w *walker) tooLong() string {
	if w.searched {
		w.exhaust()
	}
	return Unknown
}

// readDir reads a folder if the budget allows. A folder that is too large to read ends the walk.
func (w *walker) readDir(dir string) ([]fs.DirEntry, error) {
	if !w.spend(10) {
		return nil, fs.ErrNotExist
	}

	entries, err := w.visit.Disk.ReadDir(dir)
	w.allowForFiles(len(entries))
	w.spend(len(entries) / 8)
	if errors.Is(err, paths.ErrTooLarge) {
		w.exhaust()
	}
	return entries, err
}

// parse parses a script. If the script cannot be parsed, it records the gap and returns nil.
func (w *walker) parse(text string) *syntax.File {
	// Bash's grammar serves for zsh, except that it takes the "!" of "echo x >! file" for the name of the file.
	if w.inZsh && (strings.Contains(text, ">!") || strings.Contains(text, ">&!") || strings.Contains(text, ">>|")) {
		if file, err := shellwords.ParseAs(syntax.LangZsh, text); err == nil {
			return file
		}
	}

	file, err := shellwords.Parse(text)
	if err == nil {
		return file
	}

	w.gaps.Unparsed = append(w.gaps.Unparsed, text)
	if errors.Is(err, shellwords.ErrTooComplex) {
		w.exhaust()
	}
	return nil
}
