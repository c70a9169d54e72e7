package shell

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"

	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/paths"
)

// builtin models the commands that change the shell itself, and reports whether the command is one of them.
func (w *walker) builtin(c *Command) (Status, bool) {
	args := c.Args[1:]
	words := getopt.Options{Operands: args}
	first := words.Operand(0)

	switch c.Name {
	case "cd":
		return w.cdCommand(getopt.Parse(args, "")), true
	case "pushd":
		return w.pushd(cmp.Or(first, Unknown)), true
	case "popd":
		return w.popd(), true
	case "exit":
		return w.leave(exiting, first), true
	case "return":
		if !w.mayReturn {
			return Fails, true
		}
		return w.leave(returning, first), true
	case "break":
		w.flow = breaking
	case "continue":
		w.flow = continuing
	case "eval":
		return w.source(strings.Join(args, " ")), true
	case "source", ".":
		return w.sourceFile(words), true
	case "trap":
		if len(args) > 1 && first != "-" {
			w.traps = append(slices.Clip(w.traps), first)
		}
	case "set":
		options := getopt.Parse(args, "+ -o=")
		// Both set -- and set a b replace the parameters, but set +e does not.
		if options.Dashes >= 0 || len(options.Operands) > 0 && !strings.HasPrefix(first, "+") {
			w.params = options.Operands
		}
	case "shopt":
		return w.shopt(getopt.Parse(args, "")), true
	case "shift":
		count, _ := strconv.Atoi(cmp.Or(first, "1"))
		w.params = w.params[min(max(count, 0), len(w.params)):]
	case "unset":
		for _, name := range args {
			w.vars.set(name, expand.Variable{})
		}
	case "read":
		return w.read(getopt.Parse(args, "-a= -d= -n= -N= -p= -t= -u=")), true
	case "mapfile", "readarray":
		w.mapfile(getopt.Parse(args, "-d= -n= -s= -u="))
	case "getopts":
		return w.getopts(words), true
	default:
		return Unsure, false
	}
	return Succeeds, true
}

// leave models exit and return, whose argument is code.
func (w *walker) leave(how flow, code string) Status {
	w.flow = how
	if code == "" || !Known(code) {
		return w.last
	}
	return StatusOf(code == "0")
}

// cdCommand models the cd builtin with its options.
func (w *walker) cdCommand(options getopt.Options) Status {
	if len(options.Operands) == 0 {
		return w.cd(w.variable("HOME").Str)
	}

	to := options.Operand(0)
	if options.Has("-P") && to != "-" {
		to = ifKnown(paths.Physical, Join(w.dir, to))
	}
	return w.cd(to)
}

const missingFolderKey = "missing folder"

// NeedsMissingFolder reports whether the command runs only if the shell can enter a folder that does not exist.
func (c *Command) NeedsMissingFolder() bool { return c.w.facts.values[missingFolderKey] != "" }

// cd changes the shell's folder, unless that is unlikely to work. A missing folder is entered all the same if an
// earlier program may have made it, as in mkdir build && cd build.
func (w *walker) cd(to string) Status {
	if to == "-" {
		to = cmp.Or(w.variable("OLDPWD").Str, Unknown)
	}
	dir := ifKnown(filepath.Clean, Join(w.dir, to))

	status := Likely
	switch {
	case !Known(dir):
	case paths.IsDir(dir):
		status = Succeeds
	case !w.diskMayDiffer && paths.IsDir(w.dir):
		// The shell stays where it is.
		return (&Command{w: w}).RecordIfSucceeds(func() { w.facts.set(missingFolderKey, dir) })
	}

	w.setVar("OLDPWD", w.dir)
	w.dir = dir
	return status
}

func (w *walker) pushd(to string) Status {
	from := w.dir
	status := w.cd(to)
	if status > Unsure {
		w.dirs = append(slices.Clip(w.dirs), from)
	}
	return status
}

func (w *walker) popd() Status {
	if len(w.dirs) == 0 {
		return Unlikely
	}

	top := len(w.dirs) - 1
	w.dir = w.dirs[top]
	w.dirs = w.dirs[:top]
	return Succeeds
}

// getopts models one call of getopts LETTERS NAME [ARG...], which puts the next option in the variable NAME. Until the
// options run out, OPTIND counts options here, and not words.
func (w *walker) getopts(args getopt.Options) Status {
	letters, params := args.Operand(0), w.params
	if len(args.Operands) > 2 {
		params = args.After(2)
	}

	spec := []string{"+"}
	for i := 1; i < len(letters); i++ {
		if letters[i] == ':' { // The letter before a colon takes a value.
			spec = append(spec, "-"+letters[i-1:i]+"=")
		}
	}
	options := getopt.Parse(params, strings.Join(spec, " "))

	index, _ := strconv.Atoi(w.variable("OPTIND").Str)
	index = max(index, 1)
	if !w.spend(len(params)/16) || index > len(options.Flags) {
		w.setVar("OPTIND", strconv.Itoa(len(params)-len(options.Operands)+1))
		return Fails
	}

	option := options.Flags[index-1]
	letter := option.Name[1:2]
	if !strings.Contains(letters, letter) {
		letter = "?"
	}
	w.setVar(args.Operand(1), letter)
	w.setVar("OPTARG", option.Value)
	w.setVar("OPTIND", strconv.Itoa(index+1))
	return Succeeds
}

// read models the read builtin, which takes one line of the standard input.
func (w *walker) read(options getopt.Options) Status {
	names := append(options.Values("-a"), options.Operands...)
	if len(names) == 0 {
		names = []string{"REPLY"}
	}

	// Lists are modelled with line breaks, not NULs, so -d '' reads a line too.
	line, rest, isWhole := strings.Cut(w.stdin.text, "\n")
	if !Known(line) || options.Has("-n", "-N", "-u") || options.Value("-d") != "" {
		for _, name := range names {
			w.setVar(name, Unknown)
		}
		return Likely
	}
	w.stdin.text = rest

	if options.Has("-a") {
		w.vars.set(names[0], array(expand.ReadFields(w.expandConfig(), line, -1, options.Has("-r"))...))
		return StatusOf(isWhole)
	}

	values := getopt.Options{Operands: expand.ReadFields(w.expandConfig(), line, len(names), options.Has("-r"))}
	for i, name := range names {
		w.setVar(name, values.Operand(i))
	}
	return StatusOf(isWhole)
}

// mapfile models mapfile -t, which reads the lines of the standard input into an array.
func (w *walker) mapfile(options getopt.Options) {
	items := []string{Unknown}
	if options.Has("-t") && options.Only("-t") {
		items = Lines(w.stdin.text)
	}
	w.vars.set(cmp.Or(options.Operand(0), "MAPFILE"), array(items...))
}

// shopt models shopt -s and -u. Each option is kept as a variable that no script can name, because an option, like a
// variable, ends with its subshell.
func (w *walker) shopt(options getopt.Options) Status {
	if !options.Has("-s", "-u") {
		return Unsure
	}

	for _, name := range options.Operands {
		w.setVar("shopt "+name, strconv.FormatBool(options.Has("-s")))
	}
	return Succeeds
}

// hasOption reports whether shopt has turned an option on.
func (w *walker) hasOption(name string) bool { return w.vars.values["shopt "+name].Str == "true" }
