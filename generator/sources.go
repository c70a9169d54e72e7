package generator

import (
	"fmt"
	"path/filepath"
	"slices"

	"sentinela/generator/edit/tree"
	"sentinela/generator/manifest"
	"sentinela/generator/manifest/layers"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/shellwords"
)

const useCredentialHelper = "take it out of the URL, and let git sign in through a credential helper or SSH"

// PresetUpdates returns a sentence for each pinned preset for which this version of sentinela has more.
func (s *State) PresetUpdates() []string {
	joined, _ := s.Layers() // A manifest with a fault has no updates to speak of.
	return s.updatesFor(joined)
}

// ScopeFlag returns what a suggested command needs in order to reach the target's scope.
func (t Target) ScopeFlag() string {
	if t.Scope == settings.Project {
		return ""
	}
	return " --scope " + string(t.Scope)
}

func (t Target) updatesFor(joined layers.Joined) (notes []string) {
	for _, pin := range joined.Pins {
		if pin.IsBehind() {
			notes = append(notes, fmt.Sprintf("the lock pins an older %s, and this sentinela has more for it; "+
				"to take that up, run: sentinela update%s", pin.Name, t.ScopeFlag()))
		}
	}
	return notes
}

// SourceFrom converts a source that was typed in the folder dir to the form that a [Request] takes. A path that exists
// from dir is made relative to the manifest, so "team.toml" at the project's top becomes "../team.toml". Any other path
// is taken to be relative to the manifest already.
func (t Target) SourceFrom(dir, typed string) (string, error) {
	source, err := manifest.ParseSource(typed)
	if err != nil {
		return "", err
	}

	path := &source.Path
	if source.Git != "" {
		path = &source.Git
	}
	file := *path
	if !filepath.IsAbs(file) {
		file, _ = filepath.Abs(filepath.Join(paths.Physical(dir), file)) // On failure the file is not found.
	} else if t.Scope != settings.Project || source.Git != "" {
		return typed, nil
	}
	if source.Preset != "" || !paths.Exists(file) {
		return typed, nil
	}

	file = filepath.Join(paths.Physical(filepath.Dir(file)), filepath.Base(file))
	if relative, err := filepath.Rel(filepath.Dir(t.Manifest), file); err == nil {
		*path = filepath.ToSlash(relative)
	}
	return source.String(), nil
}

// offInProject returns the recipes and rules that a local manifest turns off in the project's manifest. The list does
// not depend on what the project has today, so that a pull causes no drift.
func (d *draft) offInProject() (names []string) {
	for _, off := range d.own.Off {
		if d.Scope == settings.Local && off.Key == "" {
			names = append(names, off.Name)
		}
	}
	return names
}

// warnOfLayers warns of the commands that layers bring in, of names in off that match nothing, and of sources that
// teammates cannot reach.
func (d *draft) warnOfLayers() {
	d.warnOfCommands()
	if d.keepsContent {
		d.Warnings = append(d.Warnings, d.updatesFor(d.joined)...)
	}

	for _, off := range d.joined.UnmatchedOff {
		if !layers.Has(d.project().locked.Instances, off.Name) {
			d.warnAt(d.own.Document, off.Offset, "off names %q, which nothing here inherits, so it turns nothing off",
				off.Name)
		}
	}
	for _, change := range d.Changes {
		if d.IsPolicyFile(change.Path) && change.After != nil && d.Scope == settings.Project {
			d.warn("%s comes from a layer, whose commands may run it; read it, and commit it", d.Name(change.Path))
		}
	}
	for _, layer := range d.joined.Layers {
		if source, _ := manifest.ParseSource(layer.Name); layer.NewerTag != "" {
			source.Ref = layer.NewerTag
			d.warn("%s has the newer tag %s; to move to it, run: sentinela apply%s --extends %s",
				layer.Name, source.Ref, d.ScopeFlag(), shellwords.Quote(source.String()))
		}
	}
	for _, source := range d.own.Extends {
		if source != source.Public() {
			d.warnAt(d.own.Document, source.Offset, "this URL holds a credential; "+
				"rotate it if the manifest or the lock was ever shared, %s", useCredentialHelper)
		}
		isOnThisMachine := filepath.IsAbs(source.Git) || source.IsFile() && layers.IsRooted(source.Path)
		if d.Scope == settings.Project && isOnThisMachine {
			d.warnAt(d.own.Document, source.Offset, "this is a path of this machine, in a file that the team shares; "+
				"start it at the manifest, or name a git URL")
		}
	}
}

// project returns the project's scope if the draft is the local manifest, whose off list reaches it. Otherwise, or if
// that scope cannot be read, the state is empty.
func (d *draft) project() *State {
	if target, err := Locate(d.Project, settings.Project); err == nil && d.Scope == settings.Local {
		if project, err := Read(target); err == nil {
			return project
		}
	}
	return &State{}
}

// checkLocalOff refuses a name in the local manifest's off list that the project requires.
func (d *draft) checkLocalOff() error {
	project := d.project()
	for _, off := range d.own.Off {
		if project.Requires(off.Name) {
			return d.own.Errorf(off.Offset, "%s is required by the project's policy, "+
				"so it cannot be turned off; leave it out of off", off.Name)
		}
	}
	return nil
}

// editSources adds to and removes from extends. It comes before the other edits, which depend on what is inherited.
func (d *draft) editSources() {
	for i, name := range slices.Concat(d.request.RemoveExtends, d.request.Extends) {
		names := lists.Map(d.own.Extends, manifest.Source.String)

		source, err := manifest.ParseSource(name)
		isListed := slices.Contains(names, source.String())
		switch removes := i < len(d.request.RemoveExtends); {
		case err != nil:
			d.refuse(err)
		case removes && !isListed:
			d.refuse(fmt.Errorf("%w: %w", ErrNoSuchName, engine.Unknown("source", name, names)))
		case removes:
			d.editor.RemoveSource(source)
		case source != source.Public():
			d.refuse(fmt.Errorf("the URL of %s holds a credential, and sentinela copies none into a manifest; %s",
				source, useCredentialHelper))
		default:
			d.addSource(source, isListed)
		}
		d.accept()
	}
}

// addSource adds a source to extends, in the place of any other ref of the same file.
func (d *draft) addSource(source manifest.Source, isListed bool) {
	for _, earlier := range d.own.Extends {
		switch {
		case !earlier.IsSameFile(source) || earlier.String() == source.String():
		case isListed:
			d.editor.RemoveSource(earlier)
		default:
			d.editor.MoveSource(earlier, source.Ref)
			isListed = true
		}
	}
	if !isListed {
		d.editor.AddTo(manifest.ExtendsKey, source.Value())
	}
}

// Layers joins the manifest with its layers. A missing manifest is rebuilt from the lock or the entries.
func (s *State) Layers() (layers.Joined, error) {
	d, err := s.resolve()
	if err != nil {
		return layers.Joined{}, err
	}
	return d.joined, nil
}

// Instances returns the recipes and rules of the manifest and its layers.
func (s *State) Instances() ([]engine.Instance, error) {
	joined, err := s.Layers()
	return joined.Instances, err
}

// InheritedRules returns the allow rules that come from the layers which the manifest extends. It is an error if the
// settings file or the manifest cannot be edited.
func (s *State) InheritedRules() (map[string]bool, error) {
	if err := s.checkReadable(); err != nil || s.manifest == nil {
		return nil, err
	}
	joined, err := s.Layers()
	if err != nil {
		return nil, err
	}

	return tree.Texts(joined.Inherited().Settings.At("permissions", "allow").Items()), nil
}
