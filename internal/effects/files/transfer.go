package files

import (
	"path"
	"path/filepath"
	"strings"

	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/paths"
)

// transferOptions lists the options with a value that cp, mv and ln share.
const transferOptions = "-t= --target-directory= -S= --suffix="

func (p *program) move() { p.transfer(p.options(transferOptions), removal, true) }

func (p *program) link() { p.transfer(p.options(transferOptions), Access{Link: true}, false) }

func (p *program) copy() {
	o := p.options(transferOptions + " -m= --mode= -o= -g=")
	p.transfer(o, readTree, o.Has("-r", "-R", "-a", "--recursive", "--archive"))
}

// rsync models rsync as a copy, and as a removal of the destination's content if --delete is given.
func (p *program) rsync() {
	o := p.options("-e= --exclude= --include= --filter= -f= --exclude-from=")
	if o.Has("-n", "--dry-run") || len(o.Operands) < 2 {
		return
	}

	last := len(o.Operands) - 1
	for i, source := range o.Operands[:last] {
		if strings.HasSuffix(source, "/") {
			o.Operands[i] += "." // With a trailing slash, rsync copies the folder's content.
		}
	}

	isFiltered := o.Has("--exclude", "--filter", "-f", "--exclude-from")
	p.transfer(o, readTree, !isFiltered)
	if o.Has("--delete") && !isFiltered && strings.HasSuffix(o.Operands[0], "/.") {
		p.add(removal, o.Operands[last])
	}
}

// transfer models cp, mv and ln. Their operands are sources, which are accessed as sourceAccess says, and then a
// destination that may be a folder.
func (p *program) transfer(o getopt.Options, sourceAccess Access, recursive bool) {
	sources, target, isFolder := p.endpoints(o)
	keepsExisting := o.Has("-n", "--no-clobber", "--ignore-existing") || o.Value("--update") == "none"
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
func (p *program) endpoints(o getopt.Options) (sources []string, target string, isFolder bool) {
	if folder := o.Value("-t", "--target-directory"); folder != "" {
		return o.Operands, folder, true
	}
	if len(o.Operands) < 2 {
		return o.Operands, ".", true // The command ln -s ../a makes the link in the current folder.
	}

	last := len(o.Operands) - 1
	target = o.Operands[last]
	isFolder = last > 1 || strings.HasSuffix(target, "/") || paths.IsDir(p.path(target))
	return o.Operands[:last], target, isFolder && !o.Has("-T", "--no-target-directory")
}
