package setup

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/pretty"

	"sentinela/generator"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/secrets"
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

// WarningsTitle is the title of the last section, if the plan has warnings.
const WarningsTitle = "Warnings"

// Describe says what a plan will do. It reads the plan and not the ticks, so that it also shows the changes of a
// manifest that was edited but never applied.
func (d *Draft) Describe(plan *Plans) []Section {
	var warnings []Line
	for _, warning := range slices.Concat(plan.Warnings, plan.Missing(), plan.Ignored()) {
		warnings = append(warnings, Line{Mark: Warning, Text: warning})
	}

	sections := []Section{
		{"Hooks", instanceLines(installedInstances(d.State), plan.Instances)},
		{"Choices", d.choiceLines()},
		{"Fixes", d.fixLines()},
		{"Summary", summaryLines(plan.Plan)},
		{"Files", d.fileLines(plan.Plan)},
		{WarningsTitle, warnings},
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

// choiceLines describes the ticks that change something other than a hook or this scope's settings.
func (d *Draft) choiceLines() (lines []Line) {
	for _, item := range d.Items {
		isListed := item.personal || slices.Contains([]Kind{Preset, Swap, Agent, Bootstrap, Import}, item.Kind)
		line := Line{Mark: Added, Name: secrets.Redact(cmp.Or(item.source, item.Name)), Text: item.Summary}
		switch {
		case !isListed || d.Ticked(item) == item.WasOn:
			continue
		case item.WasOn:
			line.Mark, line.Text = Removed, "Is taken out"
		case item.Kind == Tidy, item.Kind == Swap:
			line.Mark = Removed
		}
		lines = append(lines, line)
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

// summaryLines returns the generator's summary of the plan. The lines that a reviewer should read come first, and are
// marked.
func summaryLines(plan *generator.Plan) (lines []Line) {
	for _, line := range plan.Summary() {
		mark := Changed
		if line.NeedsReview {
			mark = Warning
		}
		lines = append(lines, Line{Mark: mark, Text: line.Text})
	}
	return lines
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
		return "Generated from it, for the hooks"
	case d.State.Settings:
		if change.Before != nil {
			return "Edited in place; the rest is untouched"
		}
		return "What Claude Code reads"
	}

	switch {
	case filepath.Base(change.Path) == "exclude":
		return "Keeps the local files out of git"
	case change.Path == d.State.CodexHooks():
		return "The same hooks, for Codex"
	case d.State.IsPolicyFile(change.Path):
		return "Comes with your policy"
	}
	return "Yours alone, and not to be committed"
}
