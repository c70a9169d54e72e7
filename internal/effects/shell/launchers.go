package shell

import (
	"slices"
	"strings"

	"sentinela/internal/effects/wrappers"
	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/wordlist"
)

// launcher models the programs that start other programs, and reports whether the command is one of them.
func (w *walker) launcher(c *Command) (Status, bool) {
	args := c.Args[1:]
	if script, found := w.scriptArgument(c.Name, args); found {
		return w.newShell(script, "sh", nil), true
	}

	switch call, isWrapper := wrappers.Unwrap(c.Name, args); {
	case IsShell(c.Name):
		return w.shell(c), true
	case c.Name == "find":
		return w.find(c), true
	case c.Name == "xargs":
		return w.xargs(call.Options), true
	case wordlist.Has("command builtin exec", c.Name):
		if call.Options.Has("-v", "-V") {
			return w.lookUp(call.Options.Operand(0)), true
		}
		// These builtins start no child process, so command cd x changes the folder of the shell itself.
		return w.exec(call.Command, c.words), true
	case isWrapper:
		return w.wrapped(c, call.Options, call.Command), true
	}
	return Unsure, false
}

// scriptArgument returns, as bash, the script that a program is given among its arguments, as in su -c 'make'.
func (w *walker) scriptArgument(name string, args []string) (script string, found bool) {
	switch {
	case name == "watch":
		return strings.Join(getopt.Parse(args, "+ -n= --interval=").Operands, " "), true
	case name == "su", name == "script" && !namesScriptsCommand(args):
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

// namesScriptsCommand reports whether script is given a command after its file, as on macOS, and not with -c.
func namesScriptsCommand(args []string) bool {
	call, _ := wrappers.Unwrap("script", args)
	return len(call.Command) > 0 && !strings.HasPrefix(call.Command[0], "-")
}

func isWindowsShell(name string) bool { return name == "pwsh" || name == "powershell" || name == "cmd" }

// startsScript reports whether the rest of a Windows shell's arguments, after this one, are its script.
func startsScript(shell, arg string) bool {
	if shell == "cmd" {
		return strings.EqualFold(strings.TrimLeft(arg, "/"), "c")
	}
	return strings.EqualFold(arg, "-c") || strings.EqualFold(arg, "-command")
}

// wrapped runs a wrapper's inner command, args, in the folder and the environment that the wrapper's options set.
func (w *walker) wrapped(c *Command, options getopt.Options, args []string) Status {
	return w.subshell(func() Status {
		dirOption := map[string]string{"env": "-C", "sudo": "-D"}[c.Name]
		if dir := options.Value("--chdir", dirOption); dir != "" {
			w.cd(dir)
		}

		switch {
		case c.Name == "flock" && len(args) > 1 && args[0] == "-c":
			return w.newShell(args[1], "sh", nil)
		case c.Name == "env" && options.Has("-S", "--split-string"):
			return w.newShell(options.Value("-S", "--split-string")+` "$@"`, "sh", args)
		case c.Name == "env":
			// A variable that is unset is modelled as empty. A lone "-" is the old spelling of -i, and not the program.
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

// shell models bash and its like, whose script is the argument of -c, a file or the standard input.
func (w *walker) shell(c *Command) Status {
	// The getopt package would take an option such as +e for the name of the script.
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
