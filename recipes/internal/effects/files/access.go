// Package files works out which files a program touches, and matches paths against .gitignore-style patterns.
package files

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/recipes/internal/effects/git"
	"sentinela/recipes/internal/effects/shell"
	"sentinela/recipes/internal/paths"
)

// Access is one use of a path.
type Access struct {
	Path  string
	Write bool
	// Tree is set when everything under a folder is used too.
	Tree bool
	// From, for a folder that is copied to Path, is where the files that will appear there are now.
	From string
	// Link is set when a symlink at Path is itself replaced or removed, and not followed.
	Link bool
}

type collector struct {
	resolve  func(string) string
	accesses []Access
}

func (c *collector) add(kind Access, names ...string) {
	for _, name := range names {
		if name != "" && name != "-" {
			kind.Path = c.resolve(name)
			c.accesses = append(c.accesses, kind)
		}
	}
}

var (
	read     = Access{}
	readTree = Access{Tree: true}
	write    = Access{Write: true}
	removal  = Access{Write: true, Tree: true, Link: true}
)

// OfGit lists what a git command does to the working tree.
func OfGit(call *git.Call) []Access {
	c := collector{resolve: call.Path}
	switch o := shell.ParseOptions(call.Args, ""); call.Subcommand {
	case "mv":
		if !o.Has("-n", "--dry-run") {
			c.transfer(o, removal, true)
		}
	case "grep":
		c.grep(call.Args)
	case "apply":
		if !o.Has("--check", "--stat", "--cached") {
			c.patch(call.Input(o.Operand(0)))
		}
	case "show", "diff", "blame", "cat-file", "log":
		if o.Has("--stat", "--name-only", "--name-status", "--quiet") || call.Subcommand == "log" && !o.Has("-p", "--patch") {
			break // it prints no contents
		}
		for _, operand := range o.Operands {
			c.add(read, operand[strings.IndexByte(operand, ':')+1:])
		}
	default:
		c.add(removal, call.Changes()...)
	}
	return c.accesses
}

// Of lists what a program does with its arguments. What an unfamiliar one only reads is looked into only if reads is set.
func Of(cmd *shell.Command, reads bool) []Access {
	c, args := collector{resolve: cmd.Path}, cmd.Args[1:]
	options := func(spec string) shell.Options { return shell.ParseOptions(args, spec) }
	switch cmd.Name {
	case "rm":
		o := options("--recursive")
		c.add(Access{Write: true, Link: true, Tree: o.Has("-r", "-R", "--recursive")}, o.Operands...)
	case "unlink":
		c.add(Access{Write: true, Link: true}, options("").Operands...)
	case "trash", "trash-put", "rimraf":
		c.add(removal, options("").Operands...)
	case "tee", "sponge", "vi", "vim", "nvim", "nano", "ed", "ex", "dos2unix", "unix2dos":
		c.add(write, options("-c=").Operands...)
	case "truncate", "touch", "shred":
		c.add(write, options("-s= --size= -r= --reference= -d= -t= -n=").Operands...)
	case "chmod", "chown", "chgrp":
		o := options("--reference=")
		c.add(Access{Write: true, Tree: o.Has("-R", "--recursive")}, o.Operands...)
	case "gzip", "bzip2", "xz":
		o := options("")
		c.add(Access{Write: !o.Has("-c", "-k", "-l", "-t", "--stdout", "--keep")}, o.Operands...)
	case "mv":
		c.transfer(options("-t= --target-directory= -S= --suffix="), removal, true)
	case "cp", "install", "scp":
		o := options("-t= --target-directory= -S= --suffix= -m= --mode= -o= -g=")
		c.transfer(o, readTree, o.Has("-r", "-R", "-a", "--recursive", "--archive"))
	case "ln":
		c.transfer(options("-t= --target-directory= -S="), Access{Link: true}, false)
	case "rsync":
		c.rsync(options("-e= --exclude= --include= --filter= -f= --exclude-from="))
	case "dd":
		for _, arg := range args {
			if key, name, _ := strings.Cut(arg, "="); key == "if" || key == "of" {
				c.add(Access{Write: key == "of"}, name)
			}
		}
	case "sed", "gsed", "perl", "ruby", "awk", "gawk", "yq", "jq":
		c.filter(cmd.Name, args)
	case "grep", "egrep", "fgrep", "rg":
		c.grep(args)
	case "sort", "curl", "wget":
		c.withOutput(cmd.Name, options("-o= --output= -O= --output-document="))
	case "patch":
		switch o := options("-o= -i= -p= -d="); {
		case o.Has("--dry-run"):
		case o.Operand(0) != "":
			c.add(write, cmp.Or(o.Value("-o"), o.Operand(0)))
		default:
			c.patch(cmd.Input(o.Value("-i")))
		}
	case "tar", "zip":
		o := options("-C= --exclude= " + map[string]string{"zip": "-x="}[cmd.Name])
		c.add(Access{Tree: !o.Has("--exclude", "-x")}, o.Operands...)
	case "echo", "printf", "ls", "stat", "test", "[", "find", "cd", "pushd", "basename", "dirname", "realpath", "readlink",
		"du", "file", "wc", "mkdir", "tree", "fd", "git", "xargs", "env", "sudo", "timeout", "command", "nohup", "time", "nice", "stdbuf", "uv":
	default:
		c.unfamiliar(cmd, reads)
	}
	return c.accesses
}

