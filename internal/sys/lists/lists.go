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
