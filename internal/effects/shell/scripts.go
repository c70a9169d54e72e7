package shell

import (
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/paths"
)

// enter runs a script or a function, which frame identifies. It follows recursion for one level, and skips a call that
// is nested too deeply.
func (w *walker) enter(frame string, run func() Status) Status {
	first := slices.Index(w.frames, frame)
	if first >= 0 && slices.Contains(w.frames[first+1:], frame) {
		return Likely
	}
	if len(w.frames) == maxDepth {
		w.gaps.TooDeep = true
		return Unsure
	}

	w.frames = append(w.frames, frame)
	status := run()
	w.frames = w.frames[:len(w.frames)-1]
	return status
}

// source runs text in the current shell.
func (w *walker) source(text string) Status {
	if !w.spend(len(text) / 64) {
		return Unsure
	}
	file := w.parse(text)
	if file == nil {
		return Unsure
	}
	return w.enter(text, func() Status { return w.stmts(file.Stmts) })
}

// sourceFile models the source builtin, whose arguments are a file and its parameters.
func (w *walker) sourceFile(args getopt.Options) Status {
	name := args.Operand(0)
	path := Join(w.dir, name)
	text, found := w.readScript(path)

	// A tool's large library, as in source ~/.nvm/nvm.sh, would take the whole budget, so it is not followed.
	isLibrary := len(text) > maxLibrary && !paths.Inside(w.start, filepath.Clean(path))
	if !found || isLibrary {
		return Likely
	}

	params := w.params
	if len(args.Operands) > 1 {
		params = args.After(1)
	}

	outer := w.sourced
	w.sourced = name
	status := w.withParams(params, func() Status { return w.source(text) })
	w.sourced = outer
	return status
}

// withParams runs a function's body or a sourced file, from which "return" comes back.
func (w *walker) withParams(params []string, run func() Status) Status {
	outerParams := w.params
	couldReturn := w.mayReturn
	w.params = params
	w.mayReturn = true

	status := run()

	w.params = outerParams
	w.mayReturn = couldReturn
	if w.flow == returning {
		w.flow = running
	}
	return status
}

// function calls a shell function, and afterwards restores the variables that the function declared local.
func (w *walker) function(name string, body *syntax.Stmt, args []string) Status {
	outer := w.snapshot().vars
	status := w.withParams(args, func() Status {
		return w.enter(name+" "+strings.Join(args, " "), func() Status { return w.stmt(body) })
	})

	for name, variable := range w.vars.values {
		if variable.Local {
			w.vars.set(name, outer.values[name])
		}
	}
	return status
}

// newShell runs text in a child shell, which inherits only the exported variables. The name becomes $0.
func (w *walker) newShell(text, name string, params []string) Status {
	defer func(outer bool) { w.inZsh = outer }(w.inZsh)
	w.inZsh = false

	return w.subshell(func() Status {
		for name, variable := range w.vars.values {
			if !variable.Exported && variable.IsSet() {
				w.vars.set(name, expand.Variable{})
			}
		}

		w.name = name
		w.params = params
		w.sourced = ""
		w.mayReturn = false
		return w.source(text)
	})
}
