package engine

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// The types of option that Go does not have.
type (
	// FilePath is relative to the project, absolute, or starts with ~/.
	FilePath string
	// NameList holds names or globs. Typed on one line, it splits on commas.
	NameList []string
	// CommandList holds text that is never split.
	CommandList []string
)

// field is one option as a struct holds it.
type field struct {
	key   string
	index []int
	kind  Kind
	tag   reflect.StructTag

	choices []string
}

// optionFields reads the struct on first use: a hook call pays only for the recipes that are on.
func (r *Recipe) optionFields() []field {
	r.reflected.Do(func() {
		for _, f := range reflect.VisibleFields(reflect.TypeOf(r.Default).Elem()) {
			if f.IsExported() && !f.Anonymous {
				r.fields = append(r.fields, field{
					key:     cmp.Or(f.Tag.Get("key"), strings.ToLower(f.Name)),
					index:   f.Index,
					kind:    kindOf(f.Type),
					tag:     f.Tag,
					choices: slices.Collect(strings.FieldsSeq(f.Tag.Get("choices"))),
				})
			}
		}
	})
	return r.fields
}

func kindOf(t reflect.Type) Kind {
	switch t {
	case reflect.TypeFor[string]():
		return Text
	case reflect.TypeFor[FilePath]():
		return Path
	case reflect.TypeFor[int]():
		return Number
	case reflect.TypeFor[bool]():
		return Switch
	case reflect.TypeFor[NameList]():
		return Names
	case reflect.TypeFor[CommandList]():
		return Commands
	case reflect.TypeFor[TextTable]():
		return Table
	}
	panic(fmt.Sprintf("an option cannot be a %v", t))
}

// Options describes the recipe's options.
func (r *Recipe) Options() []Option {
	r.described.Do(func() { r.options = r.describeOptions() })
	return r.options
}

// Option looks up one of the recipe's options.
func (r *Recipe) Option(name string) (Option, error) {
	var names []string
	for _, option := range r.Options() {
		if option.Name == name {
			return option, nil
		}
		names = append(names, option.Name)
	}
	return Option{}, Unknown(r.Name+" option", name, names)
}

func (r *Recipe) describeOptions() (options []Option) {
	for _, f := range r.optionFields() {
		options = append(options, Option{
			Name:     f.key,
			Kind:     f.kind,
			Help:     f.tag.Get("help"),
			Default:  f.get(r.Default),
			Example:  f.get(r.Example),
			Choices:  f.choices,
			Min:      f.number("min"),
			Required: f.tag.Get("required") != "",
		})
	}
	return options
}

func (f field) number(tag string) int {
	n, _ := strconv.Atoi(f.tag.Get(tag))
	return n
}

func (f field) in(options Runner) reflect.Value {
	return reflect.ValueOf(options).Elem().FieldByIndex(f.index)
}

// get spells the field's value, or returns nil if it has none.
func (f field) get(options Runner) []string {
	value := f.in(options)
	switch {
	case f.kind == Switch:
		return []string{strconv.FormatBool(value.Bool())}
	case f.kind == Number && value.Int() >= int64(f.number("min")):
		return []string{strconv.FormatInt(value.Int(), 10)}
	case value.IsZero():
		return slices.Collect(strings.FieldsSeq(f.tag.Get("unset")))
	case f.kind == Names || f.kind == Commands || f.kind == Table:
		return value.Convert(reflect.TypeFor[[]string]()).Interface().([]string)
	}
	return []string{value.String()}
}

// set reports whether the values have the field's type.
func (f field) set(options Runner, values []string) bool {
	switch target := f.in(options).Addr().Interface().(type) {
	case *NameList:
		*target = values
		return true
	case *TextTable:
		*target = values
		return true
	case *CommandList:
		*target = values
		return true
	}
	return len(values) == 1 && f.setOne(f.in(options), values[0])
}

func (f field) setOne(target reflect.Value, value string) bool {
	switch f.kind {
	case Number:
		n, err := strconv.Atoi(value)
		if err != nil {
			return false
		}
		target.SetInt(int64(n))
	case Switch:
		if value != "true" && value != "false" {
			return false
		}
		target.SetBool(value == "true")
	default:
		if f.choices != nil && !slices.Contains(f.choices, value) {
			return false
		}
		target.SetString(value)
	}
	return true
}
