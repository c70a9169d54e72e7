package manifest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"sentinela/generator/edit/tree"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/recipes"
)

// isSetting reports whether the client has a top-level setting with this name.
func isSetting(key string) bool {
	_, known := settings.Keys().Fields[key]
	return known
}

func (r *reader) readSettings(table *tree.Value) error {
	if !table.Is(tree.Table) {
		return faultAt(table, errors.New("write the client's keys in a table: [settings]"))
	}
	if value := table.Find(func(v *tree.Value) bool { return v.Is(tree.TOMLOnly) }); value != nil {
		return faultAt(value, fmt.Errorf("JSON has no value like %.100s; put it in quotes", value.Text))
	}

	for _, member := range table.Members() {
		if IsReserved(member.Key) {
			return faultAt(member, misplaced(member.Key))
		}
	}

	// Lists under [settings] always unite with the inherited ones, so "..." says nothing there. Neither does a header
	// with no keys under it.
	r.Settings = table.Filter(func(leaf tree.Leaf) bool {
		return !IsInherit(leaf) && !r.document.IsBareHeader(leaf.Value)
	})
	return nil
}

// IsReserved reports whether a key under [settings] must be a top-level key of the manifest that was typed below the
// header by mistake. The other top-level keys, such as version, are words that a settings file may well have.
func IsReserved(key string) bool {
	reserved := []string{ExtendsKey, OffKey, RequiredKey, TolerateKey, "install_hint", "without_sentinela", "bootstrap"}
	return slices.Contains(reserved, key)
}

// IsInherit reports whether a leaf is the item "...".
func IsInherit(leaf tree.Leaf) bool {
	return leaf.IsItem() && leaf.Value.Is(tree.String) && leaf.Value.Text == Inherit
}

func (r *reader) readTolerate(list *tree.Value) error {
	for _, item := range items(list) {
		if !item.Is(tree.String) {
			return faultAt(item, errors.New("tolerate must be a list of strings, each a permission rule or a key"))
		}
		r.Tolerate = append(r.Tolerate, item.Text)
	}
	return nil
}

// Off is one item of the off list, which names something inherited that the manifest does not want.
type Off struct {
	Name   string // It is as written or, for a recipe or rule, the ID.
	Offset int

	// These are set for a setting, "settings.KEY", and for one item of its list, "settings.KEY=ITEM".
	Key, Item string
}

// findInstance returns the recipe or rule that a name in a list stands for.
func findInstance(name string) (engine.Instance, error) {
	return recipes.Find(strings.TrimPrefix(name, recipesKey+"."))
}

// ParseOff reads a name in off.
func ParseOff(name string) (Off, error) {
	setting, isSetting := strings.CutPrefix(name, SettingsKey+".")
	if !isSetting {
		instance, err := findInstance(name)
		if err != nil {
			return Off{}, fmt.Errorf("off takes a recipe, rules.NAME or settings.KEY: %w", err)
		}
		return Off{Name: instance.ID()}, nil
	}

	key, item, hasItem := strings.Cut(setting, "=")
	path, err := tree.Split(key)
	if hasItem && item == "" {
		err = fmt.Errorf("%q names no item; write one after the equals sign, or leave that out for the whole key", name)
	}
	return Off{Name: name, Key: tree.Join("", path...), Item: item}, err
}

func (r *reader) readOff(list *tree.Value) error {
	for _, item := range items(list) {
		if !item.Is(tree.String) {
			return faultAt(item, errors.New(`off must be a list of strings, such as ["notify", "rules.friday"]`))
		}
		off, err := ParseOff(item.Text)
		if err != nil {
			return faultAt(item, err)
		}

		off.Offset = item.Offset
		if !slices.ContainsFunc(r.Off, func(other Off) bool { return other.Name == off.Name }) {
			r.Off = append(r.Off, off)
		}
	}
	return nil
}
