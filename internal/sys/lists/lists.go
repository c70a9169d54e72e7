// Package lists has the few operations on slices that the standard library lacks. None of them changes its argument.
package lists

import "slices"

// Map returns the result of change for each item. It is nil if there are no items.
func Map[T, U any](items []T, change func(T) U) (changed []U) {
	changed = slices.Grow(changed, len(items))
	for _, item := range items {
		changed = append(changed, change(item))
	}
	return changed
}

// Filter returns the items that are wanted, or nil.
func Filter[T any](items []T, wanted func(T) bool) (kept []T) {
	for _, item := range items {
		if wanted(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// First returns the first item that is wanted, or else the zero value.
func First[T any](items []T, wanted func(T) bool) T {
	item, _ := Find(items, wanted)
	return item
}

// Find is like [First], but also reports whether there was such an item.
func Find[T any](items []T, wanted func(T) bool) (item T, found bool) {
	if i := slices.IndexFunc(items, wanted); i >= 0 {
		return items[i], true
	}
	return item, false
}

// Unique keeps the first of each value, in order.
func Unique[T comparable](items []T) []T {
	unique, _ := Group(items, func(item T) T { return item })
	return unique
}

// Group sorts items by a key. It returns the keys in the order of their first appearance.
func Group[T any, K comparable](items []T, keyOf func(T) K) (keys []K, byKey map[K][]T) {
	byKey = map[K][]T{}
	for _, item := range items {
		key := keyOf(item)
		if byKey[key] == nil {
			keys = append(keys, key)
		}
		byKey[key] = append(byKey[key], item)
	}
	return keys, byKey
}

// Index maps each key to the last item that has it.
func Index[T any, K comparable](items []T, keyOf func(T) K) map[K]T {
	byKey := make(map[K]T, len(items))
	for _, item := range items {
		byKey[keyOf(item)] = item
	}
	return byKey
}

// Set maps each item to true.
func Set[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

// Without returns the items that are not among the unwanted ones. It takes time linear in the two lengths.
func Without[T comparable](items, unwanted []T) []T {
	isUnwanted := Set(unwanted)
	return Filter(items, func(item T) bool { return !isUnwanted[item] })
}
