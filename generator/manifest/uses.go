package manifest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"sentinela/generator/edit/tree"
	"sentinela/recipes"
)

func tablePath(use recipes.Use) []string {
	if use.IsRule() {
		return []string{rulesKey, use.Name}
	}
	return []string{recipesKey, use.Name}
}

// Offset returns the place of a use's table or, if err is about one of its options, of that key.
func (m Manifest) Offset(use recipes.Use, err error) int {
	at := m.root.At(tablePath(use)...)
	if key := recipes.OptionAtFault(err); key != "" {
		name, row, _ := strings.Cut(key, ".")
		for _, path := range [][]string{{name, row}, strings.Split(key, "."), {name}} {
			if value := at.At(path...); value != nil {
				return value.Offset
			}
		}
	}
	return at.Offset
}

func (r *reader) readUses(kind *tree.Value) error {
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
		use, err := r.newUse(kind.Key == rulesKey, table.Key)
		if err != nil {
			return faultAt(table, err)
		}
		for _, value := range table.Members() {
			if err := r.readOption(use, value); err != nil {
				return faultAt(value, err)
			}
		}
		r.Uses = append(r.Uses, use)
	}
	return nil
}

func (r *reader) newUse(isRule bool, id string) (recipes.Use, error) {
	if isRule {
		id = "rules." + id
	}
	use, err := recipes.Find(id)
	if err != nil {
		return use, err
	}
	if use.IsRule() != isRule {
		return use, errors.New("write a rule as [rules.NAME]")
	}

	use.Format = r.Version
	return use, Needs(use.Recipe.Since, r.Version, id)
}

func (r *reader) readOption(use recipes.Use, value *tree.Value) error {
	option, err := use.Recipe.Option(value.Key)
	if err != nil && slices.Contains(topNames(), value.Key) {
		return misplaced(value.Key)
	}
	if err != nil {
		return err
	}

	name := use.ID() + "." + option.Name
	if err := Needs(option.Since, r.Version, name); err != nil {
		return err
	}

	use.Values[option.Name], err = optionValues(option, value)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func optionValues(option recipes.Option, value *tree.Value) ([]string, error) {
	wanted := tree.String
	description := "a string in quotes"
	given := []*tree.Value{value}
	switch {
	case option.Kind == recipes.Table:
		return readRows(option, value)
	case option.Kind == recipes.Number:
		wanted = tree.Integer
		description = "a whole number, without quotes"
	case option.Kind == recipes.Switch:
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
func OptionValue(option recipes.Option, values []string) *tree.Value {
	switch {
	case option.Kind == recipes.Number:
		return &tree.Value{Kind: tree.Integer, Text: values[0]}
	case option.Kind == recipes.Switch:
		return &tree.Value{Kind: tree.Bool, Text: values[0]}
	case option.Kind == recipes.Table:
		return rowsTable(values)
	case option.IsList():
		return tree.NewStrings(values...)
	}
	return tree.NewString(values[0])
}
