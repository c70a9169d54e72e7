// Package recipes is the catalogue of hooks, as the manifest, the command line and the wizard see it: options are text
// here. The recipes themselves, with typed options, and the engine that runs them are under internal.
//
// Start with [All] for the catalogue, and [ServeHook] for a call from the client.
package recipes

import (
	"sentinela/internal/engine"
	"sentinela/internal/runner"
	"sentinela/internal/sys/shellwords"
)

// Recipe is one kind of hook.
type Recipe struct {
	Name    string
	Summary string
	Details string // for the reference
	Options []Option
	Since   int // the first format of manifest that has it, if not 1

	declared *engine.Recipe
}

// With returns a use of the recipe.
func (r *Recipe) With(values Values) Use { return Use{Recipe: r, Name: r.Name, Values: values} }

// Suggest says why the project at dir may want the recipe, or "", and which options would suit it.
func (r *Recipe) Suggest(dir string) (why string, values Values) {
	if r.declared.Suggest == nil {
		return "", nil
	}
	return r.declared.Suggest(dir)
}

// Option looks up one of the recipe's options.
func (r *Recipe) Option(name string) (Option, error) {
	for _, option := range r.Options {
		if option.Name == name {
			return option, nil
		}
	}

	var names []string
	for _, option := range r.Options {
		names = append(names, option.Name)
	}
	return Option{}, Unknown(r.Name+" option", name, names)
}

// ParseFlags is the reverse of [Use.Flags]. It returns the words that this version does not understand,
// and fails on text that is more than words.
func (r *Recipe) ParseFlags(flags string) (u Use, unknown []string, ok bool) {
	args, ok := shellwords.Split(flags)
	name, values, unknown := runner.ParseFlags(r.declared, args)
	return Use{Recipe: r, Name: name, Values: values}, unknown, ok
}

// Unknown returns the error for a name that is none of the valid ones.
func Unknown(what, name string, valid []string) error { return engine.Unknown(what, name, valid) }
