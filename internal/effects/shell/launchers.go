package shell

import (
	"slices"
	"strings"

	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/wordlist"
)

// wrapper is the syntax of a program that runs the rest of its arguments.
type wrapper struct {
	options  string // for [getopt.Parse]
	operands int    // how many come before the command
}

func wrapperNamed(name string) (wrapper, bool) {
	switch name {
	case "nohup", "setsid", "chronic", "unbuffer", "winpty", "busybox", "ssh-agent", "sshpass",
		"proxychains", "proxychains4", "torsocks":
		return wrapper{options: "+ -p="}, true
	case "env":
		return wrapper{options: "+ -u= --unset= -C= --chdir= -S= --split-string="}, true
	case "sudo", "doas":
		const options = "+ -u= --user= -g= --group= -h= -p= --prompt= -C= -D= --chdir= -R= -T= -U= -r= -t="
		return wrapper{options: options}, true
	case "time":
		return wrapper{options: "+ -f= --format= -o= --output="}, true
	case "nice", "ionice":
		return wrapper{options: "+ -n= --adjustment= -c= --class="}, true
	case "stdbuf":
		return wrapper{options: "+ -i= -o= -e="}, true
	case "caffeinate":
		return wrapper{options: "+ -t= -w="}, true
	case "dotenv":
		return wrapper{options: "+ -e= -f= -v="}, true
	case "timeout", "gtimeout":
		return wrapper{options: "+ -k= --kill-after= -s= --signal=", operands: 1}, true
	case "flock", "taskset":
		return wrapper{options: "+ -w= --timeout= -E=", operands: 1}, true
	}
	return wrapper{}, false
}

// launcher models the programs that start other programs.
func (w *walker) launcher(c *Command) (Status, bool) {
	args := c.Args[1:]
	if wrapper, isWrapper := wrapperNamed(c.Name); isWrapper {
		return w.wrapped(c, getopt.Parse(args, wrapper.options), wrapper.operands), true
	}
	if command, found := toolCommand(c.Name, args); found {
		return w.wrapped(c, getopt.Options{Operands: command}, 0), true
	}
	if script, found := w.scriptArgument(c.Name, args); found {
		return w.newShell(script, "sh", nil), true
	}

	switch {
	case IsShell(c.Name):
		return w.shell(c), true
	case c.Name == "command", c.Name == "builtin", c.Name == "exec":
		options := getopt.Parse(args, "+ -a=")
		if options.Has("-v", "-V") {
			return w.lookUp(options.Operand(0)), true
		}
		return w.exec(options.Operands, c.words), true
	case c.Name == "xargs":
		return w.xargs(c), true
	case c.Name == "find":
		return w.find(c), true
	}
	return Unsure, false
}

// toolCommand returns the command that a tool with other uses too would run, as in uv run pytest.
func toolCommand(name string, args []string) (command []string, found bool) {
	const runOptions = "+ --with= --python= --project= -n= --name= -p= --prefix= -e= --environment="

	switch name {
	case "uv", "poetry", "pipenv", "pdm", "rye", "hatch", "pixi", "conda", "mamba", "micromamba":
		verb, rest := getopt.Shift(getopt.Parse(args, "+").Operands)
		return getopt.Parse(rest, runOptions).Operands, verb == "run"
	case "bundle", "pnpm", "npm", "yarn":
		verb, rest := getopt.Shift(getopt.Parse(args, "+").Operands)
		if verb == "dlx" {
			return packageCommand(rest), true
		}
		return getopt.Parse(rest, runOptions).Operands, verb == "exec"
	case "npx", "bunx", "pnpx", "uvx":
		return packageCommand(args), true
	case "mise", "op", "doppler", "aws-vault", "infisical", "dotenvx", "devbox":
		i := slices.Index(args, "--")
		return args[i+1:], i > 0
	case "nix":
		i := slices.IndexFunc(args, func(arg string) bool { return arg == "-c" || arg == "--command" })
		return args[i+1:], i > 0
	case "direnv":
		words := getopt.Options{Operands: args}
		return words.After(2), words.Operand(0) == "exec"
	case "rtk": // rtk git status, or rtk proxy git status
		words := getopt.Parse(args, "+")
		if wordlist.Has("proxy err test summary", words.Operand(0)) {
			return words.After(1), true
		}
		return words.Operands, words.Operand(0) != "read"
	}
	return nil, false
}

