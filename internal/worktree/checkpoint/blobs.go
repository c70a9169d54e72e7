package checkpoint

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"sentinela/internal/sys/paths"
)

// maxComparedSize is how much of a file is read to compare its words with those of another version.
const maxComparedSize = 2 << 20

// sumOf returns the hash that names content in the store.
func sumOf(content io.Reader) (string, error) {
	hash := sha256.New()
	_, err := io.Copy(hash, content)
	return hex.EncodeToString(hash.Sum(nil)[:16]), err
}

// open returns the content of a file on disk. That of a symbolic link is its target.
func open(file File) (io.ReadCloser, error) {
	if file.Mode&fs.ModeSymlink == 0 {
		return os.Open(file.Path)
	}
	target, err := os.Readlink(file.Path)
	return io.NopCloser(strings.NewReader(target)), err
}

// sumOnDisk returns the sum of the file at path, or "" if there is no file or link that can be read.
func sumOnDisk(path string) string {
	file, found := statFile(path)
	if !found {
		return ""
	}
	content, err := open(file)
	if err != nil {
		return ""
	}
	defer content.Close()

	sum, err := sumOf(content)
	if err != nil {
		return ""
	}
	return sum
}

func (p Project) blobPath(sum string) string { return p.path(blobsFolder, sum) }

// saveBlob copies content into the store and returns its sum. It hashes the bytes that it writes, so the name is right
// even if the source changes meanwhile. It rewrites a blob that exists, since a fresh time keeps [Expire] away from it.
func (p Project) saveBlob(content io.Reader) (sum string, err error) {
	temporary, err := writeTemporary(p.path(blobsFolder), func(w io.Writer) (err error) {
		sum, err = sumOf(io.TeeReader(content, w))
		return err
	})
	if err != nil {
		return "", err
	}
	return sum, moveIntoPlace(temporary, p.blobPath(sum))
}

// writeFile puts content at a path in one step, by way of a file in the folder temporaries.
func writeFile(temporaries, path string, content io.Reader) error {
	temporary, err := writeTemporary(temporaries, func(w io.Writer) error {
		_, err := io.Copy(w, content)
		return err
	})
	if err != nil {
		return err
	}
	return moveIntoPlace(temporary, path)
}

// writeTemporary makes an owner-only file in dir. In the store that is the folder of blobs, where [Expire] finds the
// file if this process is killed.
func writeTemporary(dir string, write func(io.Writer) error) (path string, err error) {
	file, err := os.CreateTemp(dir, "new-*")
	if err != nil {
		return "", err
	}
	if err := errors.Join(write(file), file.Close()); err != nil {
		_ = os.Remove(file.Name())
		return "", err
	}
	return file.Name(), nil
}

func moveIntoPlace(temporary, path string) error {
	err := os.Rename(temporary, path)
	if err != nil {
		_ = os.Remove(temporary)
	}
	return err
}

// extract writes a saved file to path with its mode, in one step. It refuses a blob that a power cut has damaged.
func (p Project) extract(file File, path string) error {
	blob := p.blobPath(file.Sum)
	if sumOnDisk(blob) != file.Sum {
		return fmt.Errorf("its copy in %s is missing or damaged", filepath.Dir(blob))
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}

	temporary := filepath.Join(filepath.Dir(path), ".sentinela-restore-"+file.Sum)
	_ = os.Remove(temporary) // A restore that was killed may have left it.
	if err := copyBlob(blob, temporary, file.Mode); err != nil {
		_ = os.Remove(temporary)
		return err
	}
	if info, err := os.Lstat(path); err == nil && info.IsDir() && len(paths.Names(path)) == 0 {
		_ = os.Remove(path)
	}
	return moveIntoPlace(temporary, path)
}

func copyBlob(blob, path string, mode fs.FileMode) error {
	if mode&fs.ModeSymlink != 0 {
		return os.Symlink(string(readStart(blob)), path)
	}

	source, err := os.Open(blob)
	if err != nil {
		return err
	}
	defer source.Close()

	target, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Chmod(mode), target.Close())
}

// readStart returns as much of a file as is compared, or nothing if the path is not a plain file.
func readStart(path string) []byte {
	if !paths.IsFile(path) { // Opening a named pipe would wait for ever.
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()

	var start bytes.Buffer
	_, _ = io.CopyN(&start, file, maxComparedSize)
	return start.Bytes()
}
