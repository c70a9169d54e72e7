package shell

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sentinela/recipes/internal/paths"

	"mvdan.cc/sh/v3/expand"
)

// builtin models the commands that change the shell itself.
func (w *walker) builtin(c *Command) (Status, bool) {
	args := c.Args[1:]
	first := Options{Operands: args}.Operand(0)
	switch c.Name {
	case "cd":
		return w.cd(append(ParseOptions(args, "").Operands, w.variable("HOME").Str)[0]), true
	case "pushd":
		from := w.dir
		status := w.cd(cmp.Or(first, Unknown))
		if status > Unsure {
			w.dirs = append(slices.Clip(w.dirs), from)
		}
		return status, true
	case "popd":
		if len(w.dirs) == 0 {
			return Unlikely, true
		}
		w.dir, w.dirs = w.dirs[len(w.dirs)-1], w.dirs[:len(w.dirs)-1]
	case "exit", "return":
		if c.Name == "return" && !w.mayReturn {
			return Fails, true
		}
		if w.flow = exiting; c.Name == "return" {
			w.flow = returning
		}
		if first == "" || !Known(first) {
			return w.last, true
		}
		return StatusOf(first == "0"), true
	case "break":
		w.flow = breaking
	case "continue":
		w.flow = continuing
	case "eval":
		return w.source(strings.Join(args, " ")), true
	case "source", ".":
		text, found := w.readScript(c.Path(first))
		if !found {
			return Likely, true
		}
		params := w.params
		if len(args) > 1 {
			params = args[1:]
		}
		defer func(outer string) { w.sourced = outer }(w.sourced)
		w.sourced = first
		return w.withParams(params, func() Status { return w.source(text) }), true
	case "trap":
		if len(args) > 1 && first != "-" {
			w.traps = append(slices.Clip(w.traps), first)
		}
	case "set":
		if o := ParseOptions(args, "+ -o="); o.Dashes >= 0 || len(o.Operands) > 0 && !strings.HasPrefix(first, "+") {
			w.params = o.Operands
		}
	case "shift":
		n, _ := strconv.Atoi(cmp.Or(first, "1"))
		w.params = w.params[min(max(n, 0), len(w.params)):]
	case "unset":
		for _, name := range args {
			w.vars.set(name, expand.Variable{})
		}
	case "read":
		return w.read(ParseOptions(args, "-a= -d= -n= -N= -p= -t= -u=")), true
	case "mapfile", "readarray":
		name := cmp.Or(ParseOptions(args, "-d= -n= -s= -u=").Operand(0), "MAPFILE")
		w.vars.set(name, expand.Variable{Set: true, Kind: expand.Indexed, List: []string{Unknown}})
	case "getopts":
		return w.getopts(Options{Operands: args}), true
	default:
		return Unsure, false
	}
	return Succeeds, true
}

func (w *walker) cd(to string) Status {
	if to == "-" {
		to = cmp.Or(w.variable("OLDPWD").Str, Unknown)
	}
	dir, status := Unknown, Likely
	if target := Join(w.dir, to); Known(target) {
		dir = filepath.Clean(target)
		if paths.IsDir(dir) {
			status = Succeeds
		} else if paths.IsDir(w.dir) && !w.disturbed {
			return Unlikely // the shell stays where it is
		}
	}
	w.setVar("OLDPWD", w.dir)
	w.dir = dir
	return status
}

func (w *walker) getopts(args Options) Status {
	spec, name, params := args.Operand(0), args.Operand(1), Options{Operands: w.params}
	if len(args.Operands) > 2 {
		params.Operands = args.After(2)
	}
	index, _ := strconv.Atoi(w.variable("OPTIND").Str)
	cluster := w.variable("OPTIND cluster").Str // the rest of a word such as -abc
	defer func() { w.setVar("OPTIND", strconv.Itoa(index)) }()
	if index = max(index, 1); cluster == "" {
		word := params.Operand(index - 1)
		if word == "--" {
			index++
		}
		if len(word) < 2 || word[0] != '-' || word == "--" {
			return Fails
		}
		index, cluster = index+1, word[1:]
	}
	option, rest := cluster[:1], cluster[1:]
	if strings.Contains(spec, option+":") {
		if rest == "" {
			index, rest = index+1, params.Operand(index-1)
		}
		w.setVar("OPTARG", rest)
		rest = ""
	} else if !strings.Contains(spec, option) {
		option = "?"
	}
	w.setVar(name, option)
	w.setVar("OPTIND cluster", rest)
	return Succeeds
}

func (w *walker) read(o Options) Status {
	names := append(o.Values("-a"), o.Operands...)
	if len(names) == 0 {
		names = []string{"REPLY"}
	}
	if !Known(w.stdin.text) || o.Has("-n", "-N", "-u") || o.Value("-d") != "" { // lists are modelled with line breaks, not NULs
		for _, name := range names {
			w.setVar(name, Unknown)
		}
		return Likely
	}
	line, rest, whole := strings.Cut(w.stdin.text, "\n")
	w.stdin.text = rest
	if o.Has("-a") {
		w.vars.set(names[0], expand.Variable{Set: true, Kind: expand.Indexed,
			List: append([]string{}, expand.ReadFields(w.config(), line, -1, o.Has("-r"))...)})
		return StatusOf(whole)
	}
	values := Options{Operands: expand.ReadFields(w.config(), line, len(names), o.Has("-r"))}
	for i, name := range names {
		w.setVar(name, values.Operand(i))
	}
	return StatusOf(whole)
}
