// Package jsonl reads the lines of logs and transcripts, which hold one JSON record on each line.
//
// Such a file may take gigabytes, may be damaged, and may still be growing, so only one line of a bounded length is in
// memory at a time. Decoding a line is left to the caller, which can often tell from the bytes that it need not.
package jsonl

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
)

// ErrTooLong is yielded in the place of a line that is over the limit. The lines after it still follow.
var ErrTooLong = errors.New("the record is too long")

// Lines yields each line of r that is not blank, without a byte-order mark or surrounding space. The bytes are valid
// only until the next line is read. Any error but [ErrTooLong] ends the sequence.
func Lines(r io.Reader, limit int) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		reader := bufio.NewReaderSize(r, 64<<10)
		var line []byte
		for more := true; more; {
			part, err := reader.ReadSlice('\n')
			if len(line) <= limit {
				line = append(line, part...)
			}
			if errors.Is(err, bufio.ErrBufferFull) {
				continue
			}

			switch record := bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))); {
			case err != nil && !errors.Is(err, io.EOF):
				yield(nil, err)
			case len(line) > limit:
				more = yield(nil, ErrTooLong)
			case len(record) > 0:
				more = yield(record, nil)
			}
			more = more && err == nil
			line = line[:0]
		}
	}
}

// FileLines yields the [Lines] that a file has at this moment. A missing file has none.
func FileLines(path string, limit int) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		// A pipe or a device may never end, and a repository can put one in a log's place with a symlink.
		info, err := os.Stat(path)
		if err == nil && !info.Mode().IsRegular() {
			err = fmt.Errorf("%s is not a file, so it cannot be a log; remove it", path)
		}
		var file *os.File
		if err == nil {
			file, err = os.Open(path)
		}

		if err == nil {
			defer file.Close()
			Lines(io.LimitReader(file, info.Size()), limit)(yield)
		} else if !errors.Is(err, fs.ErrNotExist) {
			yield(nil, err)
		}
	}
}
