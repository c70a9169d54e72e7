package ownership

import (
	"slices"

	"sentinela/generator/edit/jsonedit"
	"sentinela/generator/edit/tree"
	"sentinela/internal/client/settings"
	"sentinela/internal/sys/lists"
)

// Leave takes everything that sentinela added out of a valid settings text, and puts back everything that it replaced.
func Leave(text string, ledger Ledger) string { return release(text, ledger, Ledger{}, true) }

// releaser takes out what is no longer wanted, unless someone has changed it since and so made it theirs.
type releaser struct {
	released map[tree.ID][]Record // An ID has several records only after a merge conflict.
	keys     map[string]bool      // It holds the keys at and above the released records.
	wanted   map[tree.ID]Record
	replaced map[string]string
	leaving  bool // It is set for [Leave], which keeps imported values.

	earlierLists, wantedLists map[string][]tree.Leaf
}

// release takes out of the text the earlier ledger's values that the present ledger, now, does not have.
func release(text string, earlier, now Ledger, leaving bool) string {
	r := releaser{
		wanted:       now.ByID(),
		replaced:     earlier.Replaced,
		leaving:      leaving,
		earlierLists: itemsByKey(earlier.Records),
		wantedLists:  itemsByKey(now.Records),
	}

	records := slices.DeleteFunc(slices.Clone(earlier.Records), r.stays)
	if len(records) == 0 || settings.Blank(text) {
		return text
	}
	_, r.released = lists.Group(records, func(record Record) tree.ID { return record.ID })
	r.keys = keysOf(records, Added, Imported)

	edits, _ := r.object(settings.Root(text), "")
	return jsonedit.Apply(text, edits...)
}

// stays reports whether a record's value is left as it is in the file.
func (r releaser) stays(record Record) bool {
	_, wanted := r.wanted[record.ID]
	_, changed := r.replaced[record.Key]
	asImported := record.Origin == Imported && (record.IsItem() || !changed)
	isUsers := record.Origin == Found || r.leaving && asImported
	return wanted || isUsers
}

// object returns the edits of the object at key, and whether they take out every member.
func (r releaser) object(object settings.Node, key string) (edits []jsonedit.Edit, emptied bool) {
	gone := map[string]bool{}
	for _, member := range object.Members() {
		if inner := tree.Join(key, member.Key); r.keys[inner] {
			var memberEdits []jsonedit.Edit
			memberEdits, gone[member.Key] = r.member(member, inner)
			edits = append(edits, memberEdits...)
		}
	}

	// An earlier duplicate of a key goes too, since the client would otherwise start to read it.
	removals, emptied := jsonedit.Remove(object, func(member settings.Node) bool { return gone[member.Key] })
	return append(edits, removals...), emptied
}

// member returns the edits of a member that stays, or else reports that it is to go.
func (r releaser) member(node settings.Node, key string) (edits []jsonedit.Edit, gone bool) {
	id := tree.ID{Key: key}
	records := r.released[id]
	i := slices.IndexFunc(records, func(record Record) bool { return tree.Equal(record.Value, tree.FromNode(node)) })

	switch {
	case i >= 0 && records[i].Origin == Imported && !r.leaving:
		return nil, true
	case i >= 0:
		gone = true
	case node.IsObject():
		edits, gone = r.object(node, key)
	case node.IsArray():
		edits, gone = r.array(node, key)
	}

	original, replaced := r.replaced[key]
	_, wantedEmpty := r.wanted[id]
	switch {
	case !gone, wantedEmpty:
		return edits, false
	case replaced && original != Withheld:
		return []jsonedit.Edit{jsonedit.Replace(node, original)}, false
	}
	return nil, true
}

// array returns the edits of the list at key, and whether they take out every item.
func (r releaser) array(array settings.Node, key string) (edits []jsonedit.Edit, emptied bool) {
	elements := array.Children()
	positions := locate(elements, r.wantedLists[key], r.earlierLists[key])

	gone := map[int]bool{}
	for _, leaf := range r.earlierLists[key] {
		i, present := positions[leaf.ID]
		switch {
		case !present || r.released[leaf.ID] == nil:
		case tree.Equal(leaf.Value, tree.FromNode(elements[i])):
			gone[elements[i].Index] = true
		default:
			edits = append(edits, removeHandlers(elements[i], leaf.Value)...)
		}
	}

	removals, emptied := jsonedit.Remove(array, func(element settings.Node) bool { return gone[element.Index] })
	return append(edits, removals...), emptied
}

// removeHandlers takes the manifest's handlers out of a group to which someone has added others.
func removeHandlers(group settings.Node, ours *tree.Value) []jsonedit.Edit {
	left := map[string]int{}
	for _, handler := range ours.At("hooks").Items() {
		left[handler.Canonical()]++
	}

	edits, _ := jsonedit.Remove(group.Member("hooks"), func(handler settings.Node) bool {
		canonical := tree.FromNode(handler).Canonical()
		left[canonical]--
		return left[canonical] >= 0
	})
	return edits
}
