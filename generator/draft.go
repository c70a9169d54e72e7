package generator

import (
	"fmt"
	"maps"

	"sentinela/generator/lockfile"
	"sentinela/generator/manifest"
	"sentinela/generator/manifest/layers"
	"sentinela/generator/migrate"
	"sentinela/internal/client/settings"
	"sentinela/internal/sys/textfile"
)

// draft is a manifest that is being edited, and what it comes to with its layers.
type draft struct {
	state *State
	// recorded is what is known of the last apply. An import adds to its ledger.
	recorded lockfile.Contents

	own      *layers.Layer
	joined   layers.Joined
	loader   layers.Loader
	defaults map[string]layers.Provenance // the pinned ones

	imported bool
	warnings []string
}

// draft returns the manifest as the request leaves it.
func (s *State) draft(request Request) (*draft, error) {
	d := &draft{state: s}
	if err := d.edit(request); err != nil {
		return nil, s.placed(err)
	}
	return d, nil
}

func (d *draft) edit(request Request) error {
	if err := d.open(request); err != nil {
		return err
	}
	if request.RemoveAll {
		if err := d.take(manifest.Edit(d.own.Text).RemoveAll()); err != nil {
			return err
		}
	}
	if request.Import {
		if err := d.importSettings(); err != nil {
			return err
		}
	}
	if err := d.editSources(request); err != nil {
		return err
	}
	if err := d.join(); err != nil {
		return err
	}

	before := d.joined.Instances
	steps := []func() error{
		func() error { return d.editAgents(request.Agents, request.RemoveAgents) },
		func() error { return d.removeInstances(request.Remove) },
		func() error { return d.setInstances(request.Set) },
		func() error { return d.appendToInstances(request.Append) },
		func() error { return d.editSettings(request.Settings) },
		func() error { return d.detect(request) },
		func() error { return d.joined.Check() },
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}

	d.warnOfDropped(request.Set, before)
	return nil
}

// open reads the manifest and the lock, but no layer yet: the request may be to drop one that is out of reach.
func (d *draft) open(request Request) (err error) {
	text := manifest.Starter(manifest.Top{})
	if !request.RemoveAll || d.state.manifest != nil {
		text, err = d.state.manifestText()
		if err != nil {
			return err
		}
	}
	text = migrate.Manifest(text, d.state.oldEntries)

	d.own, err = d.state.parseManifest(text)
	if err != nil {
		return err
	}

	d.recorded = d.state.recorded()
	d.loader = layers.Loader{Pins: map[string]layers.Pin{}, Offline: d.state.Offline}
	if !request.Update {
		maps.Copy(d.loader.Pins, d.recorded.Pins)
		d.defaults = d.recorded.Provenance
	}
	return nil
}

// take makes an editor's text the manifest.
func (d *draft) take(editor *manifest.Editor) error {
	text, err := editor.Result()
	if err != nil {
		return d.state.ownLayer(text).Place(err)
	}
	if text == d.own.Text {
		return nil
	}

	own, err := d.state.parseManifest(text)
	if err != nil {
		return err
	}
	d.own = own
	if d.joined.Layers == nil {
		return nil
	}
	return d.join()
}

// join reads the layers. From then on, each edit joins them again.
func (d *draft) join() error {
	stack, err := d.loader.Load(d.own)
	if err == nil {
		d.joined = layers.Join(stack, d.defaults)
	}
	return err
}

// editEach makes an edit for each of some requests, and takes the result.
func editEach[T any](d *draft, requests []T, edit func(*manifest.Editor, T) error) error {
	if len(requests) == 0 {
		return nil
	}

	editor := manifest.Edit(d.own.Text)
	for _, request := range requests {
		if err := edit(editor, request); err != nil {
			return err
		}
	}
	return d.take(editor)
}

func (d *draft) detect(request Request) error {
	if d.state.Scope == settings.User || request.onlyRemoves() { // the user's hooks serve every project
		return nil
	}
	return d.setInstances(detected(d.joined.Instances, d.state.Project))
}

func (d *draft) warn(format string, args ...any) {
	d.warnings = append(d.warnings, fmt.Sprintf(format, args...))
}

// manifestAfter returns the manifest's new bytes: none if it is not needed yet, or a removal leaves nothing of the
// user's in it.
func (d *draft) manifestAfter(request Request) []byte {
	s := d.state
	needed := !d.own.IsEmpty() && !request.onlyRemoves() || request.Import && s.settings != nil
	if s.manifest == nil && !needed {
		return nil
	}
	if request.removes() && manifest.IsStarter(d.own.Text) && !isLink(s.Manifest) {
		return nil
	}
	return edited(s.manifest, textfile.Decode(s.manifest), d.own.Text)
}
