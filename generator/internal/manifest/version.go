package manifest

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/mod/semver"

	"sentinela/recipes"
	"sentinela/templates"
)

// Starter returns the text of a new manifest.
func Starter(version int, top Top) string {
	text := templates.Fill("manifest", "version", strconv.Itoa(version))
	for _, key := range top.Keys() {
		if *key.Value != "" {
			text += key.Name + " = " + quote(*key.Value) + "\n"
		}
	}
	return text
}

// IsStarter reports whether a manifest holds nothing of the user's.
func IsStarter(text string) bool {
	text = strings.ReplaceAll(text, "\r", "")
	return text == Starter(Format1, Top{}) || text == Starter(Format2, Top{})
}

// Migrate returns a manifest of version 1 as one of version 2, and any other as it is.
func Migrate(text string) (string, error) {
	entries, err := scan(text)
	if err != nil {
		return text, err
	}

	if e, named := find(entries, "version"); named {
		if e.kind == unstable.Integer && e.values[0] == strconv.Itoa(Format1) {
			text = text[:e.from] + strconv.Itoa(Format2) + text[e.to:]
		}
		return text, nil
	}

	// A comment above the first table may be that table's, so the line goes above all, but for an editor's directive.
	at := len(text) - len(strings.TrimPrefix(text, "\uFEFF"))
	if first, _, found := strings.Cut(text[at:], "\n"); found && strings.HasPrefix(first, "#:schema") {
		at += len(first) + 1
	}
	return insertLine(text, at, "version = "+strconv.Itoa(Format2)), nil
}

func find(entries []entry, key string) (entry, bool) {
	for _, e := range entries {
		if len(e.path) == 1 && e.path[0] == key {
			return e, true
		}
	}
	return entry{}, false
}

// readVersions returns the manifest's version, and refuses one that needs a later sentinela than the running one.
func readVersions(entries []entry, running string) (int, error) {
	if e, named := find(entries, "requires"); named && e.kind == unstable.String {
		if err := checkRequired(e.values[0], running); err != nil {
			return 0, &Error{e.offset, err}
		}
	}

	e, named := find(entries, "version")
	if !named {
		return Format1, nil
	}
	version := 0
	if e.kind == unstable.Integer {
		version, _ = strconv.Atoi(e.values[0])
	}

	switch {
	case version > Format2:
		return 0, &Error{e.offset, fmt.Errorf("version %d is newer than this sentinela, which reads up to version %d; "+
			"upgrade sentinela", version, Format2)}
	case version < Format1:
		return 0, &Error{e.offset, fmt.Errorf("write version = %d", Format2)}
	}
	return version, nil
}

func checkRequired(required, running string) error {
	tag := func(version string) string { return "v" + strings.TrimPrefix(version, "v") }

	if !semver.IsValid(tag(required)) {
		return fmt.Errorf(`requires takes the oldest version that will do, such as "0.2.0"; %q is not one`, required)
	}
	if semver.Compare(tag(required), tag(running)) > 0 {
		return fmt.Errorf("this manifest requires sentinela %s, and this is %s; upgrade sentinela", required, running)
	}
	return nil
}

// Write returns the text of a new manifest that holds the uses.
func Write(version int, top Top, uses []recipes.Use) string {
	var text strings.Builder
	text.WriteString(Starter(version, top))
	for _, use := range uses {
		table, _ := Set("", use) // only an inline table can be in the way
		text.WriteString(table)
	}
	return text.String()
}
