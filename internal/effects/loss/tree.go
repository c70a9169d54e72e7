package loss

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
)

// node is a file, folder or symlink of the model. Only a folder's children ever change.
type node struct {
	mode fs.FileMode // only the type

	// Its own content, if any, is one of these.
	origin string // the path at which it is on the disk now
	blob   string // an object of repo
	text   string // written by the line; for a symlink, the target
	repo   *repo.Repo

	copies  []*node   // held whole, as by an archive
	edits   []*node   // filtered into it, which keeps a file only if the result takes its place
	commits []*commit // held as a patch

	// children are those that have been looked at or changed. A nil one is gone, and the rest are as at origin.
	children map[string]*node
}

func newFolder() *node { return &node{mode: fs.ModeDir, children: map[string]*node{}} }

func (n *node) isFolder() bool { return n != nil && n.mode.IsDir() }

func (n *node) isLink() bool { return n != nil && n.mode&fs.ModeSymlink != 0 }

func (n *node) isFile() bool { return n != nil && !n.isFolder() && !n.isLink() }

func same(a, b *node) bool {
	return a == b || a != nil && b != nil && a.blob != "" && a.blob == b.blob
}

func onDisk(path string) *node {
	info, err := os.Lstat(path)
	if err != nil {
		return nil
	}
	return ofType(path, info.Mode().Type())
}

func ofType(path string, mode fs.FileMode) *node {
	n := &node{mode: mode, origin: path}
	if n.isFolder() {
		n.children = map[string]*node{}
	}
	if n.isLink() {
		n.text, _ = os.Readlink(path)
	}
	return n
}

func (n *node) child(name string) *node {
	if !n.isFolder() {
		return nil
	}

	child, known := n.children[name]
	if !known && n.origin != "" {
		child = onDisk(filepath.Join(n.origin, name))
		if child != nil {
			n.children[name] = child
		}
	}
	return child
}

// names lists a folder, in order.
func (n *node) names() []string {
	if !n.isFolder() {
		return nil
	}

	if n.origin != "" {
		entries, _ := os.ReadDir(n.origin)
		for _, entry := range entries {
			if _, known := n.children[entry.Name()]; !known {
				n.children[entry.Name()] = ofType(filepath.Join(n.origin, entry.Name()), entry.Type())
			}
		}
	}
	names := slices.Sorted(maps.Keys(n.children))
	return slices.DeleteFunc(names, func(name string) bool { return n.children[name] == nil })
}

// clone returns a node that later changes to this one leave alone.
func (n *node) clone() *node {
	if !n.isFolder() {
		return n
	}

	copied := newFolder()
	copied.origin = n.origin
	for name, child := range n.children {
		copied.children[name] = child.clone()
	}
	return copied
}

// tree is the file system as the line leaves it. Its methods take paths without symlinks, as resolve returns them.
type tree struct {
	roots   map[string]*node
	dropped []string // the origins of what has been removed or replaced
}

func (t *tree) at(path string) *node {
	dir := filepath.Dir(path)
	if dir != path {
		return t.at(dir).child(filepath.Base(path))
	}

	if t.roots[path] == nil {
		t.roots[path] = ofType(path, fs.ModeDir)
	}
	return t.roots[path]
}

// put places a node, or with nil removes one, and creates the folders above it.
func (t *tree) put(path string, n *node) {
	if old := t.swap(path, n); old != nil && old.origin != "" {
		t.dropped = append(t.dropped, old.origin)
	}
}

// swap is put for a node that is known to hold no work.
func (t *tree) swap(path string, n *node) (old *node) {
	dir := filepath.Dir(path)
	old = t.at(path)
	if old == n {
		return nil
	}
	if dir == path {
		t.roots[path] = newFolder()
		return old
	}

	if !t.at(dir).isFolder() {
		t.put(dir, newFolder())
	}
	t.at(dir).children[filepath.Base(path)] = n
	return old
}

// resolve follows every symlink in a path.
func (t *tree) resolve(path string) string {
	linksLeft := 40
	return t.physical(path, true, &linksLeft)
}

// locate is like resolve, but stops at a symlink that the path ends with, as rm and mv do.
func (t *tree) locate(path string) string {
	linksLeft := 40
	return t.physical(path, false, &linksLeft)
}

func (t *tree) physical(path string, followLast bool, linksLeft *int) string {
	const maxPath = 4096
	if strings.HasPrefix(path, shell.Unknown) || len(path) > maxPath {
		return filepath.Join(shell.TempPrefix, path[:min(len(path), maxPath)])
	}

	path = filepath.FromSlash(path)
	trimmed := strings.TrimRight(path, string(filepath.Separator))
	dir, name := filepath.Split(trimmed)
	if dir == "" || name == "" {
		return filepath.Clean(path)
	}

	dir = t.physical(dir, true, linksLeft)
	found := filepath.Join(dir, name)
	if n := t.at(found); n.isLink() && (followLast || trimmed != path) && *linksLeft > 0 {
		*linksLeft--
		return t.physical(paths.Join(dir, n.text), true, linksLeft)
	}
	return found
}

// entries lists a folder as [os.ReadDir] would.
func (t *tree) entries(dir string) ([]fs.DirEntry, error) {
	folder := t.at(dir)
	switch {
	case folder == nil:
		return nil, fs.ErrNotExist
	case !folder.isFolder():
		return nil, syscall.ENOTDIR // by which */name learns that the file exists
	}

	var entries []fs.DirEntry
	for _, name := range folder.names() {
		entries = append(entries, dirEntry{name: name, node: folder.children[name]})
	}
	return entries, nil
}

type dirEntry struct {
	name string
	node *node
}

func (e dirEntry) Name() string               { return e.name }
func (e dirEntry) IsDir() bool                { return e.node.isFolder() }
func (e dirEntry) Type() fs.FileMode          { return e.node.mode }
func (e dirEntry) Info() (fs.FileInfo, error) { return os.Lstat(e.node.origin) }
