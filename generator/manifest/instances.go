package manifest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"sentinela/generator/edit/tomledit"
	"sentinela/generator/edit/tree"
	"sentinela/internal/engine"
	"sentinela/recipes"
)

// tablePath returns the path of an instance's table, such as recipes.notify or rules.no-publish.
func tablePath(instance engine.Instance) []string {
	if instance.IsRule() {
		return []string{rulesKey, instance.Name}
	}
	return []string{recipesKey, instance.Name}
}

// Offset returns the offset of an instance's table in the text or, if err is about one of its options, of that key.
func (m Manifest) Offset(instance engine.Instance, err error) int {
	at := m.document.Root.At(tablePath(instance)...)
	if key := engine.OptionAtFault(err); key != "" {
		name, row, _ := strings.Cut(key, ".")
		// A row of a table option may be written as "a.b" = 1 or as a.b = 1. Failing both, the option itself will do.
		for _, path := range [][]string{{name, row}, strings.Split(key, "."), {name}} {
			if value := at.At(path...); value != nil {
				return value.Offset
			}
		}
	}
	return at.Offset
}

// readInstances reads the tables under [recipes] or under [rules].
func (m *Manifest) readInstances(kind *tree.Value) error {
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
		id := strings.TrimPrefix(kind.Key+"."+table.Key, recipesKey+".")
		instance, err := recipes.Find(id)
		if err == nil && instance.IsRule() != (kind.Key == rulesKey) {
			err = errors.New("write a rule as [rules.NAME]")
		}
		if err != nil {
			return faultAt(table, err)
		}
		for _, value := range table.Members() {
			if err := readOption(instance, value); err != nil {
				return faultAt(value, err)
			}
		}
		m.Instances = append(m.Instances, instance)
	}
	return nil
}

// readOption reads one key of an instance's table. A key such as extends that was typed below the table's header gets a
// message that says where it belongs.
func readOption(instance engine.Instance, value *tree.Value) error {
	option, err := instance.Recipe.Option(value.Key)
	if err != nil && slices.Contains(topNames(), value.Key) {
		return misplaced(value.Key)
	}
	if err != nil {
		return err
	}

	instance.Values[option.Name], err = optionValues(option, value)
	if err != nil {
		return fmt.Errorf("%s.%s: %w", instance.ID(), option.Name, err)
	}
	return nil
}

// optionValues checks a TOML value against an option's type, and returns it as the strings that the engine keeps.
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

// OptionValue converts the strings that the engine keeps for an option to a value of the option's type.
func OptionValue(option engine.Option, values []string) *tree.Value {
	if option.Kind == engine.Table {
		return rowsTable(values) // The rows keep their order, which the option's JSON does not.
	}
	return tree.ParseJSON(string(option.JSON(values)))
}

// readRows reads an option that is a table as rows of the form KEY=VALUE. A table inside it gives keys with dots.
func readRows(option engine.Option, table *tree.Value) ([]string, error) {
	if !table.Is(tree.Table) {
		return nil, fmt.Errorf("must be a table, such as %s", tomledit.Literal(rowsTable(option.Example)))
	}

	rows := []string{}
	for _, leaf := range table.Leaves() {
		path, _ := tree.Split(leaf.Key)
		switch key := strings.Join(path, "."); {
		case leaf.Value.Is(tree.Table) && !leaf.IsItem(): // It is empty, and so has no row.
		case !leaf.Value.Is(tree.String) || leaf.IsItem():
			return nil, errors.New(key + " must be a string in quotes")
		case strings.Contains(key, "="):
			return nil, fmt.Errorf("the key %q must not hold an equals sign", key)
		default:
			rows = append(rows, key+"="+leaf.Value.Text)
		}
	}
	return rows, option.CheckAll(rows)
}

// rowsTable is the reverse of [readRows].
func rowsTable(rows []string) *tree.Value {
	table := tree.NewTable()
	for key, value := range engine.TextTable(rows).All() {
		table.Put(tree.NewString(value).Named(key))
	}
	return table
}
