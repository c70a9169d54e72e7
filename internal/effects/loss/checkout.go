package loss

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"sentinela/internal/sys/repo"
)

// checkout is a working tree and its index.
type checkout struct {
	*status
	world    *world
	history  *history
	index    snapshot
	unmerged bool
	previous string // the ref that the line has switched from
}

func (w *world) checkout(r repo.Repo) *checkout {
	if w.checkouts[r.Top] == nil {
		s := w.disk.status(r)
		w.checkouts[r.Top] = &checkout{
			status:   s,
			world:    w,
			history:  w.history(r),
			index:    maps.Clone(s.staged),
			unmerged: len(s.conflicts) > 0,
		}
	}
	return w.checkouts[r.Top]
}

func (c *checkout) path(name string) string { return filepath.Join(c.repo.Top, name) }

func (c *checkout) branch() string { return c.history.heads[c.repo.Top] }

func (c *checkout) tip() *commit { return c.history.refs[c.branch()] }

// filesOf returns the snapshot of a commit. No commit stands for the state before the first.
func (c *checkout) filesOf(of *commit) snapshot {
	files := snapshot{}
	switch {
	case of == nil || of.id != "" && of.id == c.head:
	case of.id == "":
		c.world.disk.lookUp(c.status, slices.Collect(maps.Keys(of.files)))
		maps.Copy(files, of.files)
	default:
		for _, change := range c.world.disk.diff(c.repo, "", cmp.Or(c.head, emptyTree(of.id)), of.id) {
			c.learn(change.name, change.before)
			files[change.name] = change.after
		}
	}
	return files
}

// working returns the snapshot of the working tree, with the untracked files and those that are named.
func (c *checkout) working(named ...string) snapshot {
	names := slices.AppendSeq(slices.Clone(named), c.names())
	names = slices.AppendSeq(names, maps.Keys(c.index))
	names = c.appendTouched(names, c.world.at(c.repo.Top), "")
	c.world.disk.lookUp(c.status, names)

	files := snapshot{}
	for _, name := range names {
		files[name] = c.workingFile(name)
	}
	return files
}

// workingFile returns a file of the working tree. One that is as the index had it is that blob, so that they compare.
func (c *checkout) workingFile(name string) *node {
	file := c.world.at(c.path(name))
	switch {
	case file == nil || file.isFolder():
		return nil
	case file.origin == c.path(name) && !c.modified[name]:
		return cmp.Or(c.file(c.staged, name), file)
	}
	return file
}

// appendTouched adds the files under a folder that the line has written or moved there.
func (c *checkout) appendTouched(names []string, folder *node, name string) []string {
	if !folder.isFolder() {
		return names
	}
	if folder.origin != c.path(name) {
		folder.names() // all of it is new here
	}

	for childName, child := range folder.children {
		switch below := path.Join(name, childName); {
		case child == nil || childName == ".git" || !c.world.disk.spend():
		case child.isFolder():
			if child.child(".git") == nil {
				names = c.appendTouched(names, child, below)
			}
		case child.origin != c.path(below):
			names = append(names, below)
		}
	}
	return names
}

// others splits the files that the index lacks into the untracked and the ignored.
func (c *checkout) others(working snapshot) (untracked, ignored []string) {
	var unknown []string
	for _, name := range slices.Sorted(maps.Keys(working)) {
		switch {
		case working[name] == nil || c.file(c.index, name) != nil:
		case c.untracked[name]:
			untracked = append(untracked, name)
		default:
			unknown = append(unknown, name)
		}
	}

	isIgnored := c.world.disk.ignored(c.repo, unknown)
	for _, name := range unknown {
		if isIgnored[name] {
			ignored = append(ignored, name)
		} else {
			untracked = append(untracked, name)
		}
	}
	return untracked, ignored
}

// changed lists the tracked files that differ from the index.
func (c *checkout) changed(working snapshot) []string {
	isUntracked := func(name string) bool { return c.file(c.index, name) == nil }
	return slices.DeleteFunc(c.differing(c.index, working), isUntracked)
}

// write puts a version of a file in the working tree, or with nil removes the file.
func (c *checkout) write(name string, file *node) {
	switch old := c.workingFile(name); {
	case same(old, file):
	case old != nil && old.blob != "":
		c.world.swap(c.path(name), file)
	default:
		c.world.put(c.path(name), file)
	}
}

// stage puts the working file in the index. It is taken to be a later edit of what was staged.
func (c *checkout) stage(name string) {
	file, old := c.workingFile(name), c.file(c.index, name)
	if file != nil && old != nil && !same(file, old) {
		c.world.older[file] = append(c.world.older[file], old)
	}
	c.index[name] = file
}

// unstage puts another version in the index. What was staged lives on if the working file is a later edit of it.
func (c *checkout) unstage(name string, version *node) {
	disk := c.world.disk
	file, old := c.workingFile(name), c.file(c.index, name)
	c.index[name] = version

	if file == nil || old == nil || same(file, old) || same(old, version) {
		return
	}
	now := disk.content(file).lines()
	if len(added(now, disk.content(version).lines())) > 0 && disk.content(old).lines().found(now) > 0 {
		c.world.older[file] = append(c.world.older[file], old)
	}
}

// overwrite gives the index and the tracked files the content of a snapshot, as reset --hard does.
func (c *checkout) overwrite(target snapshot, selected func(name string) bool) {
	working := c.working()
	for _, name := range slices.Concat(c.differing(target, c.index), c.differing(target, working)) {
		file := c.file(target, name)
		if selected(name) && (file != nil || c.file(c.index, name) != nil) {
			c.write(name, file)
			c.index[name] = file
		}
	}
}

func everything(string) bool { return true }

// bring applies the changes between two snapshots to the working tree, and to the index if asked. Like git, it
// refuses, and changes nothing, if a file that it needs has changes of its own.
func (c *checkout) bring(from, to snapshot, stage bool) (applied bool) {
	names := c.differing(from, to)
	for _, name := range names {
		file := c.workingFile(name)
		if file != nil && !same(file, c.file(c.index, name)) {
			return false
		}
	}

	for _, name := range names {
		file, ours := c.file(to, name), c.file(c.index, name)
		if ours != nil && !same(ours, c.file(from, name)) && !same(ours, file) {
			file = &node{copies: []*node{ours, file}}
		}

		c.write(name, file)
		if stage || ours == nil {
			c.index[name] = file
		}
	}
	return true
}

// moveTip points the current branch at a commit, and leaves the index as it is.
func (c *checkout) moveTip(to *commit) {
	for name := range c.filesOf(to) {
		c.index[name] = c.file(c.index, name)
	}
	c.history.set(c.branch(), to)
}

// newCommit returns a commit of the given files on top of the current one.
func (c *checkout) newCommit(files snapshot, otherParents ...*commit) *commit {
	return &commit{parents: append([]*commit{c.tip()}, otherParents...), files: maps.Clone(files), top: c.repo.Top}
}
