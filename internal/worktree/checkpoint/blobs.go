package checkpoint

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/store"
)

// maxComparedSize is how much of a file is read to compare its words with those of another version.
const maxComparedSize = 2 << 20

// digest reads some content and returns its sum. [sumOf] does only that, and [Project.saveBlob] keeps a copy too.
type digest func(content io.Reader) (sum string, err error)

// sumOf returns the hash that names content in the store.
func sumOf(content io.Reader) (string, error) {
	hash := sha256.New()
	_, err := io.Copy(hash, content)
	return spell(hash), err
}

func spell(hash hash.Hash) string { return hex.EncodeToString(hash.Sum(nil)[:16]) }

// ofFile returns the sum of the file at path, or that of its target if it is a symbolic link. The sum is "" if the file
// has gone or cannot be read, so an error means that the store cannot be written.
func (d digest) ofFile(path string) (string, error) {
	if target, err := os.Readlink(path); err == nil {
		return d(strings.NewReader(target))
	}
	if _, isFile := statFile(path); !isFile {
		return "", nil
	}

	content, err := os.Open(path)
	if err != nil {
		return "", nil
	}
	defer content.Close()

	sum, err := d(content)
	if failure, ok := errors.AsType[*fs.PathError](err); ok && failure.Path == path {
		return "", nil
	}
	return sum, err
}

// sumOnDisk returns the sum of the file at path, or "" if there is no file or link that can be read.
func sumOnDisk(path string) string {
	sum, _ := digest(sumOf).ofFile(path)
	return sum
}

func (p Project) blobPath(sum string) string { return p.path(blobsFolder, sum) }

// saveBlob copies content into the store and returns its sum. It hashes the bytes that it writes, so the name is right
// even if the source changes meanwhile. It rewrites a blob that exists, since a fresh time keeps [Expire] away from it.
func (p Project) saveBlob(content io.Reader) (sum string, err error) {
	hash := sha256.New()
	rename := func(temporary string) error { return os.Rename(temporary, p.blobPath(spell(hash))) }
	err = store.WriteAside(store.TemporaryIn(p.path(blobsFolder)), io.TeeReader(content, hash), 0o600, rename)
	return spell(hash), err
}

// writeFile puts content at a path in one step, by way of a file in the folder temporaries. In the store, that is the
// folder of blobs, where [Expire] finds the file if this process is killed.
func writeFile(temporaries, path string, content io.Reader) error {
	rename := func(temporary string) error { return os.Rename(temporary, path) }
	return store.WriteAside(store.TemporaryIn(temporaries), content, 0o600, rename)
}

// extract writes a saved file to path with its mode, in one step. It refuses a blob that a power cut has damaged.
func (p Project) extract(file File, path string) error {
	if sumOnDisk(p.blobPath(file.Sum)) != file.Sum {
		return fmt.Errorf("its copy in %s is missing or damaged", p.path(blobsFolder))
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	blob, err := os.Open(p.blobPath(file.Sum))
	if err != nil {
		return err
	}
	defer blob.Close()

	// The name is the same each time, so that a restore removes what one that was killed has left in the project.
	aside := filepath.Join(filepath.Dir(path), ".sentinela-restore-"+file.Sum)
	_ = os.Remove(aside)
	return store.WriteAside(aside, blob, 0o600, func(temporary string) (err error) {
		if file.Mode&fs.ModeSymlink == 0 {
			err = os.Chmod(temporary, file.Mode)
		} else {
			err = errors.Join(os.Remove(temporary), os.Symlink(string(p.savedStart(file)), temporary))
		}
		if err != nil {
			return err
		}
		_ = syscall.Rmdir(path) // An empty folder may have taken the file's place.
		return os.Rename(temporary, path)
	})
}

// savedStart returns as much of a saved file as is compared.
func (p Project) savedStart(file File) []byte { return readStart(p.blobPath(file.Sum)) }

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

	start, _ := io.ReadAll(io.LimitReader(file, maxComparedSize))
	return start
}
