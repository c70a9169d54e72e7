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
	"strings"

	"sentinela/generator/edit/tomledit"
	"sentinela/generator/edit/tree"
	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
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

// The keys that hold lists and tables.
const (
	ExtendsKey  = "extends"
	OffKey      = "off"
	RequiredKey = "required"
	FilesKey    = "files"
	TolerateKey = "tolerate"
	SettingsKey = "settings"
	recipesKey  = "recipes"
	rulesKey    = "rules"
	VersionKey  = "version"
)

// Manifest is the content of one manifest or, in package layers, of several that have been joined.
type Manifest struct {
	Top
	// Agents are the clients that the team uses. It is nil if the manifest does not say.
	Agents  []hook.Client
	Extends []Source
	Off     []Off
	// Required names the recipes and rules that no other layer may weaken, and Files what travels with the layer.
	Required, Files []Item
	// Tolerate names the rules and keys of Settings that are written although the client skips them.
	Tolerate  []string
	Settings  *tree.Value // It is a table, or nil.
	Instances []engine.Instance

	root *tree.Value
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

// WhenAbsent returns the value of without_sentinela, or its default.
func (t Top) WhenAbsent() string { return cmp.Or(t.WithoutSentinela, Ask) }

// KeyOffset returns the offset of a key that the manifest has at its top.
func (m Manifest) KeyOffset(key string) int { return m.root.At(key).Offset }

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
	document, err := tomledit.Parse(layer, text)
	if err != nil {
		if at := strings.Index("\n"+text, "\n<<<<<<<"); at >= 0 {
			err = &Error{Offset: at, Err: errors.New("this is a merge conflict; keep the lines that you want, " +
				"delete git's markers, and run: sentinela apply")}
		}
		return Manifest{}, err
	}

	// A newer manifest may hold anything, so what it needs is the first thing to report.
	r := reader{document: document, Manifest: Manifest{root: document.Root}}
	if err := checkVersions(document.Root); err != nil {
		return Manifest{}, err
	}

	for _, member := range document.Root.Members() {
		if err := r.read(member); err != nil {
			return Manifest{}, err
		}
	}
	slices.SortStableFunc(r.Instances, func(a, b engine.Instance) int { return r.Offset(a, nil) - r.Offset(b, nil) })
	return r.Manifest, nil
}

// reader fills in a [Manifest] from a TOML document.
type reader struct {
	Manifest
	document *tomledit.Document
}

// read reads one key or table at the top of the document.
func (r *reader) read(member *tree.Value) (err error) {
	for _, key := range r.Keys() {
		if key.Name == member.Key {
			return faultAt(member, r.readTop(key, member))
		}
	}

	switch member.Key {
	case VersionKey:
		return nil
	case recipesKey, rulesKey:
		return r.readInstances(member)
	case AgentsKey:
		return r.readAgents(member)
	case ExtendsKey:
		return r.readExtends(member)
	case OffKey:
		return r.readOff(member)
	case RequiredKey:
		r.Required, err = readItems(member, parseRequired)
		return err
	case FilesKey:
		r.Files, err = readItems(member, ParseFile)
		return err
	case TolerateKey:
		return r.readTolerate(member)
	case SettingsKey:
		return r.readSettings(member)
	}
	return faultAt(member, unknownKey(member.Key))
}

// topNames lists the keys that stand above the first table.
func topNames() []string {
	names := []string{VersionKey, AgentsKey, ExtendsKey, OffKey, RequiredKey, FilesKey, TolerateKey}
	for _, key := range new(Top).Keys() {
		names = append(names, key.Name)
	}
	return names
}

func unknownKey(name string) error {
	if isSetting(name) {
		return fmt.Errorf("%s is a key of the client's; put it under [settings]", name)
	}
	return engine.Unknown("key", name, append(topNames(), SettingsKey, recipesKey, rulesKey))
}

func misplaced(name string) error {
	return fmt.Errorf("%s belongs at the top of the file, above the first table", name)
}

func (r *reader) readTop(key TopKey, value *tree.Value) error {
	switch isSwitch := key.Name == SubfoldersKey; {
	case isSwitch && !value.Is(tree.Bool):
		return errors.New(key.Name + " must be true or false, without quotes")
	case !isSwitch && !value.Is(tree.String):
		return errors.New(key.Name + " must be a string")
	}

	*key.Value = value.Text
	choices := []string{Ask, Block, Warn}
	if key.Value == &r.WithoutSentinela && !slices.Contains(choices, value.Text) {
		return engine.Unknown("value of without_sentinela", value.Text, choices)
	}
	return nil
}

// items returns the items of a list. A single value counts as a list of one, as in extends = "preset:safe".
func items(value *tree.Value) []*tree.Value {
	if value == nil || value.Is(tree.List) {
		return value.Items()
	}
	return []*tree.Value{value}
}
