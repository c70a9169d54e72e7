package shell

import (
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sentinela/recipes/internal/paths"

	"mvdan.cc/sh/v3/expand"
)

// Scratch starts the path that stands for what mktemp makes.
const Scratch = "/(temporary)/"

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
	case "grep", "egrep", "rg":
		w.print(w.matchingFiles(c))
		return Unsure, true
	case "diff", "cmp", "type", "pgrep":
		w.print(Unknown)
		return Unsure, true
	case "which":
		return w.lookUp(ParseOptions(args, "").Operand(0)), true
	case "sort", "uniq":
		if c.ListsFiles() {
			w.print(w.stdin.text)
		}
		w.print(Unknown)
	case "ls":
		if o := ParseOptions(args, ""); c.ListsFiles() && len(o.Operands) > 0 && o.Only("-1 -a -A -d") {
			names := slices.DeleteFunc(o.Operands, func(name string) bool { return paths.IsDir(c.Path(name)) && !o.Has("-d") })
			w.print(strings.Join(names, "\n") + "\n")
		}
		w.print(Unknown)
		return Likely, true
	case "mktemp":
		w.disturbed = true
		w.print(Scratch + strconv.Itoa(w.steps) + "\n")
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
	case "realpath", "readlink":
		o := ParseOptions(args, "")
		if c.Name == "readlink" && !o.Has("-f", "-e", "-m") {
			return Unsure, false
		}
		w.print(onPath(paths.Physical, c.Path(o.Operand(0))) + "\n")
	case "cat":
		if len(args) == 0 {
			w.print(w.stdin.text)
			break
		}
		text, file := Unknown, c.Path(args[len(args)-1])
		if _, written := w.facts.values["file:"+filepath.Clean(file)]; w.inWord && len(args) == 1 && (written || !w.disturbed) {
			if content, found := w.readScript(file); found {
				text = content
			}
		}
		w.print(text)
		w.stdout.file = file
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

// lookUp answers which and command -v. The agent's shell may find a program that the hook does not.
func (w *walker) lookUp(name string) Status {
	if !w.inWord || !w.spend(20) {
		w.print(Unknown)
		return Unsure
	}
	found, err := exec.LookPath(name)
	if err != nil {
		w.print(Unknown)
		return Unsure
	}
	w.print(found + "\n")
	return Succeeds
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
