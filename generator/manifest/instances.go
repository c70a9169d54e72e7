package manifest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"sentinela/generator/edit/tree"
	"sentinela/internal/engine"
	"sentinela/recipes"
)

func tablePath(instance engine.Instance) []string {
	if instance.IsRule() {
		return []string{rulesKey, instance.Name}
	}
	return []string{recipesKey, instance.Name}
}

// Offset returns the place of a use's table or, if err is about one of its options, of that key.
func (m Manifest) Offset(instance engine.Instance, err error) int {
	at := m.root.At(tablePath(instance)...)
	if key := engine.OptionAtFault(err); key != "" {
		name, row, _ := strings.Cut(key, ".")
		for _, path := range [][]string{{name, row}, strings.Split(key, "."), {name}} {
			if value := at.At(path...); value != nil {
				return value.Offset
			}
		}
	}
	return at.Offset
}

func (r *reader) readInstances(kind *tree.Value) error {
	for _, table := range append([]*tree.Value{kind}, kind.Members()...) {
		if items := table.Items(); len(items) > 0 && items[0].Is(tree.Table) {
			return faultAt(table, errors.New("write a table in single brackets, with its name: "+
				"[recipes.NAME] or [rules.NAME]"))
		}
		if !table.Is(tree.Table) {
			return faultAt(table, fmt.Errorf("write each as a table of its own: [%s.NAME]", kind.Key))
		}
	}

	for _, table := range kind.Members() {
		instance, err := r.newInstance(kind.Key == rulesKey, table.Key)
		if err != nil {
			return faultAt(table, err)
		}
		for _, value := range table.Members() {
			if err := r.readOption(instance, value); err != nil {
				return faultAt(value, err)
			}
		}
		r.Instances = append(r.Instances, instance)
	}
	return nil
}

func (r *reader) newInstance(isRule bool, id string) (engine.Instance, error) {
	if isRule {
		id = "rules." + id
	}
	instance, err := recipes.Find(id)
	if err != nil {
		return instance, err
	}
	if instance.IsRule() != isRule {
		return instance, errors.New("write a rule as [rules.NAME]")
	}
	return instance, nil
}

func (r *reader) readOption(instance engine.Instance, value *tree.Value) error {
	option, err := instance.Recipe.Option(value.Key)
	if err != nil && slices.Contains(topNames(), value.Key) {
		return misplaced(value.Key)
	}
	if err != nil {
		return err
	}

	name := instance.ID() + "." + option.Name
	instance.Values[option.Name], err = optionValues(option, value)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func optionValues(option engine.Option, value *tree.Value) ([]string, error) {
	wanted := tree.String
	description := "a string in quotes"
	given := []*tree.Value{value}
	switch {
	case option.Kind == engine.Table:
		return readRows(option, value)
	case option.Kind == engine.Number:
		wanted = tree.Integer
		description = "a whole number, without quotes"
	case option.Kind == engine.Switch:
		wanted = tree.Bool
		description = "true or false, without quotes"
	case option.IsList() && value.Is(tree.String):
		return option.Parse(value.Text)
	case option.IsList():
		description = `a list of strings, such as ["a", "b"]`
		given = items(value)
	}

	values := []string{}
	for _, item := range given {
		if !item.Is(wanted) {
			return nil, errors.New("must be " + description)
		}
		values = append(values, item.Text)
	}
	return values, option.CheckAll(values)
}

// OptionValue returns an option's values in its own type.
func OptionValue(option engine.Option, values []string) *tree.Value {
	switch {
	case option.Kind == engine.Number:
		return &tree.Value{Kind: tree.Integer, Text: values[0]}
	case option.Kind == engine.Switch:
		return &tree.Value{Kind: tree.Bool, Text: values[0]}
	case option.Kind == engine.Table:
		return rowsTable(values)
	case option.IsList():
		return tree.NewStrings(values...)
	}
	return tree.NewString(values[0])
}
