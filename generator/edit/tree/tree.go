// Package tree is the model of values that the manifest's TOML and the settings' JSON share.
//
// Unlike a map[string]any, a [Value] keeps its keys in order and knows the layer and the offset where it was written,
// so an error can point at a line. Trees share their values, and functions such as [Merge] and [Value.With] return a
// new tree. The methods that only read accept a nil value, so v.At("hooks", "Stop").Items() needs no checks.
//
// A tree can also be seen as a flat list of leaves, each with a dotted key; see [Leaf]. Ownership, the off list and the
// lock all work on leaves.
package tree

import (
	"slices"

	"sentinela/internal/sys/lists"
)

// Kind is the type of a value.
type Kind int

// The kinds.
const (
	String Kind = iota + 1
	Integer
	Float
	Bool
	List
	Table
	Null     // Only JSON has it.
	TOMLOnly // It is a date, inf or nan.
)

// Place is where a value was written: at its key or, in a list, at the value itself.
type Place struct {
	Layer  string // It is the name of the manifest that has the value.
	Offset int
}

// Value is a scalar, a list or a table. Values are shared between trees, so only the code that made one may change it.
type Value struct {
	Place
	Kind Kind
	Key  string // It is set for a member of a table.
	Text string // It is a string's content, or any other scalar as JSON spells it.

	Children []*Value
	byKey    map[string]int // It holds the index in Children of each member of a table.
}

// NewString returns a string.
func NewString(text string) *Value { return &Value{Kind: String, Text: text} }

// NewList returns a list.
func NewList(items ...*Value) *Value { return &Value{Kind: List, Children: items} }

// NewStrings returns a list of strings.
func NewStrings(texts ...string) *Value {
	return NewList(lists.Map(texts, NewString)...)
}

// Texts returns the set of the values' texts.
func Texts(values []*Value) map[string]bool {
	return lists.Set(lists.Map(values, func(value *Value) string { return value.Text }))
}

// NewTable returns a table of values that have keys.
func NewTable(members ...*Value) *Value {
	table := &Value{Kind: Table}
	for _, member := range members {
		table.Put(member)
	}
	return table
}

// Is reports whether the value exists and is of a kind.
func (v *Value) Is(kind Kind) bool { return v != nil && v.Kind == kind }

// IsContainer reports whether the value is a list or a table.
func (v *Value) IsContainer() bool { return v.Is(List) || v.Is(Table) }

// IsEmpty reports whether the value is a list or a table with nothing in it.
func (v *Value) IsEmpty() bool { return v.IsContainer() && len(v.Children) == 0 }

// Members returns what a table holds, and nothing for any other value.
func (v *Value) Members() []*Value {
	if !v.Is(Table) {
		return nil
	}
	return v.Children
}

// Items returns what a list holds, and nothing for any other value.
func (v *Value) Items() []*Value {
	if !v.Is(List) {
		return nil
	}
	return v.Children
}

// Named returns a copy of the value with another key.
func (v *Value) Named(key string) *Value {
	named := *v
	named.Key = key
	return &named
}

// Put adds a member to a table, or replaces the one with its key.
func (v *Value) Put(member *Value) {
	if i, found := v.byKey[member.Key]; found {
		v.Children[i] = member
		return
	}

	if v.byKey == nil {
		v.byKey = map[string]int{}
	}
	v.byKey[member.Key] = len(v.Children)
	v.Children = append(v.Children, member)
}

// At follows keys through tables. It returns nil if they lead nowhere.
func (v *Value) At(path ...string) *Value {
	for _, key := range path {
		if v == nil {
			return nil
		}
		i, found := v.byKey[key]
		if !found {
			return nil
		}
		v = v.Children[i]
	}
	return v
}

// WithChildren returns a container with this one's kind, key and place, and other children.
func (v *Value) WithChildren(children []*Value) *Value {
	like := NewList(children...)
	if v.Kind == Table {
		like = NewTable(children...)
	}
	like.Key = v.Key
	like.Place = v.Place
	return like
}

// With returns a tree that has value at path, making any tables on the way. A nil value takes out what is there.
func (v *Value) With(path []string, value *Value) *Value {
	if len(path) == 0 {
		return value
	}
	if value == nil && v.At(path...) == nil {
		return v
	}
	if !v.Is(Table) {
		v = NewTable()
	}

	member := v.At(path[0]).With(path[1:], value)
	if member == nil {
		isRemoved := func(m *Value) bool { return m.Key == path[0] }
		return v.WithChildren(slices.DeleteFunc(slices.Clone(v.Children), isRemoved))
	}
	return v.WithChildren(append(slices.Clip(v.Children), member.Named(path[0])))
}

// Find returns the first value, at or under this one, that match picks.
func (v *Value) Find(match func(*Value) bool) *Value {
	if v == nil || match(v) {
		return v
	}
	for _, child := range v.Children {
		if found := child.Find(match); found != nil {
			return found
		}
	}
	return nil
}

// All yields the value and every value under it.
func (v *Value) All(yield func(*Value) bool) {
	v.Find(func(value *Value) bool { return !yield(value) })
}

// Merge lays one tree over another: tables merge by key, lists unite, and any other value replaces the one below. For
// example, {"a": [2], "b": 2} over {"a": [1], "b": 1} gives {"a": [1, 2], "b": 2}. Either tree may be nil.
func Merge(under, over *Value) *Value {
	switch {
	case over == nil:
		return under
	case under.Is(List) && over.Is(List):
		return over.WithChildren(unite(under.Children, over.Children))
	case !under.Is(Table) || !over.Is(Table):
		return over
	}

	merged := over.WithChildren(under.Children)
	for _, member := range over.Children {
		merged.Put(Merge(under.At(member.Key), member))
	}
	return merged
}

// unite appends the items of over that under lacks. An item that both have keeps its position in under, but takes its
// [Place] from over.
func unite(under, over []*Value) []*Value {
	position := make(map[ItemID]int, len(under))
	for i, id := range ItemIDs(under) {
		position[id] = i
	}

	united := slices.Clone(under)
	for i, id := range ItemIDs(over) {
		if at, shared := position[id]; shared {
			united[at] = over[i]
		} else {
			united = append(united, over[i])
		}
	}
	return united
}
