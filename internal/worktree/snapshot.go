// Package worktree says which files a turn has changed, and which a commit would hold. It writes nothing to the
// repository. Every path that it takes or returns is absolute.
//
// For a turn, save [Take] when it begins and ask [Snapshot.Since] when it ends. For a commit, ask [OfCommit].
package worktree

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
)

// Past these limits a file is known by its size and time, not by its content.
const (
	maxHashedFiles = 1000
	maxHashedSize  = 1 << 20
)

// Snapshot is a working tree at one moment: a commit, and the files that differ from it.
// Outside git there is no commit, and every file differs. The zero Snapshot stands for one that was never taken.
type Snapshot struct {
	Top    string
	Taken  time.Time
	InGit  bool
	Head   string              // "" before the first commit
	Reflog int                 // how many bytes HEAD's reflog had
	Dirty  map[string]State    // by path
	Nested map[string]Snapshot // the submodules and inner repositories that differ, by folder

	committed map[string]repo.Object // what Head holds for the paths in Dirty and Nested
	staged    map[string]bool        // of those, the ones whose index differs too
}

// State is what a path holds. The zero State is that of a file which is not there.
type State struct {
	Mode     string // as git writes it
	Size     int64
	Modified int64
	Sum      string // "" if the content was not read
}

// Take records the working tree that holds root, for the price of one git status. Ignored files are left out.
func Take(root string) Snapshot {
	root = paths.Physical(root)
	found := repo.Find(root)
	if found.Top != "" && (found.Top == root || !isIgnored(root)) {
		s := empty(found.Top)
		if s.readStatus() {
			s.Reflog = reflogSize(found)
			return s
		}
	}

	s := empty(root)
	paths.WalkProject(root, func(path string) { s.Dirty[path] = stateOf(path, false) })
	return s
}

func empty(top string) Snapshot {
	return Snapshot{
		Top:       top,
		Taken:     time.Now(),
		Dirty:     map[string]State{},
		Nested:    map[string]Snapshot{},
		committed: map[string]repo.Object{},
		staged:    map[string]bool{},
	}
}

func isIgnored(dir string) bool {
	_, ignored := repo.Ask(filepath.Dir(dir), "check-ignore", "--quiet", "--", "./"+filepath.Base(dir))
	return ignored
}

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
			s.committed[path] = file.Head
			s.staged[path] = file.Kind == repo.Changed && file.Staged != repo.Unmodified
		}

		switch {
		case !paths.IsDir(path) || paths.IsLink(path) || repo.Find(path).Top != path:
			s.Dirty[path] = stateOf(path, len(status.Entries) < maxHashedFiles)
		case paths.Physical(repo.Find(path).Common) != paths.Physical(repo.Find(s.Top).Common):
			s.Nested[path] = Take(path) // but another worktree that lies inside this one is no part of it
		}
	}
	return true
}

func stateOf(path string, byContent bool) State {
	info, err := os.Lstat(path)
	if err != nil || info.IsDir() {
		return State{}
	}

	state := State{Mode: repo.FileMode, Size: info.Size(), Modified: info.ModTime().UnixNano()}
	if info.Mode()&os.ModeSymlink != 0 {
		target, _ := os.Readlink(path)
		state.Mode = repo.LinkMode
		state.Sum = sum([]byte(target))
		return state
	}
	if info.Mode()&0o100 != 0 {
		state.Mode = repo.ExecutableMode
	}
	if byContent && info.Mode().IsRegular() && info.Size() <= maxHashedSize {
		content, _ := os.ReadFile(path)
		state.Sum = sum(content)
	}
	return state
}

func sum(content []byte) string {
	digest := sha256.Sum256(content)
	return hex.EncodeToString(digest[:16])
}

func (s State) sameAs(other State) bool {
	if s.Sum != "" && other.Sum != "" {
		return s.Mode == other.Mode && s.Sum == other.Sum
	}
	return s.Mode == other.Mode && s.Size == other.Size && s.Modified == other.Modified
}

// Uncommitted reports whether a file differed from the last commit.
func (s Snapshot) Uncommitted(path string) bool {
	_, dirty := s.holder(path).Dirty[path]
	return dirty
}

// Watch records only some files, without asking git. The snapshot is for [Snapshot.Differing] alone.
func Watch(files []string) Snapshot {
	s := empty("")
	for _, path := range files {
		s.Dirty[path] = stateOf(path, len(files) < maxHashedFiles)
	}
	return s
}

// Differing lists the recorded files that have changed since.
func (s Snapshot) Differing() (files []string) {
	for path, before := range s.Dirty {
		if !stateOf(path, before.Sum != "").sameAs(before) {
			files = append(files, path)
		}
	}
	return files
}

// holder returns the innermost snapshot that covers path.
func (s Snapshot) holder(path string) Snapshot {
	for dir, nested := range s.Nested {
		if paths.Inside(dir, path) {
			return nested.holder(path)
		}
	}
	return s
}

// storedSnapshot has the fields of a [Snapshot] without its JSON methods.
type storedSnapshot Snapshot

// MarshalJSON quotes the paths first, because JSON would spoil a name that is not UTF-8.
func (s Snapshot) MarshalJSON() ([]byte, error) {
	return json.Marshal(storedSnapshot(s.renamed(strconv.Quote)))
}

// UnmarshalJSON is the reverse of [Snapshot.MarshalJSON].
func (s *Snapshot) UnmarshalJSON(data []byte) error {
	if err := json.Unmarshal(data, (*storedSnapshot)(s)); err != nil {
		return err
	}
	*s = s.renamed(func(quoted string) string {
		path, _ := strconv.Unquote(quoted)
		return path
	})
	return nil
}

func (s Snapshot) renamed(rename func(path string) string) Snapshot {
	dirty := make(map[string]State, len(s.Dirty))
	for path, state := range s.Dirty {
		dirty[rename(path)] = state
	}
	nested := make(map[string]Snapshot, len(s.Nested))
	for dir, inner := range s.Nested {
		nested[rename(dir)] = inner
	}

	s.Top = rename(s.Top)
	s.Dirty = dirty
	s.Nested = nested
	return s
}
