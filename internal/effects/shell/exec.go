package shell

import (
	"path"
	"slices"
	"strings"

	"sentinela/internal/effects/wrappers"

	"mvdan.cc/sh/v3/syntax"
)

// call runs a simple command: assignments, then words.
func (w *walker) call(call *syntax.CallExpr) Status {
	if len(call.Args) == 0 {
		w.last = Succeeds
		for _, assignment := range call.Assigns {
			w.assign(assignment)
		}
		return w.last
	}

	// In a test, an unset variable is meant to be unset.
	if name := call.Args[0].Lit(); name != "[" && name != "test" {
		for _, word := range call.Args {
			w.guess(word.Parts)
		}
	}
	args := w.fields(call.Args...)
	w.guessed = nil
	if len(args) == 0 {
		return Succeeds
	}

	for _, assignment := range call.Assigns {
		name := assignment.Name.Value
		outer := w.variable(name)
		w.assign(assignment)
		w.export(name, w.variable(name).String())
		defer w.vars.set(name, outer)
	}

	if body := w.funcs.values[args[0]]; body != nil {
		return w.function(args[0], body, args[1:])
	}
	if len(w.frames) > 0 || len(args) != len(call.Args) {
		return w.exec(args, nil)
	}
	return w.exec(args, call.Args)
}

// exec runs a builtin or a program. The words, if given, are those of the line that args end with.
func (w *walker) exec(args []string, words []*syntax.Word) Status {
	if len(args) == 0 || !w.spend(1+len(args)/16) {
		return Likely
	}

	w.supposed = nil
	c := &Command{Name: w.knownName(ProgramName(args[0])), Args: args, Dir: w.dir, Depth: w.depth, words: words, w: w}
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

	w.disturbed = true
	w.print(Unknown)
	if w.visit.Unfamiliar != nil {
		w.visit.Unfamiliar(c)
	}
	return Likely
}

// execApart is exec in a child process.
func (w *walker) execApart(args []string) Status {
	return w.subshell(func() Status { return w.exec(args, nil) })
}

// ProgramName returns the name of a program without its folder or the ending that Windows gives it.
func ProgramName(word string) string {
	name := path.Base(strings.ReplaceAll(word, `\`, "/"))
	ending := path.Ext(name)
	if strings.EqualFold(ending, ".exe") || strings.EqualFold(ending, ".cmd") {
		return strings.TrimSuffix(name, ending)
	}
	return name
}

// knownName reads Git as git, which it is on Windows and macOS. Any other name keeps its case, as in Rscript.
func (w *walker) knownName(name string) string {
	lower := strings.ToLower(name)
	if lower == name {
		return name
	}

	if wrappers.Is(lower) || IsShell(lower) || isWindowsShell(lower) || w.visit.Knows != nil && w.visit.Knows(lower) {
		return lower
	}
	return name
}

// IsShell reports whether a program runs scripts in the language that [Walk] reads.
func IsShell(name string) bool {
	return slices.Contains([]string{"sh", "bash", "dash", "zsh", "ksh", "ash"}, name)
}

// shellScript returns the text of a program that is named by its path and is a shell script.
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
