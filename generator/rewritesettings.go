package generator

import (
	"slices"
	"strings"

	"sentinela/generator/edit/tree"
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
		d.carryIntoManifest(after)
		p = d.Plan
	}

	p.Add(Change{Path: s.Settings, Before: s.settings, After: edited(s.settings, text)})
	return p
}

// carryIntoManifest plans the edits that make the manifest and the lock agree with root, the rewritten settings.
func (d *draft) carryIntoManifest(root settings.Node) {
	before := withoutEntries(tree.FromNode(d.state.Root))
	after := withoutEntries(tree.FromNode(root))
	ledger := d.earlierLedger(d.joined.Settings)

	// The leaves keep their IDs, which say which copy of a repeated item went.
	remaining := after.ByID()
	lost := slices.DeleteFunc(before.Leaves(), func(leaf tree.Leaf) bool {
		return tree.Equal(remaining[leaf.ID], leaf.Value)
	})
	gone, origins := d.ownLostLeaves(ledger, lost)
	if len(gone) == 0 {
		return
	}

	fresh := after.Without(before).Filter(func(leaf tree.Leaf) bool {
		return origins[family(leaf)] != "" && !holdsCredential(leaf)
	})
	for _, leaf := range fresh.Leaves() {
		ledger.Records = append(ledger.Records, ownership.Record{Leaf: leaf, Origin: origins[family(leaf)]})
	}

	if d.followFile(after, fresh.Without(d.own.Settings), gone); d.refusal != nil {
		d.warn("%v; make the same change there, or apply undoes it", d.refusal)
		d.refusal = nil // The settings file can be fixed all the same.
		return
	}
	_, ledger = ownership.Reconcile(root.Raw, d.dropEmptyContainers(d.wantedSettings(), ledger), ledger)
	d.addManifest(ledger)
}

// originByFamily holds the origin that new values inherit from the lost ones of their [family].
type originByFamily map[string]ownership.Origin

// ownLostLeaves returns the lost leaves that came from the scope's own manifest, and the origin that their replacements
// inherit. It warns of a leaf from another layer, which sentinela cannot edit.
func (d *draft) ownLostLeaves(ledger ownership.Ledger, lost []tree.Leaf) (gone []tree.Leaf, origins originByFamily) {
	records := ledger.ByID()
	origins = originByFamily{}
	for _, leaf := range lost {
		switch record := records[leaf.ID]; {
		case !tree.Equal(record.Value, leaf.Value):
		case record.Value.Layer == layers.Own:
			gone = append(gone, leaf)
			origins[family(leaf)] = record.Origin
		case len(d.Warnings) < maxShown:
			d.warn("%s has %.200s from %s; change it there too, or apply puts it back", leaf.Key, leaf.Value.JSON(),
				d.joined.Layer(record.Value.Layer).Shown)
		}
	}

	// Where values of several origins changed, nothing says which became which, so the new ones count as the user's.
	for _, leaf := range lost {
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
