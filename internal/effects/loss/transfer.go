package loss

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/paths"
)

const symlink = fs.ModeSymlink

// transfer is how cp, mv or rsync treats what is already at the destination.
type transfer struct {
	*world
	excluded     []string // patterns, as rsync and tar read them
	keep         bool     // leave existing files alone
	keepNewer    bool
	backup       bool
	mirror       bool // delete what the source lacks
	throughLinks bool // write to a symlink's target
}

// source returns what a program would find at path. After a program that is not modelled, that may be anything.
func (w *world) source(path string) *node {
	found := w.at(w.resolve(path))
	if found == nil && (w.opaque || !shell.Known(path) || isScratch(path)) {
		return &node{}
	}
	return found
}

func (w *world) replace(path string, n *node, backup bool) {
	if old := w.at(path); backup && old != nil {
		w.put(path+"~", old)
	}
	w.put(path, n)
}

func (w *world) moveOrCopy(p program) shell.Status {
	spec := "-t= --target-directory= -S= --suffix= --recursive --archive --no-clobber --backup --update --parents"
	switch p.name {
	case "install":
		spec += " -m= --mode= -o= -g="
	case "scp":
		spec = "-P= -i= -o= -F= -J="
	}

	o := p.options(spec)
	sources, target := w.listed(o.Operands), o.Value("-t", "--target-directory")
	into := target != ""
	if !into && len(sources) > 1 {
		sources, target = sources[:len(sources)-1], sources[len(sources)-1]
	}
	if target == "" || p.name == "install" && o.Has("-d") {
		return shell.Likely
	}
	if p.name == "scp" && paths.IsRemote(target) {
		w.exported = append(w.exported, w.existing(p, sources)...)
		return shell.Likely
	}

	to := w.resolve(p.path(target))
	isFolder := w.at(to).isFolder() || w.at(to) == nil && isScratch(to) && w.scratchFolder
	into = into || !o.Has("-T", "--no-target-directory") && (isFolder || len(sources) > 1)

	status := shell.Likely
	for _, source := range sources {
		destination := target
		switch {
		case o.Has("--parents"):
			destination += "/" + source
		case into:
			destination += "/" + path.Base(filepath.ToSlash(source))
		}
		if !w.transferOne(p, o, source, destination) {
			status = shell.Fails
		}
	}
	return status
}

func (w *world) transferOne(p program, o getopt.Options, source, destination string) (succeeds bool) {
	t := transfer{
		world:        w,
		keep:         o.Has("-n", "--no-clobber") || o.Value("--update") == "none" || p.name != "scp" && w.prompts(o),
		keepNewer:    o.Has("-u", "--update") && o.Value("--update") != "all",
		backup:       o.Has("-b", "--backup", "-S", "--suffix"),
		throughLinks: p.name == "cp" && !o.Has("--remove-destination"),
	}
	recursive := p.name == "mv" || o.Has("-r", "-R", "-a", "--recursive", "--archive")

	from, to := w.locate(p.path(source)), w.locate(p.path(destination))
	content := w.at(from)
	switch {
	case p.name == "scp" && paths.IsRemote(source):
		content = &node{}
	case content == nil || !recursive:
		content = w.source(p.path(source))
	}

	needed := filepath.Dir(to)
	if strings.HasSuffix(destination, "/") && !content.isFolder() {
		needed = to
		to = filepath.Join(to, filepath.Base(from))
	}
	if content == nil || from == to || content.isFolder() && !recursive ||
		!w.hasFolder(needed) && !o.Has("-D", "--parents") {
		return false
	}

	if p.name != "mv" {
		t.copy(content, to, "")
		return true
	}
	return t.move(content, from, to)
}

func (t transfer) move(content *node, from, to string) (succeeds bool) {
	old := t.at(to)
	switch {
	case old == nil:
	case t.skips(content, old):
		return true
	case !t.backup && (old.isFolder() != content.isFolder() || len(old.names()) > 0):
		return false
	}

	t.put(from, nil)
	t.replace(to, content, t.backup)
	return true
}

func (t transfer) skips(content, old *node) bool {
	if t.keep || !t.keepNewer {
		return t.keep
	}

	source, sourceErr := os.Stat(content.origin)
	target, targetErr := os.Stat(old.origin)
	return sourceErr == nil && targetErr == nil && !source.ModTime().After(target.ModTime())
}

