package tui

import (
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"

	"sentinela/generator/doctor"
	"sentinela/tui/internal/setup"
)

// opening is the first screen. It shows what was found in the project, and offers to fix and import the settings.
type opening struct{ scroller }

// maintenanceItems returns the fix and import items, where the draft offers them. On the opening screen, the first
// letter of an item's name toggles it.
func maintenanceItems(draft *setup.Draft) (items []*setup.Item) {
	for _, kind := range []setup.Kind{setup.Fix, setup.Import} {
		if item := draft.Find(kind); item != nil {
			items = append(items, item)
		}
	}
	return items
}

func (o *opening) press(w *wizard, key tea.KeyMsg) {
	switch key.String() {
	case "enter":
		w.open(&list{})
	case "s":
		w.open(newForm(w.draft.ScopeForm()))
	case "esc", "q":
		w.cancel()
	}

	for _, item := range maintenanceItems(w.draft) {
		if key.String() == item.Name[:1] {
			w.toggle(item)
		}
	}
	o.scroll(key.String())
}

func (o *opening) view(w *wizard, area size) page {
	p := page{step: foundStep, keys: []keyHint{{"enter", "next"}}}
	for _, item := range maintenanceItems(w.draft) {
		p.keys = append(p.keys, keyHint{item.Name[:1], item.Name})
	}
	p.keys = append(p.keys, keyHint{"s", "scope"}, keyHint{"q", "quit"})

	main, side := splitArea(area, 0)
	facts := overview(w.draft, main.width)
	panes := findingsPane(w.draft, side.width)
	next := nextStepPane(w.draft, side.width)
	hooks := hooksPane(w.draft, main.width)

	if area.isWide() {
		facts = slices.Concat(facts, []string{""}, hooks)
		panes = append(panes, next...)
		p.lines = joinAreas(size{area.width, max(len(facts), len(panes))}, facts, panes)
	} else {
		p.lines = slices.Concat(facts, []string{""}, panes)
		// These two panes are shown only if they fit without scrolling.
		for _, extra := range [][]string{hooks, next} {
			if len(p.lines)+len(extra) <= area.height {
				p.lines = append(p.lines, extra...)
			}
		}
	}
	p.lines = o.window(p.lines, area.height)

	p.position = o.position()
	if p.position != "" {
		p.keys = append(p.keys, keyHint{"↑↓", "scroll"})
	}
	return p
}

// overview draws the project's facts, doctor's summary, and the tick boxes of the maintenance items.
func overview(draft *setup.Draft, width int) []string {
	const labelWidth = 18

	lines := []string{bold().Render("What is here now"), ""}
	for _, fact := range draft.Facts() {
		var values []string
		for _, value := range fact.Values {
			values = append(values, wrap(normal(), value, width-labelWidth)...)
		}
		if values == nil {
			values = []string{faint().Render(fact.None)}
		}
		lines = append(lines, hangingIndent(fitWidth("  "+faint().Render(fact.Name), labelWidth), values)...)
	}

	health := green()
	if len(draft.Findings) > 0 {
		health = severityStyle(draft.Findings[0]).Bold(true)
	}
	lines = append(lines, fitWidth("  "+faint().Render("Health"), labelWidth)+health.Render(draft.Diagnosis()))

	for i, item := range maintenanceItems(draft) {
		if i == 0 {
			lines = append(lines, "")
		}
		label := "  " + tickBox(draft.Ticked(item)) + " " + accent().Bold(true).Render(item.Name[:1]) + item.Name[1:]
		lines = append(lines, fitWidth(label, labelWidth)+item.Summary)
	}
	return lines
}

// findingsPane draws doctor's findings, each with its fix, or nothing if there are none.
func findingsPane(draft *setup.Draft, paneWidth int) (lines []string) {
	if len(draft.Findings) == 0 {
		return nil
	}

	width := paneWidth - paneMargin
	for i, f := range draft.Findings {
		if i > 0 {
			lines = append(lines, "")
		}

		place := fmt.Sprintf(" %s:%d", printable(f.File), f.Line)
		problem, fix, _ := strings.Cut(f.Message, "\n")
		lines = append(lines, severityStyle(f).Bold(true).Render(f.Severity)+place+" "+faint().Render(f.Code))
		lines = append(lines, hangingIndent("  ", wrap(normal(), problem, width-2))...)
		lines = append(lines, hangingIndent("  ", wrap(cyan(), "fix: "+fix, width-2))...)
	}
	return pane("Faults that sentinela doctor found", lines, size{paneWidth, len(lines) + 2})
}

// hooksPane draws the hooks that sentinela does not manage, or nothing if there are none.
func hooksPane(draft *setup.Draft, paneWidth int) (lines []string) {
	const eventWidth = 18

	for _, h := range draft.Hooks {
		line := fitWidth(printable(string(h.Event)), eventWidth)
		if len(h.Errors) > 0 {
			line += red().Render("(error) ")
		}
		lines = append(lines, line+printable(h.ShortCommand()))
	}

	if lines == nil {
		return nil
	}
	return pane("Your own hooks", lines, size{paneWidth, len(lines) + 2})
}

// nextStepPane says what the next screen is for, and names the items that start ticked.
func nextStepPane(draft *setup.Draft, paneWidth int) []string {
	var names []string
	for _, item := range draft.Listed(false) {
		if !item.IsPart && !item.WasOn && draft.Ticked(item) {
			names = append(names, "`"+item.Label()+"`")
		}
	}

	text := "Tick what to add and untick what to remove."
	if names != nil {
		text = "These are ticked for you: " + strings.Join(names, ", ") + "."
	}

	width := paneWidth - paneMargin
	lines := wrapWithCode(normal(), text, width)
	lines = append(lines, wrap(faint(), "Nothing is written until you have seen a preview.", width)...)
	return pane("Next", lines, size{paneWidth, len(lines) + 2})
}

func severityStyle(f doctor.Finding) lipgloss.Style {
	if f.Severity == doctor.Error {
		return red()
	}
	return accent()
}
