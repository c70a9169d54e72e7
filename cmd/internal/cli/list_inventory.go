package cli

import (
	"encoding/json"
	"slices"
	"strings"

	"sentinela/generator"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/secrets"

	"sentinela/templates"
)

const presetPrefix = "preset:"

// inventory collects what the scopes hold, for list. Its maps are keyed by an instance's ID.
type inventory struct {
	active   []engine.Instance           // They are the instances that are on in any scope, each once.
	on       map[string][]settings.Scope // It gives the scopes in which an instance is on.
	from     map[string][]string         // It gives the layers that define an instance.
	off      []string                    // They are the IDs that the local manifest turns off.
	required map[string]bool
	settings []listedSetting
	extends  bool // Some manifest extends another.
}

func newInventory() *inventory {
	return &inventory{
		on:       map[string][]settings.Scope{},
		from:     map[string][]string{},
		required: map[string]bool{},
		settings: []listedSetting{},
	}
}

// add takes in one scope. An instance counts as on only if the client will find it, in a settings file that loads.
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
		v.required[instance.ID()] = v.required[instance.ID()] || state.Requires(instance.ID())
	}

	resolved, err := state.Resolve()
	if err != nil {
		return // The caller has already warned of this error.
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

// masked returns a setting's value, or a mask if the value is or holds a credential.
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

// describe returns an instance's row, with the options that it has where it is on. A recipe shows all of its options,
// and a rule only those that it sets.
func (v *inventory) describe(instance engine.Instance) listedInstance {
	id := instance.ID()
	if i := slices.IndexFunc(v.active, func(other engine.Instance) bool { return other.ID() == id }); i >= 0 {
		instance = v.active[i]
	}

	item := listedInstance{
		Name:     instance.Name,
		Summary:  instance.Recipe.Summary,
		Events:   instance.Events(),
		On:       append([]settings.Scope{}, v.on[id]...),
		From:     append([]string{}, v.from[id]...),
		Off:      slices.Contains(v.off, id) && slices.Contains(v.on[id], settings.Project) && !v.required[id],
		Required: v.required[id],
		Options:  []listedOption{},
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

// report lists every recipe, whether it is on or not, and then the rules, the settings and the presets.
func (v *inventory) report() listReport {
	report := listReport{Rules: []listedInstance{}, Settings: v.settings}
	for _, instance := range defaultInstances() {
		report.Recipes = append(report.Recipes, v.describe(instance))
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

// presets returns the presets under the names that extends takes, such as "preset:safe".
func presets() (all []listedPreset) {
	for _, preset := range templates.Presets() {
		all = append(all, listedPreset{presetPrefix + preset.Name, preset.Summary, preset.Text})
	}
	return all
}
