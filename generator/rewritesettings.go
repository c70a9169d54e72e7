package generator

import (
	"slices"
	"strings"

	"sentinela/generator/edit/tree"
	"sentinela/generator/manifest"
	"sentinela/generator/manifest/layers"
	"sentinela/generator/ownership"
	"sentinela/internal/client/settings"
)

// Rewrite plans to replace the text of the settings file, as doctor --fix does. If that changes a value which comes
// from the manifest, the manifest and the lock change with it, since the next apply would otherwise undo the fix.
func (s *State) Rewrite(text string) *Plan {
	p := &Plan{Target: s.Target}
	after, _ := settings.Parse(text)
	if d, err := s.resolve(); err == nil && s.manifest != nil && after.Exists() {
		if err := p.carryIntoManifest(d, after); err != nil {
			p.warn("%v; make the same change there, or apply undoes it", s.withPosition(err))
		}
	}

	p.Add(Change{Path: s.Settings, Before: s.settings, After: edited(s.settings, s.Text, text)})
	return p
}

// carryIntoManifest plans the edits that make the manifest and the lock agree with root, the rewritten settings.
func (p *Plan) carryIntoManifest(d *draft, root settings.Node) error {
	s := d.state
	before := withoutEntries(tree.FromNode(s.Root))
	after := withoutEntries(tree.FromNode(root))
	ledger := d.earlierLedger(d.joined.Settings)

	gone, origins := p.ownLostLeaves(d, ledger, before.Without(after))
	if len(gone) == 0 {
		return nil
	}

	fresh := after.Without(before).Filter(func(leaf tree.Leaf) bool {
		return origins[family(leaf)] != "" && !holdsCredential(leaf)
	})
	for _, leaf := range fresh.Leaves() {
		ledger.Records = append(ledger.Records, ownership.Record{Leaf: leaf, Origin: origins[family(leaf)]})
	}

	// Adding comes first, so that a list stays where it is.
	editor := manifest.Edit(d.own.Text).AddSettings(fresh.Without(d.own.Settings))
	gone.removeFrom(editor, after)
	if err := d.accept(editor); err != nil {
		return err
	}

	_, ledger = ownership.Reconcile(root.Raw, d.dropEmptyContainers(d.wantedSettings(), ledger), ledger)
	p.Add(Change{Path: s.Manifest, Before: s.manifest, After: d.manifestAfter(Request{})})
	p.Add(Change{Path: s.Lock, Before: s.lock, After: p.lockAfter(s, d.joined, ledger)})
	return nil
}

type (
	leavesByKey    map[string][]tree.Leaf
	originByFamily map[string]ownership.Origin
)

// removeFrom takes the leaves out of the manifest, given the settings that no longer have them. Where those still have
// one copy of a repeated item, so does the manifest.
func (gone leavesByKey) removeFrom(editor *manifest.Editor, remaining *tree.Value) {
	for key, leaves := range gone {
		path, _ := tree.Split(key)
		if !leaves[0].IsItem() {
			if remaining.At(path...) == nil {
				editor.RemoveSetting(path)
			}
			continue
		}

		stays := map[string]bool{}
		for _, item := range remaining.At(path...).Items() {
			stays[item.Canonical()] = true
		}
		items := slices.DeleteFunc(tree.FromLeaves(leaves).At(path...).Children, func(item *tree.Value) bool {
			return stays[item.Canonical()]
		})
		if len(items) < len(leaves) {
			editor.RemoveRepeats(path)
		}
		if len(items) > 0 {
			editor.RemoveSetting(path, items...)
		}
	}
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

	rules := map[string]bool{}
	for _, item := range joined.Inherited().Settings.At("permissions", "allow").Items() {
		rules[item.Text] = true
	}
	return rules, nil
}

// ownLostLeaves returns the lost leaves that came from the scope's own manifest, and the origin that their replacements
// inherit. It warns of a leaf from another layer, which sentinela cannot edit.
func (p *Plan) ownLostLeaves(d *draft, ledger ownership.Ledger, lost *tree.Value) (leavesByKey, originByFamily) {
	records := ledger.ByID()
	gone := leavesByKey{}
	origins := originByFamily{}

	leaves := lost.Leaves()
	for _, leaf := range leaves {
		record, recorded := records[leaf.ID]
		switch {
		case !recorded || !tree.Equal(record.Value, leaf.Value):
		case record.Value.Layer == layers.Own:
			gone[leaf.Key] = append(gone[leaf.Key], leaf)
			origins[family(leaf)] = record.Origin
		case len(p.Warnings) < maxShown:
			p.warn("%s has %.200s from %s; change it there too, or apply puts it back", leaf.Key, leaf.Value.JSON(),
				d.state.layerName(d.joined.Layer(record.Value.Layer)))
		}
	}

	// Where values of several origins changed, nothing says which became which, so the new ones count as the user's.
	for _, leaf := range leaves {
		if origin := origins[family(leaf)]; origin != "" && origin != records[leaf.ID].Origin {
			origins[family(leaf)] = ownership.Found
		}
	}
	return gone, origins
}

// family returns a name that a leaf shares with whatever a fix makes of it. A fix may change the case of a key, or move
// a hook to another event.
func family(leaf tree.Leaf) string {
	if tree.IsUnder(leaf.Key, "hooks") {
		return "hooks"
	}
	return strings.ToLower(leaf.Key)
}
