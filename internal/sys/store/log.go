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
	maxLogSize    = 5 << 20
	maxRecordSize = 64 << 20 // twice the largest input of a hook
	oldLogs       = 3
)

// generation names a log's file: the current one at age 0, then the rotated ones.
func generation(name string, age int) string {
	if age == 0 {
		return name
	}
	return fmt.Sprintf("%s.%d", name, age)
}

// Append adds record as one JSON line to the log at path, rotating the log when it is full.
func Append[T any](project, path string, record T) error {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(record); err != nil {
		return err
	}

	unlock, err := Lock(Resolve(project, path), false, 5*time.Second)
	if err != nil {
		return err
	}
	defer unlock()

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

func (f Folder) appendToLog(name string, line []byte) error {
	info, err := f.regularFile(name)
	if err != nil {
		return err
	}
	if err := f.Ignore(Literal(name) + "*"); err != nil {
		return err
	}

	if info != nil && info.Mode().Perm() != 0o600 {
		_ = f.Chmod(name, 0o600)
	}
	if info != nil && info.Size() > 0 && info.Size()+int64(len(line)) > maxLogSize {
		for age := oldLogs; age > 0; age-- {
			_ = f.Rename(generation(name, age-1), generation(name, age)) // an older one may not exist yet
		}
	}
	return appendLine(f.Root, name, line)
}

// Records yields a log's records in the order of writing, holding one at a time. It passes over a damaged line, and
// ends after an error.
func Records[T any](path string) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for age := oldLogs; age >= 0; age-- {
			for line, err := range lines(generation(path, age)) {
				if err != nil {
					yield(*new(T), err)
					return
				}
				if record, ok := decode[T](line); ok && !yield(record, nil) {
					return
				}
			}
		}
	}
}

// decode reads the record that ends a line. What precedes it may be a byte-order mark, or a record that a full disk
// cut short and that 0.1 wrote on from. Inside a JSON string the quotes of recordStart would be escaped.
func decode[T any](line []byte) (record T, ok bool) {
	const recordStart = `{"time":`

	start := max(0, bytes.LastIndex(line, []byte(recordStart)))
	err := json.Unmarshal(line[start:], &record)
	return record, err == nil
}

// lines yields the lines that a file has now, in a buffer that it reuses. One past maxRecordSize comes cut short.
func lines(path string) iter.Seq2[[]byte, error] {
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
			if len(line) < maxRecordSize && (len(line) > 0 || bytes.ContainsRune(part, '{')) {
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

// openLog refuses a pipe or a device, which a repository can put in a log's place by a link and which may never end.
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
