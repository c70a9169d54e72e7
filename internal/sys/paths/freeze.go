package paths

import (
	"strings"
	"sync"
	"sync/atomic"
)

// maxAnswers bounds what a frozen process remembers. Past it, the memory starts again.
const maxAnswers = 20_000

type question struct{ kind, subject string }

type answers struct {
	mutex sync.Mutex
	known map[question]any
}

var frozen atomic.Pointer[answers]

// Freeze takes the file system not to change until thaw is called, so that each question about it is asked once.
// It is for a process that judges many calls by the same files and writes none.
func Freeze() (thaw func()) {
	frozen.Store(&answers{known: map[question]any{}})
	return func() { frozen.Store(nil) }
}

// Remembered returns the answer to one kind of question about a path or the like: afresh, unless the process is frozen.
func Remembered[T any](kind, subject string, answer func() T) T {
	memory := frozen.Load()
	if memory == nil {
		return answer()
	}

	memory.mutex.Lock()
	known, found := memory.known[question{kind, subject}]
	memory.mutex.Unlock()
	if found {
		return known.(T)
	}

	fresh := answer()
	memory.mutex.Lock()
	defer memory.mutex.Unlock()

	if len(memory.known) >= maxAnswers {
		clear(memory.known)
	}
	memory.known[question{kind, strings.Clone(subject)}] = fresh // the subject may be part of a long record
	return fresh
}
