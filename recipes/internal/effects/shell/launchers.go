package shell

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// wrapperSyntax gives, for a program that runs the rest of its arguments, its options and how many operands come first.
func wrapperSyntax(name string) (spec string, operands int, isWrapper bool) {
	switch name {
	case "nohup", "setsid", "chronic", "unbuffer", "winpty", "busybox", "npx", "bunx", "ssh-agent", "sshpass", "proxychains", "proxychains4", "torsocks":
		return "+ -p= --package=", 0, true
	case "env":
		return "+ -u= --unset= -C= --chdir= -S= --split-string=", 0, true
	case "sudo", "doas":
		return "+ -u= --user= -g= --group= -h= -p= --prompt= -C= -D= --chdir= -R= -T= -U= -r= -t=", 0, true
	case "time":
		return "+ -f= --format= -o= --output=", 0, true
	case "nice", "ionice":
		return "+ -n= --adjustment= -c= --class=", 0, true
	case "stdbuf":
		return "+ -i= -o= -e=", 0, true
	case "caffeinate":
		return "+ -t= -w=", 0, true
	case "dotenv":
		return "+ -e= -f= -v=", 0, true
	case "timeout", "gtimeout":
		return "+ -k= --kill-after= -s= --signal=", 1, true
	case "flock", "taskset":
		return "+ -w= --timeout= -E=", 1, true
	}
	return "", 0, false
}

// launcher models the programs that start other programs.
func (w *walker) launcher(c *Command) (Status, bool) {
	args := c.Args[1:]
	if spec, operands, isWrapper := wrapperSyntax(c.Name); isWrapper {
		return w.wrapped(c, ParseOptions(args, spec), operands), true
	}
	if isShell(c.Name) {
		return w.shell(c), true
	}
	switch c.Name {
	case "command", "builtin", "exec":
		o := ParseOptions(args, "+ -a=")
		if o.Has("-v", "-V") {
			return w.lookUp(o.Operand(0)), true
		}
		return w.exec(o.Operands, c.words), true
	case "uv", "poetry", "pipenv", "pdm", "bundle", "pnpm":
		if o := ParseOptions(args, "+"); o.Operand(0) == "exec" || o.Operand(0) == "run" && c.Name != "pnpm" {
			return w.wrapped(c, ParseOptions(o.After(1), "+ --with= --python= --project="), 0), true
		}
	case "mise", "op", "doppler", "aws-vault", "infisical", "dotenvx", "devbox":
		if i := slices.Index(args, "--"); i > 0 {
			return w.wrapped(c, Options{Operands: args}, i+1), true
		}
	case "direnv":
		if len(args) > 0 && args[0] == "exec" {
			return w.wrapped(c, Options{Operands: args}, 2), true
		}
	case "watch":
		return w.newShell(strings.Join(ParseOptions(args, "+ -n= --interval=").Operands, " "), "sh", nil), true
	case "su", "script":
		return w.newShell(ParseOptions(args, "-c= --command=").Value("-c", "--command"), "sh", nil), true
	case "pwsh", "powershell", "cmd":
		if i := slices.IndexFunc(args, func(arg string) bool { return startsScript(c.Name, arg) }); i >= 0 && w.visit.FromPowerShell != nil {
			return w.newShell(w.visit.FromPowerShell(strings.Join(args[i+1:], " ")), "sh", nil), true
		}
	case "xargs":
		return w.xargs(ParseOptions(args, "+ -a= -d= -E= -I= -L= -n= -P= -s= --max-args= --max-procs= --delimiter= --arg-file=")), true
	case "find":
		return w.find(c), true
	}
	return Unsure, false
}

// startsScript reports whether the rest of a Windows shell's arguments, after this one, are its script.
func startsScript(shell, arg string) bool {
	if shell == "cmd" {
		return strings.EqualFold(strings.TrimLeft(arg, "/"), "c")
	}
	return strings.EqualFold(arg, "-c") || strings.EqualFold(arg, "-command")
}

func (w *walker) wrapped(c *Command, o Options, operands int) Status {
	return w.subshell(func() Status {
		args := o.After(operands)
		if dir := o.Value("--chdir", map[string]string{"env": "-C", "sudo": "-D"}[c.Name]); dir != "" {
			w.cd(dir)
		}
		switch {
		case c.Name == "flock" && len(args) > 1 && args[0] == "-c":
			return w.newShell(args[1], "sh", nil)
		case c.Name == "env" && o.Has("-S", "--split-string"):
			return w.newShell(o.Value("-S", "--split-string")+` "$@"`, "sh", args)
		case c.Name == "env":
			for _, name := range o.Values("-u", "--unset") {
				w.export(name, "")
			}
			if len(args) > 0 && args[0] == "-" {
				args = args[1:]
			}
		}
		return w.exec(w.exportPairs(args), c.words)
	})
}

func (w *walker) shell(c *Command) Status {
	args := slices.Clone(c.Args[1:])
	for i, arg := range args {
		if arg == "+e" || arg == "+x" || arg == "+u" || arg == "+o" {
			args[i] = "-" + arg[1:]
		}
	}
	o := ParseOptions(args, "+ -o= -O= --rcfile= --init-file=")
	text, found := w.stdin.text, true
	name, params := o.Operand(0), o.After(1)
	switch {
	case o.Has("-n", "--version", "--help"):
		return Likely
	case o.Has("-c"):
		text, name, params = name, o.Operand(1), o.After(2)
	case o.Has("-s"):
		name, params = c.Name, o.Operands
		fallthrough
	case name == "" || name == "-" || name == "/dev/stdin":
		if w.stdin.file != "" {
			text, found = w.readScript(w.stdin.file)
		}
		w.stdin = stream{}
	default:
		text, found = w.readScript(c.Path(name))
	}
	if !found {
		text = Unknown
	}
	return w.newShell(text, name, params)
}

func (w *walker) xargs(o Options) Status {
	command, input := o.Operands, w.stdin.text
	if len(command) == 0 {
		command = []string{"echo"}
	}
	if o.Has("-a", "--arg-file", "-d", "--delimiter") {
		input = Unknown
	}
	input = strings.ReplaceAll(input, "\x00", "\n")
	placeholder := cmp.Or(o.Value("-I"), o.Value("--replace"))
	if placeholder == "" && o.Has("-i", "--replace") {
		placeholder = "{}"
	}
	items := strings.Fields(input)
	size, err := strconv.Atoi(o.Value("-n", "--max-args", "-L"))
	switch {
	case placeholder != "":
		items, size = strings.FieldsFunc(input, func(r rune) bool { return r == '\n' }), 1
	case len(items) == 0 && !o.Has("-r", "--no-run-if-empty"):
		return w.subshell(func() Status { return w.exec(command, nil) })
	case err != nil || size < 1:
		size = max(len(items), 1)
	}
	for batch := range slices.Chunk(items, size) {
		args := slices.Concat(command, batch)
		if placeholder != "" {
			args = replaced(command, placeholder, batch[0])
		}
		w.subshell(func() Status { return w.exec(args, nil) })
	}
	return Likely
}

func replaced(args []string, placeholder, value string) []string {
	args = slices.Clone(args)
	for i, arg := range args {
		if args[i] = Unknown; strings.Count(arg, placeholder)*len(value) < maxText {
			args[i] = strings.ReplaceAll(arg, placeholder, value)
		}
	}
	return args
}
