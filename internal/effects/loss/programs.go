package loss

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/getopt"
)

func removes(name string) bool {
	return name == "rm" || name == "unlink" || name == "shred" || name == "rimraf"
}

// fileProgram returns the model of a program that removes, replaces or copies whole files, or nil.
func fileProgram(name string) func(*world, program) shell.Status {
	switch name {
	case "rm", "unlink", "shred", "rimraf":
		return (*world).remove
	case "mv", "cp", "install", "scp":
		return (*world).moveOrCopy
	case "rsync":
		return (*world).rsync
	case "ln":
		return (*world).link
	case "mkdir", "touch":
		return (*world).create
	case "truncate":
		return (*world).truncate
	case "dd":
		return (*world).dd
	case "tee", "sponge":
		return (*world).tee
	case "sort", "curl", "wget":
		return (*world).output
	case "tar", "zip":
		return (*world).archive
	case "gzip", "bzip2", "xz":
		return (*world).compress
	}
	return nil
}

func (w *world) remove(p program) shell.Status {
	o := p.options("--recursive --force")
	if p.name == "shred" {
		o = p.options("-n= -s= --iterations= --size=")
	}
	if o.Has("--help", "--version") || w.prompts(o) {
		return shell.Likely
	}

	recursive := o.Has("-r", "-R", "--recursive") || p.name == "rimraf"
	for _, operand := range w.listed(o.Operands) {
		if name := path.Base(operand); name == "." || name == ".." {
			continue // rm refuses these, and "" too
		}

		for _, target := range w.candidates(p, operand) {
			isFolder := w.at(target).isFolder()
			if recursive && isFolder || !isFolder && (!strings.HasSuffix(operand, "/") || !shell.Known(operand)) {
				w.put(target, nil)
			}
		}
	}
	return shell.Likely
}

// prompts reports whether a command asks before each file. The agent's shell has no input, which is taken as no.
func (w *world) prompts(o getopt.Options) bool {
	return o.Has("-i", "--interactive") && !o.Has("-f", "--force") && o.Value("--interactive") != "never" && !w.confirms
}

// listed leaves out the mark with which the walk ends a list that it has made for grep -l.
func (w *world) listed(operands []string) []string {
	if w.grepped && len(operands) > 1 && operands[len(operands)-1] == shell.Unknown {
		return operands[:len(operands)-1]
	}
	return operands
}

func (w *world) create(p program) shell.Status {
	for _, operand := range p.options("-m= --mode= -d= -r= -t=").Operands {
		switch target := w.resolve(p.path(operand)); {
		case w.at(target) != nil, w.at(filepath.Dir(target)).isFile():
		case p.name == "mkdir":
			w.put(target, newFolder())
		default:
			w.put(target, &node{})
		}
	}
	return shell.Likely
}

func (w *world) link(p program) shell.Status {
	o := p.options("-S= --force --symbolic")
	source, name := o.Operand(0), o.Operand(1)
	if len(o.Operands) == 0 || len(o.Operands) > 2 {
		return shell.Likely
	}

	target := w.locate(p.path(name))
	keepsLink := o.Has("-n", "-T", "-h") && w.at(target).isLink()
	if dir := w.resolve(target); w.at(dir).isFolder() && !keepsLink {
		target = filepath.Join(dir, path.Base(source))
	}

	link := w.source(p.path(source))
	if o.Has("-s", "--symbolic") {
		link = &node{mode: symlink, text: source}
	}
	if old := w.at(target); link == nil || old.isFolder() || old != nil && !o.Has("-f", "--force") {
		return shell.Fails
	}
	w.replace(target, link, o.Has("-b", "--backup"))
	return shell.Likely
}

func (w *world) truncate(p program) shell.Status {
	o := p.options("-s= --size= -r= --reference=")
	if strings.TrimLeft(o.Value("-s", "--size"), "<") == "0" {
		for _, operand := range o.Operands {
			w.write(p.path(operand), &node{}, true)
		}
	}
	return shell.Likely
}

