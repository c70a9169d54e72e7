package cli

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"sentinela/generator"
	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/recipes"
	"sentinela/templates"
)

// listedInstance is a recipe or a rule, as list shows it.
type listedInstance struct {
	Name     string           `json:"name"`
	Summary  string           `json:"summary"`
	Events   []hook.EventName `json:"events"`
	On       []string         `json:"on"`                 // They are the scopes in which it is on.
	From     []string         `json:"from"`               // They are the layers that define it.
	Off      bool             `json:"off,omitempty"`      // The project has it, and the local manifest turns it off.
	Required bool             `json:"required,omitempty"` // A layer requires it, so nobody can turn it off.
	Options  []listedOption   `json:"options"`
}

type listedOption struct {
	Name    string          `json:"name"`
	Kind    engine.Kind     `json:"kind"`
	Help    string          `json:"help"`
	Default json.RawMessage `json:"default"`
	Choices []string        `json:"choices,omitempty"`
	Value   json.RawMessage `json:"value,omitempty"` // It is nil if the option is not set.
}

type listedSetting struct {
	Key   string          `json:"key"`
	Value json.RawMessage `json:"value"`
	Item  bool            `json:"item"` // The value is one item of the key's list.
	Scope settings.Scope  `json:"scope"`
	From  string          `json:"from"`
}

// listReport is the output of `list --json`.
type listReport struct {
	Recipes  []listedInstance   `json:"recipes"`
	Rules    []listedInstance   `json:"rules"`
	Settings []listedSetting    `json:"settings"`
	Presets  []templates.Preset `json:"presets"`

	extends bool // Some manifest extends another.
}

func (r listReport) hasRule(name string) bool {
	return slices.ContainsFunc(r.Rules, func(rule listedInstance) bool { return rule.Name == name })
}

func (a *app) listCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list [RECIPE | preset:NAME]",
		Short: "Show what is turned on and what else there is, or explain one recipe",
		Example: `  sentinela list
  sentinela list push-guard
  sentinela list preset:safe`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeRecipes,
		RunE:              func(_ *cobra.Command, args []string) error { return a.list(args) },
	}
	a.scopeFlag(cmd, "all if not given")
	a.jsonFlag(cmd)
	return cmd
}

func (a *app) list(args []string) error {
	if len(args) == 1 && strings.HasPrefix(args[0], presetPrefix) {
		return a.showPreset(args[0])
	}
	states, err := a.readStates()
	if err != nil {
		return err
	}

	var found inventory
	for _, state := range states {
		a.warnOfProblems(state)
		found = append(found, contentsOf(state))
	}
	report := found.report()
	if len(args) == 0 {
		return a.showInventory(report)
	}

	instance, err := recipes.Find(args[0])
	if err != nil && report.hasRule(args[0]) {
		// A rule that is on may be named without "rules.".
		instance, err = recipes.Find("rules." + args[0])
	}
	if err != nil {
		return usageError{err}
	}
	return a.showRecipe(found.describe(instance), instance)
}

// showInventory prints the tables of recipes and rules, of settings and of presets.
func (a *app) showInventory(report listReport) error {
	if a.json {
		return printJSON(a.out, report)
	}

	rows := [][]string{{"NAME", "ON", "EVENT", "FROM", "WHAT IT DOES"}}
	for _, item := range slices.Concat(report.Recipes, report.Rules) {
		from := cmp.Or(strings.Join(item.From, ", "), "-")
		rows = append(rows, []string{item.Name, cmp.Or(item.where(), "-"), string(item.Events[0]), from, item.Summary})
	}
	for i := range rows {
		if !report.extends { // Without layers, the column FROM says nothing.
			rows[i] = slices.Delete(rows[i], 3, 4)
		}
	}
	a.out.table(rows, " ", green)

	if len(report.Settings) > 0 {
		rows = [][]string{{"SETTING", "ON", "FROM", "VALUE"}}
		for _, value := range report.Settings {
			shown := ansi.Truncate(string(value.Value), 100, "...")
			rows = append(rows, []string{value.Key, string(value.Scope), value.From, shown})
		}
		a.out.printf("\n")
		a.out.table(rows, " ", green)
	}

	rows = [][]string{{"PRESET", "WHAT IT HOLDS"}}
	for _, preset := range report.Presets {
		rows = append(rows, []string{preset.Name, preset.Summary})
	}
	a.out.printf("\n")
	a.out.table(rows, " ", "")
	return nil
}

// where names the scopes in which the instance is on, or returns "".
func (l listedInstance) where() string {
	scopes := strings.Join(l.On, ",")
	switch {
	case l.Required:
		return scopes + " (required)"
	case l.Off:
		return scopes + " (off for you)"
	}
	return scopes
}

// showPreset prints a preset's manifest, as it is or in JSON.
func (a *app) showPreset(name string) error {
	preset, err := engine.Pick("preset", name, presets(), func(preset templates.Preset) string { return preset.Name })
	if err != nil {
		return usageError{err}
	}
	if a.json {
		return printJSON(a.out, preset)
	}
	a.out.write(preset.Text)
	return nil
}

// showRecipe prints one recipe or rule in full, with its options.
func (a *app) showRecipe(item listedInstance, instance engine.Instance) error {
	if a.json {
		return printJSON(a.out, item)
	}

	a.out.styled(bold, "%s", item.Name)
	a.out.printf(": %s\n\n%s\n\n", item.Summary, ansi.Wordwrap(instance.Recipe.Details, 80, ""))
	a.out.printf("Events: %s\nOn:     %s\n", hook.JoinEvents(item.Events), cmp.Or(item.where(), "nowhere"))
	if len(item.From) > 0 {
		a.out.printf("From:   %s\n", strings.Join(item.From, ", "))
	}

	for _, option := range item.Options {
		kind := cmp.Or(strings.Join(option.Choices, " or "), string(option.Kind))
		a.out.styled(bold, "\n%s.%s", instance.ID(), option.Name)
		a.out.printf(" (%s)\n  %s\n  Default: %s\n", kind, option.Help, cmp.Or(string(option.Default), "none"))
		if option.Value != nil {
			a.out.printf("  Set to:  %s\n", option.Value)
		}
	}
	return nil
}

// warnOfProblems warns if the hooks that run in a scope are not those that its manifest lists. It stops at a problem
// that would cause the later ones.
func (a *app) warnOfProblems(state *generator.State) {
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
	if state.NeedsMigration() {
		a.err.warn(name + " has entries in an earlier format, which sentinela diff shows converted" + apply)
		return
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
	for _, change := range slices.Backward(plan.Changes) { // The settings are last, and matter most.
		if change.Path == state.Settings || change.Path == state.Lock {
			a.err.warn(state.Name(change.Path) + " differs from its manifest" + apply)
			return
		}
	}
}
