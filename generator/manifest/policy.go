package manifest

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"sentinela/generator/edit/tree"
)

// Item is one name in the list required or files, with its place in the text.
type Item struct {
	Name   string
	Offset int
}

// readItems reads a list of names, each of which parse checks and puts into its plain form.
func readItems(list *tree.Value, parse func(string) (string, error)) (read []Item, err error) {
	for _, item := range items(list) {
		if !item.Is(tree.String) {
			return nil, faultAt(item, errors.New(list.Key+" must be a list of strings"))
		}
		name, err := parse(item.Text)
		if err != nil {
			return nil, faultAt(item, err)
		}
		read = append(read, Item{name, item.Offset})
	}
	return read, nil
}

// parseRequired returns the ID of a recipe or rule, which is spelt as in off.
func parseRequired(name string) (string, error) {
	instance, err := findInstance(name)
	if err != nil {
		return "", fmt.Errorf("required takes a recipe or rules.NAME: %w", err)
	}
	return instance.ID(), nil
}

// ParseFile cleans a name in files. It refuses one that could lead a write out of the folder for the copies, or that
// git would take for a repository.
func ParseFile(written string) (string, error) {
	name := path.Clean(written)
	staysInside := InRepository(name) && filepath.IsLocal(name) && name != "."
	isGits := slices.Contains(strings.Split(strings.ToLower(name), "/"), ".git")
	if !staysInside || isGits || strings.ContainsFunc(name, unicode.IsControl) {
		return "", fmt.Errorf("%q is not a file in or below this manifest's folder; "+
			`write a path such as "scripts/check.sh"`, written)
	}
	return name, nil
}
