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
	"sentinela/recipes"
)

// Request is a change to the manifest. The zero Request only makes the settings match it.
// Its parts take effect in this order: Migrate, Import, the sources, the removals, Set, Append, Settings.
type Request struct {
	// Set adds recipes or rules, and sets the options that they give. An inherited one that gives none stays as it is.
	Set []recipes.Use
	// Append adds the values that its uses give to the lists in force: the manifest's, the inherited or the default.
	Append []recipes.Use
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
	// Migrate makes a manifest of format 1 one of format 2.
	Migrate bool
}

func (r Request) adds() bool {
	return len(r.Set)+len(r.Append)+len(r.Settings)+len(r.Extends)+len(r.Agents) > 0
}

func (r Request) removes() bool {
	return r.RemoveAll || len(r.Remove)+len(r.RemoveExtends)+len(r.RemoveAgents) > 0
}

func (r Request) onlyRemoves() bool { return r.removes() && !r.adds() && !r.Import }

func (r Request) onlyImports() bool {
	return r.Import && !r.adds() && !r.removes() && !r.Migrate && !r.Update
}

// ErrNoSuchName marks a request to remove something that is neither a recipe nor in the manifest.
var ErrNoSuchName = errors.New("nothing to remove")

// editSources comes before the other edits, which depend on what is inherited.
func (d *draft) editSources(request Request) error {
	if len(request.Extends)+len(request.RemoveExtends) == 0 {
		return nil
	}
	if err := d.needsFormat2(manifest.ExtendsKey); err != nil {
		return err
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
			return fmt.Errorf("%w: %w", ErrNoSuchName, recipes.Unknown("source", name, names))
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

func (d *draft) removeUses(names []string) error {
	inherited := d.joined.Inherited()
	return editEach(d, names, func(editor *manifest.Editor, name string) error {
		use, on := findUse(d.joined.Uses, name)
		if !on {
			return d.checkRemovable(name)
		}

		editor.RemoveUse(use)
		if _, isInherited := inherited.Origins[use.ID()]; isInherited {
			d.turnOff(editor, use.ID())
		}
		return nil
	})
}

// checkRemovable accepts a name that is not on, if it might have been.
func (d *draft) checkRemovable(name string) error {
	_, err := recipes.Find(name)
	inSettings := slices.ContainsFunc(d.state.Entries, func(e Entry) bool { return e.Use.Name == name })
	if err != nil && !inSettings && !d.isOff("rules."+name) {
		return fmt.Errorf("%w: %w", ErrNoSuchName, err)
	}
	return nil
}

// findUse looks for an ID, and then for a rule's bare name.
func findUse(uses []recipes.Use, name string) (recipes.Use, bool) {
	for _, id := range []string{name, "rules." + name} {
		if i := slices.IndexFunc(uses, func(use recipes.Use) bool { return use.ID() == id }); i >= 0 {
			return uses[i], true
		}
	}
	return recipes.Use{}, false
}

func valuesOf(uses []recipes.Use, id string) (values recipes.Values, on bool) {
	use, found := findUse(uses, id)
	return use.Values, found && use.ID() == id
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
func (d *draft) turnOn(editor *manifest.Editor, use recipes.Use, inherited layers.Joined) bool {
	_, hasTable := valuesOf(d.own.Uses, use.ID())
	values, isInherited := valuesOf(inherited.Uses, use.ID())
	if hasTable {
		return isInherited
	}

	editor.RemoveOff(use.ID())
	if isInherited && use.IsRule() && len(use.Values) > 0 { // the manifest's own replaces it whole
		use.Values = values
		editor.SetUse(use)
	}
	return isInherited
}

func (d *draft) setUses(uses []recipes.Use) error {
	inherited := d.joined.Inherited()
	return editEach(d, uses, func(editor *manifest.Editor, use recipes.Use) error {
		if isInherited := d.turnOn(editor, use, inherited); !isInherited || len(use.Values) > 0 {
			editor.SetUse(use)
		}
		return nil
	})
}

func (d *draft) appendToUses(uses []recipes.Use) error {
	for _, use := range uses {
		editor := manifest.Edit(d.own.Text)
		d.turnOn(editor, use, d.joined.Inherited())
		if err := d.take(editor); err != nil {
			return err
		}

		for _, option := range use.Recipe.Options {
			if added := use.Values[option.Name]; len(added) > 0 {
				d.appendToOption(editor, use, option, added)
			}
		}
		if err := d.take(editor); err != nil {
			return err
		}
	}
	return nil
}

func (d *draft) appendToOption(editor *manifest.Editor, use recipes.Use, option recipes.Option, added []string) {
	use.Values, _ = valuesOf(d.joined.Uses, use.ID())
	inForce := use.Value(option.Name)
	added = slices.DeleteFunc(slices.Clone(added), func(value string) bool { return slices.Contains(inForce, value) })

	own, _ := valuesOf(d.own.Uses, use.ID())
	switch {
	case own[option.Name] != nil:
		editor.AppendOption(use, option, added)
		return
	case len(added) == 0:
		use.Values = nil
	case d.own.Version == manifest.Format1 || option.Kind == recipes.Table: // neither has "..."
		use.Values = recipes.Values{option.Name: slices.Concat(inForce, added)}
	default:
		use.Values = recipes.Values{option.Name: slices.Concat([]string{manifest.Inherit}, added)}
	}
	editor.SetUse(use)
}

// detected returns the options that the project suggests for uses which lack them.
func detected(uses []recipes.Use, project string) (found []recipes.Use) {
	for _, use := range uses {
		use.Values = use.Detect(project)
		if len(use.Values) > 0 {
			found = append(found, use)
		}
	}
	return found
}

// warnOfDropped names the default or inherited items that the uses' lists no longer have.
func (d *draft) warnOfDropped(set, before []recipes.Use) {
	inherited := d.joined.Inherited()
	listIn := func(uses []recipes.Use, use recipes.Use, option string) []string {
		use.Values, _ = valuesOf(uses, use.ID())
		return use.Value(option)
	}

	for _, use := range set {
		for _, option := range use.Recipe.Options {
			if use.Values[option.Name] == nil || !option.IsList() {
				continue
			}

			had := listIn(before, use, option.Name)
			has := listIn(d.joined.Uses, use, option.Name)
			defaults := listIn(inherited.Uses, use, option.Name)
			dropped := slices.DeleteFunc(slices.Clone(defaults), func(item string) bool {
				return !slices.Contains(had, item) || slices.Contains(has, item)
			})
			if len(dropped) > 0 {
				key := use.ID() + "." + option.Name
				d.warn("%s drops %s, which it had by default; to add to a list and keep those, use --set %s+=VALUE",
					key, strings.Join(dropped, ", "), key)
			}
		}
	}
}
