package generator

import (
	"slices"

	"sentinela/generator/manifest"
	"sentinela/generator/manifest/layers"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/toolchain"
)

// detect fills in the options that the project suggests, such as its test command. The user's scope gets none, since
// its hooks serve every project.
func (d *draft) detect() {
	if d.Scope == settings.User || d.request.onlyRemoves() {
		return
	}

	// People start sessions in the packages of a monorepo, so its first apply guards those unless a layer has decided.
	isFirst := d.Scope == settings.Project && d.state.lock == nil && len(d.state.Entries) == 0
	isOpen := d.joined.Subfolders == "" && len(d.joined.Instances) > 0
	if isFirst && isOpen && d.isAtTop() && toolchain.Open(d.Project).HasWorkspaces() {
		d.editor.SetTop(manifest.Top{Subfolders: "true"})
	}
	d.appendToInstances(d.suggested())

	var found []engine.Instance
	for _, instance := range d.joined.Instances {
		if instance.Values = instance.Detect(d.Project); len(instance.Values) > 0 {
			found = append(found, instance)
		}
	}
	d.setInstances(found)
}

// suggested returns what the project suggests adding to the lists of the guards that a request turns on, as the wizard
// does. A guard that was on already gets nothing, since one machine's files would then make the manifest drift.
func (d *draft) suggested() (additions []engine.Instance) {
	before, _ := d.state.Instances()
	for _, instance := range d.joined.Instances {
		if layers.Has(before, instance.ID()) || instance.Recipe.Job != engine.Guards || instance.Recipe.Suggest == nil {
			continue
		}

		_, values := instance.Recipe.Suggest(d.Project)
		for name, items := range values {
			if instance.Values[name] == nil && !slices.Equal(items, instance.Value(name)) {
				additions = append(additions, instance.Recipe.With(engine.Values{name: items}))
			}
		}
	}
	return additions
}
