package loss

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/sys/repo"
)

// survey is everything that a world still holds.
type survey struct {
	world   *world
	holders map[string][]*node // by origin
	blobs   map[string]bool
	placed  map[string][]*node // the files, staged versions and new commits' versions, by the path that they are for
	made    []*node            // the files that the line has written, moved or copied
	tips    map[string]bool    // the commits that exist and are still reached
	seen    map[*commit]bool
}

func takeSurvey(w *world) *survey {
	s := &survey{
		world:   w,
		holders: map[string][]*node{},
		blobs:   map[string]bool{},
		placed:  map[string][]*node{},
		tips:    map[string]bool{},
		seen:    map[*commit]bool{},
	}

	for path, root := range w.roots {
		s.add(root, path)
	}
	for _, n := range w.exported {
		s.add(n, "")
	}

	for _, c := range w.checkouts {
		if s.hasIndex(c.repo) {
			s.addFiles(c.index, c.repo.Top)
		}
	}
	for _, h := range w.histories {
		s.addHistory(h)
	}
	return s
}

func (s *survey) add(n *node, path string) {
	if n == nil {
		return
	}
	if n.origin != "" {
		s.holders[n.origin] = append(s.holders[n.origin], n)
	}

	for name, child := range n.children {
		s.add(child, filepath.Join(path, name))
	}
	if !n.isFile() {
		return
	}

	if n.blob != "" {
		s.blobs[n.blob] = true
	} else if n.origin != path {
		s.made = append(s.made, n)
	}
	s.placed[path] = append(s.placed[path], n)

	for _, held := range n.copies {
		s.add(held, path)
	}
	for _, source := range n.edits {
		if derives(source, path) {
			s.add(source, path)
		}
	}
	for _, c := range n.commits {
		s.addCommit(c)
	}

	older := s.world.older[n]
	delete(s.world.older, n) // two versions may each have replaced the other
	for _, version := range older {
		s.add(version, path)
	}
	if older != nil {
		s.world.older[n] = older
	}
}

// derives reports whether a file's content comes from the one that was at path.
func derives(n *node, path string) bool {
	from := func(source *node) bool { return derives(source, path) }
	return n != nil && (n.origin == path || slices.ContainsFunc(n.copies, from) || slices.ContainsFunc(n.edits, from))
}

func (s *survey) addFiles(files snapshot, top string) {
	for name, file := range files {
		s.add(file, filepath.Join(top, name))
	}
}

func (s *survey) addCommit(c *commit) {
	if c == nil || s.seen[c] {
		return
	}
	s.seen[c] = true

	if c.id != "" {
		s.tips[c.id] = true
	}
	s.addFiles(c.files, c.top)
	s.addCommit(c.replaces)
	for _, parent := range c.parents {
		s.addCommit(parent)
	}
}

func (s *survey) addHistory(h *history) {
	for ref, c := range h.refs {
		if strings.HasPrefix(ref, remotes) || s.hasRef(h.repo, ref) {
			s.addCommit(c)
		}
	}

	for i, stash := range h.stashes {
		if s.hasRef(h.repo, "refs/stash") && (i == 0 || !s.lacks(h.repo.Common, "logs/refs/stash")) {
			s.addCommit(stash)
		}
	}
}

// holds reports whether a file or folder that is on the disk before the line is still somewhere after it.
// A folder counts even if things in it are gone, since those were dropped by themselves.
func (s *survey) holds(origin string) bool {
	for path := origin; ; path = filepath.Dir(path) {
		below, _ := relative(path, origin)
		if slices.ContainsFunc(s.holders[path], func(n *node) bool { return n.isIntact(below) }) {
			return true
		}
		if filepath.Dir(path) == path {
			return s.world.roots[path] == nil
		}
	}
}

// isIntact reports whether a folder still has what the disk has under a name with slashes.
func (n *node) isIntact(name string) bool {
	if name == "" {
		return true
	}

	first, rest, _ := strings.Cut(name, "/")
	child, known := n.children[first]
	return !known || child != nil && child.origin == filepath.Join(n.origin, first) && child.isIntact(rest)
}

// lacks reports whether any of the named parts of a git folder is gone.
func (s *survey) lacks(gitDir string, parts ...string) bool {
	gitDir = s.world.disk.physical(gitDir)
	return slices.ContainsFunc(parts, func(part string) bool { return !s.holds(filepath.Join(gitDir, part)) })
}

// hasHistory reports whether a repository can still be read.
func (s *survey) hasHistory(r repo.Repo) bool {
	return !s.lacks(r.Common, "HEAD", "objects", "objects/pack", "refs", "refs/heads", "packed-refs")
}

func (s *survey) hasRef(r repo.Repo, ref string) bool {
	return s.hasHistory(r) && (strings.HasPrefix(ref, detached) || !s.lacks(r.Common, ref))
}

func (s *survey) hasIndex(r repo.Repo) bool { return s.hasHistory(r) && !s.lacks(r.GitDir, "index") }

// reached lists the commits that exist and are kept, one a line, each after a prefix.
func (s *survey) reached(prefix string) string {
	var list strings.Builder
	for _, id := range slices.Sorted(maps.Keys(s.tips)) {
		list.WriteString(prefix + id + "\n")
	}
	return list.String()
}

// destroyed returns, in order, the outermost files and folders that are nowhere any more and may have held work.
func (w *world) destroyed(s *survey) (roots []string) {
	gone := map[string]bool{}
	for _, origin := range w.dropped {
		if !s.holds(origin) && !w.disk.isDisposable(origin) {
			gone[origin] = true
		}
	}

	for origin := range gone {
		outer := filepath.Dir(origin)
		for !gone[outer] && filepath.Dir(outer) != outer {
			outer = filepath.Dir(outer)
		}
		if !gone[outer] || outer == origin {
			roots = append(roots, origin)
		}
	}
	slices.Sort(roots)
	return roots
}
