package engine

import (
	"cmp"
	"fmt"
	"iter"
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
	// TextTable maps strings to strings. Like [Values], it holds each row as "key=value".
	TextTable []string
)

// All yields the keys and values, in the order in which they were given.
func (t TextTable) All() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for _, row := range t {
			if key, value, _ := strings.Cut(row, "="); !yield(key, value) {
				return
			}
		}
	}
}

// Options describes the recipe's options. It reflects on first use, so that a hook call pays only for the recipes that
// are on.
func (r *Recipe) Options() []Option {
	r.reflected.Do(func() {
		for _, field := range reflect.VisibleFields(reflect.TypeOf(r.Default).Elem()) {
			if field.IsExported() && !field.Anonymous {
				r.options = append(r.options, r.describe(field))
			}
		}
	})
	return r.options
}

// describe returns the option that a field of the recipe's struct holds.
func (r *Recipe) describe(field reflect.StructField) Option {
	o := Option{
		Name:     cmp.Or(field.Tag.Get("key"), strings.ToLower(field.Name)),
		Kind:     kindOf(field.Type),
		Help:     field.Tag.Get("help"),
		Choices:  slices.Collect(strings.FieldsSeq(field.Tag.Get("choices"))),
		Required: field.Tag.Get("required") != "",
		index:    field.Index,
	}
	o.Min, _ = strconv.Atoi(field.Tag.Get("min")) // Without the tag it is 0.
	o.Default = o.get(r.Default, field.Tag.Get("unset"))
	o.Example = o.get(cmp.Or(r.Example, r.Default), field.Tag.Get("unset"))
	return o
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

// Option returns the recipe's option with this name, or an error that suggests a valid name.
func (r *Recipe) Option(name string) (Option, error) {
	return Pick(r.Name+" option", name, r.Options(), func(option Option) string { return option.Name })
}

// valueIn returns the field within a struct of options.
func (o Option) valueIn(options Runner) reflect.Value {
	return reflect.ValueOf(options).Elem().FieldByIndex(o.index)
}

// get returns the field's value as text, or else the choice unset if the option is not given.
func (o Option) get(options Runner, unset string) []string {
	value := o.valueIn(options)
	switch {
	case o.Kind == Switch:
		return []string{strconv.FormatBool(value.Bool())}
	case o.Kind == Number && value.Int() >= int64(o.Min):
		return []string{strconv.FormatInt(value.Int(), 10)}
	case value.IsZero():
		return slices.Collect(strings.FieldsSeq(unset))
	case value.Kind() == reflect.Slice:
		return value.Convert(reflect.TypeFor[[]string]()).Interface().([]string)
	}
	return []string{value.String()}
}

// set stores values in the field. It reports false, and changes nothing, if they do not fit the field's type.
func (o Option) set(options Runner, values []string) bool {
	target := o.valueIn(options)
	switch {
	case o.IsList():
		target.Set(reflect.ValueOf(values)) // Each type of list is a []string by another name.
	case len(values) != 1, o.Choices != nil && !slices.Contains(o.Choices, values[0]):
		return false
	case o.Kind == Number:
		n, err := strconv.Atoi(values[0])
		if err != nil {
			return false
		}
		target.SetInt(int64(n))
	case o.Kind == Switch && values[0] != "true" && values[0] != "false":
		return false
	case o.Kind == Switch:
		target.SetBool(values[0] == "true")
	default:
		target.SetString(values[0])
	}
	return true
}
