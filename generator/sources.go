package generator

import (
	"fmt"
	"path/filepath"
	"slices"

	"sentinela/generator/manifest"
	"sentinela/generator/manifest/layers"
	"sentinela/generator/ownership"
	"sentinela/internal/client/settings"
	"sentinela/internal/sys/paths"
)

// SourceFrom respells a source that was typed in a folder, for a [Request]. A path that leads somewhere from there is
// made to start at the manifest; any other is taken to do so already.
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
		file, _ = filepath.Abs(filepath.Join(paths.Physical(dir), file)) // on failure it leads nowhere
	} else if t.Scope != settings.Project || source.Git != "" {
		return typed, nil
	}
	if source.Preset != "" || !exists(file) {
		return typed, nil
	}

	file = filepath.Join(paths.Physical(filepath.Dir(file)), filepath.Base(file))
	if relative, err := filepath.Rel(filepath.Dir(t.Manifest), file); err == nil {
		*path = filepath.ToSlash(relative)
	}
	return source.String(), nil
}

// offInProject returns the recipes and rules that a local manifest turns off in the project's.
// They do not depend on what that has today, so that a pull causes no drift.
func (d *draft) offInProject() (names []string) {
	for _, off := range d.own.Off {
		if d.state.Scope == settings.Local && off.Key == "" {
			names = append(names, off.Name)
		}
	}
	return names
}

// reviewLayers warns of what the layers bring in, or fail to.
func (p *Plan) reviewLayers(d *draft, ledger ownership.Ledger) {
	p.reviewCommands(d, ledger)

	at := func(offset int, format string, args ...any) {
		p.warn("%v", d.state.errorIn(d.own, offset, fmt.Errorf(format, args...)))
	}

	for _, off := range d.joined.Idle {
		if p.Scope != settings.Local || !p.projectHas(off.Name) {
			at(off.Offset, "off names %q, which nothing here inherits, so it turns nothing off", off.Name)
		}
	}
	for _, source := range d.own.Extends {
		if p.Scope == settings.Project && (filepath.IsAbs(source.Git) || source.IsFile() && layers.IsRooted(source.Path)) {
			at(source.Offset, "this is a path of this machine, in a file that the team shares; "+
				"start it at the manifest, or name a git URL")
		}
	}
}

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
