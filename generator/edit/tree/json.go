package tree

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"sentinela/generator/edit/jsonedit"
	"sentinela/internal/client/settings"
	"sentinela/internal/sys/lists"
)

// ParseJSON reads a text that must be valid JSON.
func ParseJSON(text string) *Value { return FromNode(settings.Root(text)) }

// FromNode returns a value of a settings file as the client reads it.
func FromNode(node settings.Node) *Value {
	v := &Value{Key: node.Key, Place: Place{Offset: node.Start}}
	if node.Type != gjson.JSON {
		v.Text = node.Raw
	}

	switch {
	case node.IsObject():
		v.Kind = Table
		for _, member := range node.Members() {
			v.Put(FromNode(member))
		}
	case node.IsArray():
		v.Kind = List
		v.Children = lists.Map(node.Elements(), FromNode)
	case node.Type == gjson.String:
		v.Kind = String
		v.Text = node.Str
	case node.IsBool():
		v.Kind = Bool
	case node.Type == gjson.Null:
		v.Kind = Null
	case strings.ContainsAny(node.Raw, ".eE"):
		v.Kind = Float
	default:
		v.Kind = Integer
	}
	return v
}

// JSON spells the value on one line.
func (v *Value) JSON() string { return v.encode(false) }

// Canonical returns a text that is the same for values which the client reads alike, whatever their order of keys and
// their spelling. For example, {"b": 1.0, "a": 2} and {"a": 2, "b": 1} give the same text.
func (v *Value) Canonical() string { return v.encode(true) }

// Equal reports whether two values both exist and the client reads them alike.
func Equal(a, b *Value) bool { return a != nil && b != nil && a.Canonical() == b.Canonical() }

func (v *Value) encode(canonical bool) string {
	switch {
	case v.Kind == String:
		return jsonedit.String(v.Text)
	case canonical && (v.Kind == Integer || v.Kind == Float):
		number, _ := strconv.ParseFloat(v.Text, 64) // Out of range, it is infinite, as in the client.
		return strconv.FormatFloat(number, 'g', -1, 64)
	case !v.IsContainer():
		return v.Text
	}

	parts := make([]string, len(v.Children))
	for i, child := range v.Children {
		parts[i] = child.encode(canonical)
		if v.Kind == Table {
			parts[i] = jsonedit.String(child.Key) + ": " + parts[i]
		}
	}

	if v.Kind == List {
		return "[" + strings.Join(parts, ", ") + "]"
	}
	if canonical {
		slices.Sort(parts)
	}
	return "{" + strings.Join(parts, ", ") + "}"
}
