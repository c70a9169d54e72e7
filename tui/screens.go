package tui

import (
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/huh"
	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"

	"sentinela/generator"
	"sentinela/recipes"
)

func (w *wizard) fields() (fields []huh.Field) {
	switch w.step {
	case scopeStep:
		return []huh.Field{w.scopeField()}
	case recipesStep:
		w.list = huh.NewMultiSelect[*choice]().Filterable(false)
		w.fillList(nil)
		return []huh.Field{w.list}
	case optionsStep:
		for _, a := range w.configurable()[w.page].answers {
			fields = append(fields, a.field())
		}
	case confirmStep:
		w.write = true
		return []huh.Field{huh.NewConfirm().Title("Write these changes?").Description(w.summary()).
			Affirmative("Write").Negative("Cancel").WithButtonAlignment(lipgloss.Left).Value(&w.write)}
	case previewStep:
	}
	return fields
}

func (w *wizard) scopeField() huh.Field {
	var options []huh.Option[generator.Scope]
	for i, scope := range generator.Scopes() {
		target, _ := generator.Locate(w.dir, scope) // load reports what is wrong
		purpose := []string{"shared with your team", "only you, in this project", "only you, in every project"}[i]
		options = append(options, huh.NewOption(fmt.Sprintf("%-9s%-29s%s", scope, purpose, plain(target.Name(target.Settings))), scope))
	}
	return huh.NewSelect[generator.Scope]().Options(options...).Value(&w.scope)
}

// fillList fits the rows to the width, since a row that wraps would break the list's scrolling.
func (w *wizard) fillList(hovered *choice) {
	var options []huh.Option[*choice]
	for _, c := range w.choices {
		mark := " "
		if c.why != "" {
			mark = "*"
		}
		row := fmt.Sprintf("%-13s%s %-17s%s", plain(c.Name), mark, c.Events()[0], c.Recipe.Summary)
		options = append(options, huh.NewOption(ansi.Truncate(row, max(w.width-7, 10), "…"), c))
	}
	// Options before Value, and the cursor from the top: else a ticked row hides those above it.
	w.list.Value(new([]*choice)).Options(options...).Value(&w.ticked)
	w.list.WithKeyMap(keys())
	w.list.Update(tea.KeyMsg{Type: tea.KeyHome})
	for range max(slices.Index(w.choices, hovered), 0) {
		w.list.Update(tea.KeyMsg{Type: tea.KeyDown})
	}
}

func (w *wizard) hoverNote() string {
	c, found := w.list.Hovered()
	switch {
	case !found:
		return ""
	case c.on && !slices.Contains(w.ticked, c):
		return red().Render(plain(c.Name) + " is on now, and will be removed")
	case c.why != "":
		return accent().Render("* suggested: " + plain(c.why))
	case slices.ContainsFunc(w.choices, func(c *choice) bool { return c.why != "" }):
		return faint().Render("* suggested for this project")
	}
	return ""
}

func (a *answer) field() huh.Field {
	check := func(text string) error {
		if _, err := a.parse(text); err != nil {
			return fmt.Errorf("%s %w", a.Name, err)
		}
		return nil
	}
	switch help := strings.ReplaceAll(a.Help, "`", ""); {
	case a.Kind == recipes.Switch:
		return huh.NewConfirm().Title(a.Name).Description(help).WithButtonAlignment(lipgloss.Left).Value(&a.yes)
	case len(a.Choices) > 0:
		return huh.NewSelect[string]().Title(a.Name).Description(help).Options(huh.NewOptions(a.Choices...)...).Value(&a.text)
	case a.Kind == recipes.Commands:
		return huh.NewText().Title(a.Name).Description(help + "\nOne a line; ctrl+j starts another").Lines(3).CharLimit(0).
			ExternalEditor(false).Value(&a.text).Validate(check)
	case a.Kind == recipes.Names:
		return huh.NewInput().Title(a.Name).Description(help + " (commas between)").Value(&a.text).Validate(check)
	default:
		return huh.NewInput().Title(a.Name).Description(help).Value(&a.text).Validate(check)
	}
}

func (w *wizard) previewText() string {
	var out strings.Builder
	add := func(style lipgloss.Style, line string) {
		for part := range strings.SplitSeq(ansi.Hardwrap(plain(strings.TrimRight(line, "\r\n")), w.width, true), "\n") {
			out.WriteString(style.Render(part) + "\n")
		}
	}
	if w.planErr != nil {
		for line := range strings.Lines(ansi.Wordwrap(w.planErr.Error(), w.width, "")) {
			add(red(), line)
		}
		return out.String()
	}
	for _, warning := range w.plan.Warnings {
		for line := range strings.Lines(ansi.Wordwrap("warning: "+warning, w.width, "")) {
			add(bold(), line)
		}
	}
	if len(w.plan.Changes) == 0 {
		add(lipgloss.NewStyle(), "No file changes.")
	}
	for line := range strings.Lines(w.plan.Diff()) {
		add(diffStyle(line), line)
	}
	return strings.TrimSuffix(out.String(), "\n")
}

func (w *wizard) summary() string {
	var lines []string
	for _, change := range w.plan.Changes {
		verb := "change"
		if change.Before == nil {
			verb = "create"
		} else if change.After == nil {
			verb = "delete"
		}
		lines = append(lines, fmt.Sprintf("  %-8s%s", verb, plain(w.plan.Name(change.Path))))
	}
	if w.plan.Installs {
		lines = append(lines, "  install ~/.sentinela/bin")
	}
	return strings.Join(append(lines, "`sentinela undo` takes it back."), "\n")
}
