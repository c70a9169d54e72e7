package setup

import (
	"regexp"
	"slices"
	"strings"

	"sentinela/generator"
	"sentinela/internal/secrets"
	"sentinela/templates"
)

// offerSources lists the presets, and then whatever else the manifest extends.
func (d *Draft) offerSources(extends []string) {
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
			Story:   "It turns on " + strings.Join(tablesOf(preset.Text), ", ") + ".",
			Details: "The lock pins what it holds today, and only `sentinela update` moves that. " +
				"You can still untick any of its recipes.",
			Was:    slices.Contains(extends, source),
			source: source,
		})
	}

	for _, source := range others {
		d.Items = append(d.Items, &Item{
			Kind:    Preset,
			Name:    secrets.Redact(source),
			Group:   group,
			Summary: "Another manifest, which this one extends",
			Was:     true,
			source:  source,
		})
	}
}

// tablesOf names the recipes and rules in one of our presets.
func tablesOf(preset string) (names []string) {
	for _, match := range regexp.MustCompile(`(?m)^\[(?:recipes|rules)\.([\w-]+)\]`).FindAllStringSubmatch(preset, -1) {
		names = append(names, "`"+match[1]+"`")
	}
	return names
}

func (d *Draft) sourceRequest() (request generator.Request) {
	for _, item := range d.Items {
		switch {
		case item.Kind != Preset || d.Ticked(item) == item.Was:
		case item.Was:
			request.RemoveExtends = append(request.RemoveExtends, item.source)
		default:
			request.Extends = append(request.Extends, item.source)
		}
	}
	return request
}

// followSources works out what would be in force with the presets that are ticked, and nothing else changed.
func (d *Draft) followSources() error {
	resolved, err := d.resolveAfter(d.sourceRequest())
	if err != nil {
		return err
	}

	d.Items = slices.DeleteFunc(d.Items, func(item *Item) bool { // those that an earlier tick brought
		return (item.Kind == Rule || item.Kind == Permission) && !item.Was && item.choice == unsaid
	})
	d.offerRules(resolved)
	d.offerPermissions(resolved)
	d.sortItems()
	d.follow(resolved)
	return nil
}

// resolveAfter returns what the manifest would come to after a request.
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

func (d *Draft) follow(resolved *generator.Resolved) {
	permissions := permissionsOf(resolved)
	for _, item := range d.Items {
		switch item.Kind {
		case Recipe, Rule:
			item.inForce = indexOf(resolved.Instances, item.instance.ID()) >= 0
			item.from = ""
			if layers := resolved.From[item.instance.ID()]; len(layers) > 0 {
				item.from = d.inheritance(layers[0])
			}
		case Permission:
			layer, managed := permissions[permissionRule{item.Group, item.Name}]
			item.inForce = managed || item.unmanaged
			item.from = d.inheritance(layer)
		case Preset, Fix, Import:
			item.inForce = item.Was
		}
	}
}

// inheritance says which layer something comes from, or returns "" for the manifest itself.
func (d *Draft) inheritance(layer string) string {
	if layer == "" || layer == d.State.Name(d.State.Manifest) {
		return ""
	}
	return "from " + layer
}
