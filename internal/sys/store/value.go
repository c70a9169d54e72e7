package store

import (
	"compress/gzip"
	"encoding/json"
	"io"
	"os"
	"strings"
)

// maxPlainSize is the size above which a value is compressed. Such a value is a list of files, which shrinks to about a
// twentieth.
const maxPlainSize = 16 << 10

// Value is a small piece of state that outlives one hook call. It is kept as JSON in a file of its own under
// ~/.sentinela, so that hooks which run side by side do not have to share a file.
type Value[T any] struct{ file Text }

// SessionValue returns a value that lasts as long as a session of the client.
func SessionValue[T any](session, name string) Value[T] { return Value[T]{sessionText(session, name)} }

// SharedValue returns a value that all sessions see.
func SharedValue[T any](name string) Value[T] { return Value[T]{SharedText(name)} }

// About is like [Text.About].
func (v Value[T]) About(folder string) Value[T] { return Value[T]{v.file.About(folder)} }

// Get returns the value. It is the zero value if none has been set, or if its file cannot be read as a T.
func (v Value[T]) Get() T {
	var value T
	stored := v.file.Get()
	if stored == "" { // Most values are never set, and a hook call asks for several.
		return value
	}

	encoded := []byte(stored)
	if compressed, err := gzip.NewReader(strings.NewReader(stored)); err == nil {
		encoded, _ = io.ReadAll(compressed)
	}
	if json.Unmarshal(encoded, &value) != nil {
		return *new(T)
	}
	return value
}

// Set replaces the value in one step: a reader sees the old value or the new one, and a failure keeps the old one.
func (v Value[T]) Set(value T) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if len(encoded) <= maxPlainSize {
		return v.file.Set(string(encoded))
	}

	var compressed strings.Builder
	writer := gzip.NewWriter(&compressed)
	_, _ = writer.Write(encoded) // Writing to memory cannot fail.
	_ = writer.Close()
	return v.file.Set(compressed.String())
}

// Delete forgets the value.
func (v Value[T]) Delete() { _ = os.Remove(v.file.path) } // A value that stays expires with its session.
