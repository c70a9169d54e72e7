package checks

import (
	"strings"
	"time"

	"sentinela/internal/engine"
	"sentinela/internal/sys/store"
)

// fileQueue holds the paths of files for a later event of the session. Hook processes that run side by side may share
// a queue.
type fileQueue struct {
	// stored holds the paths with NUL between them. They are bytes because a file's name need not be UTF-8, and a JSON
	// string would alter such a name.
	stored  store.Value[[]byte]
	session string
}

// newFileQueue returns the running check's own queue of that name.
func newFileQueue(pass *engine.Pass, name string) fileQueue {
	return fileQueue{engine.SessionValue[[]byte](pass, name), pass.Session}
}

func (q fileQueue) isEmpty() bool { return len(q.stored.Get()) == 0 }

// files returns the queued files that still exist, and leaves them in the queue.
func (q fileQueue) files() []string {
	return existingFiles(strings.Split(string(q.stored.Get()), "\x00"))
}

func (q fileQueue) lock() (unlock func()) {
	unlock, err := store.Lock("the queues of "+q.session, 5*time.Second)
	if err != nil {
		return func() {} // Without the lock, the worst outcome is that a file is missed.
	}
	return unlock
}

func (q fileQueue) add(files []string) error {
	if len(files) == 0 {
		return nil
	}

	defer q.lock()()
	return q.stored.Set([]byte(strings.Join(append(q.files(), files...), "\x00")))
}

// take empties the queue, and returns the files that still exist.
func (q fileQueue) take() []string {
	if q.isEmpty() {
		return nil
	}

	defer q.lock()()
	files := q.files()
	_ = q.stored.Set(nil) // If this fails, the same files are returned again.
	return files
}
