package manifest

import (
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/mod/semver"

	"sentinela/generator/edit/tomledit"
	"sentinela/generator/edit/tree"
	"sentinela/templates"
)

// Starter returns the text of a new manifest.
func Starter(version int, top Top) string {
	lines := []string{templates.Fill("manifest", "version", strconv.Itoa(version))}
	for _, key := range top.Keys() {
		if *key.Value != "" {
			lines = append(lines, key.Name+" = "+tomledit.Literal(tree.NewString(*key.Value))+"\n")
		}
	}
	return strings.Join(lines, "")
}

// IsStarter reports whether a manifest holds nothing of the user's.
func IsStarter(text string) bool {
	text = strings.ReplaceAll(text, "\r", "")
	return text == Starter(Format1, Top{}) || text == Starter(Format2, Top{})
}

// Write returns the text of a new manifest.
func Write(m Manifest) (string, error) {
	e := Edit(Starter(m.Version, m.Top)).SetAgents(m.Agents)
	for _, source := range m.Extends {
		e.AddTo(ExtendsKey, source.Value())
	}
	for _, off := range m.Off {
		e.AddTo(OffKey, tree.NewString(off.Name))
	}
	e.AddTo(TolerateKey, tree.NewStrings(m.Tolerate...).Children...)

	start, err := e.AddSettings(m.Settings).Result()
	tables := []string{start}
	for _, use := range m.Uses {
		table, _ := Set("", use) // in an empty text nothing is in the way
		tables = append(tables, table)
	}
	return strings.Join(tables, ""), err
}

// Migrate makes a manifest of version 1 one of version 2, and leaves any other as it is.
func (e *Editor) Migrate() *Editor {
	return e.do(func(d *tomledit.Document) error {
		two := &tree.Value{Kind: tree.Integer, Text: strconv.Itoa(Format2)}
		switch version := d.Root.At(versionKey); {
		case version == nil: // a comment above the first table may be that table's
			return d.Prepend(versionKey + " = " + two.Text)
		case version.Is(tree.Integer) && version.Text == strconv.Itoa(Format1):
			return d.Set([]string{versionKey}, two, tomledit.Compact)
		}
		return nil
	})
}

// readVersions returns the manifest's version, and refuses one that needs a later sentinela than the running one.
func readVersions(root *tree.Value, running string, defaultVersion int) (int, error) {
	if required := root.At("requires"); required.Is(tree.String) {
		if err := checkRequired(required.Text, running); err != nil {
			return 0, faultAt(required, err)
		}
	}

	value := root.At(versionKey)
	if value == nil {
		return defaultVersion, nil
	}
	version := 0
	if value.Is(tree.Integer) {
		version, _ = strconv.Atoi(value.Text)
	}

	switch {
	case version > Format2:
		return 0, faultAt(value, fmt.Errorf("version %d is newer than this sentinela, which reads up to version %d; "+
			"upgrade sentinela", version, Format2))
	case version < Format1:
		return 0, faultAt(value, fmt.Errorf("write version = %d", Format2))
	}
	return version, nil
}

func checkRequired(required, running string) error {
	if !semver.IsValid(tag(required)) {
		return fmt.Errorf(`requires takes the oldest version that will do, such as "0.2.0"; %q is not one`, required)
	}
	if IsLater(required, running) {
		return fmt.Errorf("this manifest requires sentinela %s, and this is %s; upgrade sentinela", required, running)
	}
	return nil
}

// IsLater compares two versions of sentinela, of which "" is the earliest.
func IsLater(version, than string) bool { return semver.Compare(tag(version), tag(than)) > 0 }

func tag(version string) string { return "v" + strings.TrimPrefix(version, "v") }
