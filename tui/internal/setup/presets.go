package setup

import (
	"cmp"
	"slices"
	"strings"

	"sentinela/generator"
	"sentinela/generator/manifest"
	"sentinela/generator/manifest/layers"
	"sentinela/internal/sys/regex"
	"sentinela/templates"
)

const (
	presetGroup = "Presets"
	// safePreset is ticked in a new project, and is listed first, with its recipes under it.
	safePreset = "preset:safe"
)

// offerPresets adds an item for each built-in preset, and then for whatever else the manifest extends.
func (d *Draft) offerPresets(extends []manifest.Source) {
	for _, preset := range templates.Presets() {
		source := "preset:" + preset.Name
		isListed := func(listed manifest.Source) bool { return listed.Preset == preset.Name }

		item := &Item{
			Kind:    Preset,
			Name:    preset.Name,
			Group:   presetGroup,
			Summary: preset.Summary,
			Details: "A preset is a set of recipes, and you can still untick any of them. It stays as it is today " +
				"until you run `sentinela update`.",
			WasOn:  slices.ContainsFunc(extends, isListed),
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

	for _, source := range extends {
		if !slices.ContainsFunc(d.Items, func(item *Item) bool { return item.source == source.String() }) {
			d.Items = append(d.Items, &Item{
				Kind:    Preset,
				Name:    source.String(),
				Group:   presetGroup,
				Summary: "Another manifest, which this one extends",
				WasOn:   true,
				source:  source.String(),
			})
		}
	}
}

// partsOf returns the names of the recipes and rules in a built-in preset.
func partsOf(source string) (names []string) {
	all := templates.Presets()
	text := all[slices.IndexFunc(all, func(p templates.Preset) bool { return "preset:"+p.Name == source })].Text
	for _, match := range regex.Get(`(?m)^\[(?:recipes|rules)\.([\w-]+)\]`).FindAllStringSubmatch(text, -1) {
		names = append(names, match[1])
	}
	return names
}

// refreshFromPresets updates the items to what would be on with the presets that are ticked, and nothing else changed.
func (d *Draft) refreshFromPresets() error {
	var request generator.Request
	request.Extends, request.RemoveExtends = d.changes(Preset, presetGroup)
	joined, err := d.layersAfter(request)
	if err == nil {
		d.refresh(joined)
	}
	return err
}

// layersAfter returns what the scope's manifest and its layers would hold after a request.
func (d *Draft) layersAfter(request generator.Request) (layers.Joined, error) {
	state := d.State
	if len(request.Extends)+len(request.RemoveExtends) > 0 || request.Import {
		plan, err := d.planAfterUpkeep(request)
		if err == nil {
			state, err = plan.After()
		}
		if err != nil {
			return layers.Joined{}, err
		}
	}
	return state.Layers()
}

// refresh lists the rules of a manifest, and records for each item whether that manifest turns it on, and from which
// layer.
func (d *Draft) refresh(joined layers.Joined) {
	// The rules that an earlier tick of a preset brought are dropped, and come back below if they still apply.
	d.Items = slices.DeleteFunc(d.Items, func(item *Item) bool {
		return item.isRule() && !item.WasOn && item.choice == nil
	})
	for _, instance := range joined.Instances {
		if instance.IsRule() && d.findSame(ruleItem(instance)) == nil {
			d.Items = append(d.Items, ruleItem(instance))
		}
	}
	d.offerPermissions(joined)
	d.sortItems()

	permissions := permissionsOf(joined)
	for _, item := range d.Items {
		switch item.Kind {
		case Recipe, Rule:
			item.inForce = layers.Has(joined.Instances, item.instance.ID())
			item.required = joined.IsRequired(item.instance.ID())
			item.from = inheritance(joined, cmp.Or(joined.Provenance[item.instance.ID()].Layers...))
		case Permission:
			layer, managed := permissions[permissionRule{item.Group, item.Name}]
			item.inForce = managed || item.unmanaged
			item.from = inheritance(joined, layer)
		default:
			item.inForce = item.WasOn
		}
	}
}

// inheritance returns "from LAYER", or "" if the layer is the manifest itself.
func inheritance(joined layers.Joined, layer string) string {
	if layer == layers.Own {
		return ""
	}
	return "from " + joined.Layer(layer).Shown
}
