package generator

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"sentinela/generator/edit/tree"
	"sentinela/generator/manifest"
	"sentinela/generator/manifest/layers"
	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/recipes"
)

// Request is a change to the manifest. The zero Request only makes the settings match it.
// Its parts take effect in this order: Import, the sources, the removals, Set, Append, Settings.
type Request struct {
	// Set adds recipes or rules, and sets the options that they give. An inherited one that gives none stays as it is.
	Set []engine.Instance
	// Append adds the values that its uses give to the lists in force: the manifest's, the inherited or the default.
	Append []engine.Instance
	// Remove holds IDs. A rule's bare name will do, where no recipe of that name is on. An inherited one goes into off.
	Remove    []string
	RemoveAll bool

	Settings []SettingEdit
	// Extends and RemoveExtends hold sources: preset:NAME, a path from the manifest's folder, or URL#REF:PATH.
	Extends, RemoveExtends []string
	// Agents and RemoveAgents hold clients for the manifest's list of them.
	Agents, RemoveAgents []hook.Client

	// Import hands all that the settings file holds over to the manifest. By itself, it leaves that file alone.
	Import bool
	// Update reads the presets and git sources again, and moves their pins.
	Update bool
}

func (r Request) adds() bool {
	return len(r.Set)+len(r.Append)+len(r.Settings)+len(r.Extends)+len(r.Agents) > 0
}

func (r Request) removes() bool {
	return r.RemoveAll || len(r.Remove)+len(r.RemoveExtends)+len(r.RemoveAgents) > 0
}

func (r Request) onlyRemoves() bool { return r.removes() && !r.adds() && !r.Import }

func (r Request) onlyImports() bool {
	return r.Import && !r.adds() && !r.removes() && !r.Update
}

// ErrNoSuchName marks a request to remove something that is neither a recipe nor in the manifest.
var ErrNoSuchName = errors.New("nothing to remove")

// editSources comes before the other edits, which depend on what is inherited.
func (d *draft) editSources(request Request) error {
	if len(request.Extends)+len(request.RemoveExtends) == 0 {
		return nil
	}

	var names []string
	for _, source := range d.own.Extends {
		names = append(names, source.String())
	}

	editor := manifest.Edit(d.own.Text)
	for i, name := range slices.Concat(request.RemoveExtends, request.Extends) {
		source, err := manifest.ParseSource(name)
		at := slices.Index(names, source.String())
		switch removes := i < len(request.RemoveExtends); {
		case err != nil:
			return err
		case removes && at < 0:
			return fmt.Errorf("%w: %w", ErrNoSuchName, engine.Unknown("source", name, names))
		case removes:
			names = slices.Delete(names, at, at+1)
			editor.RemoveSource(source)
		case at < 0:
			names = append(names, source.String())
			editor.AddTo(manifest.ExtendsKey, source.Value())
		}
	}
	return d.take(editor)
}

func (d *draft) removeInstances(names []string) error {
	inherited := d.joined.Inherited()
	return editEach(d, names, func(editor *manifest.Editor, name string) error {
		instance, on := findInstance(d.joined.Instances, name)
		if !on {
			return d.checkRemovable(name)
		}

		editor.RemoveInstance(instance)
		if _, isInherited := inherited.Provenance[instance.ID()]; isInherited {
			d.turnOff(editor, instance.ID())
		}
		return nil
	})
}

// checkRemovable accepts a name that is not on, if it might have been.
func (d *draft) checkRemovable(name string) error {
	_, err := recipes.Find(name)
	inSettings := slices.ContainsFunc(d.state.Entries, func(e Entry) bool { return e.Instance.Name == name })
	if err != nil && !inSettings && !d.isOff("rules."+name) {
		return fmt.Errorf("%w: %w", ErrNoSuchName, err)
	}
	return nil
}

// findUse looks for an ID, and then for a rule's bare name.
func findInstance(instances []engine.Instance, name string) (engine.Instance, bool) {
	for _, id := range []string{name, "rules." + name} {
		if i := slices.IndexFunc(instances, func(instance engine.Instance) bool { return instance.ID() == id }); i >= 0 {
			return instances[i], true
		}
	}
	return engine.Instance{}, false
}

func valuesOf(instances []engine.Instance, id string) (values engine.Values, on bool) {
	instance, found := findInstance(instances, id)
	return instance.Values, found && instance.ID() == id
}

func (d *draft) isOff(name string) bool {
	return slices.ContainsFunc(d.own.Off, func(off manifest.Off) bool { return off.Name == name })
}

func (d *draft) turnOff(editor *manifest.Editor, name string) {
	if !d.isOff(name) {
		editor.AddTo(manifest.OffKey, tree.NewString(name))
	}
}

// turnOn readies a use for options of the manifest's own, and reports whether it is inherited.
func (d *draft) turnOn(editor *manifest.Editor, instance engine.Instance, inherited layers.Joined) bool {
	_, hasTable := valuesOf(d.own.Instances, instance.ID())
	values, isInherited := valuesOf(inherited.Instances, instance.ID())
	if hasTable {
		return isInherited
	}

	editor.RemoveOff(instance.ID())
	if isInherited && instance.IsRule() && len(instance.Values) > 0 { // the manifest's own replaces it whole
		instance.Values = values
		editor.SetInstance(instance)
	}
	return isInherited
}

func (d *draft) setInstances(instances []engine.Instance) error {
	inherited := d.joined.Inherited()
	return editEach(d, instances, func(editor *manifest.Editor, instance engine.Instance) error {
		if isInherited := d.turnOn(editor, instance, inherited); !isInherited || len(instance.Values) > 0 {
			editor.SetInstance(instance)
		}
		return nil
	})
}

func (d *draft) appendToInstances(instances []engine.Instance) error {
	for _, instance := range instances {
		editor := manifest.Edit(d.own.Text)
		d.turnOn(editor, instance, d.joined.Inherited())
		if err := d.take(editor); err != nil {
			return err
		}

		for _, option := range instance.Recipe.Options() {
			if added := instance.Values[option.Name]; len(added) > 0 {
				d.appendToOption(editor, instance, option, added)
			}
		}
		if err := d.take(editor); err != nil {
			return err
		}
	}
	return nil
}

func (d *draft) appendToOption(editor *manifest.Editor, instance engine.Instance, option engine.Option, added []string) {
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
	case option.Kind == engine.Table: // A table cannot hold "..."
		instance.Values = engine.Values{option.Name: slices.Concat(inForce, added)}
	default:
		instance.Values = engine.Values{option.Name: slices.Concat([]string{manifest.Inherit}, added)}
	}
	editor.SetInstance(instance)
}

// detected returns the options that the project suggests for uses which lack them.
func detected(instances []engine.Instance, project string) (found []engine.Instance) {
	for _, instance := range instances {
		instance.Values = instance.Detect(project)
		if len(instance.Values) > 0 {
			found = append(found, instance)
		}
	}
	return found
}

// warnOfDropped names the default or inherited items that the uses' lists no longer have.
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
