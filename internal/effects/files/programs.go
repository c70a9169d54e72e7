package files

import (
	"cmp"
	"slices"
	"strings"

	"sentinela/internal/effects/wrappers"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/wordlist"
)

// modelOf returns the function that finds a program's accesses, or nil for a program with no model.
func modelOf(name string) func(*program) {
	switch name {
	case "rm", "unlink", "trash", "trash-put", "rimraf":
		return (*program).remove
	case "tee", "sponge", "vi", "vim", "nvim", "nano", "ed", "ex", "dos2unix", "unix2dos":
		return func(p *program) { p.add(write, p.options("-c=").Operands...) }
	case "truncate", "touch", "shred":
		return func(p *program) { p.add(write, p.options("-s= --size= -r= --reference= -d= -t= -n=").Operands...) }
	case "chmod", "chown", "chgrp":
		return (*program).changeMode
	case "gzip", "bzip2", "xz":
		return (*program).compress
	case "mv":
		return (*program).move
	case "cp", "install", "scp":
		return (*program).copy
	case "ln":
		return (*program).link
	case "rsync":
		return (*program).rsync
	case "dd":
		return (*program).dd
	case "sed", "gsed", "perl", "ruby", "awk", "gawk", "yq", "jq":
		return (*program).filter
	case "grep", "egrep", "fgrep", "rg":
		return (*program).grep
	case "sort", "curl", "wget":
		return (*program).outputOption
	case "patch":
		return (*program).patch
	case "tar", "zip":
		return (*program).archive
	}

	// These programs show no file's content, or another part of the analysis follows them.
	const skipped = "echo printf ls stat test [ find cd pushd basename dirname realpath readlink " +
		"du file wc mkdir tree fd git"
	if wordlist.Has(skipped, name) || wrappers.IsTransparent(name) {
		return func(*program) {}
	}
	return nil
}

// remove models rm and its like. Programs such as trash and rimraf remove a folder with no need for -r.
func (p *program) remove() {
	o := p.options("--recursive")
	kind := removal
	if p.name == "rm" || p.name == "unlink" {
		kind.Tree = o.Has("-r", "-R", "--recursive")
	}
	p.add(kind, o.Operands...)
}

func (p *program) changeMode() {
	o := p.options("--reference=")
	p.add(Access{Write: true, Tree: o.Has("-R", "--recursive")}, o.Operands...)
}

// compress models gzip and its like, which replace their files unless they are told to keep them.
func (p *program) compress() {
	o := p.options("")
	keeps := o.Has("-c", "-k", "-l", "-t", "--stdout", "--keep")
	p.add(Access{Write: !keeps, Tree: o.Has("-r", "--recursive")}, o.Operands...)
}

// dd models dd, which reads if=FILE and writes of=FILE.
func (p *program) dd() {
	for _, arg := range p.args {
		if key, name, _ := strings.Cut(arg, "="); key == "if" || key == "of" {
			p.add(Access{Write: key == "of"}, name)
		}
	}
}

// archive models tar and zip as reading their operands. If any files are excluded, the content of folders is left out.
func (p *program) archive() {
	spec := "-C= --exclude="
	if p.name == "zip" {
		spec += " -x="
	}
	o := p.options(spec)
	p.add(Access{Tree: !o.Has("--exclude", "-x")}, o.Operands...)
}

// patch models patch, which writes the file that it is given, or else the files that the diff names.
func (p *program) patch() {
	switch o := p.options("-o= -i= -p= -d="); {
	case o.Has("--dry-run"):
	case o.Operand(0) != "":
		p.add(write, cmp.Or(o.Value("-o"), o.Operand(0)))
	default:
		p.addPatchedFiles(p.input(o.Value("-i")))
	}
}

// addPatchedFiles reads the files that a unified diff changes from its headers.
func (p *program) addPatchedFiles(diff string) {
	for line := range strings.Lines(diff) {
		if strings.HasPrefix(line, "--- ") || strings.HasPrefix(line, "+++ ") {
			name, _, _ := strings.Cut(strings.TrimSpace(line[4:]), "\t")
			p.add(write, strings.TrimPrefix(strings.TrimPrefix(name, "a/"), "b/"))
		}
	}
}

