package loss

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/text"
)

// fewPaths is how many git is asked about by name. It compares each with its whole index.
const fewPaths = 20

// version is content that was work before the line, and whose place is gone after it.
type version struct {
	loss  Loss
	file  *node
	path  string  // where it is, or would be if it were checked out
	bases []*node // the versions that it was made from
	repo  repo.Repo
	// commit is the id of the commit or stash that holds it.
	commit string
	// copyOf is set where git cannot save it, to what must be copied instead.
	copyOf string
	// stashDropped is set if a stash would not outlast the line.
	stashDropped bool
}

func (v version) isStaged() bool { return v.commit == "" && v.file.blob != "" }

// search gathers the work that a world has destroyed.
type search struct {
	*world
	roots    map[string]bool      // what is destroyed
	repos    map[string]repo.Repo // that reach into it, by their git folder
	versions []version
}

// rootOf returns the destroyed file or folder that holds path, or "".
func (s *search) rootOf(path string) string {
	for ; !s.roots[path]; path = filepath.Dir(path) {
		if path == filepath.Dir(path) {
			return ""
		}
	}
	return path
}

// findRepositories notes the repositories that the destroyed paths belong to, and the files that belong to none.
func (s *search) findRepositories(roots []string) {
	owned := map[repo.Repo][]string{}
	owners := map[string]repo.Repo{}

	for _, root := range roots {
		s.roots[root] = true

		dir := root
		file := onDisk(root)
		if !file.isFolder() {
			dir = filepath.Dir(root)
		}
		if _, known := owners[dir]; !known {
			owners[dir] = ownerOf(dir)
		}

		switch r := owners[dir]; {
		case r.GitDir != "":
			owned[r] = append(owned[r], root)
		case file != nil && !slices.ContainsFunc(strings.Split(filepath.ToSlash(dir), "/"), isInstalled):
			s.searchOutside(root, root, file.mode)
		}
	}

	for r, roots := range owned {
		if !s.isDependency(r) && !s.allIgnored(r, roots) {
			s.addRepository(r)
		}
	}
}

// ownerOf is [repo.Find], but gives a git folder's working tree too.
func ownerOf(dir string) repo.Repo {
	r := repo.Find(dir)
	if r.Top == "" && filepath.Base(r.Common) == ".git" {
		return repo.Find(r.MainCheckout())
	}
	return r
}

// isDependency reports whether a repository is a clone in a folder that the project ignores.
func (s *search) isDependency(r repo.Repo) bool {
	project := repo.Find(s.disk.where().project)
	name, inside := relative(project.Top, r.Top)
	return inside && r.Common != project.Common && s.disk.ignored(project, []string{name})[name]
}

// allIgnored spares rm -rf dist and "> debug.log" the cost of git status. It also notes worktrees in ignored folders.
func (s *search) allIgnored(r repo.Repo, roots []string) bool {
	if paths.IsDir(filepath.Join(r.Common, "worktrees")) {
		for top := range s.history(r).heads {
			if top != r.Top && s.rootOf(top) != "" && paths.Exists(top) {
				s.addRepository(repo.Find(top))
			}
		}
	}

	var names []string
	for _, root := range roots {
		name, inside := relative(r.Top, root)
		if !inside || name == "" || within(r.GitDir, root) || s.disk.statuses[r.Top] != nil {
			return false
		}
		names = append(names, name)
	}

	return len(names) <= fewPaths && len(s.disk.ignored(r, names)) == len(names)
}

func (s *search) addRepository(r repo.Repo) {
	if _, known := s.repos[r.GitDir]; known || r.GitDir == "" {
		return
	}
	s.repos[r.GitDir] = r

	if s.touchesGitFolder(r) {
		s.history(r)
		if r.Top != "" {
			s.checkout(r)
		}
	}
	if r.Top == "" {
		return
	}

	status := s.disk.status(r)
	for _, name := range slices.Concat(status.nested, status.submodules) {
		if top := filepath.Join(r.Top, name); s.rootOf(top) != "" {
			s.addRepository(repo.Find(top))
		}
	}
}

func (s *search) touchesGitFolder(r repo.Repo) bool {
	gitDir := s.disk.physical(r.GitDir)
	for root := range s.roots {
		if within(root, gitDir) || within(gitDir, root) && !strings.HasSuffix(root, ".lock") {
			return true
		}
	}
	return false
}

