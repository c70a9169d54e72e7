// Package lock reads and writes sentinela.lock, the resolved manifest from which the hook runs.
//
// A lock is sections of "key = value" lines, and a value is JSON. Each recipe and rule is one section, in the
// manifest's order, so that two branches merge their locks wherever they merge their manifests. There is no checksum
// for the same reason: a last section, [end], shows that the file is whole.
package lock

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

// formatVersion is the format of the locks that this package reads and writes.
const formatVersion = 2

// ApplySection starts the part of a lock that only apply reads, and where the hook stops.
const ApplySection = "apply"

const (
	heading  = "# Written by sentinela. To change it, edit the manifest beside it and run: sentinela apply"
	lastLine = "[end]"

	// refuseKey starts the one kind of line whose value is not JSON: where sentinela is not installed, the entry cuts
	// these expressions out with sed and gives them to grep.
	refuseKey = "refuse"
	// refuseEnd is an alternative that never matches. It takes up the CR of a file that was checked out on Windows.
	refuseEnd = "|a^"
)

// File is a lock.
type File struct {
	Top      Section // what stands above the first section, less the version
	Sections []Section
}

// Section is one table. That of a recipe is named "recipes.NAME", and that of a rule "rules.NAME".
type Section struct {
	Name   string
	Fields []Field
	// FallbackPattern is a regular expression for the payloads that are refused where the section's guard cannot run.
	FallbackPattern string
}

// IsCheck reports whether the section is a recipe's or a rule's.
func (s Section) IsCheck() bool {
	return strings.HasPrefix(s.Name, "recipes.") || strings.HasPrefix(s.Name, "rules.")
}

// Field is a key and its value, which is JSON on one line.
type Field struct{ Key, JSON string }

// Get returns the value of a key.
func (s Section) Get(key string) gjson.Result {
	for _, field := range s.Fields {
		if field.Key == key {
			return gjson.Parse(field.JSON)
		}
	}
	return gjson.Result{}
}

// Values returns the elements of a list, the members of a table as "key=value", or else the one value, as text.
func (f Field) Values() []string {
	value := gjson.Parse(f.JSON)
	if value.Type != gjson.JSON {
		return []string{value.String()}
	}

	values := []string{}
	for key, element := range value.ForEach {
		if key.Type == gjson.String {
			values = append(values, key.Str+"="+element.String())
		} else {
			values = append(values, element.String())
		}
	}
	return values
}

// String returns the lock's text.
func (f File) String() string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s\nversion = %d\n", heading, formatVersion)
	f.Top.write(&out)
	for _, section := range f.Sections {
		out.WriteString("\n[" + section.Name + "]\n")
		section.write(&out)
	}
	out.WriteString("\n" + lastLine + "\n")
	return out.String()
}

func (s Section) write(out *strings.Builder) {
	for _, field := range s.Fields {
		out.WriteString(field.Key + " = " + field.JSON + "\n")
	}
	if s.FallbackPattern != "" {
		out.WriteString(refuseKey + " = " + s.FallbackPattern + refuseEnd + "\n")
	}
}

// FallbackPatterns returns the expressions that the entry would find in a lock's text, whole or damaged.
func FallbackPatterns(text string) (expressions []string) {
	for line := range strings.Lines(text) {
		if expression, found := strings.CutPrefix(line, refuseKey+" = "); found {
			expressions = append(expressions, strings.TrimSpace(expression))
		}
	}
	return expressions
}

// IsAnnotation reports whether a key of a recipe's or rule's section says something about it, and is no option.
func IsAnnotation(key string) bool { return strings.HasPrefix(key, "_") }
