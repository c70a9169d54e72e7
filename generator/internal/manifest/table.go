package manifest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"sentinela/recipes"
)

// optionDepth is the length of the path to an option: rules.NAME.input.
const optionDepth = 3

// withRow adds an entry to the rows of an option that is a table. A table inside it gives keys with dots.
func withRow(rows []string, option recipes.Option, e entry) ([]string, error) {
	key := strings.Join(e.path[optionDepth:], ".")
	switch {
	case e.isTable():
		return append([]string{}, rows...), nil
	case key == "":
		return nil, fmt.Errorf("must be a table, such as %s", tableLiteral(option.Example))
	case e.kind != unstable.String:
		return nil, errors.New(key + " must be a string in quotes")
	case strings.Contains(key, "="):
		return nil, fmt.Errorf("the key %q must not hold an equals sign", key)
	}

	row := key + "=" + e.values[0]
	return append(rows, row), option.Check(row)
}

// setRows sets the given rows of a table and keeps its others. With no rows, it takes the table out.
func setRows(text string, table []string, option recipes.Option, rows []string) (string, error) {
	path := append(slices.Clip(table), option.Name)
	if len(rows) == 0 {
		return remove(text, path)
	}

	for key, value := range recipes.Rows(rows) {
		entries, err := scan(text)
		if err != nil {
			return "", err
		}

		if !slices.ContainsFunc(entries, func(e entry) bool { return e.under(path) }) {
			return setOption(text, entries, table, option, rows), nil
		}
		text = setOption(text, entries, path, recipes.Option{Name: key, Kind: recipes.Text}, []string{value})
	}
	return text, nil
}

func tableLiteral(rows []string) string {
	var members []string
	for key, value := range recipes.Rows(rows) {
		members = append(members, dotted([]string{key})+" = "+quote(value))
	}
	return "{ " + strings.Join(members, ", ") + " }"
}

// faultOffset returns the place of the key that an error of a use's is about, or else that of its table.
func faultOffset(entries []entry, use recipes.Use, err error, table int) int {
	key := recipes.OptionAtFault(err)
	if key == "" {
		return table
	}

	for _, e := range entries {
		if e.under(tablePath(use)) && strings.HasPrefix(strings.Join(e.path[optionDepth-1:], ".")+".", key+".") {
			return e.offset
		}
	}
	return table
}
