package generator

import (
	"slices"

	"sentinela/generator/edit/tree"
	"sentinela/generator/manifest"
	"sentinela/generator/ownership"
	"sentinela/internal/client/settings"
	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/paths"
)

// importSettings copies into the manifest every value of the settings file that sentinela did not add.
func (d *draft) importSettings() {
	s := d.state
	if d.refuse(s.checkEditable(nil, false)); d.refusal != nil {
		return
	}

	whole := withoutEntries(tree.FromNode(s.Root))
	gone := d.deletedByHand(d.earlierLedger(whole), whole)
	file := d.importable(whole)
	adopted, ledger := d.earlierLedger(file).Adopt(file)
	d.recorded.Ledger = ledger
	d.imported = true

	inManifest := d.own.Settings.ByID()
	added := file.Filter(func(leaf tree.Leaf) bool {
		return adopted[leaf.ID] && !tree.Equal(inManifest[leaf.ID], leaf.Value)
	})
	d.tolerate(file)
	d.followFile(whole, added, gone)

	local := settings.Local.Path(s.Project)
	if s.Scope == settings.Project && s.settings == nil && paths.IsFile(local) {
		d.warn("there is no %s; to import %s, run: sentinela import --scope local", s.Name(s.Settings), s.Name(local))
	}
	d.suggestRecipes(added)
}

// followFile gives the manifest the values that the settings have gained, and takes out those that they have lost.
// Adding comes first, so that a list stays where it is.
func (d *draft) followFile(file, gained *tree.Value, lost []tree.Leaf) {
	d.editor.AddSettings(gained)

	keys, byKey := lists.Group(lost, func(leaf tree.Leaf) string { return leaf.Key })
	for _, key := range keys {
		if path, _ := tree.Split(key); byKey[key][0].IsItem() {
			d.editor.RemoveSetting(path, byKey[key]...)
		} else if file.At(path...) == nil {
			d.editor.RemoveSetting(path)
		}
	}
	d.accept()
}

// tolerate lists the values that the file has and that apply would refuse, so that the manifest still produces the
// same file.
func (d *draft) tolerate(file *tree.Value) {
	listed := d.own.Names(manifest.TolerateKey)
	names := tree.NewList()
	for _, fault := range FaultsOf(d.state.Root, file, d.SettingsContext()) {
		if fault.refuses() && !listed[fault.name] {
			listed[fault.name] = true
			names.Children = append(names.Children, tree.NewString(fault.name))
		}
	}
	d.editor.AddTo(manifest.TolerateKey, names.Children...)
}

// withoutEntries returns the settings without sentinela's handlers, and without the groups and events that had no
// other.
func withoutEntries(file *tree.Value) *tree.Value {
	var leaves []tree.Leaf
	for _, leaf := range file.Leaves() {
		handlers := leaf.Value.At("hooks").Items()
		if leaf.IsItem() && tree.IsUnder(leaf.Key, "hooks") && slices.ContainsFunc(handlers, isOurHandler) {
			others := slices.DeleteFunc(slices.Clone(handlers), isOurHandler)
			if len(others) == 0 {
				continue
			}
			leaf.Value = leaf.Value.With([]string{"hooks"}, tree.NewList(others...))
		}
		leaves = append(leaves, leaf)
	}
	return tree.FromLeaves(leaves)
}

// importable leaves out the values that a manifest cannot express, such as null, or that hold a credential, and warns
// of them. They stay in the settings file as the user's own.
func (d *draft) importable(file *tree.Value) *tree.Value {
	shown := 0
	return file.Filter(func(leaf tree.Leaf) bool {
		if holdsCredential(leaf) {
			d.warnAt(d.state.document(), leaf.Value.Offset,
				"%s holds what looks like a credential, so it is not imported and stays in this file", leaf.Key)
			return false
		}

		top := tree.Prefixes(leaf.Key)[0]
		if !holdsNull(leaf.Value) && !manifest.IsInherit(leaf) && !manifest.IsReserved(top) {
			return true
		}

		if shown++; shown <= maxShown {
			d.warnAt(d.state.document(), leaf.Value.Offset,
				"a manifest cannot hold this value of %s, so it stays in this file alone", leaf.Key)
		}
		return false
	})
}

// suggestRecipes names the recipes that could replace imported hooks.
func (d *draft) suggestRecipes(added *tree.Value) {
	imported := map[int]bool{}
	for value := range added.At("hooks").All {
		imported[value.Offset] = true
	}

	for _, swap := range d.state.Swaps() {
		if imported[swap.Handler.Start] {
			d.warnAt(d.state.document(), swap.Handler.Start, "%s", swap.Advice())
		}
	}
}

// deletedByHand returns the manifest's values that the settings file had and no longer has. An import takes
// them out, or the next apply would bring back a rule that someone has narrowed. A value that was first written in the
// manifest stays there, unless it is an allow rule, since its absence from the file may be an accident.
func (d *draft) deletedByHand(ledger ownership.Ledger, file *tree.Value) (gone []tree.Leaf) {
	records := ledger.ByID()
	inFile := file.ByID()
	for _, leaf := range d.own.Settings.Leaves() {
		record := records[leaf.ID]
		wasInFile := tree.Equal(record.Value, leaf.Value) && !leaf.Value.IsEmpty()
		followsFile := record.Origin != ownership.Added || leaf.Key == "permissions.allow"
		if wasInFile && followsFile && inFile[leaf.ID] == nil && d.state.settings != nil {
			gone = append(gone, leaf)
		}
	}
	return gone
}
