// Package manifest reads one sentinela.toml, and edits it in place.
//
// A manifest has keys at the top, such as extends and off, a table for each recipe and rule, and the client's own keys
// under [settings]:
//
//	extends = ["preset:safe"]
//
//	[recipes.push-guard]
//	branches = ["...", "release"]
//
//	[settings.env]
//	CI = "1"
//
// [Parse] checks each key by itself and returns a [Manifest]. Its errors carry an offset in the text. An [Editor]
// changes the text and keeps the user's comments and order. This package knows one file only; package layers joins a
// manifest with those that it extends.
package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sentinela/generator/edit/tomledit"
	"sentinela/generator/edit/tree"
	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/sys/version"
)

// Version is the current version of the manifest's format. A manifest that names none has this one.
const Version = 2

// MaxSize is the limit on a manifest's size in bytes.
const MaxSize = 4 << 20

// The values of without_sentinela.
const (
	Ask   = "ask" // This is the default.
	Block = "block"
	Warn  = "warn"
)

// SubfoldersKey is the key that asks for a copy of the entries in the local settings.
const SubfoldersKey = "subfolders"

// Inherit stands in a list for the inherited items or, if nothing is inherited, for the default ones.
const Inherit = "..."

// The keys of the tables, and of the format's version.
const (
	SettingsKey = "settings"
	recipesKey  = "recipes"
	rulesKey    = "rules"
	VersionKey  = "version"
)

// Manifest is the content of one manifest or, in package layers, of several that have been joined.
type Manifest struct {
	Top
	// Lists holds the items of each of the [ListKeys] in their plain form. Three of the lists are also kept parsed.
	Lists   map[string][]*tree.Value
	Agents  []hook.Client // It is nil if the manifest does not say.
	Extends []Source
	Off     []Off

	Settings  *tree.Value // It is a table, or nil.
	Instances []engine.Instance

	document *tomledit.Document
}

// IsEmpty reports whether the manifest asks for nothing.
func (m Manifest) IsEmpty() bool {
	return len(m.Instances)+len(m.Agents)+len(m.Extends)+len(m.Off)+len(m.Settings.Members()) == 0
}

// Top holds the single values above the first table. Each is "" if it is not given.
type Top struct {
	Requires         string
	InstallHint      string
	WithoutSentinela string
	Bootstrap        string
	Subfolders       string // It is "true" or "false".
}

// Laxity ranks the value of without_sentinela, from the strictest.
func (t Top) Laxity() int {
	return slices.Index([]string{Block, Ask, Warn}, cmp.Or(t.WithoutSentinela, Ask))
}

// KeyOffset returns the offset of a key that the manifest has at its top.
func (m Manifest) KeyOffset(key string) int { return m.document.Root.At(key).Offset }

// TopKey is one of the fields of [Top], with its name in the manifest.
type TopKey struct {
	Name  string
	Value *string
}

// Tree returns the key's value as the manifest and the lock hold it.
func (k TopKey) Tree() *tree.Value {
	if k.Name == SubfoldersKey {
		return tree.ParseJSON(*k.Value)
	}
	return tree.NewString(*k.Value)
}

// Keys lists the fields, so that a caller can read or set them all in a loop.
func (t *Top) Keys() []TopKey {
	return []TopKey{
		{"requires", &t.Requires},
		{"install_hint", &t.InstallHint},
		{"without_sentinela", &t.WithoutSentinela},
		{"bootstrap", &t.Bootstrap},
		{SubfoldersKey, &t.Subfolders},
	}
}

// Error is a fault at an offset in the manifest's text.
type Error = tomledit.Error

// faultAt places an error at a value of the manifest. It returns nil if err is nil.
func faultAt(value *tree.Value, err error) error {
	if err == nil {
		return nil
	}
	return &Error{Offset: value.Offset, Err: err}
}

