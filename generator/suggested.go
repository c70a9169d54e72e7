package generator

import (
	"slices"

	"sentinela/generator/manifest/layers"
	"sentinela/internal/engine"
)

// suggested returns what the project suggests adding to the lists of the guards that a request turns on, as the wizard
// does. A guard that was on already gets nothing, since one machine's files would then make the manifest drift.
func (d *draft) suggested() (additions []engine.Instance) {
	before, _ := d.state.Instances()
	for _, instance := range d.joined.Instances {
		_, wasOn := layers.Find(before, instance.ID())
		if wasOn || instance.Recipe.Job != engine.Guards || instance.Recipe.Suggest == nil {
			continue
		}

		_, values := instance.Recipe.Suggest(d.state.Project)
		for name, items := range values {
			if instance.Values[name] == nil && !slices.Equal(items, instance.Value(name)) {
				additions = append(additions, instance.Recipe.With(engine.Values{name: items}))
			}
		}
	}
	return additions
}
