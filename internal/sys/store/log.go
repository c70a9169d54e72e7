package store

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"time"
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
			for line, err := range readLines(rotatedName(path, age)) {
				if err != nil {
					yield(*new(T), err)
					return
				}
				if record, ok := decodeRecord[T](line); ok && !yield(record, nil) {
					return
				}
			}
		}
	}
}

// decodeRecord reads the record at the end of a line. Before the record there may be a byte-order mark, or a record
// that a full disk cut short: sentinela 0.1 appended to such a line. The search cannot end inside a JSON string, where
// the quotes of recordStart would be escaped.
func decodeRecord[T any](line []byte) (record T, ok bool) {
	const recordStart = `{"time":`

	start := max(0, bytes.LastIndex(line, []byte(recordStart)))
	err := json.Unmarshal(line[start:], &record)
	return record, err == nil
}

// readLines yields the lines that a file has at this moment, in a buffer that it reuses. A line longer than
// maxRecordSize is cut short. A missing file has no lines.
func readLines(path string) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		file, size, err := openLog(path)
		if err != nil {
			if !errors.Is(err, fs.ErrNotExist) {
				yield(nil, err)
			}
			return
		}
		defer file.Close()

		reader := bufio.NewReaderSize(io.LimitReader(file, size), 64<<10)
		var line []byte
		for {
			part, err := reader.ReadSlice('\n')
			// Garbage before the first brace is not kept, however long it is.
			inRecord := len(line) > 0 || bytes.ContainsRune(part, '{')
			if inRecord && len(line) < maxRecordSize {
				line = append(line, part...)
			}

			switch {
			case errors.Is(err, bufio.ErrBufferFull):
				continue
			case err != nil && !errors.Is(err, io.EOF):
				yield(nil, err)
				return
			case !yield(line, nil) || err != nil:
				return
			}
			line = line[:0]
		}
	}
}

// openLog opens a log and returns its size. It refuses a pipe or a device, which may never end, and which a repository
// can put in the log's place with a symlink.
func openLog(path string) (file *os.File, size int64, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, 0, err
	}
	if !info.Mode().IsRegular() {
		return nil, 0, fmt.Errorf("%s is not a file, so it cannot be a log; remove it", path)
	}

	file, err = os.Open(path)
	return file, info.Size(), err
}
