package shell

import (
	"cmp"
	"os"
	"slices"
	"strconv"
	"strings"

	"sentinela/internal/sys/paths"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

func scalar(value string) expand.Variable {
	return expand.Variable{Set: true, Kind: expand.String, Str: value}
}

func exported(value string) expand.Variable {
	return expand.Variable{Set: true, Kind: expand.String, Str: value, Exported: true}
}

// array copies its items, since the expand package tells an empty list from a nil one.
func array(items ...string) expand.Variable {
	return expand.Variable{Set: true, Kind: expand.Indexed, List: append([]string{}, items...)}
}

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

	if name == "HOME" { // on Windows, each shell sets it for itself
		if home := paths.Home(); home != "" {
			return exported(home)
		}
	}

	// The agent's shell may have a variable that the hook lacks: empty on the first pass, unknown on the second.
	if slices.Contains(w.guessed, name) {
		w.tossUp = true
		if w.second {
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

	if name == "" || name[0] > '9' {
		return expand.Variable{}, false
	}
	position, err := strconv.Atoi(name)
	if err != nil || position < 1 || position > len(w.params) {
		return expand.Variable{}, false
	}
	return scalar(w.params[position-1]), true
}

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

func (w *walker) assign(assignment *syntax.Assign) {
	if assignment.Array != nil {
		w.assignArray(assignment)
		return
	}

	if assignment.Value != nil {
		w.guess(assignment.Value.Parts)
	}
	value := w.literal(assignment.Value)
	w.guessed = nil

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
		if assignment.Name == nil { // an option, or export $(cat .env)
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

func (e environ) Get(name string) expand.Variable {
	variable := e.variable(name)
	isKnown := Known(variable.Str) && !slices.Contains(variable.List, Unknown)
	if !isKnown && name != "PWD" && name != "IFS" { // which the package reads for every word
		e.tainted = true
	}

	if !e.spend(len(variable.Str)/256 + len(variable.List)/16) {
		return scalar(Unknown)
	}
	return variable
}

func (e environ) Each(func(string, expand.Variable) bool) {}

func (e environ) Set(name string, variable expand.Variable) error {
	e.setVar(name, variable.String())
	return nil
}
