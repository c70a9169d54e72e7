package generator

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"sentinela/generator/edit/tree"
	"sentinela/generator/manifest"
	"sentinela/generator/manifest/layers"
	"sentinela/internal/engine"
	"sentinela/recipes"
)

// removeInstances deletes the named instances' tables. An inherited instance is also added to the off list, and so
// is one of the project's if the manifest is the local one.
func (d *draft) removeInstances(names []string) {
	for _, name := range names {
		if instance, on := findInstance(d.joined.Instances, name); on {
			d.editor.RemoveInstance(instance)
			if _, isInherited := d.inherited.Provenance[instance.ID()]; isInherited {
				d.turnOff(instance.ID())
			}
		} else if instance, inProject := findInstance(d.project().locked.Instances, name); inProject {
			d.turnOff(instance.ID())
		} else {
			d.checkRemovable(name)
		}
	}
	d.accept()
}

// checkRemovable decides about a name that is not on. Removing it again is harmless if it is a recipe, has an entry or
// is a rule in the off list. Any other name is probably a typing mistake, and is refused.
func (d *draft) checkRemovable(name string) {
	_, err := recipes.Find(name)
	inSettings := slices.ContainsFunc(d.state.Entries, func(e Entry) bool { return e.Instance.Name == name })
	if err != nil && !inSettings && !d.own.TurnsOff("rules."+name) {
		d.refuse(fmt.Errorf("%w: %w", ErrNoSuchName, err))
	}
}

// findInstance looks for an ID, and then for a rule's bare name.
func findInstance(instances []engine.Instance, name string) (engine.Instance, bool) {
	if instance, found := layers.Find(instances, name); found {
		return instance, true
	}
	return layers.Find(instances, "rules."+name)
}

// asIn returns the instance with the options that it has among the given ones, which are none if it is not there.
func asIn(instances []engine.Instance, instance engine.Instance) engine.Instance {
	found, _ := layers.Find(instances, instance.ID())
	instance.Values = engine.Values{}
	maps.Copy(instance.Values, found.Values)
	return instance
}

// turnOff adds a name to the off list, unless the list has it.
func (d *draft) turnOff(name string) {
	if !d.own.TurnsOff(name) {
		d.editor.AddTo(manifest.OffKey, tree.NewString(name))
	}
}

// turnOn takes an instance out of the off list before the manifest gives it options, and reports whether the instance
// is inherited.
func (d *draft) turnOn(instance engine.Instance) bool {
	if !layers.Has(d.own.Instances, instance.ID()) {
		d.editor.RemoveOff(instance.ID())
	}

	// A table that grows into a whole rule no longer adjusts the inherited one, so it is given the rest of that.
	inherited, isInherited := layers.Find(d.inherited.Instances, instance.ID())
	table := asIn(d.own.Instances, instance)
	wasWhole := layers.Replaces(table)
	maps.Copy(table.Values, instance.Values)
	if isInherited && !wasWhole && layers.Replaces(table) {
		table.Values = layers.Kept(inherited.Values, table)
		d.editor.SetInstance(table)
	}
	return isInherited
}

// setInstances writes each instance's table. An inherited instance needs no table unless it is given options.
func (d *draft) setInstances(instances []engine.Instance) {
	for _, instance := range instances {
		if isInherited := d.turnOn(instance); !isInherited || len(instance.Values) > 0 {
			d.editor.SetInstance(instance)
		}
	}
	d.accept()
}

// appendToInstances carries out --set KEY+=VALUE. The layers are joined again after an instance is turned on, so that
// its inherited lists are in force.
func (d *draft) appendToInstances(instances []engine.Instance) {
	for _, instance := range instances {
		d.turnOn(instance)
		d.accept()

		for _, option := range instance.Recipe.Options() {
			if len(instance.Values[option.Name]) > 0 {
				d.appendToOption(instance, option)
			}
		}
		d.accept()
	}
}

// appendToOption adds the instance's values for one option to the list in force. If the manifest has no such list yet,
// the new one starts with "...", which keeps the inherited or default items.
func (d *draft) appendToOption(instance engine.Instance, option engine.Option) {
	inForce := asIn(d.joined.Instances, instance).Value(option.Name)
	added := slices.DeleteFunc(slices.Clone(instance.Values[option.Name]), func(value string) bool {
		return slices.Contains(inForce, value)
	})

	switch {
	case asIn(d.own.Instances, instance).Values[option.Name] != nil:
		d.editor.AppendOption(instance, option, added)
		return
	case len(added) == 0:
		instance.Values = nil
	case option.Kind == engine.Table: // A table cannot hold "...", so its rows are copied.
		instance.Values = engine.Values{option.Name: slices.Concat(inForce, added)}
	default:
		instance.Values = engine.Values{option.Name: slices.Concat([]string{manifest.Inherit}, added)}
	}
	d.editor.SetInstance(instance)
}

// warnOfDropped names the default or inherited items that a list lost because the request replaced it with =.
func (d *draft) warnOfDropped(set, before []engine.Instance) {
	for _, instance := range set {
		for _, option := range instance.Recipe.Options() {
			if instance.Values[option.Name] == nil || !option.IsList() {
				continue
			}

			// An item counts as dropped if it is a default, was in force before the request, and is not in force now.
			had := asIn(before, instance).Value(option.Name)
			has := asIn(d.joined.Instances, instance).Value(option.Name)
			defaults := asIn(d.inherited.Instances, instance).Value(option.Name)
			dropped := slices.DeleteFunc(slices.Clone(defaults), func(item string) bool {
				return !slices.Contains(had, item) || slices.Contains(has, item)
			})
			if len(dropped) > 0 {
				key := instance.ID() + "." + option.Name
				d.warn("%s drops %s, which it had by default; to add to a list and keep those, use --set %s+=VALUE",
					key, strings.Join(dropped, ", "), key)
			}
		}
	}
}
