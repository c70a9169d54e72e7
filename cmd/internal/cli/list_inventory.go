package cli

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"sentinela/generator"
	"sentinela/generator/edit/tree"
	"sentinela/generator/manifest/layers"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/secrets"
	"sentinela/internal/sys/lists"
	"sentinela/templates"
)

const presetPrefix = "preset:"

// inventory is what the scopes hold, for list.
type inventory []scopeContents

type scopeContents struct {
	*generator.State
	joined layers.Joined
	// running holds the instances that are on, which the client must find in a settings file that loads.
	running []engine.Instance
}

func contentsOf(state *generator.State) scopeContents {
	joined, _ := state.Layers() // The caller has already warned of an error.
	contents := scopeContents{State: state, joined: joined}
	if !state.Discarded() {
		contents.running = state.Running()
	}
	return contents
}

// describe returns an instance's row, with the options that it has in the first scope where it is on. A recipe shows
// all of its options, and a rule only those that it sets.
func (v inventory) describe(instance engine.Instance) listedInstance {
	id := instance.ID()
	item := listedInstance{Name: instance.Name, On: []string{}, From: []string{}, Options: []listedOption{}}
	for _, scope := range v {
		if running, isOn := layers.Find(scope.running, id); isOn {
			if len(item.On) == 0 {
				instance = running
			}
			item.On = append(item.On, string(scope.Scope))
			item.Required = item.Required || scope.Requires(id)
		}
		item.From = append(item.From, scope.joined.From(id)...)
		item.Off = item.Off || scope.Scope == settings.Local && scope.joined.TurnsOff(id)
	}
	item.Off = item.Off && slices.Contains(item.On, string(settings.Project)) && !item.Required
	item.Summary = instance.Recipe.Summary
	item.Events = instance.Events()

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
func (v inventory) report() listReport {
	report := listReport{Rules: []listedInstance{}, Settings: []listedSetting{}}
	report.Recipes = lists.Map(defaultInstances(), v.describe)
	for _, scope := range v {
		for _, instance := range scope.running {
			if instance.IsRule() && !report.hasRule(instance.Name) {
				report.Rules = append(report.Rules, v.describe(instance))
			}
		}
		for _, leaf := range scope.joined.Settings.Leaves() {
			from := scope.joined.Layer(leaf.Value.Layer).Shown
			setting := listedSetting{leaf.Key, masked(leaf), leaf.IsItem(), scope.Scope, from}
			report.Settings = append(report.Settings, setting)
		}
		report.extends = report.extends || len(scope.joined.Extends) > 0
	}
	for _, preset := range presets() {
		report.Presets = append(report.Presets, templates.Preset{Name: preset.Name, Summary: preset.Summary})
	}
	return report
}

// masked returns a setting's value, or a mask if the value is or holds a credential.
func masked(leaf tree.Leaf) json.RawMessage {
	name := leaf.Key[strings.LastIndexByte(leaf.Key, '.')+1:]
	if _, found := secrets.InValue(name, cmp.Or(leaf.Value.Text, leaf.Value.JSON())); found {
		return json.RawMessage(`"` + secrets.Mask + `"`)
	}
	return json.RawMessage(leaf.Value.JSON())
}

// presets returns the presets under the names that extends takes, such as "preset:safe".
func presets() (all []templates.Preset) {
	for _, preset := range templates.Presets() {
		preset.Name = presetPrefix + preset.Name
		all = append(all, preset)
	}
	return all
}