// filter models programs that take a script and then files, and may edit those in place.
func (p *program) filter() {
	// These are the options of sed. The other programs differ in which options take a value.
	spec := "-e= --expression= -f= --file= --in-place"
	switch p.name {
	case "awk", "gawk":
		spec = "-f= -v= -F= -i="
	case "perl", "ruby":
		spec = "-e= -E= -M= -I="
	case "yq", "jq":
		spec = "-f="
	}
	o := getopt.Parse(withoutBackupSuffix(p.args), spec)

	// The first operand is the script, unless an option has given one.
	names := o.Operands
	hasScriptOption := o.Has("-e", "--expression", "-f", "--file") || p.name == "perl" && o.Has("-E")
	if !hasScriptOption {
		names = o.After(1)
	}
	p.add(Access{Write: o.Has("-i", "--in-place", "--inplace")}, names...)
}

// withoutBackupSuffix drops the suffix from -i.bak, which getopt would read as more options. It also drops the empty
// suffix of BSD sed's -i "".
func withoutBackupSuffix(args []string) []string {
	plain := make([]string, 0, len(args))
	for _, arg := range args {
		flags, _, found := strings.Cut(arg, "i")
		switch {
		case arg == "":
		case found && strings.HasPrefix(flags, "-") && strings.Trim(flags[1:], "nprEsuzlaw0") == "":
			plain = append(plain, flags+"i")
		default:
			plain = append(plain, arg)
		}
	}
	return plain
}

// grep models grep and rg. A recursive search reads everything under a folder, unless it filters the files or prints
// only their names.
func (p *program) grep() {
	o := p.options("-e= --regexp= -f= --file= --files -m= --max-count= -A= -B= -C= --context= " +
		"-g= --glob= -t= --type= -T= --include= --exclude= --exclude-dir=")
	if o.Has("--files") {
		return
	}

	names := o.Operands
	if !o.Has("-e", "--regexp", "-f", "--file") {
		names = o.After(1)
	}

	isFiltered := o.Has("--include", "--exclude", "-g", "--glob", "-t", "-l", "-L")
	showsEverything := o.Has("-r", "-R", "--recursive", "--hidden", "-u") && !isFiltered
	if showsEverything && len(names) == 0 {
		names = []string{"."}
	}
	p.add(Access{Tree: showsEverything}, names...)
}

// outputOption models sort, curl and wget, which write to the file that an option names.
func (p *program) outputOption() {
	o := p.options("-o= --output= -O= --output-document=")
	p.add(write, o.Values("-o", "--output", "--output-document")...)
	if p.name == "wget" {
		p.add(write, o.Values("-O")...)
	}

	for _, operand := range o.Operands {
		if !strings.Contains(operand, "://") {
			p.add(read, operand[strings.IndexByte(operand, '@')+1:]) // A file may follow "@", as in curl -F file=@.env.
		}
	}
}

// byConvention judges a program with no model by convention: -o names an output, --write changes the files that are
// given, and any other argument that is a file is read.
func (p *program) byConvention(reads bool) {
	inPlace := slices.Contains(p.args, "--write") || slices.Contains(p.args, "--in-place")
	mayBeFile := func(name string) bool { return !shell.Known(name) || paths.IsFile(p.path(name)) }

	previous := ""
	for _, arg := range p.args {
		option, name, isAttached := strings.Cut(arg, "=")
		if !isAttached {
			option = previous
			name = arg
		}
		name = strings.TrimPrefix(name, "@")
		previous = arg

		switch {
		case wordlist.Has("-o -out --out --output --output-file -OutFile", option):
			p.add(write, name)
		case strings.HasPrefix(option, "--exclude"), strings.HasPrefix(option, "--ignore"), option == "-Pattern":
			// The value is a pattern, and not a file that is used.
		case p.name == "cat", (reads || inPlace) && mayBeFile(name):
			p.add(Access{Write: inPlace && !isAttached}, name)
		}
	}
}
