package paths

import (
	"strings"
	"sync"
	"sync/atomic"
)

// cacheKey identifies a result by the kind of lookup, such as "link", and by its subject, which is usually a path.
type cacheKey struct{ kind, subject string }

// cache remembers the results of lookups. The zero cache is ready to use.
type cache struct {
	known sync.Map
	added atomic.Int64
}

// remember returns what the cache has for a kind and a subject, or else the result of lookup, which it then keeps.
func remember[T any](memory *cache, kind, subject string, lookup func() T) T {
	const maxCached = 20_000

	if known, found := memory.known.Load(cacheKey{kind, subject}); found {
		return known.(T)
	}
	if memory.added.Add(1)%maxCached == 0 {
		memory.known.Clear()
	}

	// The subject may be a slice of a long record, which the key must not keep in memory.
	fresh := lookup()
	memory.known.Store(cacheKey{kind, strings.Clone(subject)}, fresh)
	return fresh
}

// frozenCache is nil unless [Freeze] is in effect.
var frozenCache atomic.Pointer[cache]

// Freeze assumes that the file system does not change until thaw is called, so that [Cached] makes each lookup only
// once. It is for a process that judges many calls against the same files and writes none, as a replay does.
func Freeze() (thaw func()) {
	frozenCache.Store(&cache{})
	return func() { frozenCache.Store(nil) }
}

// Cached returns the result of lookup. While [Freeze] is in effect, it caches the result by kind and subject. All
// lookups of one kind must return the same type.
func Cached[T any](kind, subject string, lookup func() T) T {
	if memory := frozenCache.Load(); memory != nil {
		return remember(memory, kind, subject, lookup)
	}
	return lookup()
}
