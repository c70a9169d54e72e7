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
	"slices"

	"sentinela/generator/edit/jsonedit"
	"sentinela/generator/edit/tree"
	"sentinela/generator/manifest"
	"sentinela/generator/manifest/layers"
	"sentinela/generator/ownership"
	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/lock"
)

// inheritedKey is a key in [apply]. It names a top-level value that comes from a layer, and not from the own manifest.
const inheritedKey = "inherited"

// Contents is what a lock holds.
type Contents struct {
	Instances  []engine.Instance
	Provenance map[string]layers.Provenance
	// Unknown names the recipes and options that this version does not have.
	Unknown []string

	// Own is the manifest that the lock was made from.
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

	own := map[string]engine.Values{}
	for _, instance := range joined.Own().Instances {
		own[instance.ID()] = instance.Values
	}
	for _, instance := range joined.Instances {
		section := instanceSection(instance, joined.Provenance[instance.ID()], own[instance.ID()])
		if joined.IsRequired(instance.ID()) {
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
	for _, agent := range own.Agents {
		fields = append(fields, textField(manifest.AgentsKey, string(agent)))
	}
	for _, source := range own.Extends {
		fields = append(fields, lock.Field{Key: manifest.ExtendsKey, JSON: source.Public().Value().JSON()})
	}
	for _, off := range own.Off {
		fields = append(fields, textField(manifest.OffKey, off.Name))
	}
	for _, item := range own.Required {
		fields = append(fields, textField(manifest.RequiredKey, item.Name))
	}
	for _, item := range own.Files {
		fields = append(fields, textField(manifest.FilesKey, item.Name))
	}
	for _, name := range own.Tolerate {
		fields = append(fields, textField(manifest.TolerateKey, name))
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
		Provenance: map[string]layers.Provenance{},
		Ledger:     decodeLedger(file.Sections),
		Pins:       decodePins(file.Sections),
	}
	for _, key := range c.Own.Keys() {
		*key.Value = file.Top.Get(key.Name).String()
	}

	for _, section := range file.Sections {
		if section.IsCheck() {
			c.readInstance(section)
		} else if section.Name == lock.ApplySection {
			c.readLists(section)
		}
	}

	var own []tree.Leaf
	for _, record := range c.Ledger.Records {
		if record.Value.Layer == layers.Own {
			own = append(own, record.Leaf)
		}
	}
	c.Own.Settings = tree.FromLeaves(own)
	return c
}

// readLists is the reverse of [listsSection].
func (c *Contents) readLists(section lock.Section) {
	for _, field := range section.Fields {
		var err error
		switch value := tree.ParseJSON(field.JSON); field.Key {
		case manifest.AgentsKey:
			var agent hook.Client
			agent, err = manifest.ParseAgent(value.Text)
			c.Own.Agents = append(c.Own.Agents, agent)
		case manifest.ExtendsKey:
			var source manifest.Source
			source, err = manifest.SourceOf(value)
			c.Own.Extends = append(c.Own.Extends, source)
		case manifest.OffKey:
			var off manifest.Off
			off, err = manifest.ParseOff(value.Text)
			c.Own.Off = append(c.Own.Off, off)
		case manifest.RequiredKey:
			c.Own.Required = append(c.Own.Required, manifest.Item{Name: value.Text})
		case manifest.FilesKey:
			c.Own.Files = append(c.Own.Files, manifest.Item{Name: value.Text})
		case manifest.TolerateKey:
			c.Own.Tolerate = append(c.Own.Tolerate, value.Text)
		case inheritedKey:
			for _, key := range c.Own.Keys() {
				if key.Name == value.Text {
					*key.Value = ""
				}
			}
		}

		if err != nil {
			c.Unknown = append(c.Unknown, field.Key+" = "+field.JSON)
		}
	}
}

// Union adds what another copy of the lock knows of ownership and pins.
func (c Contents) Union(other Contents) Contents {
	c.Ledger = c.Ledger.Union(other.Ledger)
	for id, origin := range other.Provenance {
		if _, known := c.Provenance[id]; !known {
			c.Provenance[id] = origin
		}
	}

	for name, pin := range other.Pins {
		own := c.Pins[name] // It is zero if this copy has no such pin.
		couldBeSame := own.Commit == "" || own.Commit == pin.Commit
		if len(own.Files) == 0 && couldBeSame {
			c.Pins[name] = pin
		}
	}
	return c
}
