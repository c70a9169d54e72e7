package cli

import (
	"encoding/json"
	"slices"
	"strings"

	"sentinela/generator"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/secrets"
	"sentinela/recipes"
	"sentinela/templates"
)

const presetPrefix = "preset:"

// inventory is what the scopes hold, for list. Its maps are by a use's ID.
type inventory struct {
	active   []engine.Instance
	on       map[string][]settings.Scope
	from     map[string][]string
	off      []string // in the local manifest
	settings []listedSetting
	extends  bool // some manifest has layers
}

func newInventory() *inventory {
	return &inventory{on: map[string][]settings.Scope{}, from: map[string][]string{}, settings: []listedSetting{}}
}

// add counts a hook as on where the client will find it: in settings that load.
func (v *inventory) add(state *generator.State) {
	for _, entry := range state.Entries {
		instance := entry.Instance
		if instance.Recipe == nil || state.Discarded() || slices.Contains(v.on[instance.ID()], state.Scope) {
			continue
		}
		if v.on[instance.ID()] == nil {
			v.active = append(v.active, instance)
		}
		v.on[instance.ID()] = append(v.on[instance.ID()], state.Scope)
	}

	resolved, err := state.Resolve()
	if err != nil {
		return // it has had its warning
	}
	v.extends = v.extends || len(resolved.Extends) > 0
	if state.Scope == settings.Local {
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
	if _, found := secrets.InValue(name, text); found {
		return json.RawMessage(`"` + secrets.Mask + `"`)
	}
	return json.RawMessage(setting.JSON)
}

func (v *inventory) describe(instance engine.Instance) listed {
	id := instance.ID()
	if i := slices.IndexFunc(v.active, func(other engine.Instance) bool { return other.ID() == id }); i >= 0 {
		instance = v.active[i]
	}

	item := listed{
		Name:    instance.Name,
		Summary: instance.Recipe.Summary,
		Events:  instance.Events(),
		On:      append([]settings.Scope{}, v.on[id]...),
		From:    append([]string{}, v.from[id]...),
		Off:     slices.Contains(v.off, id) && slices.Contains(v.on[id], settings.Project),
		Options: []listedOption{},
	}
	for _, o := range instance.Recipe.Options() {
		if value := o.JSON(instance.Values[o.Name]); value != nil || !instance.IsRule() {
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
	for _, instance := range v.active {
		if instance.IsRule() {
			report.Rules = append(report.Rules, v.describe(instance))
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