// unfamiliar goes by convention: -o names an output, --write changes the files given, and any other file given is read.
func (c *collector) unfamiliar(cmd *shell.Command, reads bool) {
	inPlace := slices.Contains(cmd.Args, "--write") || slices.Contains(cmd.Args, "--in-place")
	for i, arg := range cmd.Args[1:] {
		option, name, attached := strings.Cut(arg, "=")
		if !attached {
			option, name = cmd.Args[i], arg
		}
		switch name = strings.TrimPrefix(name, "@"); {
		case slices.Contains([]string{"-o", "-out", "--out", "--output", "--output-file", "-OutFile"}, option):
			c.add(write, name)
		case strings.HasPrefix(option, "--exclude"), strings.HasPrefix(option, "--ignore"), option == "-Pattern":
		case (reads || inPlace) && isFile(cmd.Path(name)), cmd.Name == "cat":
			c.add(Access{Write: inPlace && !attached}, name)
		}
	}
}

// patch reads the files that a unified diff changes from its headers.
func (c *collector) patch(diff string) {
	for line := range strings.Lines(diff) {
		if strings.HasPrefix(line, "--- ") || strings.HasPrefix(line, "+++ ") {
			name, _, _ := strings.Cut(strings.TrimSpace(line[4:]), "\t")
			c.add(write, strings.TrimPrefix(strings.TrimPrefix(name, "a/"), "b/"))
		}
	}
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

// transfer models cp, mv and ln: sources, then a destination that may be a folder.
func (c *collector) transfer(o shell.Options, source Access, recursive bool) {
	sources, target := o.Operands, o.Value("-t", "--target-directory")
	intoDir := target != ""
	if !intoDir && len(sources) == 1 {
		target, intoDir = ".", true
	} else if !intoDir && len(sources) > 1 {
		sources, target = sources[:len(sources)-1], sources[len(sources)-1]
		intoDir = !o.Has("-T", "--no-target-directory") && (len(sources) > 1 || strings.HasSuffix(target, "/") || paths.IsDir(c.resolve(target)))
	}
	source.Tree = source.Tree && recursive
	for _, name := range sources {
		c.add(source, name)
		destination, arrival := target, Access{Write: true, Link: source.Link}
		if intoDir {
			destination += "/" + path.Base(filepath.ToSlash(name))
		}
		if recursive {
			arrival.From = c.resolve(name)
		}
		keeps := o.Has("-n", "--no-clobber", "--ignore-existing") || o.Value("--update") == "none"
		if remote := strings.IndexAny(target, ":/"); (!keeps || !isFile(c.resolve(destination))) && (remote < 2 || target[remote] != ':') {
			c.add(arrival, destination)
		}
	}
}

func (c *collector) rsync(o shell.Options) {
	if o.Has("-n", "--dry-run") || len(o.Operands) < 2 {
		return
	}
	last := len(o.Operands) - 1
	for i, source := range o.Operands[:last] {
		if strings.HasSuffix(source, "/") {
			o.Operands[i] += "." // rsync copies such a folder's contents
		}
	}
	filtered := o.Has("--exclude", "--filter", "-f", "--exclude-from")
	c.transfer(o, readTree, !filtered)
	if o.Has("--delete") && !filtered && strings.HasSuffix(o.Operands[0], "/.") {
		c.add(removal, o.Operands[last])
	}
}

// filter models programs that take a script and then files, and may edit those in place.
func (c *collector) filter(name string, args []string) {
	spec := "-e= --expression= -f= --file= --in-place"
	switch name {
	case "awk", "gawk":
		spec = "-f= -v= -F= -i="
	case "perl", "ruby":
		spec = "-e= -E= -M= -I="
	case "yq", "jq":
		spec = "-f="
	}
	// The suffix of -i.bak is no cluster of options, and BSD sed takes an empty one as a word of its own.
	args = slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "" })
	for i, arg := range args {
		if flags, _, found := strings.Cut(arg, "i"); found && strings.HasPrefix(flags, "-") &&
			strings.Trim(flags[1:], "nprEsuzlaw0") == "" {
			args[i] = flags + "i"
		}
	}
	o := shell.ParseOptions(args, spec)
	names := o.Operands
	if !o.Has("-e", "--expression", "-f", "--file") && (name != "perl" || !o.Has("-E")) {
		names = o.After(1)
	}
	c.add(Access{Write: o.Has("-i", "--in-place", "--inplace")}, names...)
}

func (c *collector) grep(args []string) {
	o := shell.ParseOptions(args, "-e= --regexp= -f= --file= --files -m= --max-count= -A= -B= -C= --context= -g= --glob= -t= --type= -T= --include= --exclude= --exclude-dir=")
	names := o.Operands
	if o.Has("--files") {
		return
	} else if !o.Has("-e", "--regexp", "-f", "--file") {
		names = o.After(1)
	}
	everything := o.Has("-r", "-R", "--recursive", "--hidden", "-u") && !o.Has("--include", "--exclude", "-g", "--glob", "-t", "-l", "-L")
	if everything && len(names) == 0 {
		names = []string{"."}
	}
	c.add(Access{Tree: everything}, names...)
}

func (c *collector) withOutput(name string, o shell.Options) {
	c.add(write, o.Values("-o", "--output", "--output-document")...)
	if name == "wget" {
		c.add(write, o.Values("-O")...)
	}
	for _, operand := range o.Operands {
		if !strings.Contains(operand, "://") {
			c.add(read, operand[strings.IndexByte(operand, '@')+1:])
		}
	}
}
