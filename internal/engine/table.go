package engine

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"strings"
)

// TextTable is an option that maps strings to strings. Like [Values], it holds each row as "key=value".
type TextTable []string

// All yields the keys and values, in the order in which they were given.
func (t TextTable) All() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for _, row := range t {
			if key, value, _ := strings.Cut(row, "="); !yield(key, value) {
				return
			}
		}
	}
}

func (t TextTable) json() json.RawMessage {
	encoded, _ := json.Marshal(maps.Collect(t.All()))
	return encoded
}

// checkRow returns an error unless row is "key=value" with both parts present.
func checkRow(row string) error {
	key, value, found := strings.Cut(row, "=")
	switch {
	case !found || key == "":
		return fmt.Errorf("takes FIELD=VALUE; %q is not that", row)
	case value == "":
		return errors.New(key + " must not be empty")
	}
	return nil
}
