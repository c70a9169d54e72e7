package lockfile

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"sentinela/generator/edit/tree"
	"sentinela/generator/ownership"
	"sentinela/internal/client/settings"
	"sentinela/internal/lock"
)

// Each table and list has a section of its own, so that branches which change different ones merge:
//
//	[settings.env]
//	added CI = "1"
//
//	[settings.permissions.deny from preset:safe]
//	found = "Read(.env)"
const (
	settingsSection = "settings"
	layerSeparator  = " from "

	replacedSection = "replaced"
	wasVerb         = "was"
	wasTextVerb     = "was-text" // It is for a value on several lines, whose text is kept in a string.
)

// ledgerSections returns a section for each table or list that has records, and then one for the replaced values.
func ledgerSections(ledger ownership.Ledger) (sections []lock.Section) {
	positions := map[string]int{}
	for _, record := range ledger.Records {
		name, field := recordField(record)
		if _, started := positions[name]; !started {
			positions[name] = len(sections)
			sections = append(sections, lock.Section{Name: name})
		}
		section := &sections[positions[name]]
		section.Fields = append(section.Fields, field)
	}

	replaced := lock.Section{Name: replacedSection}
	for _, key := range slices.Sorted(maps.Keys(ledger.Replaced)) {
		raw := ledger.Replaced[key]
		field := lock.Field{Key: wasVerb + " " + key, JSON: raw}
		if raw == ownership.Withheld {
			field = lock.Field{Key: ownership.Withheld + " " + key, JSON: "true"}
		} else if key == ownership.WholeFile || strings.ContainsAny(raw, "\r\n") {
			field = textField(wasTextVerb+" "+key, raw)
		}
		replaced.Fields = append(replaced.Fields, field)
	}
	if replaced.Fields != nil {
		sections = append(sections, replaced)
	}
	return sections
}

// recordField returns a record's line, and the name of the section that the line goes in.
func recordField(record ownership.Record) (section string, field lock.Field) {
	field = lock.Field{Key: string(record.Origin), JSON: record.Value.JSON()}
	path, _ := tree.Split(record.Key)
	if last := len(path) - 1; !record.IsItem() {
		field.Key += " " + tree.Join("", path[last])
		path = path[:last]
	}

	section = tree.Join(settingsSection, path...)
	if record.Value.Layer != "" {
		section += layerSeparator + record.Value.Layer
	}
	return section, field
}

// decodeLedger is the reverse of [ledgerSections].
func decodeLedger(sections []lock.Section) ownership.Ledger {
	ledger := ownership.Ledger{Replaced: map[string]string{}}
	for _, section := range sections {
		key, layer, _ := strings.Cut(section.Name, layerSeparator)
		path, err := tree.Split(key)
		for _, field := range section.Fields {
			if section.Name == replacedSection {
				readReplaced(ledger.Replaced, field)
			} else if err == nil && path[0] == settingsSection {
				ledger.Records = appendRecord(ledger.Records, path[1:], layer, field)
			}
		}
	}

	// Equal items of a list are numbered, which gives them different IDs.
	repeats := map[tree.ID]int{}
	for i, record := range ledger.Records {
		if record.IsItem() {
			ledger.Records[i].Item.Repeat = repeats[record.ID]
			repeats[record.ID]++
		}
	}
	return ledger
}

// appendRecord appends the record that a line of the section for path stands for. It skips a line that it cannot read.
func appendRecord(records []ownership.Record, path []string, layer string, field lock.Field) []ownership.Record {
	verb, name, isValue := strings.Cut(field.Key, " ")
	if isValue {
		last, err := tree.Split(name)
		if err != nil {
			return records
		}
		path = slices.Concat(path, last)
	}

	origin := ownership.Origin(verb)
	origins := []ownership.Origin{ownership.Added, ownership.Found, ownership.Imported}
	if len(path) == 0 || !slices.Contains(origins, origin) {
		return records
	}

	leaf := tree.Leaf{ID: tree.ID{Key: tree.Join("", path...)}, Value: tree.ParseJSON(field.JSON)}
	leaf.Value.Layer = layer
	if !isValue {
		leaf.Item = tree.ItemIDs([]*tree.Value{leaf.Value})[0]
	}
	return append(records, ownership.Record{Leaf: leaf, Origin: origin})
}

// readReplaced reads one line of the section [replaced]. It skips a text that would break the settings if it were put
// back.
func readReplaced(replaced map[string]string, field lock.Field) {
	verb, key, _ := strings.Cut(field.Key, " ")
	raw := field.JSON
	if verb == wasTextVerb {
		raw = tree.ParseJSON(raw).Text
	}

	valid := json.Valid([]byte(raw))
	if key == ownership.WholeFile {
		root, faults := settings.Parse(raw)
		valid = len(faults)+len(root.Children()) == 0
	}
	if valid && (verb == wasVerb || verb == wasTextVerb) {
		replaced[key] = raw
	} else if verb == ownership.Withheld && key != ownership.WholeFile {
		replaced[key] = ownership.Withheld
	}
}
