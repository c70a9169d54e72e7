package lockfile

import (
	"maps"
	"slices"
	"strings"

	"sentinela/internal/lock"
	"sentinela/internal/sys/lists"
)

// KeepOrder puts the ledger's sections and lines in the order that an earlier lock had them. A new layer would
// otherwise move hundreds of lines that have not changed.
func KeepOrder(file, earlier lock.File) {
	name := func(section lock.Section) string { return section.Name }
	isOther := func(section lock.Section) bool { return !strings.HasPrefix(section.Name, settingsSection) }
	ledger := slices.DeleteFunc(slices.Clone(earlier.Sections), isOther)
	sortAsBefore(file.Sections, ledger, name)

	_, byName := lists.Group(ledger, name)
	for _, section := range file.Sections {
		if same := byName[section.Name]; same != nil {
			sortAsBefore(section.Fields, same[0].Fields, func(f lock.Field) string { return f.Key + f.JSON })
		}
	}
}

// sortAsBefore sorts the items that earlier has among their own places. A new item stays where the manifest puts it,
// so that the locks of two branches still merge if their manifests do.
func sortAsBefore[T any](items, earlier []T, key func(T) string) {
	ranks := map[string][]int{} // A list may hold the same value twice.
	for i, item := range earlier {
		ranks[key(item)] = append(ranks[key(item)], i)
	}

	var places []int
	known := map[int]T{}
	for i, item := range items {
		if left := ranks[key(item)]; len(left) > 0 {
			places = append(places, i)
			known[left[0]], ranks[key(item)] = item, left[1:]
		}
	}
	for i, rank := range slices.Sorted(maps.Keys(known)) {
		items[places[i]] = known[rank]
	}
}
