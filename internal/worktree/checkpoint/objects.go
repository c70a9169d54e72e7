package checkpoint

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/store"
	"sentinela/internal/sys/wordlist"
)

// MaxCopiedObjects bounds the object files of a repository on another disk than the store, which cannot be linked.
const MaxCopiedObjects = 1 << 30

// keptObjects returns the folder that holds the store's links to a repository's object files.
func (p Project) keptObjects(r Repository) string { return p.path(objectsFolder, store.Key(r.Common)) }

// gitState returns a text that changes when a ref moves, something is staged, or git packs its objects anew.
func (s *State) gitState() string {
	var state strings.Builder
	for _, r := range s.Repositories {
		if packs, err := os.Stat(filepath.Join(r.Common, "objects", "pack")); err == nil {
			fmt.Fprintln(&state, r.Common, packs.ModTime().UnixNano())
		}
	}
	for _, file := range s.Files {
		if file.Kind == GitFile {
			state.WriteString(file.Sum)
		} else if file.isStaged() {
			state.WriteString(file.Index.ID)
		}
	}
	return store.Key(state.String())
}

// keepObjects links the object files of a checkpoint's repositories into the store, and returns how many bytes it had
// to copy instead. If some are missing, it clears the checkpoint's GitState, so that the next checkpoint tries again.
func (p Project) keepObjects(checkpoint *Checkpoint) (copied int64) {
	deadline := checkpoint.Time.Add(MaxTime)
	for _, r := range checkpoint.Repositories {
		mirror := objectMirror{deadline: deadline, temporaries: p.path(blobsFolder), room: MaxCopiedObjects}
		if !mirror.update(filepath.Join(r.Common, "objects"), p.keptObjects(r)) {
			checkpoint.GitState = ""
		}
		copied += mirror.copied
	}
	return copied
}

// objectMirror gives one folder of git objects the files that another has.
type objectMirror struct {
	deadline    time.Time // With none, it takes as long as it needs.
	temporaries string    // A copy is written in this folder first.
	room        int64     // A file is copied only while the files so far, linked or not, leave room for it.
	copied      int64
}

// update reports whether the folder to now has every object file of the folder from.
func (m *objectMirror) update(from, to string) (complete bool) {
	complete = os.MkdirAll(to, 0o700) == nil
	for _, name := range paths.Names(from) {
		if len(name) == 2 || name == "pack" { // Loose objects are in folders named 00 to ff.
			complete = m.updateFolder(filepath.Join(from, name), filepath.Join(to, name)) && complete
		}
	}
	return complete
}

// updateFolder gives a finished folder the time of its source, so that the next update can pass over it.
func (m *objectMirror) updateFolder(from, to string) (complete bool) {
	source, err := os.Stat(from)
	if err != nil {
		return true // Git has just pruned the folder.
	}
	if target, err := os.Stat(to); err == nil && target.ModTime().Equal(source.ModTime()) {
		return true
	}
	isSettled := time.Since(source.ModTime()) > 2*time.Second // A later file could otherwise leave the same time.

	complete = os.MkdirAll(to, 0o700) == nil
	for _, name := range paths.Names(from) {
		isObject := wordlist.Has(".pack .idx .promisor", filepath.Ext(name)) || !strings.ContainsAny(name, "._")
		if isObject && !strings.HasPrefix(name, ".tmp") {
			complete = m.keepFile(filepath.Join(from, name), filepath.Join(to, name)) && complete
		}
	}
	if complete && isSettled {
		_ = os.Chtimes(to, source.ModTime(), source.ModTime())
	}
	return complete
}

func (m *objectMirror) keepFile(from, to string) bool {
	if !m.deadline.IsZero() && time.Now().After(m.deadline) {
		return false
	}
	if err := os.Link(from, to); err == nil || os.IsNotExist(err) {
		return true
	}

	object, _ := statFile(from)
	if paths.Exists(to) {
		m.room -= object.Size
		return true
	}
	if object.Size > m.room {
		return false
	}

	source, err := os.Open(from)
	if err != nil {
		return false
	}
	defer source.Close()
	m.room -= object.Size
	m.copied += object.Size
	return writeFile(m.temporaries, to, source) == nil
}
