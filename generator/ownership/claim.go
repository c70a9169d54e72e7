package ownership

import (
	"maps"

	"sentinela/generator/edit/jsonedit"
	"sentinela/generator/edit/tree"
	"sentinela/internal/client/settings"
	"sentinela/internal/sys/lists"
)

// Reconcile makes a valid settings text hold the wanted table, and takes out what only the earlier ledger asks for. It
// returns the new text and its ledger. Adding comes before removing, so that a container which is still needed stays
// where it is.
func Reconcile(text string, wanted *tree.Value, earlier Ledger) (string, Ledger) {
	text, earlier = releaseReshaped(text, wanted, earlier)

	c := claimer{
		earlier: earlier.ByID(),
		lists:   itemsByKey(earlier.Records),
		ours:    keysOf(earlier.Records, Added),
		ledger:  Ledger{Replaced: map[string]string{}},
	}
	maps.Copy(c.ledger.Replaced, earlier.Replaced)

	if len(wanted.Members()) > 0 {
		text = jsonedit.EnsureObject(text)
		root := settings.Root(text)
		c.layout = jsonedit.LayoutOf(text, root)
		c.table(root, wanted, "")
		text = jsonedit.Apply(text, c.edits...)
	}
	text = release(text, earlier, c.ledger, false)

	needed := keysOf(c.ledger.Records, Added, Imported)
	maps.DeleteFunc(c.ledger.Replaced, func(key, _ string) bool { return !needed[key] && key != WholeFile })
	return text, c.ledger
}

// releaseReshaped takes sentinela's leaves out of each list or table that a value of another type is about to replace.
// The text that is then remembered as replaced holds only the user's part. The ledger is returned without those leaves.
func releaseReshaped(text string, wanted *tree.Value, earlier Ledger) (string, Ledger) {
	gone := Ledger{Replaced: earlier.Replaced}
	left := Ledger{Replaced: earlier.Replaced}
	for _, record := range earlier.Records {
		if record.Origin == Added && isReshaped(record.Leaf, wanted) {
			gone.Records = append(gone.Records, record)
		} else {
			left.Records = append(left.Records, record)
		}
	}
	return Leave(text, gone), left
}

// isReshaped reports whether the wanted table has a value of another type in the place of a container that holds the
// leaf.
func isReshaped(leaf tree.Leaf, wanted *tree.Value) bool {
	path, _ := tree.Split(leaf.Key)
	for _, key := range path {
		if wanted != nil && !wanted.Is(tree.Table) {
			return true
		}
		wanted = wanted.At(key)
	}
	return leaf.IsItem() && wanted != nil && !wanted.Is(tree.List)
}

// claimer finds the edits that put the wanted values into a text, and records each value in a new ledger.
type claimer struct {
	earlier map[tree.ID]Record
	lists   map[string][]tree.Leaf // It holds the earlier items of each list.
	ours    map[string]bool        // It holds the keys at and above the values that sentinela added earlier.
	layout  jsonedit.Layout

	ledger Ledger
	edits  []jsonedit.Edit
}

// table claims the members of a wanted table in the object at key.
func (c *claimer) table(object settings.Node, wanted *tree.Value, key string) {
	members := lists.Index(object.Children(), func(member settings.Node) string { return member.Key })

	var missing []jsonedit.Item
	for _, value := range wanted.Children {
		inner := tree.Join(key, value.Key)
		if member, exists := members[value.Key]; exists {
			c.value(member, value, inner)
		} else {
			missing = append(missing, jsonedit.Item{Key: value.Key, Raw: value.JSON(), EmptyKey: value.Key == ""})
			c.recordWritten(value, inner)
		}
	}
	if missing != nil {
		c.edits = append(c.edits, c.layout.Append(object, missing...))
	}
}

// value claims a wanted value for which the file already has a key.
func (c *claimer) value(node settings.Node, wanted *tree.Value, key string) {
	sameContainer := wanted.Is(tree.Table) && node.IsObject() || wanted.Is(tree.List) && node.IsArray()
	if sameContainer && !wanted.IsEmpty() && len(node.Children()) == 0 {
		c.remember(key, node.Raw)
	}

	switch {
	case sameContainer && wanted.IsEmpty(), !sameContainer && tree.Equal(tree.FromNode(node), wanted):
		c.record(tree.Leaf{ID: tree.ID{Key: key}, Value: wanted}, !c.ours[key])
	case !sameContainer:
		c.replace(node, wanted, key)
	case wanted.Is(tree.Table):
		c.table(node, wanted, key)
	default:
		c.list(node, wanted, key)
	}
}

// replace overwrites a value, and remembers the text to restore.
func (c *claimer) replace(node settings.Node, wanted *tree.Value, key string) {
	record := c.earlier[tree.ID{Key: key}]
	switch {
	case record.Origin != Imported, tree.Equal(record.Value, tree.FromNode(node)):
		c.remember(key, node.Raw)
	// Both the file and the manifest differ from the imported value, which is what was there before sentinela.
	case !tree.Equal(record.Value, wanted):
		c.remember(key, record.Value.JSON())
	}

	c.edits = append(c.edits, c.layout.Reshape(node, wanted.JSON()))
	c.recordWritten(wanted, key)
}

// remember records the text to restore at a key. Only the first value that was someone else's is kept.
func (c *claimer) remember(key, raw string) {
	if _, known := c.ledger.Replaced[key]; !known && !c.ours[key] {
		c.ledger.Replaced[key] = raw
	}
}

// list claims the items of a wanted list. A missing item goes before the next item of sentinela's, and not at the end,
// since order counts for an exception such as Read(!.env.example).
func (c *claimer) list(array settings.Node, wanted *tree.Value, key string) {
	leaves := wanted.LeavesAt(key)
	elements := array.Children()
	positions := locate(elements, leaves, c.lists[key])

	var missing []jsonedit.Item
	for _, leaf := range leaves {
		position, present := positions[leaf.ID]
		origin := c.record(leaf, present)

		if !present {
			missing = append(missing, jsonedit.Item{Raw: leaf.Value.JSON()})
		} else if missing != nil && origin != Found {
			c.edits = append(c.edits, c.layout.Insert(elements, position, missing...))
			missing = nil
		}
	}
	if missing != nil {
		c.edits = append(c.edits, c.layout.Append(array, missing...))
	}
}

// recordWritten records every leaf of a value that is being written.
func (c *claimer) recordWritten(value *tree.Value, key string) {
	for _, leaf := range value.LeavesAt(key) {
		c.record(leaf, false)
	}
}

// record adds a leaf to the new ledger, and returns its origin. A leaf that was added or imported earlier stays so.
func (c *claimer) record(leaf tree.Leaf, wasThere bool) Origin {
	origin := c.earlier[leaf.ID].Origin
	switch {
	case origin == Added || origin == Imported:
	case wasThere:
		origin = Found
	default:
		origin = Added
	}

	c.ledger.Records = append(c.ledger.Records, Record{leaf, origin})
	return origin
}
