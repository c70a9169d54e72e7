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
func (d *draft) removeInstances(names []string) error {
	inherited := d.joined.Inherited()
	return editEach(d, names, func(editor *manifest.Editor, name string) error {
		instance, on := findInstance(d.joined.Instances, name)
		if !on {
			if instance, inProject := findInstance(d.project().locked, name); inProject {
				d.turnOff(editor, instance.ID())
				return nil
			}
			return d.checkRemovable(name)
		}

		editor.RemoveInstance(instance)
		if _, isInherited := inherited.Provenance[instance.ID()]; isInherited {
			d.turnOff(editor, instance.ID())
		}
		return nil
	})
}

// checkRemovable decides about a name that is not on. Removing it again is harmless if it is a recipe, has an entry or
// is a rule in the off list. Any other name is probably a typing mistake, and is refused.
func (d *draft) checkRemovable(name string) error {
	_, err := recipes.Find(name)
	inSettings := slices.ContainsFunc(d.state.Entries, func(e Entry) bool { return e.Instance.Name == name })
	if err != nil && !inSettings && !d.isOff("rules."+name) {
		return fmt.Errorf("%w: %w", ErrNoSuchName, err)
	}
	return nil
}

// findInstance looks for an ID, and then for a rule's bare name.
func findInstance(instances []engine.Instance, name string) (engine.Instance, bool) {
	if instance, found := layers.Find(instances, name); found {
		return instance, true
	}
	return layers.Find(instances, "rules."+name)
}

// valuesOf returns the options of the instance with exactly this ID, and whether there is one.
func valuesOf(instances []engine.Instance, id string) (values engine.Values, on bool) {
	instance, found := layers.Find(instances, id)
	return instance.Values, found
}

// isOff reports whether the own manifest's off list has a name.
func (d *draft) isOff(name string) bool {
	return slices.ContainsFunc(d.own.Off, func(off manifest.Off) bool { return off.Name == name })
}

// turnOff adds a name to the off list, unless the list has it.
func (d *draft) turnOff(editor *manifest.Editor, name string) {
	if !d.isOff(name) {
		editor.AddTo(manifest.OffKey, tree.NewString(name))
	}
}

// turnOn takes an instance out of the off list before the manifest gives it options, and reports whether the instance
// is inherited.
func (d *draft) turnOn(editor *manifest.Editor, instance engine.Instance, inherited layers.Joined) bool {
	own, hasTable := valuesOf(d.own.Instances, instance.ID())
	values, isInherited := valuesOf(inherited.Instances, instance.ID())
	if !hasTable {
		editor.RemoveOff(instance.ID())
	}

	// A table that grows into a whole rule no longer adjusts the inherited one, so it is given the rest of that.
	table := instance
	table.Values = engine.Values{}
	maps.Copy(table.Values, own)
	wasWhole := layers.Replaces(table)
	maps.Copy(table.Values, instance.Values)
	if isInherited && !wasWhole && layers.Replaces(table) {
		table.Values = layers.Kept(values, table)
		editor.SetInstance(table)
	}
	return isInherited
}

// setInstances writes each instance's table. An inherited instance needs no table unless it is given options.
func (d *draft) setInstances(instances []engine.Instance) error {
	inherited := d.joined.Inherited()
	return editEach(d, instances, func(editor *manifest.Editor, instance engine.Instance) error {
		if isInherited := d.turnOn(editor, instance, inherited); !isInherited || len(instance.Values) > 0 {
			editor.SetInstance(instance)
		}
		return nil
	})
}

// appendToInstances carries out --set KEY+=VALUE. The layers are joined again after an instance is turned on, so that
// its inherited lists are in force.
func (d *draft) appendToInstances(instances []engine.Instance) error {
	for _, instance := range instances {
		editor := manifest.Edit(d.own.Text)
		d.turnOn(editor, instance, d.joined.Inherited())
		if err := d.accept(editor); err != nil {
			return err
		}

		for _, option := range instance.Recipe.Options() {
			if len(instance.Values[option.Name]) > 0 {
				d.appendToOption(editor, instance, option)
			}
		}
		if err := d.accept(editor); err != nil {
			return err
		}
	}
	return nil
}

// appendToOption adds the instance's values for one option to the list in force. If the manifest has no such list yet,
// the new one starts with "...", which keeps the inherited or default items.
func (d *draft) appendToOption(editor *manifest.Editor, instance engine.Instance, option engine.Option) {
	added := instance.Values[option.Name]
	instance.Values, _ = valuesOf(d.joined.Instances, instance.ID())
	inForce := instance.Value(option.Name)
	added = slices.DeleteFunc(slices.Clone(added), func(value string) bool { return slices.Contains(inForce, value) })

	own, _ := valuesOf(d.own.Instances, instance.ID())
	switch {
	case own[option.Name] != nil:
		editor.AppendOption(instance, option, added)
		return
	case len(added) == 0:
		instance.Values = nil
	case option.Kind == engine.Table: // A table cannot hold "...", so its rows are copied.
		instance.Values = engine.Values{option.Name: slices.Concat(inForce, added)}
	default:
		instance.Values = engine.Values{option.Name: slices.Concat([]string{manifest.Inherit}, added)}
	}
	editor.SetInstance(instance)
}

// detected returns the options that the project suggests for instances which lack them.
func detected(instances []engine.Instance, project string) (found []engine.Instance) {
	for _, instance := range instances {
		instance.Values = instance.Detect(project)
		if len(instance.Values) > 0 {
			found = append(found, instance)
		}
	}
	return found
}

// warnOfDropped names the default or inherited items that a list lost because the request replaced it with =.
func (d *draft) warnOfDropped(set, before []engine.Instance) {
	inherited := d.joined.Inherited()
	listIn := func(instances []engine.Instance, instance engine.Instance, option string) []string {
		instance.Values, _ = valuesOf(instances, instance.ID())
		return instance.Value(option)
	}

	for _, instance := range set {
		for _, option := range instance.Recipe.Options() {
			if instance.Values[option.Name] == nil || !option.IsList() {
				continue
			}

			// An item counts as dropped if it is a default, was in force before the request, and is not in force now.
			had := listIn(before, instance, option.Name)
			has := listIn(d.joined.Instances, instance, option.Name)
			defaults := listIn(inherited.Instances, instance, option.Name)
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
