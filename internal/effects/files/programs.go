package files

import (
	"cmp"
	"slices"
	"strings"

	"sentinela/internal/effects/shell"
	"sentinela/internal/effects/wrappers"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/wordlist"
)

// model describes programs that use their arguments alike.
type model struct {
	programs string
	options  string // This is a spec for [getopt.Parse].
	find     func(*program)
}

const (
	transferOptions = "-t= --target-directory= -S= --suffix="
	grepOptions     = "-e= --regexp= -f= --file= --files -m= --max-count= -A= -B= -C= --context= " +
		"-g= --glob= -t= --type= -T= --include= --exclude= --exclude-dir="
)

var models = []model{
	{"rm unlink trash trash-put rimraf", "--recursive", (*program).remove},
	{"tee sponge vi vim nvim nano ed ex dos2unix unix2dos", "-c=", (*program).overwrite},
	{"truncate touch shred", "-s= --size= -r= --reference= -d= -t= -n=", (*program).overwrite},
	{"chmod chown chgrp", "--reference=", (*program).changeMode},
	{"gzip bzip2 xz", "", (*program).compress},
	{"mv", transferOptions, (*program).move},
	{"ln", transferOptions, (*program).link},
	{"cp install scp", transferOptions + " -m= --mode= -o= -g=", (*program).copy},
	{"rsync", "-e= --exclude= --include= --filter= -f= --exclude-from=", (*program).rsync},
	{"dd", "", (*program).dd},
	{"sed gsed", "-i? --in-place -e= --expression= -f= --file=", (*program).filter},
	{"awk gawk", "-i= -f= -v= -F=", (*program).filter},
	{"perl ruby", "-i? -e= -E= -M= -I= -r=", (*program).filter},
	{"yq jq", "-i? -f=", (*program).filter},
	{"grep egrep fgrep rg", grepOptions, (*program).grep},
	{"sort curl wget", "-o= --output= -O= --output-document=", (*program).outputOption},
	{"patch", "-o= -i= -p= -d=", (*program).patch},
	{"tar", "-C= --exclude=", (*program).archive},
	{"zip", "-C= --exclude= -x=", (*program).archive},
}

// modelOf returns the model of a program, or nil.
func modelOf(name string) *model {
	if i := slices.IndexFunc(models, func(m model) bool { return wordlist.Has(m.programs, name) }); i >= 0 {
		return &models[i]
	}
	return nil
}

// usesNoFiles reports whether a program shows no file's content, or another part of the analysis follows it.
func usesNoFiles(name string) bool {
	const skipped = "echo printf ls stat test [ find cd pushd basename dirname realpath readlink " +
		"du file wc mkdir tree fd git"
	return wordlist.Has(skipped, name) || wrappers.IsTransparent(name)
}

// remove models rm and its like. Programs such as trash and rimraf remove a folder with no need for -r.
func (p *program) remove() {
	isRecursive := p.Has("-r", "-R", "--recursive") || !wordlist.Has("rm unlink", p.name)
	p.add(Access{Write: true, Tree: isRecursive, Link: true}, p.Operands...)
}

func (p *program) overwrite() { p.add(write, p.Operands...) }

func (p *program) changeMode() {
	p.add(Access{Write: true, Tree: p.Has("-R", "--recursive")}, p.Operands...)
}

// compress models gzip and its like, which replace their files unless they are told to keep them.
func (p *program) compress() {
	keeps := p.Has("-c", "-k", "-l", "-t", "--stdout", "--keep")
	p.add(Access{Write: !keeps, Tree: p.Has("-r", "--recursive")}, p.Operands...)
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
	p.add(Access{Tree: !p.Has("--exclude", "-x")}, p.Operands...)
}

// patch models patch, which writes the file that it is given, or else the files that the diff names.
func (p *program) patch() {
	switch {
	case p.Has("--dry-run"):
	case p.Operand(0) != "":
		p.add(write, cmp.Or(p.Value("-o"), p.Operand(0)))
	default:
		p.addPatchedFiles(p.input(p.Value("-i")))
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
	// The first operand is the script, unless an option has given one. An empty one is the suffix of BSD sed's -i "".
	p.Operands = slices.DeleteFunc(p.Operands, func(operand string) bool { return operand == "" })
	_, names := p.Scripts("-e", "--expression", "-f", "--file")
	if p.name == "perl" && p.Has("-E") {
		names = p.Operands
	}
	p.add(Access{Write: p.Has("-i", "--in-place", "--inplace")}, names...)
}

// grep models grep and rg. A recursive search reads everything under a folder, unless it filters the files or prints
// only their names.
func (p *program) grep() {
	if p.Has("--files") {
		return
	}

	_, names := p.Scripts("-e", "--regexp", "-f", "--file")
	isFiltered := p.Has("--include", "--exclude", "-g", "--glob", "-t", "-l", "-L")
	showsEverything := p.Has("-r", "-R", "--recursive", "--hidden", "-u") && !isFiltered
	if showsEverything && len(names) == 0 {
		names = []string{"."}
	}
	p.add(Access{Tree: showsEverything}, names...)
}

// outputOption models sort, curl and wget, which write to the file that an option names.
func (p *program) outputOption() {
	p.add(write, p.Values("-o", "--output", "--output-document")...)
	if p.name == "wget" {
		p.add(write, p.Values("-O")...)
	}

	for _, operand := range p.Operands {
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
