// Package manifest reads one sentinela.toml, and edits it in place. Package layers joins it with those that it extends.
package manifest

import (
	"errors"
	"fmt"
	"slices"

	"sentinela/generator/edit/tomledit"
	"sentinela/generator/edit/tree"
	"sentinela/internal/client/hook"
	"sentinela/recipes"
)

// The versions of the manifest. One that names none is of the first.
const (
	Format1 = 1
	Format2 = 2
)

// The values of without_sentinela.
const (
	Block = "block"
	Warn  = "warn"
)

// Inherit stands in a list for the inherited items or, with none, the default ones.
const Inherit = "..."

// The keys that hold lists and tables.
const (
	ExtendsKey  = "extends"
	OffKey      = "off"
	TolerateKey = "tolerate"
	SettingsKey = "settings"
	recipesKey  = "recipes"
	rulesKey    = "rules"
	versionKey  = "version"
)

// MaxSize is the limit on a manifest's bytes. One of format 1, which has no settings, has a lower one.
const (
	MaxSize        = 4 << 20
	maxFormat1Size = 1 << 20
)

// Manifest is what the team wants.
type Manifest struct {
	Version int
	Top
	// Agents are the clients that the team uses. It is nil if the manifest does not say.
	Agents  []hook.Client
	Extends []Source
	Off     []Off
	// Tolerate names the rules and keys of Settings that are written although the client skips them.
	Tolerate []string
	Settings *tree.Value // a table, or nil
	Uses     []recipes.Use

	root *tree.Value
}

// IsEmpty reports whether the manifest asks for nothing.
func (m Manifest) IsEmpty() bool {
	return len(m.Uses)+len(m.Agents)+len(m.Extends)+len(m.Off)+len(m.Settings.Members()) == 0
}

// Top holds the texts above the first table. Each is "" if it is not given.
type Top struct {
	Requires         string
	InstallHint      string
	WithoutSentinela string
}

// TopKey is one of the fields of [Top].
type TopKey struct {
	Name  string
	Value *string
	since int
}

// Keys lists the fields by their names in the manifest.
func (t *Top) Keys() []TopKey {
	return []TopKey{
		{"requires", &t.Requires, Format2},
		{"install_hint", &t.InstallHint, Format1},
		{"without_sentinela", &t.WithoutSentinela, Format2},
	}
}

// Error is a fault at an offset in the manifest's text.
type Error = tomledit.Error

func faultAt(value *tree.Value, err error) error {
	if err == nil {
		return nil
	}
	return &Error{Offset: value.Offset, Err: err}
}

// Parse reads a scope's own manifest, for the given version of sentinela. Whether a use's options fit together
// shows only once the layers are joined.
func Parse(text, running string) (Manifest, error) { return parse("", text, running, Format1) }

// ParseLayer reads a manifest that another extends. That is new in format 2, so it need not name its version.
func ParseLayer(name, text, running string) (Manifest, error) {
	return parse(name, text, running, Format2)
}

func parse(layer, text, running string, defaultVersion int) (Manifest, error) {
	if len(text) > MaxSize {
		return Manifest{}, &Error{Err: fmt.Errorf("too large: the limit is %d MiB", MaxSize>>20)}
	}
	document, err := tomledit.Parse(layer, text)
	if err != nil {
		return Manifest{}, err
	}

	// A newer manifest may hold anything, so what it needs is the first thing to report.
	r := reader{document: document, Manifest: Manifest{root: document.Root}}
	r.Version, err = readVersions(document.Root, running, defaultVersion)
	if err != nil {
		return Manifest{}, err
	}
	if r.Version == Format1 && len(text) > maxFormat1Size {
		return Manifest{}, &Error{Err: fmt.Errorf("too large: the limit is %d MiB in version 1", maxFormat1Size>>20)}
	}

	for _, member := range document.Root.Members() {
		if err := r.read(member); err != nil {
			return Manifest{}, err
		}
	}
	slices.SortStableFunc(r.Uses, func(a, b recipes.Use) int { return r.Offset(a, nil) - r.Offset(b, nil) })
	return r.Manifest, nil
}

type reader struct {
	Manifest
	document *tomledit.Document
}

func (r *reader) read(member *tree.Value) error {
	for _, key := range r.Keys() {
		if key.Name == member.Key {
			return faultAt(member, r.readTop(key, member))
		}
	}

	var read func(*tree.Value) error
	switch member.Key {
	case versionKey:
		return nil
	case recipesKey, rulesKey:
		return r.readUses(member)
	case AgentsKey:
		read = r.readAgents
	case ExtendsKey:
		read = r.readExtends
	case OffKey:
		read = r.readOff
	case TolerateKey:
		read = r.readTolerate
	case SettingsKey:
		read = r.readSettings
	default:
		return faultAt(member, unknownKey(member.Key))
	}

	if err := Needs(Format2, r.Version, member.Key); err != nil {
		return faultAt(member, err)
	}
	return read(member)
}

// topNames lists the keys that stand above the first table.
func topNames() []string {
	names := []string{versionKey, AgentsKey, ExtendsKey, OffKey, TolerateKey}
	for _, key := range new(Top).Keys() {
		names = append(names, key.Name)
	}
	return names
}

func unknownKey(name string) error {
	if isSetting(name) {
		return fmt.Errorf("%s is a key of the client's; put it under [settings]", name)
	}
	return recipes.Unknown("key", name, append(topNames(), SettingsKey, recipesKey, rulesKey))
}

func misplaced(name string) error {
	return fmt.Errorf("%s belongs at the top of the file, above the first table", name)
}

func (r *reader) readTop(key TopKey, value *tree.Value) error {
	if err := Needs(key.since, r.Version, key.Name); err != nil {
		return err
	}
	if !value.Is(tree.String) {
		return errors.New(key.Name + " must be a string")
	}

	*key.Value = value.Text
	if key.Value == &r.WithoutSentinela && value.Text != Block && value.Text != Warn {
		return recipes.Unknown("value of without_sentinela", value.Text, []string{Block, Warn})
	}
	return nil
}

// Needs refuses something that is newer than a manifest's version.
func Needs(since, version int, what string) error {
	if since <= version {
		return nil
	}
	return fmt.Errorf("%s needs a version %d manifest, and this one is version %d; run: sentinela migrate",
		what, since, version)
}

// items returns the items of a list, or else the one value that is written in its place.
func items(value *tree.Value) []*tree.Value {
	if value == nil || value.Is(tree.List) {
		return value.Items()
	}
	return []*tree.Value{value}
}
