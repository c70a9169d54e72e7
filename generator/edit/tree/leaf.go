package tree

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"sentinela/generator/edit/jsonedit"
)

// ItemID identifies an item of a list by its value, so it stays the same when the item moves.
type ItemID struct {
	canonical string
	Repeat    int // It counts the equal items that come before this one.
}

// ItemIDs returns the identity of each item.
func ItemIDs(items []*Value) []ItemID {
	ids := make([]ItemID, len(items))
	seen := make(map[string]int, len(items))
	for i, item := range items {
		canonical := item.Canonical()
		ids[i] = ItemID{canonical, seen[canonical]}
		seen[canonical]++
	}
	return ids
}

// ID identifies a leaf of a tree.
type ID struct {
	Key  string // It is the path, as [Join] spells it.
	Item ItemID // It is zero unless the leaf is an item of the list at Key.
}

// IsItem reports whether the leaf is one item of a list.
func (id ID) IsItem() bool { return id.Item != ItemID{} }

// Leaf is the unit in which settings are owned: a scalar, a whole item of a list, or an empty list or table. For
// example, {"env": {"CI": "1"}, "permissions": {"deny": ["a", "b"]}} has one leaf at env.CI and two at
// permissions.deny.
type Leaf struct {
	ID
	Value *Value
}

// Leaves lists the leaves under a table, in order.
func (v *Value) Leaves() []Leaf { return v.LeavesAt("") }

// LeavesAt lists the leaves of a value that stands at key, which may be a leaf itself.
func (v *Value) LeavesAt(key string) (leaves []Leaf) {
	v.filter(key, func(leaf Leaf) bool {
		leaves = append(leaves, leaf)
		return false
	})
	return leaves
}

// Filter returns a table with the leaves that keep picks. A container that loses all of its leaves goes too.
func (v *Value) Filter(keep func(Leaf) bool) *Value {
	if kept := v.filter("", keep); kept != nil {
		return kept
	}
	return NewTable()
}

// Without returns a table with the leaves that another lacks, or has with another value.
func (v *Value) Without(other *Value) *Value {
	theirs := other.ByID()
	return v.Filter(func(leaf Leaf) bool { return !Equal(theirs[leaf.ID], leaf.Value) })
}

// ByID returns the values of a table's leaves.
func (v *Value) ByID() map[ID]*Value {
	values := map[ID]*Value{}
	for _, leaf := range v.Leaves() {
		values[leaf.ID] = leaf.Value
	}
	return values
}

// filter is [Value.Filter] for the value at key. It returns nil if nothing is kept.
func (v *Value) filter(key string, keep func(Leaf) bool) *Value {
	isLeaf := v != nil && len(v.Children) == 0 && key != "" // The root, whose key is "", never is one.
	if v == nil || isLeaf && keep(Leaf{ID{Key: key}, v}) {
		return v
	}

	var children []*Value
	for i, id := range ItemIDs(v.Items()) {
		if keep(Leaf{ID{key, id}, v.Children[i]}) {
			children = append(children, v.Children[i])
		}
	}
	for _, member := range v.Members() {
		if kept := member.filter(Join(key, member.Key), keep); kept != nil {
			children = append(children, kept)
		}
	}

	if children == nil {
		return nil
	}
	return v.WithChildren(children)
}

// FromLeaves is the reverse of [Value.Leaves].
func FromLeaves(leaves []Leaf) *Value {
	root := NewTable()
	for _, leaf := range leaves {
		path, _ := Split(leaf.Key) // The key comes from Join, so it is valid.
		table := root
		for _, key := range path[:len(path)-1] {
			table = table.ensure(key, Table)
		}

		if last := path[len(path)-1]; leaf.IsItem() {
			list := table.ensure(last, List)
			list.Children = append(list.Children, leaf.Value)
		} else {
			table.Put(leaf.Value.Named(last))
		}
	}
	return root
}

// ensure returns the table's member at key, after putting an empty container there if it is not of that kind.
func (v *Value) ensure(key string, kind Kind) *Value {
	if !v.At(key).Is(kind) {
		v.Put(&Value{Key: key, Kind: kind})
	}
	return v.At(key)
}

// Join adds names to a dotted key, which is "" for the root. A name that could be misread is quoted, and the result
// holds no space or equals sign, so that it is one word of a line.
func Join(key string, names ...string) string {
	for _, name := range names {
		if name == "" || strings.ContainsFunc(name, needsQuotes) {
			name = strings.NewReplacer("=", `\u003d`, " ", `\u0020`).Replace(jsonedit.String(name))
		}
		if key != "" {
			key += "."
		}
		key += name
	}
	return key
}

// needsQuotes reports whether a character could be misread in a dotted key, in a line of the lock or in --set.
func needsQuotes(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`."=[]+`, r) }

// Split is the reverse of [Join].
func Split(key string) (path []string, err error) {
	for rest := key; ; {
		name, _, _ := strings.Cut(rest, ".")
		length := len(name)
		if strings.HasPrefix(rest, `"`) {
			quoted := gjson.Parse(rest)
			name = quoted.Str
			length = len(quoted.Raw)
		}

		after, more := strings.CutPrefix(rest[length:], ".")
		hasTrailingText := !more && after != ""
		isBadString := strings.HasPrefix(rest, `"`) && !gjson.Valid(rest[:length])
		if length == 0 || hasTrailingText || isBadString {
			return nil, fmt.Errorf(`%q is not a key; join names with dots, and put one that has a dot in "quotes"`, key)
		}

		path = append(path, name)
		if !more {
			return path, nil
		}
		rest = after
	}
}

// IsUnder reports whether key is other or lies below it, as hooks.Stop lies below hooks.
func IsUnder(key, other string) bool { return key == other || strings.HasPrefix(key, other+".") }

// Prefixes returns the keys above a key from [Join], and then that key: "a.b.c" gives "a", "a.b" and "a.b.c".
func Prefixes(key string) []string {
	path, _ := Split(key)
	prefixes := make([]string, len(path))
	for i := range path {
		prefixes[i] = Join("", path[:i+1]...)
	}
	return prefixes
}
