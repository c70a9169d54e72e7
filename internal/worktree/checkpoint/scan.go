package checkpoint

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/text"
	"sentinela/internal/sys/textfile"
)

// gitFiles lists what is saved of a git folder, apart from its objects. The index is saved as its differences from
// HEAD instead, because git rewrites that large file so often.
const gitFiles = `HEAD config config.worktree description packed-refs shallow commondir gitdir refs reftable info hooks
	logs/refs/stash objects/info/alternates`

// StatusReader runs git status with [repo.FullStatus]. It lets the checks of one call share that slow query.
type StatusReader func(repo.Repo) repo.Answer

// State is the unsaved work of a project at one moment.
type State struct {
	Project
	Repositories []Repository
	Files        []File
}

// scanner lists the files of a project that git could not give back. It reads no content.
type scanner struct {
	State
	status     StatusReader
	gitFolders map[string]bool // These have been listed. Several worktrees share one.
}

// scan returns the project's state without the sums of its files.
func (p Project) scan(status StatusReader) (*State, error) {
	if status == nil {
		status = func(r repo.Repo) repo.Answer { return repo.Query(r.Top, nil, repo.FullStatus().Args()...) }
	}
	s := &scanner{State: State{Project: p}, status: status, gitFolders: map[string]bool{}}

	if r := repositoryAt(p.Root); r.Top != "" {
		return &s.State, s.addRepository(r)
	}
	s.addFolder(p.Root, Untracked, MaxFiles)
	return &s.State, nil
}

// repositoryAt returns the repository whose top is dir, or the zero Repo.
func repositoryAt(dir string) repo.Repo {
	r := repo.Open(filepath.Join(dir, ".git"))
	if r.GitDir == "" || !paths.IsDir(r.GitDir) {
		return repo.Repo{}
	}
	r.Top = dir
	return r
}

func (s *scanner) addRepository(r repo.Repo) error {
	answer := s.status(r)
	switch {
	case answer.TimedOut:
		return errors.New("git status gave no answer in time")
	case !answer.OK:
		return fmt.Errorf("git status failed: %s", text.Clip(text.Plain(strings.TrimSpace(answer.Stderr)), 200))
	}

	status := repo.ParseStatus(answer.Output)
	r.GitDir, r.Common = paths.Physical(r.GitDir), paths.Physical(r.Common)
	s.Repositories = append(s.Repositories, Repository{Repo: r, Head: status.Head, Branch: status.Branch})
	s.addGitFiles(r)

	// A flood of untracked files must not crowd out an ignored .env, so the single ignored files come first.
	_, comeFirst := lists.Group(status.Entries, func(e repo.StatusEntry) bool {
		return e.IsTracked() || e.Kind == repo.Ignored && looksValuable(e.Path)
	})
	for _, entry := range append(comeFirst[true], comeFirst[false]...) {
		s.addEntry(r, entry)
	}

	// Status does not list a submodule that is clean, though it may have branches and ignored files of its own.
	for _, line := range text.Lines(textfile.Read(r.Top, ".gitmodules")) {
		key, name, _ := strings.Cut(line, "=")
		if name = strings.Trim(name, " \t\""); strings.TrimSpace(key) == "path" && filepath.IsLocal(name) {
			s.addNested(filepath.Join(r.Top, name))
		}
	}
	for _, linked := range r.LinkedWorktrees() {
		if paths.Inside(s.Root, linked.Top) { // It may be in a folder that is otherwise passed over.
			s.addNested(linked.Top)
		}
	}
	return nil
}

