// Package group sorts items into groups.
package group

// By groups items by a key. It returns the keys in the order of their first appearance.
func By[T any, K comparable](items []T, keyOf func(T) K) (keys []K, byKey map[K][]T) {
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
