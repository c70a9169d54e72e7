package store

import (
	"encoding/json"
	"os"
)

// Value is a small piece of state that outlives one hook call. It is kept as JSON in a file of its own under
// ~/.sentinela, so that hooks which run side by side do not have to share a file.
type Value[T any] struct{ file Text }

// SessionValue returns a value that lasts as long as a session of the client.
func SessionValue[T any](session, name string) Value[T] { return Value[T]{sessionText(session, name)} }

// SharedValue returns a value that all sessions see.
func SharedValue[T any](name string) Value[T] { return Value[T]{SharedText(name)} }

// Get returns the value. It is the zero value if none has been set, or if its file cannot be read as a T.
func (v Value[T]) Get() T {
	var value T
	if encoded := v.file.Get(); encoded == "" || json.Unmarshal([]byte(encoded), &value) != nil {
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
	return v.file.Set(string(encoded))
}

// Delete forgets the value.
func (v Value[T]) Delete() { _ = os.Remove(v.file.path) } // A value that stays expires with its session.
