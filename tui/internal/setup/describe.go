package setup

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/generator"
	"sentinela/generator/manifest/layers"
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
		{"Hooks", instanceLines(d.State.Running(), plan.Instances)},
		{"Choices", d.choiceLines()},
		{"Fixes", d.fixLines()},
		{"Summary", summaryLines(plan.Plan)},
		{"Files", fileLines(plan.Plan)},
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
		if found, wasOn := layers.Find(before, instance.ID()); wasOn {
			line.Mark = Changed
			old = found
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
		if !layers.Has(after, instance.ID()) {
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
// marked. Of the others, it leaves out those that only name the hooks again.
func summaryLines(plan *generator.Plan) (lines []Line) {
	for _, line := range plan.Summary() {
		switch {
		case line.NeedsReview:
			lines = append(lines, Line{Mark: Warning, Text: line.Text})
		case !strings.HasPrefix(line.Text, "Turns on ") && !strings.HasPrefix(line.Text, "Turns off "):
			lines = append(lines, Line{Mark: Changed, Text: line.Text})
		}
	}
	return lines
}

// fileLines describes the files that the plan creates, edits or deletes, and tells a new user what each is for.
func fileLines(plan *generator.Plan) (lines []Line) {
	purposes := map[string]string{
		plan.Manifest:     "Your choices, to read and edit",
		plan.Lock:         "Generated from it, for the hooks",
		plan.Settings:     "What Claude Code reads",
		plan.CodexHooks(): "The same hooks, for Codex",
	}
	for _, change := range plan.Changes {
		line := Line{Mark: Changed, Name: plan.Name(change.Path)}
		if change.Before == nil {
			line.Mark = Added
		}

		switch {
		case change.After == nil:
			line.Mark, line.Text = Removed, "Is deleted, since nothing is left in it"
		case change.Path == plan.Settings && change.Before != nil:
			line.Text = "Edited in place; the rest is untouched"
		case filepath.Base(change.Path) == "exclude":
			line.Text = "Keeps the local files out of git"
		case plan.IsPolicyFile(change.Path):
			line.Text = "Comes with your policy"
		default:
			line.Text = cmp.Or(purposes[change.Path], "Yours alone, and not to be committed")
		}
		lines = append(lines, line)
	}

	if plan.Installs && lacksHookProgram() {
		lines = append(lines, Line{Mark: Added, Name: "~/.sentinela/bin", Text: "The program that the hooks run"})
	}
	return lines
}
