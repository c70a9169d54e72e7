package setup

import (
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

// presetRequest returns the request that makes the manifest's extends list agree with the ticked presets.
func (d *Draft) presetRequest() (request generator.Request) {
	for _, item := range d.Items {
		switch {
		case item.Kind != Preset || d.Ticked(item) == item.WasOn:
		case item.WasOn:
			request.RemoveExtends = append(request.RemoveExtends, item.source)
		default:
			request.Extends = append(request.Extends, item.source)
		}
	}
	return request
}

// refreshFromPresets updates the items to what would be on with the presets that are ticked, and nothing else changed.
func (d *Draft) refreshFromPresets() error {
	state, err := d.stateAfter(d.presetRequest())
	if err != nil {
		return err
	}
	return d.refresh(state)
}

// refresh updates the items to what a state's manifest turns on.
func (d *Draft) refresh(state *generator.State) error {
	resolved, err := state.Resolve()
	if err != nil {
		return err
	}
	joined, err := state.Layers()
	if err != nil {
		return err
	}

	// The rules that an earlier tick of a preset brought are dropped, and come back below if they still apply.
	d.Items = slices.DeleteFunc(d.Items, func(item *Item) bool {
		isRule := item.Kind == Rule || item.Kind == Permission
		return isRule && !item.WasOn && item.choice == untouched
	})
	d.offerRules(resolved)
	d.offerPermissions(resolved)
	d.sortItems()
	d.markInForce(resolved, joined)
	return nil
}

// stateAfter returns the scope's files as they would be after a request.
func (d *Draft) stateAfter(request generator.Request) (*generator.State, error) {
	if len(request.Extends)+len(request.RemoveExtends) == 0 && !request.Import {
		return d.State, nil
	}

	plan, err := d.planAfterUpkeep(request)
	if err != nil {
		return nil, err
	}
	return plan.After()
}

// markInForce records for each item whether the resolved manifest turns it on, and from which layer.
func (d *Draft) markInForce(resolved *generator.Resolved, joined layers.Joined) {
	permissions := permissionsOf(resolved)
	for _, item := range d.Items {
		switch item.Kind {
		case Recipe, Rule:
			item.inForce = indexOfInstance(resolved.Instances, item.instance.ID()) >= 0
			item.required = joined.IsRequired(item.instance.ID())
			item.from = ""
			if origins := resolved.From[item.instance.ID()]; len(origins) > 0 {
				item.from = d.inheritance(origins[0])
			}
		case Permission:
			layer, managed := permissions[permissionRule{item.Group, item.Name}]
			item.inForce = managed || item.unmanaged
			item.from = d.inheritance(layer)
		default:
			item.inForce = item.WasOn
		}
	}
}

// inheritance returns "from LAYER", or "" if the layer is the manifest itself.
func (d *Draft) inheritance(layer string) string {
	if layer == "" || layer == d.State.Name(d.State.Manifest) {
		return ""
	}
	return "from " + layer
}
