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

// TempPrefix starts the made-up path that stands for a file or folder which mktemp creates.
const TempPrefix = "/(temporary)/"

// utility models the programs whose output or status commonly decides what a later command does, and reports whether
// the command is one of them.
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
		if w.searched { // The order of a list of files does not matter.
			w.print(w.stdin.text)
		}
		w.print(Unknown)
	case "ls":
		w.ls(c)
		return Likely, true
	case "mktemp":
		w.diskMayDiffer = true
		w.print(TempPrefix + strconv.Itoa(w.steps) + "\n")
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

// pathUtility returns what pwd, dirname, basename, realpath or readlink would print, or [Unknown].
func pathUtility(c *Command) string {
	options := getopt.Parse(c.Args[1:], "")
	name := options.Operand(0)
	operands := len(options.Operands)

	fitsBasename := operands == 1 || operands == 2
	isRealpath := c.Name == "realpath" && options.Only("-e -m -q")
	readlinkResolves := c.Name == "readlink" && options.Only("-f -e -m") && options.Has("-f", "-e", "-m")

	switch {
	case c.Name == "pwd" && options.Only("-L"):
		return c.Dir
	case c.Name == "pwd" && options.Only("-P"):
		return ifKnown(paths.Physical, c.Dir)
	case c.Name == "dirname" && options.Only("") && operands == 1:
		return ifKnown(dirname, name)
	case c.Name == "basename" && options.Only("") && fitsBasename:
		return basename(name, options.Operand(1))
	case (isRealpath || readlinkResolves) && operands == 1:
		return ifKnown(paths.Physical, c.Path(name))
	}
	return Unknown
}

// dirname is like [path.Dir], but ignores a trailing slash as the program does.
func dirname(name string) string { return path.Dir(cmp.Or(strings.TrimRight(name, "/"), name)) }

// basename returns the last part of a name without the suffix, unless the suffix is all of that part.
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

// ifKnown applies change to a path that is wholly known. For any other path it returns [Unknown].
func ifKnown(change func(string) string, path string) string {
	if !Known(path) {
		return Unknown
	}
	return change(path)
}

// lookUp models which and command -v. The agent's shell may find a program that the hook does not, so the result is
// never a failure. The PATH is searched only inside a substitution, as in $(which git) push.
func (w *walker) lookUp(name string) Status {
	if w.inSubstitution && w.spend(20) {
		if found, err := exec.LookPath(name); err == nil {
			w.print(found + "\n")
			return Succeeds
		}
	}
	w.print(Unknown)
	return Unsure
}

// ls prints the files that it is given, or what is in one folder.
func (w *walker) ls(c *Command) {
	defer w.print(Unknown) // Earlier commands of the line may have made more files.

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

// cat passes on the standard input, or the text of one file.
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
	// The disk is read only for a substitution such as $(cat VERSION), and only while it is still up to date.
	if w.inSubstitution && !w.diskMayDiffer {
		text = c.Input(args[0])
	}
	w.print(text)
	w.stdout.file = file
	return Likely
}

// echo models echo with its options -n and -e.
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
		text = w.format(strings.ReplaceAll(text, "%", "%%"), nil)
	}
	w.print(text + end)
}

func isEchoOption(word string) bool {
	return len(word) > 1 && word[0] == '-' && strings.Trim(word[1:], "neE") == ""
}

// printf models printf, whose option -v assigns the text to a variable.
func (w *walker) printf(options getopt.Options) {
	switch {
	case options.Has("-v"):
		w.setVar(options.Value("-v"), w.format(options.Operand(0), options.After(1)))
	case w.capturing:
		w.print(w.format(options.Operand(0), options.After(1)))
	}
}

// format applies a printf format as many times as it takes to use up the arguments.
func (w *walker) format(format string, args []string) string {
	// A width could ask for any amount of memory.
	hasWidth := func(verb string) bool { return verb != "" && verb[0] < 'A' }
	if slices.ContainsFunc(strings.Split(strings.ReplaceAll(format, "%%", ""), "%")[1:], hasWidth) {
		return Unknown
	}

	var out strings.Builder
	config := w.expandConfig()
	args = append([]string{}, args...) // With nil, the expand package would leave verbs such as %s alone.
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
