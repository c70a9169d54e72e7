package store

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

const (
	maxLogSize = 5 << 20
	oldLogs    = 3
)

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
	info, err := folder.refuseLink(name)
	if err == nil {
		err = folder.Ignore(Literal(name) + "*")
	}
	if err != nil {
		return err
	}
	if info != nil && info.Size() > 0 && info.Size()+int64(line.Len()) > maxLogSize {
		for age := oldLogs; age > 0; age-- {
			_ = folder.Rename(generation(name, age-1), generation(name, age)) // an older one may not exist yet
		}
	}
	file, err := folder.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	if info != nil && info.Mode().Perm() != 0o600 {
		_ = file.Chmod(0o600)
	}
	_, err = file.Write(line.Bytes())
	return errors.Join(err, file.Close())
}

// ReadLog returns a log's records, oldest first, and passes over a line that a crash cut short.
func ReadLog[T any](path string) (records []T, err error) {
	for age := oldLogs; age >= 0; age-- {
		file, err := os.Open(generation(path, age))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		lines := bufio.NewScanner(io.LimitReader(file, 64<<20))
		for lines.Buffer(nil, 64<<20); lines.Scan(); {
			var record T
			if json.Unmarshal(lines.Bytes(), &record) == nil {
				records = append(records, record)
			}
		}
		if err := errors.Join(lines.Err(), file.Close()); err != nil {
			return nil, err
		}
	}
	return records, nil
}
