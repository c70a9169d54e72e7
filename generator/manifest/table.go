package manifest

import (
	"errors"
	"fmt"
	"strings"

	"sentinela/generator/edit/tomledit"
	"sentinela/generator/edit/tree"
	"sentinela/internal/engine"
)

// readRows reads an option that is a table. A table inside it gives keys with dots.
func readRows(option engine.Option, table *tree.Value) ([]string, error) {
	if !table.Is(tree.Table) {
		return nil, fmt.Errorf("must be a table, such as %s", tomledit.Literal(rowsTable(option.Example)))
	}

	rows, err := appendRows([]string{}, "", table)
	if err != nil {
		return nil, err
	}
	return rows, option.CheckAll(rows)
}

func appendRows(rows []string, prefix string, table *tree.Value) (_ []string, err error) {
	for _, value := range table.Members() {
		switch key := prefix + value.Key; {
		case value.Is(tree.Table):
			rows, err = appendRows(rows, key+".", value)
			if err != nil {
				return nil, err
			}
		case !value.Is(tree.String):
			return nil, errors.New(key + " must be a string in quotes")
		case strings.Contains(key, "="):
			return nil, fmt.Errorf("the key %q must not hold an equals sign", key)
		default:
			rows = append(rows, key+"="+value.Text)
		}
	}
	return rows, nil
}

func rowsTable(rows []string) *tree.Value {
	table := tree.NewTable()
	for key, value := range engine.TextTable(rows).All() {
		table.Put(tree.NewString(value).Named(key))
	}
	return table
}