// copy merges content into a path. The patterns are matched against name, its path within the transfer.
func (t transfer) copy(content *node, to, name string) {
	if t.throughLinks && !content.isLink() {
		to = t.resolve(to)
	}

	old := t.at(to)
	switch {
	case t.excludes(name) || !t.disk.spend():
	case old == nil && (len(t.excluded) == 0 || !content.isFolder()):
		t.put(to, content.clone())
	case content.isFolder():
		t.copyFolder(content, to, name)
	case !old.isFolder() && !t.skips(content, old):
		t.replace(to, content, t.backup)
	}
}

func (t transfer) copyFolder(content *node, to, name string) {
	if !t.at(to).isFolder() {
		t.put(to, newFolder())
	}

	for _, child := range content.names() {
		t.copy(content.child(child), filepath.Join(to, child), path.Join(name, child))
	}
	if !t.mirror || t.backup {
		return
	}

	for _, child := range t.at(to).names() {
		if content.child(child) == nil {
			t.prune(filepath.Join(to, child), path.Join(name, child))
		}
	}
}

// prune removes a path, but for what is excluded in it.
func (t transfer) prune(target, name string) {
	switch folder := t.at(target); {
	case t.excludes(name) || !t.disk.spend():
	case len(t.excluded) == 0 || !folder.isFolder():
		t.put(target, nil)
	default:
		for _, child := range folder.names() {
			t.prune(filepath.Join(target, child), path.Join(name, child))
		}
	}
}

func (t transfer) excludes(name string) bool {
	return name != "" && slices.ContainsFunc(t.excluded, func(pattern string) bool {
		pattern = strings.TrimPrefix(strings.TrimSuffix(pattern, "/"), "./")
		if !strings.HasPrefix(pattern, "/") {
			pattern = "*/" + pattern
		}
		return matchesWildcards(pattern, "/"+name)
	})
}

func (w *world) rsync(p program) shell.Status {
	o := p.options("-e= --rsh= --exclude= --include= --filter= -f= --exclude-from= --include-from= --files-from= " +
		"--backup-dir= --suffix= --chmod= --chown= --link-dest= --rsync-path= --bwlimit= --timeout= --port=")
	if o.Has("-n", "--dry-run", "--list-only") || len(o.Operands) < 2 {
		return shell.Likely
	}

	sources, target := o.Operands[:len(o.Operands)-1], o.Operands[len(o.Operands)-1]
	if paths.IsRemote(target) {
		w.exported = append(w.exported, w.members(p, sources, o.Values("--exclude"), true)...)
		return shell.Likely
	}

	t := transfer{
		world:     w,
		excluded:  o.Values("--exclude"),
		keep:      o.Has("--ignore-existing"),
		keepNewer: o.Has("-u", "--update"),
		backup:    o.Has("-b", "--backup", "--backup-dir"),
		mirror: len(sources) == 1 && o.Has("--del", "--delete", "--delete-before", "--delete-during", "--delete-delay",
			"--delete-after", "--delete-excluded"),
	}
	w.unsure = w.unsure || o.Has("--include", "--filter", "-f", "--exclude-from", "--include-from", "--files-from")

	for _, source := range sources {
		content := w.source(p.path(source))
		to := w.resolve(p.path(target))
		name := path.Base(source)
		if paths.IsRemote(source) || content != nil && w.at(w.resolve(p.path(source))) == nil {
			// It may hold anything, and so a mirror of it may lack anything.
			content = &node{}
			if t.mirror || strings.HasSuffix(source, "/") {
				content = newFolder()
				w.unsure = w.unsure || t.mirror
			}
		}

		switch {
		case content == nil:
			return shell.Fails
		case content.isFolder() && !o.Has("-a", "-r", "--archive", "--recursive"):
			continue
		case strings.HasSuffix(source, "/") || name == ".":
			name = ""
		case content.isFolder() || w.at(to).isFolder() || len(sources) > 1 || strings.HasSuffix(target, "/"):
			to = filepath.Join(to, name)
		}
		t.copy(content, to, name)
	}
	return shell.Likely
}