func (s *scanner) addEntry(r repo.Repo, entry repo.StatusEntry) {
	path := filepath.Join(r.Top, entry.Path)
	isFolder := strings.HasSuffix(entry.Path, "/")

	switch {
	case entry.IsSubmodule:
		s.addNested(path)
	case entry.IsTracked():
		file, found := statFile(path)
		file.Kind, file.Head, file.Index = Modified, entry.Head, entry.Index
		// After git rm --cached, the file on disk has an entry of its own as an untracked one.
		if !found || entry.WorktreeMode == "" {
			file = File{Path: path, Kind: Absent, Head: entry.Head, Index: entry.Index}
		}
		file.differsFromIndex = entry.Unstaged != repo.Unmodified
		file.conflicted = entry.Kind == repo.Unmerged && bytes.Contains(readStart(path), []byte("\n======="))
		s.Files = append(s.Files, file)
	case isToolOutput(entry.Path):
	case isFolder:
		s.addFolder(path, Ignored, len(s.Files)+MaxIgnoredFolder)
	case len(s.Files) >= MaxFiles && filepath.Dir(path) != r.Top:
		s.leaveOut(filepath.Dir(path), Untracked)
	case entry.Kind == repo.Untracked:
		s.addFile(path, Untracked)
	default:
		s.addFile(path, Ignored)
	}
}

// addNested adds the repository whose top is dir, and reports whether there is one.
func (s *scanner) addNested(dir string) bool {
	r := repositoryAt(dir)
	isListed := slices.ContainsFunc(s.Repositories, func(other Repository) bool { return other.Top == dir })
	if r.Top == "" || isListed || paths.IsLink(dir) {
		return isListed
	}

	if len(s.Repositories) >= MaxRepositories || s.addRepository(r) != nil {
		s.leaveOut(dir, Untracked)
	}
	return true
}

// addFolder adds the files under a folder that git does not look into, until the state has limit files.
func (s *scanner) addFolder(dir string, kind Kind, limit int) {
	if dir != s.Root && (s.addNested(dir) || isRegenerableFolder(dir, kind == Ignored)) {
		return
	}

	entries, _ := os.ReadDir(dir)
	if len(s.Files)+len(entries) > min(limit, MaxFiles) && dir != s.Root {
		s.leaveOut(dir, kind)
		return
	}
	for _, entry := range entries {
		if !entry.IsDir() {
			s.addFile(filepath.Join(dir, entry.Name()), kind)
		}
	}
	for _, entry := range entries {
		if entry.IsDir() && entry.Name() != ".git" {
			s.addFolder(filepath.Join(dir, entry.Name()), kind, limit)
		}
	}
}

func (s *scanner) addFile(path string, kind Kind) {
	if kind == Ignored && isRegenerableFile(path) {
		return
	}
	if file, found := statFile(path); found {
		file.Kind = kind
		s.Files = append(s.Files, file)
	}
}

// leaveOut records a folder whose files are not saved.
func (s *scanner) leaveOut(dir string, kind Kind) {
	if last := len(s.Files) - 1; last < 0 || s.Files[last].Path != dir {
		s.Files = append(s.Files, File{Path: dir, Kind: kind, Mode: fs.ModeDir})
	}
}

func (s *scanner) addGitFiles(r repo.Repo) {
	s.addFile(filepath.Join(r.Top, ".git"), GitFile) // In a worktree or a submodule, this is a file.
	for _, linked := range r.LinkedWorktrees() {
		if !paths.Inside(s.Root, linked.Top) && !s.gitFolders[r.Common] && linked.GitDir != r.GitDir {
			s.addFile(filepath.Join(linked.GitDir, HeadRef), GitFile) // It may be all that holds some commits.
		}
	}

	for _, folder := range []string{r.Common, r.GitDir} {
		if s.gitFolders[folder] {
			continue
		}
		s.gitFolders[folder] = true

		for name := range strings.FieldsSeq(gitFiles) {
			_ = filepath.WalkDir(filepath.Join(folder, name), func(path string, entry fs.DirEntry, err error) error {
				if err == nil && !entry.IsDir() && filepath.Ext(path) != ".lock" {
					s.addFile(path, GitFile)
				}
				return nil
			})
		}
	}
}

// repositoryOf returns the innermost repository whose working tree holds a file, or the zero Repository.
func (s *State) repositoryOf(file File) (innermost Repository) {
	for _, r := range s.Repositories {
		if paths.Inside(r.Top, file.Path) && len(r.Top) > len(innermost.Top) {
			innermost = r
		}
	}
	return innermost
}
