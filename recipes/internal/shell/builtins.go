package shell

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
)

// builtin models the commands that change the shell itself.
func (w *walker) builtin(c *Command) (Status, bool) {
	args := c.Args[1:]
	first := Options{Operands: args}.Operand(0)
	switch c.Name {
	case "cd":
		return w.cd(cmp.Or(ParseOptions(args, "").Operand(0), w.variable("HOME").Str)), true
	case "pushd":
		from, status := w.dir, w.cd(cmp.Or(first, Unknown))
		if status != Fails {
			w.dirs = append(slices.Clip(w.dirs), from)
		}
		return status, true
	case "popd":
		if len(w.dirs) == 0 {
			return Unlikely, true
		}
		w.dir, w.dirs = w.dirs[len(w.dirs)-1], w.dirs[:len(w.dirs)-1]
	case "exit", "return":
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
		w.setVar(Options{Operands: args}.Operand(1), Unknown)
		w.setVar("OPTARG", Unknown)
		if len(w.params) == 0 || !strings.HasPrefix(w.params[0], "-") {
			return Fails, true
		}
		return Unsure, true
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
		if info, err := os.Stat(dir); err == nil && info.IsDir() {
			status = Succeeds
		} else if _, err := os.Stat(w.dir); err == nil && !w.disturbed {
			return Unlikely // the shell stays where it is
		}
	}
	w.setVar("OLDPWD", w.dir)
	w.dir = dir
	return status
}

func (w *walker) read(o Options) Status {
	names := append(o.Values("-a"), o.Operands...)
	if len(names) == 0 {
		names = []string{"REPLY"}
	}
	if !Known(w.stdin.text) || o.Has("-a", "-d", "-n", "-N", "-u") {
		for _, name := range names {
			w.setVar(name, Unknown)
		}
		return Likely
	}
	line, rest, whole := strings.Cut(w.stdin.text, "\n")
	w.stdin.text = rest
	values := Options{Operands: expand.ReadFields(w.config(), line, len(names), o.Has("-r"))}
	for i, name := range names {
		w.setVar(name, values.Operand(i))
	}
	return StatusOf(whole)
}

// utility models the programs whose output or status commonly decides what a later command does.
func (w *walker) utility(c *Command) (Status, bool) {
	args := c.Args[1:]
	switch c.Name {
	case ":", "true", "sleep", "wait":
	case "false":
		return Fails, true
	case "[":
		return w.test(args[:max(len(args)-1, 0)]), true
	case "test":
		return w.test(args), true
	case "grep", "egrep", "rg", "diff", "cmp", "which", "type", "pgrep":
		w.print(Unknown)
		return Unsure, true
	case "pwd":
		w.print(w.dir + "\n")
	case "echo":
		w.echo(args)
	case "printf":
		w.printf(ParseOptions(args, "+ -v="))
	case "dirname":
		w.print(onPath(path.Dir, ParseOptions(args, "").Operand(0)) + "\n")
	case "basename":
		o := ParseOptions(args, "")
		w.print(strings.TrimSuffix(path.Base(o.Operand(0)), o.Operand(1)) + "\n")
	case "realpath":
		w.print(onPath(filepath.Clean, c.Path(ParseOptions(args, "").Operand(0))) + "\n")
	case "cat":
		if len(args) == 0 {
			w.print(w.stdin.text)
			break
		}
		w.print(Unknown)
		w.stdout.file = c.Path(args[len(args)-1])
		return Likely, true
	case "tee":
		o := ParseOptions(args, "")
		for _, name := range o.Operands {
			w.writeFile(c.Path(name), w.stdin.text, o.Has("-a", "--append"))
		}
		w.print(w.stdin.text)
	default:
		return Unsure, false
	}
	return Succeeds, true
}

func onPath(f func(string) string, path string) string {
	if !Known(path) {
		return Unknown
	}
	return f(path)
}

func (w *walker) echo(args []string) {
	end, escapes := "\n", false
	for ; len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' && strings.Trim(args[0][1:], "neE") == ""; args = args[1:] {
		if escapes = escapes || strings.Contains(args[0], "e"); strings.Contains(args[0], "n") {
			end = ""
		}
	}
	text := strings.Join(args, " ")
	if escapes {
		text = strings.ReplaceAll(text, `\n`, "\n")
	}
	w.print(text + end)
}

func (w *walker) printf(o Options) {
	if !w.capturing && !o.Has("-v") {
		return
	}
	var out strings.Builder
	format := o.Operand(0)
	// A width could ask for any amount of memory.
	padded := slices.ContainsFunc(strings.Split(format, "%")[1:], func(verb string) bool { return verb != "" && verb[0] < 'A' })
	for args := o.After(1); ; {
		text, used, err := Unknown, 0, error(nil)
		if !padded {
			text, used, err = expand.Format(w.config(), format, append([]string{}, args...))
		}
		if err != nil || !w.spend(1+len(args)/16+len(text)/256) {
			text, used = Unknown, 0
		}
		out.WriteString(text)
		if args = args[min(used, len(args)):]; used == 0 || len(args) == 0 {
			break
		}
	}
	if o.Has("-v") {
		w.setVar(o.Value("-v"), out.String())
		return
	}
	w.print(out.String())
}