// Parse reads a manifest's text. Layer is the name that its values record as their source, which is "" for a scope's
// own manifest. Whether a recipe's options fit together is checked later, once the layers are joined.
func Parse(layer, text string) (Manifest, error) {
	if len(text) > MaxSize {
		return Manifest{}, &Error{Err: fmt.Errorf("too large: the limit is %d MiB", MaxSize>>20)}
	}
	document := tomledit.Parse(layer, text)
	if err := document.Err; err != nil {
		if at := strings.Index("\n"+text, "\n<<<<<<<"); at >= 0 {
			err = &Error{Offset: at, Err: errors.New("this is a merge conflict; keep the lines that you want, " +
				"delete git's markers, and run: sentinela apply")}
		}
		return Manifest{}, err
	}

	// A newer manifest may hold anything, so what it needs is the first thing to report.
	if err := checkVersions(document.Root); err != nil {
		return Manifest{}, err
	}

	m := Manifest{document: document, Lists: map[string][]*tree.Value{}}
	for _, member := range document.Root.Members() {
		if err := m.read(member); err != nil {
			return Manifest{}, err
		}
	}
	slices.SortStableFunc(m.Instances, func(a, b engine.Instance) int { return m.Offset(a, nil) - m.Offset(b, nil) })
	return m, nil
}

// read reads one key or table at the top of the document.
func (m *Manifest) read(member *tree.Value) error {
	for _, key := range m.Keys() {
		if key.Name == member.Key {
			return faultAt(member, m.readTop(key, member))
		}
	}

	switch member.Key {
	case VersionKey:
		return nil
	case recipesKey, rulesKey:
		return m.readInstances(member)
	case AgentsKey, ExtendsKey, OffKey, RequiredKey, FilesKey, TolerateKey:
		return m.readList(member)
	case SettingsKey:
		return m.readSettings(member)
	}
	return faultAt(member, unknownKey(member.Key))
}

// topNames lists the keys that stand above the first table.
func topNames() []string {
	names := append([]string{VersionKey}, ListKeys()...)
	for _, key := range new(Top).Keys() {
		names = append(names, key.Name)
	}
	return names
}

func unknownKey(name string) error {
	if _, isSetting := settings.Keys().Fields[name]; isSetting {
		return fmt.Errorf("%s is a key of the client's; put it under [settings]", name)
	}
	return engine.Unknown("key", name, append(topNames(), SettingsKey, recipesKey, rulesKey))
}

func misplaced(name string) error {
	return fmt.Errorf("%s belongs at the top of the file, above the first table", name)
}

func (m *Manifest) readTop(key TopKey, value *tree.Value) error {
	switch isSwitch := key.Name == SubfoldersKey; {
	case isSwitch && !value.Is(tree.Bool):
		return errors.New(key.Name + " must be true or false, without quotes")
	case !isSwitch && !value.Is(tree.String):
		return errors.New(key.Name + " must be a string")
	}

	*key.Value = value.Text
	choices := []string{Ask, Block, Warn}
	if key.Value == &m.WithoutSentinela && !slices.Contains(choices, value.Text) {
		return engine.Unknown("value of without_sentinela", value.Text, choices)
	}
	return nil
}

func (m *Manifest) readSettings(table *tree.Value) error {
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
	m.Settings = table.Filter(func(leaf tree.Leaf) bool {
		return !IsInherit(leaf) && !m.document.IsBareHeader(leaf.Value)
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

// checkVersions refuses a manifest that needs a later sentinela than this one. Each version of the format only adds
// keys, so a manifest or a layer that names an earlier one is read like any other.
func checkVersions(root *tree.Value) error {
	switch required := root.At("requires"); {
	case !required.Is(tree.String):
	case !version.IsValid(required.Text):
		return faultAt(required, fmt.Errorf(`requires takes the oldest version that will do, such as "0.2.0"; `+
			"%q is not one", required.Text))
	case version.Compare(required.Text, version.Current) > 0:
		return faultAt(required, fmt.Errorf("this manifest requires sentinela %s, and this is %s; upgrade sentinela",
			required.Text, version.Current))
	}

	value := cmp.Or(root.At(VersionKey), tree.ParseJSON(strconv.Itoa(Version)))
	switch named, _ := strconv.Atoi(value.Text); {
	case !value.Is(tree.Integer) || named < 1:
		return faultAt(value, fmt.Errorf("write version = %d", Version))
	case named > Version:
		return faultAt(value, fmt.Errorf("version %d is newer than this sentinela, which reads up to version %d; "+
			"upgrade sentinela", named, Version))
	}
	return nil
}
