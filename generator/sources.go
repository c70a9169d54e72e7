package generator

import (
	"fmt"
	"path/filepath"
	"slices"

	"sentinela/generator/manifest"
	"sentinela/generator/manifest/layers"
	"sentinela/generator/ownership"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/sys/paths"
)

const useCredentialHelper = "take it out of the URL, and let git sign in through a credential helper or SSH"

// PresetUpdates returns a sentence for each pinned preset for which this version of sentinela has more.
func (s *State) PresetUpdates() []string {
	joined, _ := s.Layers() // A manifest with a fault has no updates to speak of.
	return s.updatesFor(joined)
}

func (t Target) updatesFor(joined layers.Joined) (notes []string) {
	command := "sentinela update"
	if t.Scope != settings.Project {
		command += " --scope " + string(t.Scope)
	}
	for _, pin := range joined.Pins {
		if pin.IsBehind() {
			notes = append(notes, fmt.Sprintf("the lock pins an older %s, and this sentinela has more for it; "+
				"to take that up, run: %s", pin.Name, command))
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
		if d.state.Scope == settings.Local && off.Key == "" {
			names = append(names, off.Name)
		}
	}
	return names
}

// warnOfLayers warns of the commands that layers bring in, of names in off that match nothing, and of sources that
// teammates cannot reach.
func (p *Plan) warnOfLayers(d *draft, ledger ownership.Ledger) {
	p.warnOfCommands(d, ledger)
	if p.keepsContent {
		p.Warnings = append(p.Warnings, p.updatesFor(d.joined)...)
	}

	at := func(offset int, format string, args ...any) {
		p.warn("%v", d.state.errorIn(d.own, offset, fmt.Errorf(format, args...)))
	}

	for _, off := range d.joined.UnmatchedOff {
		if p.Scope != settings.Local || !p.projectHas(off.Name) {
			at(off.Offset, "off names %q, which nothing here inherits, so it turns nothing off", off.Name)
		}
	}
	for _, source := range d.own.Extends {
		if source != source.Public() {
			at(source.Offset, "this URL holds a credential; rotate it if the manifest or the lock was ever shared, %s",
				useCredentialHelper)
		}
		isOnThisMachine := filepath.IsAbs(source.Git) || source.IsFile() && layers.IsRooted(source.Path)
		if p.Scope == settings.Project && isOnThisMachine {
			at(source.Offset, "this is a path of this machine, in a file that the team shares; "+
				"start it at the manifest, or name a git URL")
		}
	}
}

// projectHas reports whether the entries of the project's scope run the instance with this ID.
func (p *Plan) projectHas(id string) bool {
	target, err := Locate(p.Project, settings.Project)
	if err != nil {
		return false
	}
	project, err := Read(target)
	return err == nil && slices.ContainsFunc(project.Entries, func(e Entry) bool {
		return e.Instance.Recipe != nil && e.Instance.ID() == id
	})
}

// editSources adds to and removes from extends. It comes before the other edits, which depend on what is inherited.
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
		case !removes && source != source.Public():
			return fmt.Errorf("the URL of %s holds a credential, and sentinela copies none into a manifest; %s",
				source, useCredentialHelper)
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
	return d.accept(editor)
}
