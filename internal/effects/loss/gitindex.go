package loss

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/paths"

	"sentinela/internal/effects/shell"
)

// operands returns a command's paths, which may be in a file that is not read.
func operands(o getopt.Options, named []string) []string {
	if o.Has("--pathspec-from-file") {
		return []string{shell.Unknown}
	}
	return named
}

func (g gitCommand) add() shell.Status {
	o := g.options("--all --update --force --dry-run --intent-to-add --patch")
	if o.Has("-n", "--dry-run", "-N", "--intent-to-add", "-p", "--patch", "-i") ||
		len(o.Operands) == 0 && !o.Has("-A", "--all", "-u", "--update") {
		return shell.Likely
	}

	c := g.files()
	spec := g.pathspec(o.Operands)
	working := c.working()
	if !g.opaque && slices.ContainsFunc(spec.literals(), c.isMissing) {
		return shell.Fails
	}

	names := c.changed(working)
	if !o.Has("-u", "--update") {
		untracked, ignored := c.others(working)
		names = append(names, untracked...)
		if o.Has("-f", "--force") {
			names = append(names, ignored...)
		}
	}

	for _, name := range spec.filter(names) {
		c.stage(name)
	}
	c.unmerged = false
	return shell.Likely
}

// isMissing reports whether a path is neither in the working tree nor tracked, which makes git refuse the command.
func (c *checkout) isMissing(name string) bool {
	return c.world.at(c.path(name)) == nil && !c.tracks(name)
}

// tracks reports whether the index has a file, or any file in a folder.
func (c *checkout) tracks(name string) bool {
	c.world.disk.lookUp(c.status, []string{name})
	if c.file(c.index, name) != nil {
		return true
	}

	for other := range c.committed {
		if strings.HasPrefix(other, name+"/") && c.file(c.index, other) != nil {
			return true
		}
	}
	return false
}

func (g gitCommand) commit() shell.Status {
	o := g.options("-m= --message= -F= --file= -C= -c= --author= --date= --fixup= --squash= --trailer= -t= " +
		"--all --amend --include --dry-run --allow-empty")
	if o.Has("--dry-run") {
		return shell.Likely
	}

	c := g.files()
	head := c.filesOf(c.tip())
	if c.unmerged && !o.Has("-a", "--all") {
		return shell.Fails
	}

	files := c.index
	if len(o.Operands) > 0 && !o.Has("-i", "--include") {
		files = maps.Clone(head) // only the named files go in
	}
	if o.Has("-a", "--all") || len(o.Operands) > 0 {
		spec := g.pathspec(o.Operands)
		for _, name := range spec.filter(slices.Concat(c.changed(c.working()), c.differing(head, c.index))) {
			if c.file(c.index, name) != nil {
				c.stage(name)
			}
			files[name] = c.file(c.index, name)
		}
	}

	// The model does not follow the deletion of a committed file, nor what other programs change.
	mayDiffer := g.opaque || len(g.dropped) > 0 || paths.Exists(filepath.Join(g.repo.GitDir, "MERGE_HEAD"))
	if len(c.differing(head, files)) == 0 && !mayDiffer && !o.Has("--amend", "--allow-empty") {
		return shell.Fails
	}

	made := c.newCommit(files)
	if o.Has("--amend") {
		made.parents = []*commit{g.revision("HEAD~")}
		made.replaces = c.tip()
	}
	c.unmerged = false
	c.moveTip(made)
	return shell.Likely
}

func (g gitCommand) rm() shell.Status {
	o := g.options("--cached --force --dry-run --pathspec-from-file=")
	if o.Has("-n", "--dry-run") || len(operands(o, o.Operands)) == 0 {
		return shell.Likely
	}

	c := g.files()
	spec := g.pathspec(operands(o, o.Operands))
	// A folder's committed files hold no work, and are too many to look up.
	isFolder := func(name string) bool { return g.at(c.path(name)).isFolder() }
	working := c.working(slices.DeleteFunc(spec.literals(), isFolder)...)
	head := c.filesOf(c.tip())
	names := slices.DeleteFunc(spec.filter(slices.Collect(maps.Keys(working))), func(name string) bool {
		return c.file(c.index, name) == nil
	})

	for _, name := range names {
		staged := c.file(c.index, name)
		isCommitted := same(staged, c.file(head, name))
		isCurrent := working[name] == nil || same(staged, working[name])
		allowed := isCommitted && isCurrent || o.Has("--cached") && (isCommitted || isCurrent)
		if !allowed && !o.Has("-f", "--force") || !o.Has("-r") && spec.namesFolderOf(name) {
			return shell.Fails
		}
	}

	for _, name := range names {
		if !o.Has("--cached") {
			c.write(name, nil)
		}
		c.unstage(name, nil)
	}
	if o.Has("-f", "--force") && !o.Has("--cached") {
		for _, name := range spec.filter(c.submodules) {
			g.put(c.path(name), nil)
		}
	}
	return shell.Likely
}

func (s pathspec) namesFolderOf(name string) bool {
	return slices.ContainsFunc(s.included, func(dir string) bool {
		return dir == "" || strings.HasPrefix(name, dir+"/")
	})
}

func (g gitCommand) mv() shell.Status {
	o := g.options("--force --dry-run")
	if o.Has("-n", "--dry-run") || len(o.Operands) < 2 {
		return shell.Likely
	}

	c := g.files()
	sources, target := o.Operands[:len(o.Operands)-1], o.Operands[len(o.Operands)-1]
	into := g.at(g.resolve(g.path(target))).isFolder()

	for _, source := range sources {
		destination := target
		if into {
			destination += "/" + path.Base(source)
		}

		ends := g.pathspec([]string{source, destination}).literals()
		if len(ends) < 2 || !c.tracks(ends[0]) || g.at(c.path(ends[0])) == nil ||
			g.at(c.path(ends[1])) != nil && !o.Has("-f", "--force") {
			return shell.Fails
		}
		c.rename(ends[0], ends[1])
	}
	return shell.Likely
}

func (c *checkout) rename(from, to string) {
	for _, name := range slices.Collect(maps.Keys(c.committed)) {
		rest, found := strings.CutPrefix(name, from)
		if staged := c.file(c.index, name); staged != nil && found && (rest == "" || rest[0] == '/') {
			c.world.disk.lookUp(c.status, []string{to + rest})
			c.index[to+rest] = staged
			c.index[name] = nil
		}
	}

	moved := c.world.at(c.path(from))
	if !moved.isFolder() {
		moved = c.workingFile(from)
	}
	c.world.put(c.path(from), nil)
	c.world.put(c.path(to), moved)
}
