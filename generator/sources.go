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

	at := func(offset int, format string, args ...any) {
		p.warn("%v", d.state.errorIn(d.own, offset, fmt.Errorf(format, args...)))
	}

	for _, off := range d.joined.UnmatchedOff {
		if p.Scope != settings.Local || !p.projectHas(off.Name) {
			at(off.Offset, "off names %q, which nothing here inherits, so it turns nothing off", off.Name)
		}
	}
	for _, source := range d.own.Extends {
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
