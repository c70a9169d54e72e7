// Package lock reads and writes sentinela.lock, the resolved manifest from which the hook runs.
//
// A lock consists of sections of "key = value" lines, in which each value is JSON:
//
//	version = 2
//
//	[recipes.push-guard]
//	branches = ["main"]
//
//	[end]
//
// Each recipe and rule is one section, in the manifest's order, so that git can merge the locks of two branches
// whenever it can merge their manifests. For the same reason there is no checksum: the last section, [end], shows that
// the file is whole.
//
// [Parse] checks a lock strictly, [ParseTrusted] is the hook's quick path, and [Salvage] reads what is left of a
// damaged lock. A [Memory] keeps the last good copy outside the project, so that damage does not turn the guards off.
package lock

import (
	"fmt"
	"strings"

	"sentinela/internal/sys/lists"

	"github.com/tidwall/gjson"
)

// formatVersion is the format of the locks that this package reads and writes.
const formatVersion = 2

// ApplySection names the section that starts the part of a lock which only apply reads. The hook stops reading there.
const ApplySection = "apply"

// These keys are annotations, which a hook that does not know them passes over.
const (
	RequiredKey = "_required" // It marks a recipe or rule that nobody may skip.
	FilesKey    = "_files"    // It stands at the top of a lock whose layers bring files; see [PolicyDir].
)

const (
	heading  = "# Written by sentinela. To change it, edit the manifest beside it and run: sentinela apply"
	lastLine = "[end]"

	// refuseKey starts the line that holds a fallback pattern, the only value that is not JSON. On a machine without
	// sentinela, the entry gives these lines to grep.
	refuseKey = "refuse"
	// Each pattern stands between two alternatives that never match. The first takes in the key, so that the whole line
	// is a pattern too, and the second takes in the CR of a lock that was checked out with Windows line endings.
	refuseStart = "a^|"
	refuseEnd   = "|a^"
)

// File is a parsed lock.
type File struct {
	Top      Section // It holds the fields above the first section, except the version.
	Sections []Section
}

// Section is one table of a lock. A recipe's section is named "recipes.NAME", and a rule's "rules.NAME".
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

// Get returns the value of a key, or a result that does not exist if the section lacks the key.
func (s Section) Get(key string) gjson.Result {
	return gjson.Parse(lists.First(s.Fields, func(field Field) bool { return field.Key == key }).JSON)
}

// Values returns the field's value as text: the elements of a list, the members of a table as "key=value", or else the
// single value.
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
		out.WriteString(refuseKey + " = " + refuseStart + s.FallbackPattern + refuseEnd + "\n")
	}
}

// FallbackPatterns returns the patterns that an entry would find in a lock's text, whole or damaged.
func FallbackPatterns(text string) (expressions []string) {
	for line := range strings.Lines(text) {
		if expression, found := strings.CutPrefix(line, refuseKey+" = "); found {
			expressions = append(expressions, strings.TrimSpace(expression))
		}
	}
	return expressions
}

// IsAnnotation reports whether a key in a recipe's or rule's section is metadata, which starts with "_", and not an
// option.
func IsAnnotation(key string) bool { return strings.HasPrefix(key, "_") }