func (w *world) dd(p program) shell.Status {
	operands := map[string]string{}
	for _, arg := range p.args {
		key, value, _ := strings.Cut(arg, "=")
		operands[key] = value
	}
	if operands["of"] == "" {
		return shell.Unsure
	}

	content := w.drain(shell.Unknown)
	if source := w.at(w.resolve(p.path(operands["if"]))); source.isFile() && operands["count"] == "" {
		content = source
	}
	w.write(p.path(operands["of"]), content, !strings.Contains(operands["conv"], "notrunc"))
	return shell.Likely
}

func (w *world) tee(p program) shell.Status {
	o := p.options("--append")
	truncate := !o.Has("-a", "--append")

	for _, operand := range o.Operands {
		if truncate && p.name == "tee" {
			w.cutOff(p.path(operand))
		}
	}

	flow := w.flow
	content := w.drain(p.input)
	for _, operand := range o.Operands {
		w.write(p.path(operand), content, truncate)
	}
	if p.captured {
		w.flow = flow
	}
	return shell.Unsure
}

// output models the programs that take the name of their result as an option.
func (w *world) output(p program) shell.Status {
	o := p.options("-o= --output=")
	name := o.Value("-o", "--output")
	if p.name == "wget" {
		name = p.options("-O= --output-document=").Value("-O", "--output-document")
	}
	if name == "" || name == "-" {
		return shell.Unsure
	}

	content := w.drain(shell.Unknown)
	if p.name == "sort" {
		content.copies = append(content.copies, w.existing(p, o.Operands)...)
	}
	w.write(p.path(name), content, true)
	return shell.Unsure
}

// archive models the making of an archive. What unpacking one replaces is not known.
func (w *world) archive(p program) shell.Status {
	if p.name == "zip" {
		o := p.options("-x=")
		if len(o.Operands) > 1 {
			members := w.members(p, o.After(1), o.Values("-x"), o.Has("-r", "--recurse-paths"))
			w.write(p.path(o.Operand(0)), &node{copies: members}, false)
		}
		return shell.Unsure
	}

	args := slices.Clone(p.args)
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		args[0] = "-" + strings.Replace(args[0], "f", "", 1) // tar cfz: the letters come in any order
		if strings.Contains(p.args[0], "f") {
			args[0] += "f"
		}
	}
	o := getopt.Parse(args, "-f= --file= -C= --directory= --exclude= -T= -X= --create")
	if !o.Has("-c", "--create", "-r", "-u") {
		return shell.Unsure
	}

	inside := p
	inside.dir = p.path(o.Value("-C", "--directory"))
	content := &node{copies: w.members(inside, o.Operands, o.Values("--exclude"), true)}
	if name := o.Value("-f", "--file"); name != "" && name != "-" {
		w.write(p.path(name), content, o.Has("-c", "--create"))
	} else if p.captured {
		w.flow = append(w.flow, reading{node: content, whole: true})
	}
	return shell.Unsure
}

// members returns copies of the files and folders that go into an archive.
func (w *world) members(p program, names, excluded []string, recursive bool) (members []*node) {
	for _, name := range names {
		source := w.at(w.locate(p.path(name)))
		if source == nil || source.isFolder() && !recursive {
			continue
		}

		inside := newWorld(w.disk)
		member := filepath.Join(shell.TempPrefix, "member")
		transfer{world: inside, excluded: excluded}.copy(source, member, path.Clean(name))
		if copied := inside.at(member); copied != nil {
			members = append(members, copied)
		}
	}
	return members
}

func (w *world) compress(p program) shell.Status {
	o := p.options("")
	if o.Has("-c", "--stdout", "-d", "--decompress", "-l", "-t") {
		return shell.Unsure
	}

	suffix := map[string]string{"gzip": ".gz", "bzip2": ".bz2", "xz": ".xz"}[p.name]
	for _, operand := range o.Operands {
		source := w.locate(p.path(operand))
		if content := w.at(source); content.isFile() && (w.at(source+suffix) == nil || o.Has("-f", "--force")) {
			w.put(source+suffix, &node{copies: []*node{content}})
			if !o.Has("-k", "--keep") {
				w.put(source, nil)
			}
		}
	}
	return shell.Unsure
}
