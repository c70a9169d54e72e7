package ownership

import (
	"slices"

	"sentinela/generator/edit/tree"
	"sentinela/internal/client/settings"
	"sentinela/internal/sys/lists"
)

// itemsByKey groups the records that are list items by the key of their list.
func itemsByKey(records []Record) map[string][]tree.Leaf {
	lists := map[string][]tree.Leaf{}
	for _, record := range records {
		if record.IsItem() {
			lists[record.Key] = append(lists[record.Key], record.Leaf)
		}
	}
	return lists
}

// locate returns the position of each wanted and earlier item among the elements of one list. An earlier group of hooks
// is still found after someone has put a handler of their own into it.
func locate(elements []settings.Node, wanted, earlier []tree.Leaf) map[tree.ID]int {
	values := lists.Map(elements, tree.FromNode)
	exact := make(map[tree.ItemID]int, len(values))
	for i, id := range tree.ItemIDs(values) {
		exact[id] = i
	}

	positions := map[tree.ID]int{}
	unclaimed := slices.Clone(values)
	for _, leaf := range slices.Concat(wanted, earlier) {
		if i, found := exact[leaf.Item]; found {
			positions[leaf.ID] = i
			unclaimed[i] = nil
		}
	}

	for _, leaf := range earlier {
		if _, found := positions[leaf.ID]; found || !tree.IsUnder(leaf.Key, "hooks") {
			continue
		}
		hasGrown := func(group *tree.Value) bool { return grewFrom(group, leaf.Value) }
		if i := slices.IndexFunc(unclaimed, hasGrown); i >= 0 {
			positions[leaf.ID] = i
			unclaimed[i] = nil
		}
	}
	return positions
}

// grewFrom reports whether a group of hooks is the earlier group with handlers added.
func grewFrom(group, earlier *tree.Value) bool {
	handlers := group.At("hooks").Items()
	ours := earlier.At("hooks").Items()
	if len(ours) == 0 || len(handlers) <= len(ours) {
		return false
	}

	withoutHandlers := []string{"hooks"}
	return tree.Equal(group.With(withoutHandlers, nil), earlier.With(withoutHandlers, nil)) &&
		len(tree.Merge(group.At("hooks"), earlier.At("hooks")).Children) == len(handlers)
}
