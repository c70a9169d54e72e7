package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const locksFolder = "locks"

// Lock takes the lock with this name, and fails if that takes longer than wait. The system releases the lock if the
// process dies. If the home folder cannot hold a lock, Lock succeeds without one, because it is better for a hook to
// run out of turn than not at all. For the same reason unlock is never nil, so a caller may go on after an error.
func Lock(name string, wait time.Duration) (unlock func(), err error) {
	unlock, err = RequireLock(name, wait)
	if _, unusable := errors.AsType[*HomeError](err); unusable {
		err = nil
	}
	return unlock, err
}

// RequireLock is [Lock] for work that must not go on unlocked. It fails if the home folder is unusable. Every error but
// a timeout is a [HomeError].
func RequireLock(name string, wait time.Duration) (unlock func(), err error) {
	const retryDelay = 5 * time.Millisecond

	dir, err := Home(locksFolder)
	if err != nil {
		return func() {}, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return func() {}, homeError(dir, err)
	}

	lock := flock.New(filepath.Join(dir, Key(name)))
	markUsed(lock.Path())
	ctx, cancel := context.WithTimeout(context.Background(), wait)
	defer cancel()

	_, err = lock.TryLockContext(ctx, retryDelay)
	if errors.Is(err, context.DeadlineExceeded) {
		return func() {}, fmt.Errorf("waited %v for another sentinela to finish with %s: %w", wait, name, err)
	}
	if err != nil {
		return func() {}, homeError(dir, err)
	}
	return func() { _ = lock.Close() }, nil
}
