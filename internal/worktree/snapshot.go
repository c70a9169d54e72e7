// Package worktree says which files a turn has changed, and which files a commit would hold. It writes nothing to the
// repository. Every path that it takes or returns is absolute, unless it is a pathspec.
//
// For a turn, store the [Snapshot] from [Take] when the turn begins, take another when it ends, and compare the two
// with [Snapshot.Since]. A snapshot is small and cheap because it holds only the current commit and the state of the
// files that differ from that commit. If HEAD has moved in between, the reflog tells the commits that were made here
// from those that a pull or a switch brought in.
//
// For a "git commit" that has yet to run, [FilesOfCommit] starts from the real index and follows what the command line
// stages before the commit, as in "git add src && git commit".
//
// [MayEdit] tells the commands that may change files without naming them, such as a formatter, from those that cannot.
package worktree

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/store"
)

// Beyond these limits, a file is compared by its size and modification time, and not by its content.
const (
	maxHashedFiles = 1000
	maxHashedSize  = 1 << 20
)

// Snapshot is a working tree at one moment: a commit, and the files that differ from that commit. Outside git there is
// no commit, so every file differs. The zero Snapshot stands for one that was never taken.
type Snapshot struct {
	Top    string
	Taken  time.Time
	InGit  bool
	Head   string              // The id of the current commit, or "" before the first.
	Reflog int                 // The size of HEAD's reflog in bytes.
	Dirty  map[string]State    // The files that differ from Head, by path.
	Nested map[string]Snapshot // The submodules and inner repositories that differ, by folder.

	// tracked says what Head and the index hold at those paths. It is not stored, so only a fresh snapshot has it.
	tracked map[string]repo.StatusEntry
}

// State identifies the content of a file. The zero State is that of a file which does not exist.
type State struct {
	Mode     string // The mode as git records it, such as [repo.FileMode].
	Size     int64
	Modified int64  // The modification time, in Unix nanoseconds.
	Sum      string // A checksum, or "" if the content was not read.
}

// Take records the working tree that holds root, at the cost of one "git status". Ignored files are left out. A root
// that is outside git, or that is itself ignored, is walked instead.
func Take(root string) Snapshot {
	root = paths.Physical(root)
	found := repo.Find(root)
	if found.Top != "" && (found.Top == root || !isIgnored(root)) {
		s := newSnapshot(found.Top)
		if s.readStatus() {
			s.Reflog = len(reflogText(found))
			return s
		}
	}

	s := newSnapshot(root)
	paths.WalkProject(root, func(path string) { s.Dirty[path] = stateOf(path, false) })
	return s
}

func newSnapshot(top string) Snapshot {
	return Snapshot{
		Top:     top,
		Taken:   time.Now(),
		Dirty:   map[string]State{},
		Nested:  map[string]Snapshot{},
		tracked: map[string]repo.StatusEntry{},
	}
}

// isIgnored reports whether the repository around a folder ignores that folder.
func isIgnored(dir string) bool {
	_, ignored := repo.Ask(filepath.Dir(dir), "check-ignore", "--quiet", "--", "./"+filepath.Base(dir))
	return ignored
}

// readStatus fills in the snapshot from "git status", and reports whether git succeeded.
func (s *Snapshot) readStatus() bool {
	options := repo.StatusOptions{Untracked: repo.UntrackedAll, Branch: true, AllSubmodules: true}
	status, err := repo.ReadStatus(s.Top, options)
	if err != nil {
		return false
	}

	s.InGit = true
	s.Head = status.Head
	for _, file := range status.Entries {
		path := filepath.Join(s.Top, file.Path)
		if file.IsTracked() {
			s.tracked[path] = file
		}

		switch {
		case !paths.IsDir(path) || paths.IsLink(path) || repo.Find(path).Top != path:
			s.Dirty[path] = stateOf(path, len(status.Entries) < maxHashedFiles)
		case !repo.Find(path).IsSameAs(repo.Find(s.Top)):
			// The condition leaves out another worktree of this repository, which is no part of this working tree.
			s.Nested[path] = Take(path)
		}
	}
	return true
}

// stateOf returns the state of a file or a symlink. With byContent, it also hashes a file that is small enough.
func stateOf(path string, byContent bool) State {
	info, err := os.Lstat(path)
	if err != nil || info.IsDir() {
		return State{}
	}

	state := State{Mode: repo.FileMode, Size: info.Size(), Modified: info.ModTime().UnixNano()}
	if info.Mode()&os.ModeSymlink != 0 {
		target, _ := os.Readlink(path)
		state.Mode = repo.LinkMode
		state.Sum = store.Key(target)
		return state
	}
	if info.Mode()&0o100 != 0 {
		state.Mode = repo.ExecutableMode
	}
	if byContent && info.Mode().IsRegular() && info.Size() <= maxHashedSize {
		content, _ := os.ReadFile(path)
		state.Sum = store.Key(string(content))
	}
	return state
}

// sameAs compares two states by content if both were hashed, and otherwise by size and time.
func (s State) sameAs(other State) bool {
	if s.Sum != "" && other.Sum != "" {
		return s.Mode == other.Mode && s.Sum == other.Sum
	}
	return s.Mode == other.Mode && s.Size == other.Size && s.Modified == other.Modified
}

// Uncommitted reports whether a file differed from the last commit when the snapshot was taken.
func (s Snapshot) Uncommitted(path string) bool {
	for dir, nested := range s.Nested {
		if paths.Inside(dir, path) {
			return nested.Uncommitted(path)
		}
	}
	_, dirty := s.Dirty[path]
	return dirty
}

// Watch records the state of some files, without asking git. The result is only good for [Snapshot.Differing].
func Watch(files []string) Snapshot {
	s := newSnapshot("")
	for _, path := range files {
		s.Dirty[path] = stateOf(path, len(files) < maxHashedFiles)
	}
	return s
}

// Differing lists the recorded files that have changed since the snapshot was taken, in no particular order.
func (s Snapshot) Differing() (files []string) {
	for path, before := range s.Dirty {
		if !stateOf(path, before.Sum != "").sameAs(before) {
			files = append(files, path)
		}
	}
	return files
}

// storedSnapshot has the fields of a [Snapshot] without its JSON methods.
type storedSnapshot Snapshot

// MarshalJSON quotes the paths first, because JSON would corrupt a name that is not valid UTF-8.
func (s Snapshot) MarshalJSON() ([]byte, error) {
	return json.Marshal(storedSnapshot(s.withPaths(strconv.Quote)))
}

// UnmarshalJSON is the reverse of [Snapshot.MarshalJSON].
func (s *Snapshot) UnmarshalJSON(data []byte) error {
	if err := json.Unmarshal(data, (*storedSnapshot)(s)); err != nil {
		return err
	}
	*s = s.withPaths(func(quoted string) string {
		path, _ := strconv.Unquote(quoted)
		return path
	})
	return nil
}

// withPaths returns a copy in which rename has been applied to the paths. Nested snapshots are left to their own JSON
// methods.
func (s Snapshot) withPaths(rename func(path string) string) Snapshot {
	s.Top = rename(s.Top)
	s.Dirty = withKeys(s.Dirty, rename)
	s.Nested = withKeys(s.Nested, rename)
	return s
}

func withKeys[V any](byPath map[string]V, rename func(path string) string) map[string]V {
	renamed := make(map[string]V, len(byPath))
	for path, value := range byPath {
		renamed[rename(path)] = value
	}
	return renamed
}
