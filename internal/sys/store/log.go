package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"path/filepath"
	"time"

	"sentinela/internal/sys/jsonl"
)

const (
	maxLogSize    = 5 << 20  // A log that would grow past this size is rotated.
	maxRecordSize = 64 << 20 // That is twice the largest input of a hook.
	oldLogs       = 3        // This many rotated files are kept.
)

// rotatedName returns the name of one of a log's files: "log" at age 0, then "log.1", "log.2" and so on.
func rotatedName(name string, age int) string {
	if age == 0 {
		return name
	}
	return fmt.Sprintf("%s.%d", name, age)
}

// Append adds record as one JSON line to the log at path, and rotates the log when it is full. Path is read as
// [Resolve] reads it. The log is owner-only, and ignored by git.
func Append[T any](project, path string, record T) error {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(record); err != nil {
		return err
	}

	unlock, err := Lock(Resolve(project, path), 5*time.Second)
	if err != nil {
		return err
	}
	defer unlock()

	// Cleaning "~/" would drop the slash, and OpenFolder would then take it for a folder named "~".
	dir, name := filepath.Split(path)
	if !filepath.IsAbs(dir) && dir != "~/" {
		dir = filepath.ToSlash(filepath.Clean(dir))
	}
	folder, err := OpenFolder(project, dir)
	if err != nil {
		return err
	}
	defer folder.Close()

	return folder.appendToLog(name, line.Bytes())
}

// appendToLog appends a line to the folder's log with this name. The caller holds the log's lock.
func (f Folder) appendToLog(name string, line []byte) error {
	info, _ := f.Lstat(name) // The log may not exist yet.
	if info != nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is a link or a special file; remove it", filepath.Join(f.Path, name))
	}
	if err := f.Ignore(Literal(name) + "*"); err != nil {
		return err
	}

	if info != nil && info.Mode().Perm() != 0o600 {
		_ = f.Chmod(name, 0o600)
	}
	if info != nil && info.Size() > 0 && info.Size()+int64(len(line)) > maxLogSize {
		for age := oldLogs; age > 0; age-- {
			_ = f.Rename(rotatedName(name, age-1), rotatedName(name, age)) // An older file may not exist yet.
		}
	}
	return appendLine(f.Root, name, line)
}

// Records yields a log's records in the order of writing, from the oldest rotated file on, and holds one in memory at a
// time. It skips a damaged line, and ends after an error.
func Records[T any](path string) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for age := oldLogs; age >= 0; age-- {
			for line, err := range jsonl.FileLines(rotatedName(path, age), maxRecordSize) {
				var record T
				if err != nil && !errors.Is(err, jsonl.ErrTooLong) {
					yield(record, err)
					return
				}

				// A record that a full disk cut short may come first, since sentinela 0.1 appended to such a line. The
				// search cannot end inside a JSON string, where the quotes would be escaped.
				start := max(0, bytes.LastIndex(line, []byte(`{"time":`)))
				isObject := bytes.HasPrefix(line[start:], []byte("{"))
				if isObject && json.Unmarshal(line[start:], &record) == nil && !yield(record, nil) {
					return
				}
			}
		}
	}
}
