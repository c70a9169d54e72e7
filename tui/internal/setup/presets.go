package setup

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"sentinela/generator"
	"sentinela/generator/manifest/layers"
	"sentinela/templates"
)

const (
	presetGroup = "Presets"
	// safePreset is ticked in a new project, and is listed first, with its recipes under it.
	safePreset = "preset:safe"
)

// offerPresets adds an item for each built-in preset, and then for whatever else the manifest extends.
func (d *Draft) offerPresets(extends []string) {
	others := slices.Clone(extends)
	for _, preset := range templates.Presets() {
		source := "preset:" + preset.Name
		others = slices.DeleteFunc(others, func(other string) bool { return other == source })

		item := &Item{
			Kind:    Preset,
			Name:    preset.Name,
			Group:   presetGroup,
			Summary: preset.Summary,
			Details: "A preset is a set of recipes, and you can still untick any of them. It stays as it is today " +
				"until you run `sentinela update`.",
			WasOn:  slices.Contains(extends, source),
			source: source,
			remark: "Turns on " + strings.Join(partsOf(source), ", "),
		}
		if source == safePreset {
			item.Story = "A push to main is denied, and `supabase db reset` asks you first."
			item.remark = "Recommended: all of the guards below"
			item.recommended = !d.isSetUp
		}
		d.Items = append(d.Items, item)
	}

	for _, source := range others {
		d.Items = append(d.Items, &Item{
			Kind:    Preset,
			Name:    source,
			Group:   presetGroup,
			Summary: "Another manifest, which this one extends",
			WasOn:   true,
			source:  source,
		})
	}
}

// partsOf returns the names of the recipes and rules in a built-in preset.
func partsOf(source string) (names []string) {
	all := templates.Presets()
	text := all[slices.IndexFunc(all, func(p templates.Preset) bool { return "preset:"+p.Name == source })].Text
	for _, match := range regexp.MustCompile(`(?m)^\[(?:recipes|rules)\.([\w-]+)\]`).FindAllStringSubmatch(text, -1) {
		names = append(names, match[1])
	}
	return names
}

// refreshFromPresets updates the items to what would be on with the presets that are ticked, and nothing else changed.
func (d *Draft) refreshFromPresets() error {
	var request generator.Request
	request.Extends, request.RemoveExtends = d.changes(Preset, presetGroup)
	state, resolved, err := d.resolveAfter(request)
	if err == nil {
		d.refresh(state, resolved)
	}
	return err
}

// resolveAfter returns the scope's files as they would be after a request, and what their manifest then holds.
func (d *Draft) resolveAfter(request generator.Request) (*generator.State, *generator.Resolved, error) {
	state := d.State
	if len(request.Extends)+len(request.RemoveExtends) > 0 || request.Import {
		plan, err := d.planAfterUpkeep(request)
		if err == nil {
			state, err = plan.After()
		}
		if err != nil {
			return nil, nil, err
		}
	}
	resolved, err := state.Resolve()
	return state, resolved, err
}

// refresh lists the rules of a state's manifest, and records for each item whether that manifest turns it on, and from
// which layer.
func (d *Draft) refresh(state *generator.State, resolved *generator.Resolved) {
	// The rules that an earlier tick of a preset brought are dropped, and come back below if they still apply.
	d.Items = slices.DeleteFunc(d.Items, func(item *Item) bool {
		return item.isRule() && !item.WasOn && item.choice == nil
	})
	for _, instance := range resolved.Instances {
		if instance.IsRule() && d.findSame(ruleItem(instance)) == nil {
			d.Items = append(d.Items, ruleItem(instance))
		}
	}
	d.offerPermissions(resolved)
	d.sortItems()

	joined, _ := state.Layers() // These are the layers that were resolved.
	permissions := permissionsOf(resolved)
	for _, item := range d.Items {
		switch item.Kind {
		case Recipe, Rule:
			item.inForce = layers.Has(resolved.Instances, item.instance.ID())
			item.required = joined.IsRequired(item.instance.ID())
			item.from = d.inheritance(resolved.From[item.instance.ID()]...)
		case Permission:
			layer, managed := permissions[permissionRule{item.Group, item.Name}]
			item.inForce = managed || item.unmanaged
			item.from = d.inheritance(layer)
		default:
			item.inForce = item.WasOn
		}
	}
}

// inheritance returns "from LAYER" for the first of an item's layers, or "" if that is the manifest itself.
func (d *Draft) inheritance(layers ...string) string {
	layer := cmp.Or(layers...)
	if layer == "" || layer == d.State.Name(d.State.Manifest) {
		return ""
	}
	return "from " + layer
}
