package layers

import (
	"fmt"
	"maps"
	"slices"

	"sentinela/generator/edit/tree"
	"sentinela/generator/manifest"
	"sentinela/internal/engine"
	"sentinela/internal/sys/version"
)

// Joined is what a stack of layers comes to. Its Extends and Off are the own manifest's.
type Joined struct {
	manifest.Manifest
	Stack
	Provenance map[string]Provenance // of each use, by ID
	// Idle lists the own manifest's names in off that matched nothing inherited.
	Idle []manifest.Off
}

// Provenance is where a recipe or rule came from.
type Provenance struct {
	Layers []string
	// Defaults holds, by option, the default that a "..." stood for. The lock pins it as it does a preset.
	Defaults engine.Values
}

// Own returns the scope's own manifest.
func (s Stack) Own() *Layer { return s.Layers[len(s.Layers)-1] }

// Layer returns the layer with a name, or else the own manifest.
func (s Stack) Layer(name string) *Layer {
	for _, layer := range s.Layers {
		if layer.Name == name {
			return layer
		}
	}
	return s.Own()
}

// Join lays each layer over those before it. Earlier is what the lock says of origins.
func Join(stack Stack, earlier map[string]Provenance) Joined {
	j := Joined{Stack: stack, Provenance: map[string]Provenance{}}
	for _, layer := range stack.Layers {
		j.lay(layer, earlier)
	}

	j.Extends = stack.Own().Extends
	j.Off = stack.Own().Off
	return j
}

// Inherited returns what the own manifest is laid over, before its off.
func (j Joined) Inherited() Joined {
	return Join(Stack{Layers: append(slices.Clone(j.Layers[:len(j.Layers)-1]), &Layer{})}, j.Provenance)
}

// Check refuses a recipe or rule whose options do not fit together, at the last layer that has its table.
func (j Joined) Check() error {
	for _, instance := range j.Instances {
		if err := checkInstance(instance); err != nil {
			names := j.Provenance[instance.ID()].Layers
			layer := j.Layer(names[len(names)-1])
			return &Error{layer, layer.Offset(instance, err), fmt.Errorf("%s cannot work: %w", instance.ID(), err)}
		}
	}
	return nil
}

func checkInstance(instance engine.Instance) error {
	for _, option := range instance.Recipe.Options() {
		if values, given := instance.Values[option.Name]; given && len(values) == 0 && option.Required {
			return fmt.Errorf("%s %w", option.Name, option.CheckAll(values))
		}
	}
	return instance.Validate()
}

func (j *Joined) lay(layer *Layer, earlier map[string]Provenance) {
	j.Idle = j.turnOff(layer.Off)
	j.layTop(layer.Top)
	if layer.Agents != nil {
		j.Agents = layer.Agents
	}
	j.Tolerate = append(j.Tolerate, layer.Tolerate...)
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
		j.layInstance(&j.Instances[i], instance, layer, earlier[instance.ID()].Defaults)
	}
}

func (j *Joined) layTop(top manifest.Top) {
	if version.Compare(j.Requires, top.Requires) > 0 {
		top.Requires = j.Requires
	}
	for i, key := range top.Keys() {
		if *key.Value != "" {
			*j.Keys()[i].Value = *key.Value
		}
	}
}

// layUse sets a recipe's options one by one. A rule is replaced whole: a mix of two would be a third that nobody wrote.
func (j *Joined) layInstance(joined *engine.Instance, instance engine.Instance, layer *Layer, pinnedDefaults engine.Values) {
	origin := j.Provenance[instance.ID()]
	if origin.Defaults == nil {
		origin.Defaults = engine.Values{}
	}

	inherited := joined.Values
	joined.Values = engine.Values{}
	if instance.IsRule() {
		origin.Layers = nil
	} else {
		maps.Copy(joined.Values, inherited)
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
				base = defaultOf(option, pinnedDefaults)
				origin.Defaults[option.Name] = base
			}
			values = expand(values, at, base)
		}
		joined.Values[option.Name] = values
	}

	origin.Layers = append(origin.Layers, layer.Name)
	j.Provenance[instance.ID()] = origin
}

func defaultOf(option engine.Option, pinned engine.Values) []string {
	if values, isPinned := pinned[option.Name]; isPinned {
		return values
	}
	return option.Default
}

// expand puts the base list in the place of "...", less what the list has already.
func expand(values []string, at int, base []string) []string {
	written := map[string]bool{}
	for _, value := range values {
		written[value] = true
	}

	base = slices.DeleteFunc(slices.Clone(base), func(value string) bool { return written[value] })
	after := slices.DeleteFunc(slices.Clone(values[at:]), func(value string) bool { return value == manifest.Inherit })
	return append([]string{}, slices.Concat(values[:at], base, after)...)
}

// turnOff takes out what is named, and returns the names that matched nothing.
func (j *Joined) turnOff(names []manifest.Off) (idle []manifest.Off) {
	if len(names) == 0 {
		return nil
	}

	type setting struct{ key, item string }
	bySetting := map[setting]string{}
	matched := map[string]bool{}
	for _, off := range names {
		if off.Key != "" {
			bySetting[setting{off.Key, off.Item}] = off.Name
		} else if _, on := j.Provenance[off.Name]; on {
			matched[off.Name] = true
			delete(j.Provenance, off.Name)
		}
	}
	j.Instances = slices.DeleteFunc(j.Instances, func(instance engine.Instance) bool { return matched[instance.ID()] })

	j.Settings = j.Settings.Filter(func(leaf tree.Leaf) bool {
		candidates := []setting{{leaf.Key, leaf.Value.Text}}
		for _, key := range tree.Prefixes(leaf.Key) {
			candidates = append(candidates, setting{key: key})
		}

		keep := true
		for _, candidate := range candidates {
			if name, isOff := bySetting[candidate]; isOff {
				matched[name] = true
				keep = false
			}
		}
		return keep
	})
	return slices.DeleteFunc(slices.Clone(names), func(off manifest.Off) bool { return matched[off.Name] })
}
