package engine

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// These types give an option a [Kind] that a plain string or slice could not express.
type (
	// FilePath is relative to the project, absolute, or starts with ~/.
	FilePath string
	// NameList holds names or globs. Typed on one line, it splits on commas.
	NameList []string
	// CommandList holds text that is never split.
	CommandList []string
)

// field is the struct field that holds one option.
type field struct {
	key     string // It is the option's name in the manifest.
	index   []int  // It leads to the field, as in [reflect.Value.FieldByIndex].
	kind    Kind
	tag     reflect.StructTag
	choices []string
}

// optionFields returns the fields of the recipe's options. It reflects on first use, so that a hook call pays only for
// the recipes that are on.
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

// kindOf returns the kind of option that a field of type t holds. Any other type is a mistake in a recipe, and panics.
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

// Option returns the recipe's option with this name, or an error that suggests a valid name.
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
			Min:      f.min(),
			Required: f.tag.Get("required") != "",
		})
	}
	return options
}

// min returns the smallest value of a number, which is 0 unless a tag says otherwise.
func (f field) min() int {
	n, _ := strconv.Atoi(f.tag.Get("min"))
	return n
}

// valueIn returns the field within a struct of options.
func (f field) valueIn(options Runner) reflect.Value {
	return reflect.ValueOf(options).Elem().FieldByIndex(f.index)
}

// get returns the field's value as text, or nil if the option is not given.
func (f field) get(options Runner) []string {
	value := f.valueIn(options)
	switch {
	case f.kind == Switch:
		return []string{strconv.FormatBool(value.Bool())}
	case f.kind == Number && value.Int() >= int64(f.min()):
		return []string{strconv.FormatInt(value.Int(), 10)}
	case value.IsZero():
		return slices.Collect(strings.FieldsSeq(f.tag.Get("unset")))
	case value.Kind() == reflect.Slice:
		return value.Convert(reflect.TypeFor[[]string]()).Interface().([]string)
	}
	return []string{value.String()}
}

// set stores values in the field. It reports false, and changes nothing, if they do not fit the field's type.
func (f field) set(options Runner, values []string) bool {
	target := f.valueIn(options)
	if target.Kind() == reflect.Slice {
		target.Set(reflect.ValueOf(values)) // Each type of list is a []string by another name.
		return true
	}
	return len(values) == 1 && f.setOne(target, values[0])
}

// setOne is set for an option that is not a list.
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