// searchOutside goes through what is outside any repository.
func (s *search) searchOutside(root, path string, mode fs.FileMode) {
	if mode.IsRegular() {
		loss := Loss{Kind: Outside, Name: path}
		s.versions = append(s.versions, version{loss: loss, file: ofType(path, mode), path: path, copyOf: root})
	}
	if !mode.IsDir() || isInstalled(filepath.Base(path)) || s.disk.isDisposable(path) {
		return
	}

	entries, err := s.disk.readDir(path)
	if errors.Is(err, paths.ErrTooLarge) {
		s.disk.fail(errTooMany)
	}
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == name })
	}

	switch {
	case has("CACHEDIR.TAG"), has("pyvenv.cfg"):
	case (has(".git") || has("HEAD")) && repo.Find(path).GitDir != "":
		s.addRepository(repo.Find(path))
	default:
		for _, entry := range entries {
			if s.disk.spend() {
				s.searchOutside(root, filepath.Join(path, entry.Name()), entry.Type())
			}
		}
	}
}

func isInstalled(folder string) bool {
	return folder == "node_modules" || folder == "site-packages" || folder == ".venv" || folder == ".pytest_cache"
}

// isLitter reports whether a file is one that tools leave behind and nobody writes.
func isLitter(path string) bool {
	return filepath.Ext(path) == ".pyc" || filepath.Base(path) == ".DS_Store" || filepath.Base(path) == "Thumbs.db"
}

// findWorkingFiles adds the changed and untracked files that are destroyed.
func (s *search) findWorkingFiles(left *survey, r repo.Repo) {
	status := s.disk.status(r)
	for _, name := range slices.Sorted(status.names()) {
		path := filepath.Join(r.Top, name)
		if s.rootOf(path) == "" {
			continue
		}

		v := s.uncommitted(left, status, name, onDisk(path))
		v.bases = append(v.bases, status.file(status.staged, name))
		if status.untracked[name] && status.committed[name] == nil {
			v.loss.Kind = Untracked
		}
		s.versions = append(s.versions, v)
	}

	for _, name := range s.hiddenFromStatus(status) {
		v := s.uncommitted(left, status, name, onDisk(filepath.Join(r.Top, name)))
		v.copyOf = v.path
		s.versions = append(s.versions, v)
	}
}

// hiddenFromStatus returns the files, destroyed by name, whose changes git has been told to overlook.
func (s *search) hiddenFromStatus(status *status) (hidden []string) {
	if len(s.roots) > fewPaths {
		return nil
	}

	var names []string
	for root := range s.roots {
		if name, inside := relative(status.repo.Top, root); inside && !status.modified[name] && paths.IsFile(root) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return nil
	}

	args := append([]string{"--literal-pathspecs", "ls-files", "-v", "-z", "--"}, names...)
	for _, record := range text.Records(s.disk.git(status.repo, "", args...)) {
		if tag, name, _ := strings.Cut(record, " "); tag == "h" || tag == "S" || tag == "s" {
			hidden = append(hidden, name)
		}
	}
	s.disk.lookUp(status, hidden)
	return hidden
}

// findStagedFiles adds what was staged, wherever the line has worked on an index.
func (s *search) findStagedFiles(left *survey, c *checkout) {
	if s.disk.isDisposable(c.repo.Top) {
		return
	}

	for _, name := range slices.Sorted(maps.Keys(c.staged)) {
		if file := c.staged[name]; !same(file, c.committed[name]) {
			s.versions = append(s.versions, s.uncommitted(left, c.status, name, file))
		}
	}
}

func (s *search) uncommitted(left *survey, status *status, name string, file *node) version {
	path := filepath.Join(status.repo.Top, name)
	v := version{
		loss:  Loss{Kind: Modified, Name: path},
		file:  file,
		path:  path,
		bases: append([]*node{status.committed[name]}, status.conflicts[name]...),
		repo:  status.repo,
	}

	if h := s.histories[v.repo.Common]; h != nil {
		v.stashDropped = h.stashDropped
	}
	if !left.hasHistory(v.repo) {
		v.copyOf = s.wholeOf(v.repo)
	} else if !status.canStash {
		v.copyOf = cmp.Or(s.rootOf(path), path)
	}
	return v
}

// wholeOf returns what to copy to save a repository whose git folder is destroyed.
func (s *search) wholeOf(r repo.Repo) string {
	common := s.disk.physical(r.Common)
	return cmp.Or(s.rootOf(common), common)
}
