package shell

import (
	"errors"
	"io/fs"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/shellwords"
)

const (
	maxDepth      = 32                 // of scripts, functions and evals inside one another
	maxText       = shellwords.MaxText // of a command line, and of any value
	maxList       = 64 << 20           // of the names that a search of the disk prints
	maxScript     = 256 << 10          // of a script file
	maxLibrary    = 32 << 10           // of a file that is sourced from outside the line's folder
	maxIterations = 2_000              // of one loop, unless lists of files are wanted

	baseSteps    = 200_000 // statements, expanded words and folders read
	stepsPerFile = 12      // more for each file found, so that the line may do something with each
	maxSteps     = 2_500_000
	maxTime      = 5 * time.Second
)

// budget bounds the work of a walk.
type budget struct {
	steps     int
	allowed   int
	began     time.Time
	nextClock int // the step at which to look at the time
}

func newBudget() budget { return budget{allowed: baseSteps, began: time.Now()} }

// spend counts work, and reports whether the walk may go on.
func (w *walker) spend(steps int) bool {
	const stepsPerLook = 1000
	w.steps += steps

	isLate := false
	if w.steps > w.nextClock {
		w.nextClock = w.steps + stepsPerLook
		isLate = time.Since(w.began) > maxTime
	}
	if isLate || w.steps > w.allowed {
		w.exhaust()
	}
	return w.allowed > 0
}

// exhaust ends the walk.
func (w *walker) exhaust() {
	w.allowed = 0
	w.gaps.Exhausted = true
}

// found raises the budget for files that the line may go on to use.
func (w *walker) found(files int) {
	if w.allowed > 0 {
		w.allowed = min(w.allowed+files*stepsPerFile, maxSteps)
	}
}

// textLimit is the length past which a value is not kept.
func (w *walker) textLimit() int {
	if w.searched {
		return maxList
	}
	return maxText
}

// tooLong stands for a value that is past the limit. If it may have been a list of files, the walk cannot go on.
func (w *walker) tooLong() string {
	if w.searched {
		w.exhaust()
	}
	return Unknown
}

func (w *walker) readDir(dir string) ([]fs.DirEntry, error) {
	if !w.spend(10) {
		return nil, fs.ErrNotExist
	}

	entries, err := w.visit.Disk.ReadDir(dir)
	if errors.Is(err, paths.ErrTooLarge) {
		w.exhaust()
	}
	w.found(len(entries))
	w.spend(len(entries) / 8)
	return entries, err
}

// parse returns nil for text that cannot be read, and notes the gap.
func (w *walker) parse(text string) *syntax.File {
	file, err := shellwords.Parse(text)
	if err == nil {
		return file
	}

	w.gaps.Unread = append(w.gaps.Unread, text)
	if errors.Is(err, shellwords.ErrPastLimits) {
		w.exhaust()
	}
	return nil
}
