package settings

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"sentinela/internal/sys/lists"

	"github.com/tidwall/gjson"
)

// Shape describes the values that the client accepts in one place. Encoded as JSON, it is a JSON Schema.
type Shape struct {
	// Types holds JSON Schema's names: string, boolean, integer, number, array and object. Empty means any value.
	Types   []string `json:"type,omitempty"`
	Choices []string `json:"enum,omitempty"`

	Minimum *float64 `json:"minimum,omitempty"`
	Above   *float64 `json:"exclusiveMinimum,omitempty"`
	Maximum *float64 `json:"maximum,omitempty"`

	// Items is the shape of a list's elements, if that is known.
	Items *Shape `json:"items,omitempty"`
	// Fields holds the keys of an object that the client knows. It ignores others.
	Fields   map[string]Shape `json:"properties,omitempty"`
	Required []string         `json:"required,omitempty"`
	// Values is the shape of every value in an object whose keys are the user's own.
	Values *Shape `json:"additionalProperties,omitempty"`

	// Scopes lists the files from which the client reads this key. Empty means all.
	Scopes []Scope `json:"-"`
	// Lenient is set if the client passes over a wrong value here. Otherwise it discards the whole file.
	Lenient bool `json:"-"`
}

// The functions below build shapes, so that the table in keys.go reads like a schema.

func ofType(types ...string) Shape { return Shape{Types: types} }

func aString() Shape    { return ofType("string") }
func boolean() Shape    { return ofType("boolean") }
func stringList() Shape { return listOf(aString()) }

func oneOf(choices ...string) Shape { return Shape{Types: []string{"string"}, Choices: choices} }
func listOf(item Shape) Shape       { return Shape{Types: []string{"array"}, Items: &item} }
func mapOf(value Shape) Shape       { return Shape{Types: []string{"object"}, Values: &value} }

// positive and atLeast take "integer" or "number" as the kind.
func positive(kind string) Shape             { return Shape{Types: []string{kind}, Above: new(0.0)} }
func atLeast(kind string, low float64) Shape { return Shape{Types: []string{kind}, Minimum: &low} }

// fields maps names to shapes. One entry may hold several names, with spaces between them.
type fields map[string]Shape

// object returns the shape of an object with these fields, of which the named ones are required.
func object(groups fields, required ...string) Shape {
	shape := Shape{Types: []string{"object"}, Fields: map[string]Shape{}, Required: required}
	for names, field := range groups {
		for name := range strings.FieldsSeq(names) {
			shape.Fields[name] = field
		}
	}
	return shape
}

func (s Shape) atMost(high float64) Shape {
	s.Maximum = &high
	return s
}

// lenient marks a place where the client ignores a wrong value and keeps the file. Nested values inherit the mark.
func (s Shape) lenient() Shape {
	s.Lenient = true
	return s
}

// only limits a key to the scopes from which the client reads it.
func (s Shape) only(scopes ...Scope) Shape {
	s.Scopes = scopes
	return s
}

// fits reports whether a value has the shape's type, range and required keys. It does not check nested values.
func (s Shape) fits(n Node) bool {
	switch {
	case len(s.Types) > 0 && !slices.ContainsFunc(s.Types, n.hasType):
		return false
	case len(s.Choices) > 0:
		return slices.Contains(s.Choices, n.Str)
	case s.Minimum != nil && n.Num < *s.Minimum,
		s.Above != nil && n.Num <= *s.Above,
		s.Maximum != nil && n.Num > *s.Maximum:
		return false
	}
	return !slices.ContainsFunc(s.Required, func(key string) bool { return !n.Member(key).Exists() })
}

// hasType reports whether the value is of a type that JSON Schema names.
func (n Node) hasType(name string) bool {
	switch name {
	case "string":
		return n.Type == gjson.String
	case "boolean":
		return n.IsBool()
	case "integer":
		return n.Type == gjson.Number && n.Num == math.Trunc(n.Num)
	case "number":
		return n.Type == gjson.Number
	case "array":
		return n.IsArray()
	default:
		return n.IsObject()
	}
}

// describe completes the sentence "it must be ...".
func (s Shape) describe() string {
	if len(s.Choices) > 0 {
		return quoteAll(s.Choices, " or ")
	}

	phrases := map[string]string{
		"string":  "a string",
		"boolean": "true or false",
		"integer": "a whole number" + s.describeRange(),
		"number":  "a number" + s.describeRange(),
		"array":   "a list",
		"object":  "an object",
	}
	if s.Items != nil {
		phrases["array"] += " of " + s.Items.Types[0] + "s"
	}
	if len(s.Required) > 0 {
		phrases["object"] += " with " + quoteAll(s.Required, " and ")
	}

	alternatives := lists.Map(s.Types, func(name string) string { return phrases[name] })
	return strings.Join(alternatives, ", or ")
}

// describeRange returns the limits of a number, such as " from 0 up to 1", or "".
func (s Shape) describeRange() (limits string) {
	if s.Above != nil {
		limits += fmt.Sprintf(" above %g", *s.Above)
	}
	if s.Minimum != nil {
		limits += fmt.Sprintf(" from %g", *s.Minimum)
	}
	if s.Maximum != nil {
		limits += fmt.Sprintf(" up to %g", *s.Maximum)
	}
	return limits
}

// quoteAll quotes each word, cut to 200 characters, and joins them with the conjunction.
func quoteAll(words []string, conjunction string) string {
	return strings.Join(lists.Map(words, func(word string) string { return fmt.Sprintf("%.200q", word) }), conjunction)
}

// mismatch is a value that does not have the shape that the client expects in its place.
type mismatch struct {
	Node
	shape Shape
	name  string // How a message refers to the value.
}

// mismatches lists the wrong values at or under n, which messages call name. A missing value is not wrong.
func (s Shape) mismatches(n Node, name string) (found []mismatch) {
	if n.Exists() && !s.fits(n) {
		return []mismatch{{Node: n, shape: s, name: name}}
	}

	check := func(shape Shape, child Node, name string) {
		shape.Lenient = shape.Lenient || s.Lenient
		found = append(found, shape.mismatches(child, name)...)
	}
	if s.Items != nil {
		for _, element := range n.Elements() {
			check(*s.Items, element, "each item of "+name)
		}
	}
	for _, member := range n.Members() {
		if shape, known := s.Fields[member.Key]; known || s.Values != nil {
			check(*cmp.Or(s.Values, &shape), member, fmt.Sprintf("%.100q", member.Key))
		}
	}
	return found
}

// fault describes the mismatch for the user.
func (m mismatch) fault(fatal bool) Fault {
	return badShape(m.Node, fatal, m.name+" must be "+m.shape.describe(), "correct the value, or delete the key")
}
