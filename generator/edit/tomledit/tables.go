package tomledit

import (
	"github.com/pelletier/go-toml/v2/unstable"

	"sentinela/generator/edit/tree"
)

// origin is how a key came to exist, which decides what TOML still allows to be added to it. The library's decoder
// knows these rules too, but takes quadratic time, since it compares each key with all before it.
type origin int

const (
	assignment   origin = iota // As in a = {}, to which nothing may be added.
	dottedKey                  // As a in a.b = 1.
	longerHeader               // As a in [a.b].
	ownHeader                  // As in [a].
	listHeader                 // As in [[a]].
)

// openSection reads a header, [a] or [[a]], and makes its table the one that the next keys go into.
func (r *reader) openSection(k key, isListItem bool) {
	r.header = k.names
	last := len(k.names) - 1
	parent := r.descend(r.Root, k, longerHeader, 0)
	existing := parent.At(k.names[last])

	switch {
	case existing == nil && isListItem:
		existing = r.create(parent, k, last, tree.List, listHeader)
	case existing == nil:
		existing = r.create(parent, k, last, tree.Table, ownHeader)
	case !isListItem && r.origins[existing] == longerHeader:
		r.origins[existing] = ownHeader
	case !isListItem || r.origins[existing] != listHeader:
		r.redefined(k, last)
		return
	}

	r.section = existing
	if isListItem {
		r.section = &tree.Value{Kind: tree.Table, Place: tree.Place{Layer: r.layer, Offset: k.spans[last].from}}
		existing.Children = append(existing.Children, r.section)
	}
}

// keyValue reads a key with its value into a table, and returns the value.
func (r *reader) keyValue(table *tree.Value, node *unstable.Node, depth int) *tree.Value {
	k := r.key(node)
	last := len(k.names) - 1
	value := r.value(node.Value(), k.spans[last].from, depth+len(k.names))
	value.Key = k.names[last]

	parent := r.descend(table, k, dottedKey, depth)
	if parent.At(value.Key) != nil {
		r.redefined(k, last)
	}
	parent.Put(value)
	return value
}

// descend follows all but the last name of a key, making tables as it goes. A list stands for its last table.
func (r *reader) descend(table *tree.Value, k key, by origin, depth int) *tree.Value {
	if r.tooDeep(depth+len(k.names), k.spans[0].from) {
		return tree.NewTable()
	}

	for i, name := range k.names[:len(k.names)-1] {
		next := table.At(name)
		if next == nil {
			next = r.create(table, k, i, tree.Table, by)
		}
		if made := r.origins[next]; made == assignment || by == dottedKey && made != dottedKey {
			r.redefined(k, i)
			return tree.NewTable()
		}

		table = next
		if items := table.Items(); len(items) > 0 {
			table = items[len(items)-1]
		}
	}
	return table
}

// create adds to parent the container that the key's name at index i stands for.
func (r *reader) create(parent *tree.Value, k key, i int, kind tree.Kind, by origin) *tree.Value {
	container := &tree.Value{Kind: kind, Key: k.names[i], Place: tree.Place{Layer: r.layer, Offset: k.spans[i].from}}
	parent.Put(container)
	r.origins[container] = by
	return container
}

// redefined records the error that the key, up to its name at index i, is defined twice.
func (r *reader) redefined(k key, i int) {
	const problem = "invalid TOML: %.100s is already defined; write it in one place"
	r.Failf(k.spans[0].from, problem, dotted(k.names[:i+1]...))
}
