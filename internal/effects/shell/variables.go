package shell

import (
	"cmp"
	"os"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"sentinela/internal/sys/paths"
)

func scalar(value string) expand.Variable {
	return expand.Variable{Set: true, Kind: expand.String, Str: value}
}

func exported(value string) expand.Variable {
	return expand.Variable{Set: true, Kind: expand.String, Str: value, Exported: true}
}

// array returns an array variable. It copies the items, since the expand package tells an empty list from a nil one.
func array(items ...string) expand.Variable {
	return expand.Variable{Set: true, Kind: expand.Indexed, List: append([]string{}, items...)}
}

// variable looks a name up among the shell's own variables, then the line's assignments, then the hook's environment.
func (w *walker) variable(name string) expand.Variable {
	if variable, isSpecial := w.specialVariable(name); isSpecial {
		return variable
	}
	if variable, assigned := w.vars.values[name]; assigned {
		return variable
	}
	if value, inherited := os.LookupEnv(name); inherited && name != "OLDPWD" {
		return exported(value)
	}

	if name == "HOME" && paths.Home() != "" { // On Windows, each shell sets HOME for itself.
		return exported(paths.Home())
	}

	// The agent's shell may have a variable that the hook lacks. Such a variable is empty on the first pass, and
	// unknown on the second.
	if slices.Contains(w.expectedVars, name) {
		w.needsSecondPass = true
		if w.isSecondPass {
			return scalar(Unknown)
		}
	}
	return expand.Variable{}
}

// specialVariable returns a variable that the shell itself keeps.
func (w *walker) specialVariable(name string) (expand.Variable, bool) {
	switch name {
	case "@", "*":
		return array(w.params...), true
	case "#":
		return scalar(strconv.Itoa(len(w.params))), true
	case "0":
		return scalar(w.name), true
	case "BASH_SOURCE":
		return scalar(cmp.Or(w.sourced, w.name)), true
	case "PWD":
		return scalar(w.dir), true
	case "?":
		if w.last == Succeeds {
			return scalar("0"), true
		}
		return scalar(Unknown), true
	case "$", "!", "-", "_", "RANDOM", "SECONDS", "PPID", "UID", "EUID", "OSTYPE",
		"BASH_VERSION", "BASH_REMATCH", "PIPESTATUS":
		return scalar(Unknown), true
	}

	// Only the positional parameters are left. Testing the first byte spares other names the cost of Atoi's error.
	if name == "" || name[0] > '9' {
		return expand.Variable{}, false
	}
	position, err := strconv.Atoi(name)
	if err != nil || position < 1 || position > len(w.params) {
		return expand.Variable{}, false
	}
	return scalar(w.params[position-1]), true
}

// setVar assigns a string to a variable, which stays exported or local if it was.
func (w *walker) setVar(name, value string) {
	old := w.variable(name)
	variable := scalar(value)
	variable.Exported = old.Exported
	variable.Local = old.Local
	w.vars.set(name, variable)
}

func (w *walker) export(name, value string) { w.vars.set(name, exported(value)) }

// exportPairs exports the leading NAME=value words and returns the rest.
func (w *walker) exportPairs(words []string) []string {
	for ; len(words) > 0; words = words[1:] {
		name, value, found := strings.Cut(words[0], "=")
		if !found {
			break
		}
		w.export(name, value)
	}
	return words
}

// assign runs an assignment such as a=b, a+=b or a=(b c). Assigning to one index makes the whole array unknown.
func (w *walker) assign(assignment *syntax.Assign) {
	if assignment.Array != nil {
		w.assignArray(assignment)
		return
	}

	if assignment.Value != nil {
		w.expectVariables(assignment.Value.Parts)
	}
	value := w.literal(assignment.Value)
	w.expectedVars = nil

	switch name := assignment.Name.Value; {
	case assignment.Index != nil:
		w.vars.set(name, array(Unknown))
	case assignment.Append:
		w.setVar(name, w.variable(name).String()+value)
	default:
		w.setVar(name, value)
	}
}

func (w *walker) assignArray(assignment *syntax.Assign) {
	name := assignment.Name.Value

	var items []string
	if assignment.Append {
		items = slices.Clone(w.variable(name).List)
	}
	for _, element := range assignment.Array.Elems {
		if element.Value != nil {
			items = append(items, w.fields(element.Value)...)
		}
		if element.Index != nil {
			items = []string{Unknown}
		}
	}

	w.spend(len(items) / 16)
	w.vars.set(name, array(items...))
}

// declare models export, local, declare and their like.
func (w *walker) declare(clause *syntax.DeclClause) {
	exports := clause.Variant.Value == "export"
	isLocal := clause.Variant.Value == "local"

	for _, assignment := range clause.Args {
		if assignment.Name == nil { // The word is an option, or is yet to be expanded, as in export $(cat .env).
			for _, word := range w.fields(assignment.Value) {
				exports = exports || word == "-x"
				w.exportPairs([]string{word})
			}
			continue
		}

		if !assignment.Naked {
			w.assign(assignment)
		}
		variable := w.variable(assignment.Name.Value)
		variable.Exported = variable.Exported || exports
		variable.Local = variable.Local || isLocal
		w.vars.set(assignment.Name.Value, variable)
	}
}

// environ lets the expand package read and write the walker's variables.
type environ struct{ *walker }

// Get returns a variable, and records whether the word that is being expanded has read something unknown.
func (e environ) Get(name string) expand.Variable {
	variable := e.variable(name)
	isKnown := Known(variable.Str) && !slices.Contains(variable.List, Unknown)
	if !isKnown && name != "PWD" && name != "IFS" { // The expand package reads these two for every word.
		e.readUnknown = true
	}

	if !e.spend(len(variable.Str)/256 + len(variable.List)/16) {
		return scalar(Unknown)
	}
	return variable
}

// Each lists no variables, so ${!prefix*} is empty.
func (e environ) Each(func(string, expand.Variable) bool) {}

// Set assigns a variable for an expansion such as ${name:=value}.
func (e environ) Set(name string, variable expand.Variable) error {
	e.setVar(name, variable.String())
	return nil
}
