package setup

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/pretty"

	"sentinela/generator"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/secrets"
	"sentinela/internal/sys/textfile"
)

// Mark says what kind of change a [Line] is.
type Mark string

// The marks are the signs that the preview prints before each line.
const (
	Added   Mark = "+"
	Removed Mark = "-"
	Changed Mark = "~"
	Warning Mark = "!"
)

// Line is one change, in plain words.
type Line struct {
	Mark       Mark
	Name, Text string
	Details    []string
}

// Section is a titled group of changes, such as those to hooks or to files.
type Section struct {
	Title string
	Lines []Line
}

// Describe says what a plan will do. It reads the plan and not the ticks, so that it also shows the changes of a
// manifest that was edited but never applied.
func (d *Draft) Describe(plan *generator.Plan) []Section {
	var warnings []Line
	for _, warning := range slices.Concat(plan.Warnings, plan.Missing(), plan.Ignored()) {
		warnings = append(warnings, Line{Mark: Warning, Text: warning})
	}

	sections := []Section{
		{"Note", warnings},
		{"Fixes", d.fixLines()},
		{"Manifest", d.manifestLines()},
		{"Hooks", instanceLines(installedInstances(d.State), plan.Instances)},
		{"Settings", d.settingLines(plan)},
		{"Files", d.fileLines(plan)},
	}
	return slices.DeleteFunc(sections, func(s Section) bool { return len(s.Lines) == 0 })
}

// fixLines describes doctor's fixes, and names the hooks that start running because of them.
func (d *Draft) fixLines() (lines []Line) {
	if !d.willDo(Fix) {
		return nil
	}

	for _, f := range d.fixable() {
		problem, fix, _ := strings.Cut(f.Message, "\n")
		lines = append(lines, Line{Changed, fmt.Sprintf("line %d", f.Line), problem, []string{"fix: " + fix}})
	}
	for _, hook := range d.fix.Starting {
		lines = append(lines, Line{Mark: Added, Name: "starts running", Text: secrets.Redact(hook)})
	}
	return lines
}

// manifestLines describes the import and the presets that are added or removed.
func (d *Draft) manifestLines() (lines []Line) {
	for _, item := range d.Items {
		switch ticked := d.Ticked(item); {
		case ticked && item.Kind == Import:
			lines = append(lines, Line{Mark: Changed, Name: item.Name, Text: item.Summary})
		case item.Kind == Preset && ticked && !item.WasOn:
			lines = append(lines, Line{Mark: Added, Name: item.source, Text: item.Summary})
		case item.Kind == Preset && !ticked && item.WasOn:
			lines = append(lines, Line{Mark: Removed, Name: secrets.Redact(item.source), Text: "Is no longer extended"})
		}
	}
	return lines
}

// instanceLines describes the recipes and rules that are added, changed or removed. An added one lists the options that
// differ from their defaults.
func instanceLines(before, after []engine.Instance) (lines []Line) {
	for _, instance := range after {
		line := Line{Mark: Added, Name: instance.Name, Text: instance.Recipe.Summary}
		old := instance.Recipe.With(nil)
		if i := indexOfInstance(before, instance.ID()); i >= 0 {
			line.Mark = Changed
			old = before[i]
		}

		for _, option := range instance.Recipe.Options() {
			if values := instance.Value(option.Name); !slices.Equal(values, old.Value(option.Name)) {
				line.Details = append(line.Details, optionLine(option, values))
			}
		}
		if line.Mark == Added || line.Details != nil {
			lines = append(lines, line)
		}
	}

	for _, instance := range before {
		if indexOfInstance(after, instance.ID()) < 0 {
			lines = append(lines, Line{Mark: Removed, Name: instance.Name, Text: "Is turned off"})
		}
	}
	return lines
}

// optionLine returns "name: values", with any credentials hidden.
func optionLine(option engine.Option, values []string) string {
	if len(values) == 0 {
		return option.Name + ": none"
	}
	return option.Name + ": " + secrets.Redact(strings.Join(values, ", "))
}

// settingLines describes the changes to the settings, apart from sentinela's hook entries and doctor's fixes, which
// have sections of their own.
func (d *Draft) settingLines(plan *generator.Plan) (lines []Line) {
	before := d.State.Root
	if d.willDo(Fix) {
		before = settingsAfter(d.fix.Plan, before)
	}
	after := settingsAfter(plan, d.State.Root)

	for _, key := range keysOf(before, after) {
		if key != "hooks" {
			lines = append(lines, valueLines(key, before.Member(key), after.Member(key))...)
		}
	}
	return slices.Concat(lines, handlersOnlyIn(after, before, Added), handlersOnlyIn(before, after, Removed))
}

