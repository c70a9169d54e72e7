package shell

import (
	"cmp"
	"os/exec"
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"

	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/paths"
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
		w.grepFiles(c)
		return Unsure, true
	case "diff", "cmp", "type", "pgrep":
		w.print(Unknown)
		return Unsure, true
	case "which":
		return w.lookUp(getopt.Parse(args, "").Operand(0)), true
	case "sort", "uniq":
		if w.searched { // the order of a list of files does not matter
			w.print(w.stdin.text)
		}
		w.print(Unknown)
	case "ls":
		w.ls(c)
		return Likely, true
	case "mktemp":
		w.disturbed = true
		w.print(Scratch + strconv.Itoa(w.steps) + "\n")
	case "echo":
		w.echo(args)
	case "printf":
		w.printf(getopt.Parse(args, "+ -v="))
	case "pwd", "dirname", "basename", "realpath", "readlink":
		name := pathUtility(c)
		w.print(name + "\n")
		if !Known(name) {
			return Likely, true
		}
	case "cat":
		return w.cat(c), true
	case "tee":
		options := getopt.Parse(args, "")
		for _, name := range options.Operands {
			w.writeFile(c.Path(name), w.stdin.text, options.Has("-a", "--append"))
		}
		w.print(w.stdin.text)
	default:
		return Unsure, false
	}
	return Succeeds, true
}

// pathUtility returns what a program that prints one path would print.
func pathUtility(c *Command) string {
	options := getopt.Parse(c.Args[1:], "")
	name := options.Operand(0)
	operands := len(options.Operands)

	switch {
	case c.Name == "pwd" && options.Only("-L"):
		return c.Dir
	case c.Name == "pwd" && options.Only("-P"):
		return ifKnown(paths.Physical, c.Dir)
	case c.Name == "dirname" && options.Only("") && operands == 1:
		return ifKnown(dirname, name)
	case c.Name == "basename" && options.Only("") && (operands == 1 || operands == 2):
		return basename(name, options.Operand(1))
	case c.Name == "realpath" && options.Only("-e -m -q") && operands == 1,
		c.Name == "readlink" && options.Only("-f -e -m") && options.Has("-f", "-e", "-m") && operands == 1:
		return ifKnown(paths.Physical, c.Path(name))
	}
	return Unknown
}

func dirname(name string) string {
	if trimmed := strings.TrimRight(name, "/"); trimmed != "" {
		name = trimmed
	}
	return path.Dir(name)
}

func basename(name, suffix string) string {
	base := path.Base(name)
	switch {
	case name == "":
		return ""
	case !Known(suffix):
		return Unknown
	case base == suffix:
		return base
	}
	return strings.TrimSuffix(base, suffix)
}

func ifKnown(change func(string) string, path string) string {
	if !Known(path) {
		return Unknown
	}
	return change(path)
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

// ls prints the files that it is given, or what is in one folder.
func (w *walker) ls(c *Command) {
	defer w.print(Unknown) // the line may have made more

	options := getopt.Parse(c.Args[1:], "")
	if !options.Only("-1 -a -A -d") || !c.ListsFiles() {
		return
	}

	isEntered := func(name string) bool { return !options.Has("-d") && paths.IsDir(c.Path(name)) }
	dir := cmp.Or(options.Operand(0), ".")
	if len(options.Operands) > 1 || !isEntered(dir) {
		c.PrintFiles(slices.DeleteFunc(options.Operands, isEntered))
		return
	}

	var names []string
	entries, _ := w.readDir(w.visit.Disk.Physical(c.Path(dir)))
	for _, entry := range entries {
		if options.Has("-a", "-A") || !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, entry.Name())
		}
	}
	c.PrintFiles(names)
}

func (w *walker) cat(c *Command) Status {
	args := c.Args[1:]
	switch {
	case len(args) == 0:
		w.print(w.stdin.text)
		return Succeeds
	case len(args) > 1:
		w.print(Unknown)
		w.stdout.file = c.Path(args[len(args)-1])
		return Likely
	}

	file := c.Path(args[0])
	text := w.writtenText(file)
	if w.inWord && !w.disturbed {
		text = c.Input(args[0])
	}
	w.print(text)
	w.stdout.file = file
	return Likely
}

func (w *walker) echo(args []string) {
	end := "\n"
	escapes := false
	for ; len(args) > 0 && isEchoOption(args[0]); args = args[1:] {
		escapes = escapes || strings.Contains(args[0], "e")
		if strings.Contains(args[0], "n") {
			end = ""
		}
	}

	text := strings.Join(args, " ")
	if escapes {
		text = strings.Join(mapped(strings.Split(text, `\n`), unescapedLine), "\n")
	}
	w.print(text + end)
}

// unescapedLine knows a line up to its first escape that is no tab.
func unescapedLine(line string) string {
	known, _, hasOther := strings.Cut(strings.ReplaceAll(line, `\t`, "\t"), `\`)
	if hasOther {
		return known + Unknown
	}
	return known
}

func isEchoOption(word string) bool {
	return len(word) > 1 && word[0] == '-' && strings.Trim(word[1:], "neE") == ""
}

func (w *walker) printf(options getopt.Options) {
	switch {
	case options.Has("-v"):
		w.setVar(options.Value("-v"), w.format(options.Operand(0), options.After(1)))
	case w.capturing:
		w.print(w.format(options.Operand(0), options.After(1)))
	}
}

// format applies a format of printf's as many times as it takes to use up the arguments.
func (w *walker) format(format string, args []string) string {
	// A width could ask for any amount of memory.
	hasWidth := func(verb string) bool { return verb != "" && verb[0] < 'A' }
	if slices.ContainsFunc(strings.Split(format, "%")[1:], hasWidth) {
		return Unknown
	}

	var out strings.Builder
	config := w.config()
	args = append([]string{}, args...) // nil would turn the verbs off
	for {
		text, used, err := expand.Format(config, format, args)
		if err != nil || !w.spend(1+len(text)/256) {
			return out.String() + Unknown
		}
		out.WriteString(text)

		args = args[min(used, len(args)):]
		if used == 0 || len(args) == 0 {
			return out.String()
		}
	}
}