// packageCommand returns the command that a package runner starts, without the version in npx prisma@latest.
func packageCommand(args []string) []string {
	command := slices.Clone(getopt.Parse(args, "+ -p= --package= --from= --with= --python=").Operands)
	if len(command) == 0 {
		return nil
	}

	if at := strings.LastIndex(command[0], "@"); at > 0 && !strings.Contains(command[0][at:], "/") {
		command[0] = command[0][:at]
	}
	return command
}

// scriptArgument returns, as bash, the script that a program is given among its arguments.
func (w *walker) scriptArgument(name string, args []string) (script string, found bool) {
	switch {
	case name == "watch":
		return strings.Join(getopt.Parse(args, "+ -n= --interval=").Operands, " "), true
	case name == "su", name == "script":
		return getopt.Parse(args, "-c= --command=").Value("-c", "--command"), true
	case name == "nix-shell":
		return getopt.Parse(args, "--run= --command=").Value("--run", "--command"), true
	case isWindowsShell(name) && w.visit.FromPowerShell != nil:
		if i := slices.IndexFunc(args, func(arg string) bool { return startsScript(name, arg) }); i >= 0 {
			return w.visit.FromPowerShell(strings.Join(args[i+1:], " ")), true
		}
	}
	return "", false
}

func isWindowsShell(name string) bool { return name == "pwsh" || name == "powershell" || name == "cmd" }

// startsScript reports whether the rest of a Windows shell's arguments, after this one, are its script.
func startsScript(shell, arg string) bool {
	if shell == "cmd" {
		return strings.EqualFold(strings.TrimLeft(arg, "/"), "c")
	}
	return strings.EqualFold(arg, "-c") || strings.EqualFold(arg, "-command")
}

// wrapped runs the command that follows a wrapper's options and its own operands.
func (w *walker) wrapped(c *Command, options getopt.Options, operands int) Status {
	return w.subshell(func() Status {
		if dir := wrapperDir(c.Name, options); dir != "" {
			w.cd(dir)
		}

		args := options.After(operands)
		switch {
		case c.Name == "flock" && len(args) > 1 && args[0] == "-c":
			return w.newShell(args[1], "sh", nil)
		case c.Name == "env" && options.Has("-S", "--split-string"):
			return w.newShell(options.Value("-S", "--split-string")+` "$@"`, "sh", args)
		case c.Name == "env":
			for _, name := range options.Values("-u", "--unset") {
				w.export(name, "")
			}
			if len(args) > 0 && args[0] == "-" {
				args = args[1:]
			}
		}
		return w.exec(w.exportPairs(args), c.words)
	})
}

func wrapperDir(name string, options getopt.Options) string {
	switch name {
	case "env":
		return options.Value("--chdir", "-C")
	case "sudo":
		return options.Value("--chdir", "-D")
	}
	return ""
}

// shell models bash and its like.
func (w *walker) shell(c *Command) Status {
	args := slices.Clone(c.Args[1:])
	for i, arg := range args {
		if wordlist.Has("+e +x +u +o", arg) {
			args[i] = "-" + arg[1:]
		}
	}

	options := getopt.Parse(args, "+ -o= -O= --rcfile= --init-file=")
	first := options.Operand(0)
	switch {
	case options.Has("-n", "--version", "--help"):
		return Likely
	case options.Has("-c"):
		return w.newShell(first, options.Operand(1), options.After(2))
	case options.Has("-s"):
		return w.newShell(w.takeInput(c), c.Name, options.Operands)
	case first == "" || first == "-" || first == "/dev/stdin":
		return w.newShell(w.takeInput(c), first, options.After(1))
	}
	return w.newShell(c.Input(first), first, options.After(1))
}

// takeInput reads standard input to its end.
func (w *walker) takeInput(c *Command) string {
	text := c.Input("")
	w.stdin = stream{}
	return text
}
