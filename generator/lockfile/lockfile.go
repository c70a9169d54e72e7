// Package lockfile converts between the content of a lock and its sections. Package lock owns the syntax.
//
// A lock has two parts. The first has a section for each recipe and rule, with the layers already joined, and is all
// that the hook reads; [Checks] returns it. The second starts at the section [apply], and is only for the generator:
// the manifest's own lists, the ledger of which settings are sentinela's, and the pins of presets and git sources.
//
// [Encode] writes both parts. [Decode] reads them back, with enough detail to rebuild a manifest that was lost. Every
// value has a line of its own, so that git can merge the locks of two branches.
package lockfile

import (
	"maps"
	"slices"

	"sentinela/generator/edit/jsonedit"
	"sentinela/generator/edit/tree"
	"sentinela/generator/manifest"
	"sentinela/generator/manifest/layers"
	"sentinela/generator/ownership"
	"sentinela/internal/engine"
	"sentinela/internal/lock"
	"sentinela/internal/sys/lists"
)

// inheritedKey is a key in [apply]. It names a top-level value that comes from a layer, and not from the own manifest.
const inheritedKey = "inherited"

// Contents is what a lock holds.
type Contents struct {
	manifest.Top
	Instances  []engine.Instance
	Required   map[string]bool // The key is an instance's ID.
	Provenance map[string]layers.Provenance
	// Unknown names the recipes and options that this version does not have.
	Unknown []string

	// Own is the manifest that the lock was made from, except for its settings, which are in the ledger.
	Own    manifest.Manifest
	Ledger ownership.Ledger
	Pins   map[string]layers.Pin
}

// Checks returns the part of a lock that the hook reads.
func Checks(joined layers.Joined) (file lock.File) {
	for _, key := range joined.Keys() {
		if *key.Value != "" {
			file.Top.Fields = append(file.Top.Fields, lock.Field{Key: key.Name, JSON: key.Tree().JSON()})
		}
	}
	if slices.ContainsFunc(joined.Pins, func(pin layers.Pin) bool { return pin.Copies() != nil }) {
		file.Top.Fields = append(file.Top.Fields, lock.Field{Key: lock.FilesKey, JSON: "true"})
	}

	own := lists.Index(joined.Own().Instances, engine.Instance.ID)
	required := joined.Names(manifest.RequiredKey)
	for _, instance := range joined.Instances {
		section := instanceSection(instance, joined.Provenance[instance.ID()], own[instance.ID()].Values)
		if required[instance.ID()] {
			section.Fields = append(section.Fields, lock.Field{Key: lock.RequiredKey, JSON: "true"})
		}
		// The pattern is what an entry refuses by on a machine without sentinela, and with "warn" it refuses nothing.
		if joined.WithoutSentinela == manifest.Warn {
			section.FallbackPattern = ""
		}
		file.Sections = append(file.Sections, section)
	}
	return file
}

// Encode returns a whole lock.
func Encode(joined layers.Joined, ledger ownership.Ledger) lock.File {
	file := Checks(joined)
	lists := listsSection(joined)
	rest := slices.Concat(ledgerSections(ledger), pinSections(joined.Pins))
	if len(lists.Fields)+len(rest) > 0 {
		file.Sections = slices.Concat(file.Sections, []lock.Section{lists}, rest)
	}
	return file
}

func textField(key, text string) lock.Field { return lock.Field{Key: key, JSON: jsonedit.String(text)} }

// listsSection returns the section [apply], which holds the own manifest's top-level lists.
func listsSection(joined layers.Joined) lock.Section {
	own := joined.Own()
	var fields []lock.Field
	for _, key := range manifest.ListKeys() {
		for _, item := range own.Lists[key] {
			fields = append(fields, lock.Field{Key: key, JSON: item.JSON()})
		}
	}
	for i, key := range own.Keys() {
		if *key.Value != *joined.Keys()[i].Value {
			fields = append(fields, textField(inheritedKey, key.Name))
		}
	}
	return lock.Section{Name: lock.ApplySection, Fields: fields}
}

// Decode reads a lock, whole or salvaged. It skips what it cannot use, and names some of that in [Contents.Unknown].
func Decode(file lock.File) Contents {
	c := Contents{
		Required:   map[string]bool{},
		Provenance: map[string]layers.Provenance{},
		Own:        manifest.Manifest{Lists: map[string][]*tree.Value{}},
		Ledger:     decodeLedger(file.Sections),
		Pins:       decodePins(file.Sections),
	}
	for _, key := range c.Keys() {
		*key.Value = file.Top.Get(key.Name).String()
	}
	c.Own.Top = c.Top

	for _, section := range file.Sections {
		if section.IsCheck() {
			c.readInstance(section)
		} else if section.Name == lock.ApplySection {
			c.readLists(section)
		}
	}

	return c
}

// readLists is the reverse of [listsSection].
func (c *Contents) readLists(section lock.Section) {
	for _, field := range section.Fields {
		value := tree.ParseJSON(field.JSON)
		if slices.Contains(manifest.ListKeys(), field.Key) && c.Own.ReadItem(field.Key, value) != nil {
			c.Unknown = append(c.Unknown, field.Key+" = "+field.JSON)
		}
		for _, key := range c.Own.Keys() {
			if field.Key == inheritedKey && key.Name == value.Text {
				*key.Value = ""
			}
		}
	}
}

// Union adds what another copy of the lock knows of ownership and pins.
func (c Contents) Union(other Contents) Contents {
	c.Ledger = c.Ledger.Union(other.Ledger)
	known := c.Provenance
	c.Provenance = maps.Clone(other.Provenance)
	maps.Copy(c.Provenance, known)

	for name, pin := range other.Pins {
		own := c.Pins[name] // It is zero if this copy has no such pin.
		couldBeSame := own.Commit == "" || own.Commit == pin.Commit
		if len(own.Files) == 0 && couldBeSame {
			c.Pins[name] = pin
		}
	}
	return c
}