// handlersOnlyIn describes the hand-written hooks that root has and other lacks. A manifest's settings table can add
// and remove such hooks.
func handlersOnlyIn(root, other settings.Node, mark Mark) (lines []Line) {
	inOther := map[[2]string]bool{}
	for _, h := range settings.Handlers(other.Member("hooks")) {
		inOther[[2]string{h.Event.Key, displayValue(h.Node)}] = true
	}
	for _, h := range settings.Handlers(root.Member("hooks")) {
		if _, ours := generator.Recognise(h); !ours && !inOther[[2]string{h.Event.Key, displayValue(h.Node)}] {
			lines = append(lines, Line{Mark: mark, Name: "hooks." + h.Event.Key, Text: secrets.Redact(commandOf(h))})
		}
	}
	return lines
}

// settingsAfter returns the settings as a plan leaves them, or unchanged if the plan does not touch that file.
func settingsAfter(plan *generator.Plan, unchanged settings.Node) settings.Node {
	for _, change := range plan.Changes {
		if change.Path == plan.Settings {
			root, _ := settings.Parse(textfile.Decode(change.After))
			return root
		}
	}
	return unchanged
}

// keysOf returns the sorted keys that either of two objects has.
func keysOf(before, after settings.Node) (keys []string) {
	for _, member := range slices.Concat(before.Members(), after.Members()) {
		keys = append(keys, member.Key)
	}
	return slices.Compact(slices.Sorted(slices.Values(keys)))
}

// valueLines describes how one setting changes. It descends into objects, so that a line names a key such as "env.CI".
func valueLines(name string, before, after settings.Node) (lines []Line) {
	switch {
	case before.Raw == after.Raw:
		return nil

	case before.IsObject() || after.IsObject():
		for _, key := range keysOf(before, after) {
			lines = append(lines, valueLines(name+"."+key, before.Member(key), after.Member(key))...)
		}
		return lines

	case before.IsArray() || after.IsArray():
		if added := elementsOnlyIn(after, before); added != "" {
			lines = append(lines, Line{Mark: Added, Name: name, Text: added})
		}
		if removed := elementsOnlyIn(before, after); removed != "" {
			lines = append(lines, Line{Mark: Removed, Name: name, Text: removed})
		}
		return lines

	case !after.Exists():
		return []Line{{Mark: Removed, Name: name, Text: "Is taken out"}}
	}

	line := Line{Mark: Changed, Name: name, Text: displayValue(after)}
	if !before.Exists() {
		line.Mark = Added
	}
	if finding, secret := secrets.InValue(after.Key, after.Str); secret {
		line.Text = "(" + string(finding.Kind) + ")"
	}
	return []Line{line}
}

// elementsOnlyIn returns the elements that list has and other lacks, joined by commas.
func elementsOnlyIn(list, other settings.Node) string {
	inOther := map[string]bool{}
	for _, element := range other.Elements() {
		inOther[displayValue(element)] = true
	}

	var only []string
	for _, element := range list.Elements() {
		if text := displayValue(element); !inOther[text] {
			only = append(only, text)
		}
	}
	return secrets.Redact(strings.Join(only, ", "))
}

// displayValue returns a string's text, or the compact JSON of any other value.
func displayValue(value settings.Node) string {
	if value.Str != "" {
		return value.Str
	}
	return string(pretty.Ugly([]byte(value.Raw)))
}

// fileLines describes the files that the plan creates, edits or deletes.
func (d *Draft) fileLines(plan *generator.Plan) (lines []Line) {
	for _, change := range plan.Changes {
		line := Line{Mark: Changed, Name: plan.Name(change.Path), Text: d.purposeOf(change)}
		switch {
		case change.After == nil:
			line.Mark = Removed
			line.Text = "Is deleted, since nothing is left in it"
		case change.Before == nil:
			line.Mark = Added
		}
		lines = append(lines, line)
	}

	if plan.Installs && lacksHookProgram() {
		lines = append(lines, Line{Mark: Added, Name: "~/.sentinela/bin", Text: "The program that the hooks run"})
	}
	return lines
}

// purposeOf tells a new user what a changed file is for.
func (d *Draft) purposeOf(change generator.Change) string {
	switch change.Path {
	case d.State.Manifest:
		return "Your choices, to read and edit"
	case d.State.Lock:
		return "The same, resolved for the hooks"
	case d.State.Settings:
		if change.Before != nil {
			return "Edited in place; the rest is untouched"
		}
		return "What Claude Code reads"
	}

	if filepath.Base(change.Path) == "exclude" {
		return "Keeps the local files out of git"
	}
	return "The same hooks, for another agent"
}
