package cli

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"sentinela/generator"
	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/recipes"
)

// listedInstance is a recipe or a rule, as list shows it.
type listedInstance struct {
	Name     string           `json:"name"`
	Summary  string           `json:"summary"`
	Events   []hook.EventName `json:"events"`
	On       []settings.Scope `json:"on"`                 // They are the scopes in which it is on.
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

type listedPreset struct {
	Name    string `json:"name"`
	Summary string `json:"summary"`
	Text    string `json:"text,omitempty"`
}

// listReport is the output of `list --json`.
type listReport struct {
	Recipes  []listedInstance `json:"recipes"`
	Rules    []listedInstance `json:"rules"`
	Settings []listedSetting  `json:"settings"`
	Presets  []listedPreset   `json:"presets"`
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

	found := newInventory()
	for _, state := range states {
		a.warnOfProblems(state)
		found.add(state)
	}

	if len(args) == 1 {
		instance, err := recipes.Find(args[0])
		if err != nil && found.on["rules."+args[0]] != nil {
			// A rule that is on may be named without "rules.".
			instance, err = recipes.Find("rules." + args[0])
		}
		if err != nil {
			return usageError{err}
		}
		return a.showRecipe(found.describe(instance), instance)
	}

	report := found.report()
	if a.json {
		return printJSON(a.out, report)
	}
	a.showInstances(slices.Concat(report.Recipes, report.Rules), found.extends)
	a.showSettings(report.Settings)
	a.showPresets(report.Presets)
	return nil
}

// showInstances prints the table of recipes and rules. It has the FROM column only if withLayers is set.
func (a *app) showInstances(items []listedInstance, withLayers bool) {
	rows := [][]string{{"NAME", "ON", "EVENT", "FROM", "WHAT IT DOES"}}
	for _, item := range items {
		where := cmp.Or(item.where(), "-")
		rows = append(rows, []string{item.Name, where, string(item.Events[0]), item.layers(), item.Summary})
	}

	for i := range rows {
		if !withLayers {
			rows[i] = slices.Delete(rows[i], 3, 4)
		}
	}
	a.showTable(rows, green)
}

func (a *app) showSettings(values []listedSetting) {
	if len(values) == 0 {
		return
	}

	rows := [][]string{{"SETTING", "ON", "FROM", "VALUE"}}
	for _, value := range values {
		shown := ansi.Truncate(string(value.Value), 100, "...")
		rows = append(rows, []string{value.Key, string(value.Scope), value.From, shown})
	}
	a.out.printf("\n")
	a.showTable(rows, green)
}

func (a *app) showPresets(presets []listedPreset) {
	rows := [][]string{{"PRESET", "WHAT IT HOLDS"}}
	for _, preset := range presets {
		rows = append(rows, []string{preset.Name, preset.Summary})
	}
	a.out.printf("\n")
	a.showTable(rows, "")
}

// showTable prints rows in aligned columns. The first row is the heading, and the second column has the style second.
func (a *app) showTable(rows [][]string, second style) {
	last := len(rows[0]) - 1
	widths := make([]int, last)
	for _, row := range rows {
		for column := range widths {
			widths[column] = max(widths[column], utf8.RuneCountInString(row[column]))
		}
	}

	for i, row := range rows {
		for column, cell := range row {
			var look style
			if i == 0 {
				look = faint
			} else if column == 1 {
				look = second
			}

			if column == last {
				a.out.styled(look, "%s\n", cell)
			} else {
				a.out.styled(look, "%-*s ", widths[column], cell)
			}
		}
	}
}

// showPreset prints a preset's manifest, as it is or in JSON.
func (a *app) showPreset(name string) error {
	var names []string
	for _, preset := range presets() {
		switch {
		case preset.Name != name:
			names = append(names, preset.Name)
		case a.json:
			return printJSON(a.out, preset)
		default:
			a.out.write(preset.Text)
			return nil
		}
	}
	return usageError{engine.Unknown("preset", name, names)}
}

// where names the scopes in which the instance is on, or returns "".
func (l listedInstance) where() string {
	if l.Required {
		return scopeNames(l.On) + " (required)"
	}
	if l.Off {
		return scopeNames(l.On) + " (off for you)"
	}
	return scopeNames(l.On)
}

func (l listedInstance) layers() string { return cmp.Or(strings.Join(l.From, ", "), "-") }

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
	for _, file := range []string{name, state.Name(state.Lock)} {
		if slices.Contains(changedFiles(plan), file) {
			a.err.warn(file + " differs from its manifest" + apply)
			return
		}
	}
}

func scopeNames(scopes []settings.Scope) string {
	names := make([]string, len(scopes))
	for i, scope := range scopes {
		names[i] = string(scope)
	}
	return strings.Join(names, ",")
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
		a.out.printf("From:   %s\n", item.layers())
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
