package layers

import (
	"cmp"
	"fmt"
	"slices"

	"sentinela/generator/edit/tree"
	"sentinela/generator/manifest"
	"sentinela/internal/engine"
	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/version"
)

// Joined is the one manifest that a stack of layers adds up to. Its Extends and Off are those of the own manifest.
type Joined struct {
	manifest.Manifest
	Stack
	Provenance map[string]Provenance // The key is an instance's ID.
	// UnmatchedOff lists the names in the own manifest's off list that matched nothing inherited.
	UnmatchedOff []manifest.Off
}

// Provenance says which layers a recipe or rule came from.
type Provenance struct {
	Layers []string
	// Defaults holds, by option, the default that a "..." stood for. The lock pins it as it does a preset.
	Defaults engine.Values
}

// Own returns the scope's own manifest.
func (s Stack) Own() *Layer { return s.Layers[len(s.Layers)-1] }

// Layer returns the layer with a name, or else the own manifest.
func (s Stack) Layer(name string) *Layer {
	return cmp.Or(lists.First(s.Layers, func(layer *Layer) bool { return layer.Name == name }), s.Own())
}

// Join lays each layer over those before it. Earlier is the provenance that the lock has, whose pinned defaults are
// kept.
func Join(stack Stack, earlier map[string]Provenance) Joined {
	j := Joined{Stack: stack, Provenance: map[string]Provenance{}}
	j.Lists = map[string][]*tree.Value{}
	j.Settings = tree.NewTable()
	for _, layer := range stack.Layers {
		j.addLayer(layer, earlier)
	}

	j.Extends = stack.Own().Extends
	j.Off = stack.Own().Off
	return j
}

// Inherited returns the join of every layer but the own manifest, whose off list therefore has no effect on it.
func (j Joined) Inherited() Joined {
	return Join(Stack{Layers: append(slices.Clone(j.Layers[:len(j.Layers)-1]), &Layer{})}, j.Provenance)
}

// From names the layers that define the instance with this ID as messages show them, the strongest last.
func (j Joined) From(id string) []string {
	return lists.Map(j.Provenance[id].Layers, func(name string) string { return j.Layer(name).Shown })
}

// Check refuses a recipe or rule whose options do not fit together. The error points into the last layer that has the
// instance's table. It also refuses the loss of anything that a layer requires.
func (j Joined) Check() error {
	for _, instance := range j.Instances {
		if err := checkInstance(instance); err != nil {
			names := j.Provenance[instance.ID()].Layers
			layer := j.Layer(names[len(names)-1])
			return layer.Errorf(layer.Offset(instance, err), "%s cannot work: %w", instance.ID(), err)
		}
	}

	for _, layer := range j.Layers {
		if err := j.checkRequired(layer); err != nil {
			return err
		}
	}
	return nil
}

// checkInstance also refuses a required list that is empty, which shows only once "..." has been expanded.
func checkInstance(instance engine.Instance) error {
	for _, option := range instance.Recipe.Options() {
		if values, given := instance.Values[option.Name]; given && len(values) == 0 && option.Required {
			return fmt.Errorf("%s %w", option.Name, option.CheckAll(values))
		}
	}
	return instance.Validate()
}

// addLayer lays one layer over what has been joined so far.
func (j *Joined) addLayer(layer *Layer, earlier map[string]Provenance) {
	j.UnmatchedOff = j.turnOff(layer.Off)
	j.addTop(layer.Top)
	if layer.Agents != nil {
		j.Agents = layer.Agents
	}
	for _, key := range []string{manifest.RequiredKey, manifest.TolerateKey} {
		j.Lists[key] = append(j.Lists[key], layer.Lists[key]...)
	}
	j.Settings = tree.Merge(j.Settings, layer.Settings)

	positions := map[string]int{}
	for i, instance := range j.Instances {
		positions[instance.ID()] = i
	}
	for _, instance := range layer.Instances {
		i, inherited := positions[instance.ID()]
		if !inherited {
			i = len(j.Instances)
			j.Instances = append(j.Instances, engine.Instance{Recipe: instance.Recipe, Name: instance.Name})
		}
		j.addInstance(&j.Instances[i], instance, layer, earlier[instance.ID()].Defaults)
	}
}

// addTop takes over the top-level strings that a layer sets. For requires, the highest version wins.
func (j *Joined) addTop(top manifest.Top) {
	if version.Compare(j.Requires, top.Requires) > 0 {
		top.Requires = j.Requires
	}
	for i, key := range top.Keys() {
		if *key.Value != "" {
			*j.Keys()[i].Value = *key.Value
		}
	}
}

// addInstance lays a layer's instance over the joined one. Options are set one by one, unless the table
// [Replaces] a rule. Pinned holds the defaults that the lock has, which count before those of this version.
func (j *Joined) addInstance(joined *engine.Instance, instance engine.Instance, layer *Layer, pinned engine.Values) {
	origin := j.Provenance[instance.ID()]
	if origin.Defaults == nil {
		origin.Defaults = engine.Values{}
	}

	inherited := joined.Values
	if Replaces(instance) {
		joined.Values = engine.Values{}
		origin.Layers = nil
	} else {
		if inherited == nil {
			inherited = retired(instance.ID())
		}
		joined.Values = Kept(inherited, instance)
	}

	for _, option := range instance.Recipe.Options() {
		values, given := instance.Values[option.Name]
		if !given {
			continue
		}

		at := slices.Index(values, manifest.Inherit)
		if at >= 0 && option.IsList() {
			base, isInherited := inherited[option.Name]
			if !isInherited {
				base = engine.Instance{Recipe: instance.Recipe, Values: pinned}.Value(option.Name)
				origin.Defaults[option.Name] = base
			}
			values = expand(values, at, base)
		}
		joined.Values[option.Name] = values
	}

	origin.Layers = append(origin.Layers, layer.Name)
	j.Provenance[instance.ID()] = origin
}

// expand replaces the "..." at an index with the items of base that the list lacks. With the base [a b], ["...", "c",
// "a"] becomes [b c a]. The result is never nil, since nil means that an option is not given.
func expand(values []string, at int, base []string) []string {
	after := lists.Without(values[at:], []string{manifest.Inherit})
	return append([]string{}, slices.Concat(values[:at], lists.Without(base, values), after)...)
}

// turnOff removes the named instances and settings, and returns the names that matched nothing.
func (j *Joined) turnOff(names []manifest.Off) (unmatched []manifest.Off) {
	if len(names) == 0 {
		return nil
	}

	matched := map[string]bool{}
	for _, off := range names {
		_, matched[off.Name] = j.Provenance[off.Name]
		delete(j.Provenance, off.Name)
	}
	j.Instances = slices.DeleteFunc(j.Instances, func(instance engine.Instance) bool { return matched[instance.ID()] })

	j.Settings = j.Settings.Filter(func(leaf tree.Leaf) bool {
		keep := true
		for _, off := range names {
			// A leaf is turned off by its own KEY=ITEM, by its key, or by any key above it.
			isItem := off.Item == leaf.Value.Text && off.Key == leaf.Key
			if isItem || off.Item == "" && tree.IsUnder(leaf.Key, off.Key) {
				matched[off.Name] = true
				keep = false
			}
		}
		return keep
	})
	return slices.DeleteFunc(slices.Clone(names), func(off manifest.Off) bool { return matched[off.Name] })
}
