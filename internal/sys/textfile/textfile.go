// Package textfile reads configuration files as users save them: in UTF-8, with or without a byte-order mark, or in
// UTF-16 with one, which is what Windows PowerShell writes.
//
// A caller that edits a file uses [ReadBytes] and [Decode], which report errors and keep a UTF-8 mark. A caller that
// only looks into a file uses [Read].
package textfile

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// MaxSize is the size of the largest configuration file that is read.
	MaxSize = 8 << 20

	bom = "\uFEFF"
)

// ReadBytes returns the bytes of a configuration file. It refuses a file larger than [MaxSize], and anything that is
// not a regular file, since reading a pipe or a device might never end.
func ReadBytes(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file; move it out of the way", path)
	case info.Size() > MaxSize:
		return nil, fmt.Errorf("%s is too large: the limit is %d MiB; move what is not configuration out of it",
			path, MaxSize>>20)
	}
	return os.ReadFile(path)
}

// Decode turns a file's bytes into UTF-8. A UTF-8 byte-order mark stays, so that edits keep it.
func Decode(data []byte) string {
	if bytes.HasPrefix(data, []byte(bom)) {
		return string(data)
	}
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return string(decoded)
}

// Read returns the text of the file whose path is the joined elements, without any byte-order mark. It returns "" if
// [ReadBytes] fails.
func Read(elements ...string) string {
	data, _ := ReadBytes(filepath.Join(elements...))
	return strings.TrimPrefix(Decode(data), bom)
}
