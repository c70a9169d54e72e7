package paths

import (
	"strings"
	"sync"
	"sync/atomic"
)

// maxCached bounds the number of cached results. A full cache is emptied.
const maxCached = 20_000

// cacheKey identifies a result by the kind of lookup, such as "link", and by its subject, which is usually a path.
type cacheKey struct{ kind, subject string }

type cache struct {
	mutex sync.Mutex
	known map[cacheKey]any
}

// frozenCache is nil unless [Freeze] is in effect.
var frozenCache atomic.Pointer[cache]

// Freeze assumes that the file system does not change until thaw is called, so that [Cached] makes each lookup only
// once. It is for a process that judges many calls against the same files and writes none, as a replay does.
func Freeze() (thaw func()) {
	frozenCache.Store(&cache{known: map[cacheKey]any{}})
	return func() { frozenCache.Store(nil) }
}

// Cached returns the result of lookup. While [Freeze] is in effect, it caches the result by kind and subject. All
// lookups of one kind must return the same type.
func Cached[T any](kind, subject string, lookup func() T) T {
	memory := frozenCache.Load()
	if memory == nil {
		return lookup()
	}

	memory.mutex.Lock()
	known, found := memory.known[cacheKey{kind, subject}]
	memory.mutex.Unlock()
	if found {
		return known.(T)
	}

	// The lock is not held during the lookup, which may be slow and may call Cached itself.
	fresh := lookup()
	memory.mutex.Lock()
	defer memory.mutex.Unlock()

	if len(memory.known) >= maxCached {
		clear(memory.known)
	}
	// The subject may be a slice of a long record, which the key must not keep in memory.
	memory.known[cacheKey{kind, strings.Clone(subject)}] = fresh
	return fresh
}
