package setup

import (
	"regexp"
	"slices"
	"strings"

	"sentinela/generator"
	"sentinela/internal/secrets"
	"sentinela/templates"
)

// offerPresets adds an item for each built-in preset, and then for whatever else the manifest extends.
func (d *Draft) offerPresets(extends []string) {
	const group = "Presets"

	others := slices.Clone(extends)
	for _, preset := range templates.Presets() {
		source := "preset:" + preset.Name
		others = slices.DeleteFunc(others, func(other string) bool { return other == source })

		d.Items = append(d.Items, &Item{
			Kind:    Preset,
			Name:    preset.Name,
			Group:   group,
			Summary: preset.Summary,
			Story:   "It turns on " + strings.Join(namesInPreset(preset.Text), ", ") + ".",
			Details: "The lock pins what it holds today, and only `sentinela update` moves that. " +
				"You can still untick any of its recipes.",
			WasOn:  slices.Contains(extends, source),
			source: source,
		})
	}

	for _, source := range others {
		d.Items = append(d.Items, &Item{
			Kind:    Preset,
			Name:    secrets.Redact(source),
			Group:   group,
			Summary: "Another manifest, which this one extends",
			WasOn:   true,
			source:  source,
		})
	}
}

// namesInPreset returns the names of the recipes and rules in a built-in preset's text, each in backticks.
func namesInPreset(preset string) (names []string) {
	for _, match := range regexp.MustCompile(`(?m)^\[(?:recipes|rules)\.([\w-]+)\]`).FindAllStringSubmatch(preset, -1) {
		names = append(names, "`"+match[1]+"`")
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
	resolved, err := d.resolveAfter(d.presetRequest())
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
	d.markInForce(resolved)
	return nil
}

// resolveAfter returns the manifest, with its layers merged, as it would be after a request.
func (d *Draft) resolveAfter(request generator.Request) (*generator.Resolved, error) {
	if len(request.Extends)+len(request.RemoveExtends) == 0 && !request.Import {
		return d.State.Resolve()
	}

	plan, err := d.planAfterFixes(request)
	if err != nil {
		return nil, err
	}
	state, err := plan.After()
	if err != nil {
		return nil, err
	}
	return state.Resolve()
}

// markInForce records for each item whether the resolved manifest turns it on, and from which layer.
func (d *Draft) markInForce(resolved *generator.Resolved) {
	permissions := permissionsOf(resolved)
	for _, item := range d.Items {
		switch item.Kind {
		case Recipe, Rule:
			item.inForce = indexOfInstance(resolved.Instances, item.instance.ID()) >= 0
			item.from = ""
			if layers := resolved.From[item.instance.ID()]; len(layers) > 0 {
				item.from = d.inheritance(layers[0])
			}
		case Permission:
			layer, managed := permissions[permissionRule{item.Group, item.Name}]
			item.inForce = managed || item.unmanaged
			item.from = d.inheritance(layer)
		case Preset, Fix, Import:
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
