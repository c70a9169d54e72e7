package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"sentinela/internal/effects/wrappers"
	"sentinela/internal/sys/wordlist"
)

// call runs a simple command, such as A=1 make test: a function, a builtin or a program, with any assignments.
func (w *walker) call(call *syntax.CallExpr) Status {
	if len(call.Args) == 0 {
		w.last = Succeeds
		// A line of assignments has the status of its last substitution, as in out=$(make).
		for _, assignment := range call.Assigns {
			w.assign(assignment)
		}
		return w.last
	}

	// In a test such as [ -z "$CI" ], an unset variable is taken to be really unset.
	if name := call.Args[0].Lit(); name != "[" && name != "test" {
		for _, word := range call.Args {
			w.expectVariables(word.Parts)
		}
	}
	args := w.fields(call.Args...)
	w.expectedVars = nil
	if len(args) == 0 {
		return Succeeds
	}

	for _, assignment := range call.Assigns {
		// An assignment before a command is exported, and lasts only for that command.
		name := assignment.Name.Value
		outer := w.variable(name)
		w.assign(assignment)
		w.export(name, w.variable(name).String())
		defer w.vars.set(name, outer)
	}

	if body := w.funcs.values[args[0]]; body != nil {
		return w.function(args[0], body, args[1:])
	}
	// The arguments have no place in the line if they come from a script, or if a word expanded to several.
	if len(w.frames) > 0 || len(args) != len(call.Args) {
		return w.exec(args, nil)
	}
	return w.exec(args, call.Args)
}

// exec runs a builtin or a program. It tries the visitor's model, then the program's own text if that is a shell
// script, and then the walk's models. The words, if given, are those of the line that args end with.
func (w *walker) exec(args []string, words []*syntax.Word) Status {
	if len(args) == 0 || !w.spend(1+len(args)/16) {
		return Likely
	}

	w.factsOnSuccess = nil
	name := w.canonicalName(ProgramName(args[0]))
	c := &Command{Name: name, Args: args, Dir: w.dir, Depth: w.depth, words: words, w: w}
	w.depth++
	defer func() { w.depth-- }()

	if status, modelled := w.visit.Command(c); modelled {
		return status
	}
	if script, found := w.shellScript(args[0]); found {
		return w.newShell(script, args[0], args[1:])
	}
	for _, model := range []func(*walker, *Command) (Status, bool){
		(*walker).builtin, (*walker).filter, (*walker).utility, (*walker).launcher,
	} {
		if status, modelled := model(w, c); modelled {
			return status
		}
	}

	// A program with no model may change any file and print anything.
	w.diskMayDiffer = true
	w.print(Unknown)
	if w.visit.Unfamiliar != nil {
		w.visit.Unfamiliar(c)
	}
	return Likely
}

// execInSubshell is like exec, but discards the command's changes to the shell's variables and folder.
func (w *walker) execInSubshell(args []string) Status {
	return w.subshell(func() Status { return w.exec(args, nil) })
}

// ProgramName returns the name of a program without its folder or its Windows extension: `C:\bin\git.exe` is "git".
func ProgramName(word string) string {
	name := path.Base(strings.ReplaceAll(word, `\`, "/"))
	ending := path.Ext(name)
	if strings.EqualFold(ending, ".exe") || strings.EqualFold(ending, ".cmd") {
		return strings.TrimSuffix(name, ending)
	}
	return name
}

// canonicalName puts the name of a known program in lower case, since Git starts git on Windows and macOS. Any other
// name keeps its case, as in Rscript.
func (w *walker) canonicalName(name string) string {
	lower := strings.ToLower(name)
	if lower == name {
		return name
	}

	startsCommands := wrappers.Is(lower) || IsShell(lower) || isWindowsShell(lower)
	if startsCommands || w.visit.Knows != nil && w.visit.Knows(lower) {
		return lower
	}
	return name
}

// IsShell reports whether a program runs scripts in the language that [Walk] reads.
func IsShell(name string) bool { return wordlist.Has("sh bash dash zsh ksh ash", name) }

// shellScript returns the text of a program that is named by its path and is a shell script, such as ./deploy.sh. A
// text file with no "#!" line counts, since bash runs that itself. The system's own programs are not read.
func (w *walker) shellScript(program string) (text string, found bool) {
	if !strings.Contains(program, "/") || path.Dir(program) == "/bin" || path.Dir(program) == "/usr/bin" {
		return "", false
	}
	text, found = w.readScript(Join(w.dir, program))

	firstLine, _, _ := strings.Cut(text, "\n")
	interpreter, hasShebang := strings.CutPrefix(firstLine, "#!")
	namesShell := func(word string) bool { return IsShell(path.Base(word)) }
	return text, found && (!hasShebang || slices.ContainsFunc(strings.Fields(interpreter), namesShell))
}
