package cli

import (
	"encoding/json"
	"slices"
	"strings"

	"sentinela/generator"
	"sentinela/recipes"
	"sentinela/templates"
)

const presetPrefix = "preset:"

// inventory is what the scopes hold, for list. Its maps are by a use's ID.
type inventory struct {
	active   []recipes.Use
	on       map[string][]generator.Scope
	from     map[string][]string
	off      []string // in the local manifest
	settings []listedSetting
	extends  bool // some manifest has layers
}

func newInventory() *inventory {
	return &inventory{on: map[string][]generator.Scope{}, from: map[string][]string{}, settings: []listedSetting{}}
}

// add counts a hook as on where the client will find it: in settings that load.
func (v *inventory) add(state *generator.State) {
	for _, entry := range state.Entries {
		use := entry.Use
		if use.Recipe == nil || state.Discarded() || slices.Contains(v.on[use.ID()], state.Scope) {
			continue
		}
		if v.on[use.ID()] == nil {
			v.active = append(v.active, use)
		}
		v.on[use.ID()] = append(v.on[use.ID()], state.Scope)
	}

	resolved, err := state.Resolve()
	if err != nil {
		return // it has had its warning
	}
	v.extends = v.extends || len(resolved.Extends) > 0
	if state.Scope == generator.Local {
		v.off = resolved.Off
	}
	for id, layers := range resolved.From {
		v.from[id] = append(v.from[id], layers...)
	}
	for _, value := range resolved.Values {
		v.settings = append(v.settings, listedSetting{value.Key, masked(value), value.IsItem, state.Scope, value.From})
	}
}

// masked hides a value that is or holds a credential.
func masked(setting generator.Setting) json.RawMessage {
	var text string
	if json.Unmarshal([]byte(setting.JSON), &text) != nil {
		text = setting.JSON
	}

	name := setting.Key[strings.LastIndexByte(setting.Key, '.')+1:]
	if _, found := recipes.Credential(name, text); found {
		return json.RawMessage(`"` + recipes.Redacted + `"`)
	}
	return json.RawMessage(setting.JSON)
}

func (v *inventory) describe(use recipes.Use) listed {
	id := use.ID()
	if i := slices.IndexFunc(v.active, func(other recipes.Use) bool { return other.ID() == id }); i >= 0 {
		use = v.active[i]
	}

	item := listed{
		Name:    use.Name,
		Summary: use.Recipe.Summary,
		Events:  use.Events(),
		On:      append([]generator.Scope{}, v.on[id]...),
		From:    append([]string{}, v.from[id]...),
		Off:     slices.Contains(v.off, id) && slices.Contains(v.on[id], generator.Project),
		Options: []listedOption{},
	}
	for _, o := range use.Recipe.Options {
		if value := o.JSON(use.Values[o.Name]); value != nil || !use.IsRule() {
			item.Options = append(item.Options, listedOption{
				Name:    o.Name,
				Kind:    o.Kind,
				Help:    o.Help,
				Default: o.JSON(o.Default),
				Choices: o.Choices,
				Value:   value,
			})
		}
	}
	return item
}

func (v *inventory) report() listReport {
	report := listReport{Rules: []listed{}, Settings: v.settings}
	for _, recipe := range recipes.All() {
		report.Recipes = append(report.Recipes, v.describe(recipe.With(nil)))
	}
	for _, use := range v.active {
		if use.IsRule() {
			report.Rules = append(report.Rules, v.describe(use))
		}
	}
	for _, preset := range presets() {
		report.Presets = append(report.Presets, listedPreset{Name: preset.Name, Summary: preset.Summary})
	}
	return report
}

func presets() (all []listedPreset) {
	for _, preset := range templates.Presets() {
		all = append(all, listedPreset{presetPrefix + preset.Name, preset.Summary, preset.Text})
	}
	return all
}
