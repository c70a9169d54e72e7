package files

import (
	"path"
	"path/filepath"
	"strings"

	"sentinela/internal/sys/paths"
)

func (p *program) move() { p.transfer(removal, true) }

func (p *program) link() { p.transfer(Access{Link: true}, false) }

func (p *program) copy() {
	p.transfer(readTree, p.Has("-r", "-R", "-a", "--recursive", "--archive"))
}

// rsync models rsync as a copy, and as a removal of the destination's content if --delete is given.
func (p *program) rsync() {
	if p.Has("-n", "--dry-run") || len(p.Operands) < 2 {
		return
	}

	last := len(p.Operands) - 1
	for i, source := range p.Operands[:last] {
		if strings.HasSuffix(source, "/") {
			p.Operands[i] += "." // With a trailing slash, rsync copies the folder's content.
		}
	}

	isFiltered := p.Has("--exclude", "--filter", "-f", "--exclude-from")
	p.transfer(readTree, !isFiltered)
	if p.Has("--delete") && !isFiltered && strings.HasSuffix(p.Operands[0], "/.") {
		p.add(removal, p.Operands[last])
	}
}

// transfer models cp, mv and ln. Their operands are sources, which are accessed as sourceAccess says, and then a
// destination that may be a folder.
func (p *program) transfer(sourceAccess Access, recursive bool) {
	sources, target, isFolder := p.endpoints()
	keepsExisting := p.Has("-n", "--no-clobber", "--ignore-existing") || p.Value("--update") == "none"
	sourceAccess.Tree = sourceAccess.Tree && recursive

	for _, source := range sources {
		p.add(sourceAccess, source)

		destination := target
		if isFolder {
			destination += "/" + path.Base(filepath.ToSlash(source))
		}
		if paths.IsRemote(target) || keepsExisting && paths.IsFile(p.path(destination)) {
			continue
		}

		arrival := Access{Write: true, Link: sourceAccess.Link}
		if recursive {
			arrival.From = p.path(source)
		}
		p.add(arrival, destination)
	}
}

// endpoints splits the operands into sources and a target, and reports whether the sources go inside the target.
func (p *program) endpoints() (sources []string, target string, isFolder bool) {
	if folder := p.Value("-t", "--target-directory"); folder != "" {
		return p.Operands, folder, true
	}
	if len(p.Operands) < 2 {
		return p.Operands, ".", true // The command ln -s ../a makes the link in the current folder.
	}

	last := len(p.Operands) - 1
	target = p.Operands[last]
	isFolder = last > 1 || strings.HasSuffix(target, "/") || paths.IsDir(p.path(target))
	return p.Operands[:last], target, isFolder && !p.Has("-T", "--no-target-directory")
}
