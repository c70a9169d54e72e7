package cli

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"sentinela/generator"
	"sentinela/recipes"
	"sentinela/recipes/hook/settings"
)

type listed struct {
	Name    string            `json:"name"`
	Summary string            `json:"summary"`
	Events  []string          `json:"events"`
	On      []generator.Scope `json:"on"`
	Options []listedOption    `json:"options"`
}

type listedOption struct {
	Name    string          `json:"name"`
	Kind    recipes.Kind    `json:"kind"`
	Help    string          `json:"help"`
	Default json.RawMessage `json:"default"`
	Choices []string        `json:"choices,omitempty"`
	Value   json.RawMessage `json:"value,omitempty"` // if it is set
}

type listReport struct {
	Recipes []listed `json:"recipes"`
	Rules   []listed `json:"rules"`
}

func (a *app) listCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list [RECIPE]",
		Short: "Show the recipes and where each is on, or one recipe's options",
		Example: `  sentinela list
  sentinela list push-guard`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeRecipes,
		RunE:              func(_ *cobra.Command, args []string) error { return a.list(args) },
	}
	a.scopeFlag(cmd, "all if not given")
	a.jsonFlag(cmd)
	return cmd
}

func (a *app) list(args []string) error {
	states, err := a.states()
	if err != nil {
		return err
	}
	// A hook is on where the client will find it: in settings that load.
	on := map[string][]generator.Scope{}
	var active []recipes.Use
	for _, state := range states {
		a.warnOfState(state)
		for _, entry := range state.Entries {
			if use := entry.Use; use.Recipe != nil && !state.Discarded() && !slices.Contains(on[use.ID()], state.Scope) {
				if on[use.ID()] == nil {
					active = append(active, use)
				}
				on[use.ID()] = append(on[use.ID()], state.Scope)
			}
		}
	}
	describe := func(use recipes.Use) listed {
		if i := slices.IndexFunc(active, func(other recipes.Use) bool { return other.ID() == use.ID() }); i >= 0 {
			use = active[i]
		}
		item := listed{use.Name, use.Recipe.Summary, use.Events(), append([]generator.Scope{}, on[use.ID()]...), []listedOption{}}
		for _, o := range use.Recipe.Options {
			if value := o.JSON(use.Values[o.Name]); value != nil || !use.IsRule() {
				item.Options = append(item.Options, listedOption{o.Name, o.Kind, o.Help, o.JSON(o.Default), o.Choices, value})
			}
		}
		return item
	}
	if len(args) == 1 {
		use, err := recipes.Find(args[0])
		if err != nil && on["rules."+args[0]] != nil {
			use, err = recipes.Find("rules." + args[0])
		}
		if err != nil {
			return usageError{err}
		}
		return a.showRecipe(describe(use), use)
	}
	report := listReport{Rules: []listed{}}
	for _, recipe := range recipes.All() {
		report.Recipes = append(report.Recipes, describe(recipe.With(nil)))
	}
	for _, use := range active {
		if use.IsRule() {
			report.Rules = append(report.Rules, describe(use))
		}
	}
	if a.json {
		return printJSON(a.out, report)
	}
	items, nameWidth, onWidth := slices.Concat(report.Recipes, report.Rules), 0, len("project")
	for _, item := range items {
		nameWidth, onWidth = max(nameWidth, len(item.Name)), max(onWidth, len(scopeNames(item.On)))
	}
	a.out.styled(faint, "%-*s %-*s %-16s %s\n", nameWidth, "NAME", onWidth, "ON", "EVENT", "WHAT IT DOES")
	for _, item := range items {
		a.out.printf("%-*s ", nameWidth, item.Name)
		a.out.styled(green, "%-*s ", onWidth, cmp.Or(scopeNames(item.On), "-"))
		a.out.printf("%-16s %s\n", item.Events[0], item.Summary)
	}
	return nil
}

// warnOfState says so where the hooks that run are not those that the manifest lists.
func (a *app) warnOfState(state *generator.State) {
	name := state.Name(state.Settings)
	if state.Discarded() {
		a.err.warn("Claude Code ignores " + name + ", which is malformed; run: sentinela doctor")
		return
	}
	if slices.ContainsFunc(state.Faults, func(f settings.Fault) bool { return f.Fatal }) {
		a.err.warn("Claude Code 2.1.358 ignores " + name + "; run: sentinela doctor")
	}
	if state.Root.Member("disableAllHooks").Bool() {
		a.err.warn(name + " sets disableAllHooks, so no hook runs")
	}

	apply := "; run: sentinela apply --scope " + string(state.Scope)
	if len(state.Entries) > 0 && !state.Installed() {
		a.err.warn("the hooks of " + name + " are not installed on this machine" + apply)
	}
	if state.LockError != nil {
		a.err.warn(state.LockError.Error() + apply)
		return
	}

	plan, err := state.Plan(generator.Request{})
	if err != nil {
		a.err.warn(err.Error())
		return
	}
	for _, file := range []string{name, state.Name(state.Lock)} {
		if slices.Contains(changedFiles(plan), file) {
			a.err.warn(file + " differs from its manifest" + apply)
			return
		}
	}
}

func scopeNames(scopes []generator.Scope) string {
	names := make([]string, len(scopes))
	for i, scope := range scopes {
		names[i] = string(scope)
	}
	return strings.Join(names, ",")
}

func (a *app) showRecipe(item listed, use recipes.Use) error {
	if a.json {
		return printJSON(a.out, item)
	}
	a.out.styled(bold, "%s", item.Name)
	a.out.printf(": %s\n\n%s\n\nEvents: %s\nOn:     %s\n", item.Summary, ansi.Wordwrap(use.Recipe.Details, 80, ""),
		strings.Join(item.Events, ", "), cmp.Or(scopeNames(item.On), "nowhere"))
	for _, option := range item.Options {
		a.out.styled(bold, "\n%s.%s", use.ID(), option.Name)
		a.out.printf(" (%s)\n  %s\n  Default: %s\n", cmp.Or(strings.Join(option.Choices, " or "), string(option.Kind)), option.Help,
			cmp.Or(string(option.Default), "none"))
		if option.Value != nil {
			a.out.printf("  Set to:  %s\n", option.Value)
		}
	}
	return nil
}
