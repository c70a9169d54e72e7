package turn

import (
	"strings"
	"time"

	"sentinela/internal/engine"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/store"
)

// Queue holds the paths of files for a later event of the session. Hook processes that run side by side may share
// a queue.
type Queue struct {
	// stored holds the paths with NUL between them. They are bytes because a file's name need not be UTF-8, and a JSON
	// string would alter such a name.
	stored  store.Value[[]byte]
	session string
}

// NewQueue returns the running check's own queue of that name.
func NewQueue(pass *engine.Pass, name string) Queue {
	return Queue{engine.SessionValue[[]byte](pass, name), pass.Session}
}

// SessionQueue returns a queue that all the checks of the session share.
func SessionQueue(pass *engine.Pass, name string) Queue {
	return Queue{store.SessionValue[[]byte](pass.Session, name), pass.Session}
}

// IsEmpty reports whether no file waits.
func (q Queue) IsEmpty() bool { return len(q.stored.Get()) == 0 }

// Files returns the queued files that still exist, and leaves them in the queue.
func (q Queue) Files() []string {
	return paths.ExistingFiles(strings.Split(string(q.stored.Get()), "\x00"))
}

func (q Queue) lock() (unlock func()) {
	unlock, _ = store.Lock("the queues of "+q.session, 5*time.Second) // At worst a file is missed.
	return unlock
}

// Add puts files in the queue.
func (q Queue) Add(files []string) error {
	if len(files) == 0 {
		return nil
	}

	defer q.lock()()
	return q.stored.Set([]byte(strings.Join(append(q.Files(), files...), "\x00")))
}

// Take empties the queue, and returns the files that still exist.
func (q Queue) Take() []string {
	if q.IsEmpty() {
		return nil
	}

	defer q.lock()()
	files := q.Files()
	_ = q.stored.Set(nil) // If this fails, the same files are returned again.
	return files
}
