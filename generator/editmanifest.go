package generator

import (
	"fmt"
	"maps"

	"sentinela/generator/edit/tree"
	"sentinela/generator/lockfile"
	"sentinela/generator/manifest"
	"sentinela/generator/manifest/layers"
	"sentinela/generator/migrate"
	"sentinela/internal/client/settings"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/textfile"
)

// draft is a manifest that is being edited in memory, together with the result of joining it with its layers.
type draft struct {
	state *State
	// recorded is what is known of the last apply. An import adds to its ledger.
	recorded lockfile.Contents

	own      *layers.Layer // It is the scope's own manifest, as edited so far.
	joined   layers.Joined
	loader   layers.Loader
	defaults map[string]layers.Provenance // It holds the defaults that the lock has pinned.

	imported bool // The request has imported the settings file.
	warnings []string
}

// draft returns the manifest with a request's edits made.
func (s *State) draft(request Request) (*draft, error) {
	d := &draft{state: s}
	if err := d.edit(request); err != nil {
		return nil, s.withPosition(err)
	}
	return d, nil
}

// edit makes a request's edits, in the order that [Request] documents.
func (d *draft) edit(request Request) error {
	if err := d.open(request); err != nil {
		return err
	}
	if request.RemoveAll {
		if err := d.accept(manifest.Edit(d.own.Text).RemoveAll()); err != nil {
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
		d.checkLocalOff,
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}

	d.warnOfDropped(request.Set, before)
	return nil
}

// open reads the manifest and the lock. It reads no layer yet, since the request may be to drop an unreachable one.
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
	// A manifest that is rebuilt from the lock has no credentials, and must not take them out of the settings.
	if d.state.manifest != nil {
		d.state.restoreWithheld(d.recorded.Ledger, tree.FromNode(d.state.Root), d.own.Settings)
	} else {
		d.state.restoreWithheld(d.recorded.Ledger)
	}
	d.loader = layers.Loader{Pins: map[string]layers.Pin{}, Offline: d.state.Offline, FindsTags: request.Update}
	if !request.Update {
		maps.Copy(d.loader.Pins, d.recorded.Pins)
		d.defaults = d.recorded.Provenance
	}
	return nil
}

// accept makes an editor's result the draft's manifest, and joins the layers again if they have been read.
func (d *draft) accept(editor *manifest.Editor) error {
	text, err := editor.Result()
	if err != nil {
		return d.state.ownLayer(text).Wrap(err)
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

// join reads the layers and joins them. After the first call, every accepted edit calls it again.
func (d *draft) join() error {
	stack, err := d.loader.Load(d.own)
	if err == nil {
		d.joined = layers.Join(stack, d.defaults)
	}
	return err
}

// editEach calls edit for each request with one editor, and then accepts the result.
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
	return d.accept(editor)
}

// detect fills in the options that the project suggests, such as its test command. The user's scope gets none, since
// its hooks serve every project.
func (d *draft) detect(request Request) error {
	if d.state.Scope == settings.User || request.onlyRemoves() {
		return nil
	}
	if err := d.detectWorkspaces(); err != nil {
		return err
	}
	if err := d.appendToInstances(d.suggested()); err != nil {
		return err
	}
	return d.setInstances(detected(d.joined.Instances, d.state.Project))
}

func (d *draft) warn(format string, args ...any) {
	d.warnings = append(d.warnings, fmt.Sprintf(format, args...))
}

// manifestAfter returns the manifest's new bytes. They are nil if no manifest is needed yet, or if a removal leaves
// nothing of the user's in it.
func (d *draft) manifestAfter(request Request) []byte {
	s := d.state
	hasContent := !d.own.IsEmpty() && !request.onlyRemoves() || d.offInProject() != nil
	importsAFile := request.Import && s.settings != nil
	if s.manifest == nil && !hasContent && !importsAFile {
		return nil
	}
	if request.removes() && manifest.IsStarter(d.own.Text) && !paths.IsLink(s.Manifest) {
		return nil
	}
	return edited(s.manifest, textfile.Decode(s.manifest), d.own.Text)
}
