package generator

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"strings"

	"sentinela/generator/edit/tree"
	"sentinela/generator/lockfile"
	"sentinela/generator/manifest"
	"sentinela/generator/manifest/layers"
	"sentinela/generator/migrate"
	"sentinela/generator/ownership"
	"sentinela/internal/sys/paths"
)

// draft is a plan in the making, with the manifest that it edits in memory.
//
// A step changes the text through the editor, and then calls [draft.accept]. The first fault becomes the plan's
// refusal. The draft then stays at the last manifest that was whole, so the later steps need no check of their own.
type draft struct {
	*Plan
	state   *State
	request Request
	// recorded is what is known of the last apply. An import adds to its ledger, and sets imported.
	recorded lockfile.Contents
	imported bool

	editor manifest.Editor
	own    *layers.Layer // It is the scope's own manifest, as last accepted.
	loader layers.Loader
	joined layers.Joined
	// inherited is the join of the layers below the own manifest. It is set once the sources have been edited.
	inherited layers.Joined
}

// open reads the manifest and the lock. It reads no layer yet, since the request may be to drop an unreachable one.
func (s *State) open(request Request) (*draft, error) {
	text, err := s.manifestText(request.RemoveAll)
	if err != nil {
		return nil, err
	}

	d := &draft{Plan: &Plan{Target: s.Target}, state: s, request: request, recorded: s.recorded()}
	d.loader = layers.Loader{Pins: map[string]layers.Pin{}, Offline: s.Offline, FindsTags: request.Update, Show: s.Name}
	if request.Update {
		d.recorded.Provenance = nil // It pins the defaults.
	} else {
		maps.Copy(d.loader.Pins, d.recorded.Pins)
	}

	d.editor = manifest.Edit(text)
	migrate.Upgrade(d.editor, s.oldEntries)
	if d.accept(); d.refusal != nil {
		return nil, d.refusal
	}

	// A manifest that is rebuilt from the lock has no credentials, and must not take them out of the settings.
	if s.manifest != nil {
		s.restoreWithheld(d.recorded.Ledger, tree.FromNode(s.Root), d.own.Settings)
	} else {
		s.restoreWithheld(d.recorded.Ledger)
	}
	return d, nil
}

// resolve returns a draft of the manifest as it stands, without edits and without options detected from the project.
func (s *State) resolve() (*draft, error) {
	d, err := s.open(Request{})
	if err != nil {
		return nil, err
	}
	d.join()
	return d, cmp.Or(d.refusal, d.joined.Check())
}

// edit returns a draft with a request's edits made, in the order that [Request] documents.
func (s *State) edit(request Request) (*draft, error) {
	d, err := s.open(request)
	if err != nil {
		return nil, err
	}

	if request.RemoveAll {
		d.editor.RemoveAll()
		d.accept()
	}
	if request.Import {
		d.importSettings()
	}
	d.editSources()
	if d.join(); d.refusal != nil {
		return nil, d.refusal
	}

	before := d.joined.Instances
	d.inherited = d.joined.Inherited()
	d.editor.SetTop(request.Top)
	d.editAgents(request.Agents, request.RemoveAgents)
	d.removeInstances(request.Remove)
	d.setInstances(request.Set)
	d.appendToInstances(request.Append)
	d.editSettings(request.Settings)
	d.detect()

	d.warnOfDropped(request.Set, before)
	return d, cmp.Or(d.refusal, d.joined.Check(), d.checkLocalOff())
}

// accept makes the editor's text the draft's manifest, and joins the layers again if they have been read.
func (d *draft) accept() {
	if d.own != nil && d.own.Text == d.editor.Text && d.editor.Err == nil {
		return
	}

	own := &layers.Layer{Name: layers.Own, Document: d.documentAt(d.Manifest, d.editor.Text)}
	var err error
	own.Manifest, err = manifest.Parse(layers.Own, own.Text)
	if d.refuse(own.Wrap(cmp.Or(err, d.editor.Err))); d.refusal != nil {
		return
	}
	d.own = own
	if d.joined.Layers != nil {
		d.join()
	}
}

// join reads the layers and joins them, unless the plan is refused already.
func (d *draft) join() {
	if d.refusal != nil {
		return
	}
	stack, err := d.loader.Load(d.own)
	if d.refuse(err); err == nil {
		d.joined = layers.Join(stack, d.recorded.Provenance)
	}
}

// addManifest plans the manifest and its lock. No manifest is written if none is needed yet, and it is deleted if a
// removal leaves nothing of the user's in it.
func (d *draft) addManifest(ledger ownership.Ledger) {
	s := d.state
	hasContent := !d.own.IsEmpty() && !d.request.onlyRemoves() || d.offInProject() != nil
	importsAFile := d.request.Import && s.settings != nil
	isNeeded := s.manifest != nil || hasContent || importsAFile
	isStarter := strings.ReplaceAll(d.own.Text, "\r", "") == manifest.Starter()
	isEmptied := d.request.removes() && isStarter && !paths.IsLink(s.Manifest)

	// A new manifest or lock is as private as the settings file, since it holds the same values.
	var mode fs.FileMode
	if info, err := os.Stat(s.Settings); err == nil && info.Mode().Perm()&0o077 == 0 {
		mode = 0o600
	}

	change := Change{Path: s.Manifest, Before: s.manifest, Mode: mode}
	if isNeeded && !isEmptied {
		change.After = edited(s.manifest, d.own.Text)
	}
	d.Add(change)
	d.Add(Change{Path: s.Lock, Before: s.lock, After: d.lockAfter(ledger), Mode: mode})
}
