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

// opening shows what was found, and offers the upkeep of the user's files.
type opening struct{ scroller }

// upkeep lists the items that have a key here, which is their name's first letter.
func upkeep(draft *setup.Draft) (items []*setup.Item) {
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

	for _, item := range upkeep(w.draft) {
		if key.String() == item.Name[:1] {
			w.toggle(item)
		}
	}
	o.scroll(key.String())
}

func (o *opening) view(w *wizard, area size) page {
	p := page{step: foundStep, keys: []hint{{"enter", "choose hooks"}}}
	for _, item := range upkeep(w.draft) {
		p.keys = append(p.keys, hint{item.Name[:1], item.Name})
	}
	p.keys = append(p.keys, hint{"s", "scope"}, hint{"q", "quit"})

	main, side := split(area, 0)
	facts := overview(w.draft, main.width)
	panes := findingsPane(w.draft, side.width)
	next := whatNext(w.draft, side.width)
	hooks := hooksPane(w.draft, main.width)

	if area.isWide() {
		facts = slices.Concat(facts, []string{""}, hooks)
		panes = append(panes, next...)
		p.lines = join(size{area.width, max(len(facts), len(panes))}, facts, panes)
	} else {
		p.lines = slices.Concat(facts, []string{""}, panes)
		for _, extra := range [][]string{hooks, next} { // neither is worth scrolling for
			if len(p.lines)+len(extra) <= area.height {
				p.lines = append(p.lines, extra...)
			}
		}
	}
	p.lines = o.window(p.lines, area.height)

	p.position = o.position()
	if p.position != "" {
		p.keys = append(p.keys, hint{"↑↓", "scroll"})
	}
	return p
}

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
		lines = append(lines, hang(fit("  "+faint().Render(fact.Name), labelWidth), values)...)
	}

	health := green()
	if len(draft.Findings) > 0 {
		health = severityStyle(draft.Findings[0]).Bold(true)
	}
	lines = append(lines, fit("  "+faint().Render("Doctor"), labelWidth)+health.Render(draft.Diagnosis()))

	for i, item := range upkeep(draft) {
		if i == 0 {
			lines = append(lines, "")
		}
		label := "  " + tickBox(draft.Ticked(item)) + " " + accent().Bold(true).Render(item.Name[:1]) + item.Name[1:]
		lines = append(lines, fit(label, labelWidth)+item.Summary)
	}
	return lines
}

func findingsPane(draft *setup.Draft, paneWidth int) (lines []string) {
	if len(draft.Findings) == 0 {
		return nil
	}

	width := paneWidth - paneMargin
	for i, f := range draft.Findings {
		if i > 0 {
			lines = append(lines, "")
		}

		place := fmt.Sprintf(" %s:%d", plain(f.File), f.Line)
		problem, fix, _ := strings.Cut(f.Message, "\n")
		lines = append(lines, severityStyle(f).Bold(true).Render(f.Severity)+place+" "+faint().Render(f.Code))
		lines = append(lines, hang("  ", wrap(normal(), problem, width-2))...)
		lines = append(lines, hang("  ", wrap(cyan(), "fix: "+fix, width-2))...)
	}
	return pane("Doctor's findings", lines, size{paneWidth, len(lines) + 2})
}

func hooksPane(draft *setup.Draft, paneWidth int) (lines []string) {
	const eventWidth = 18

	for _, h := range draft.Hooks() {
		line := fit(plain(h.Event), eventWidth)
		if h.Faulty {
			line += red().Render("(error) ")
		}
		lines = append(lines, line+plain(h.Command))
	}

	if lines == nil {
		return nil
	}
	return pane("Your hooks, which stay", lines, size{paneWidth, len(lines) + 2})
}

func whatNext(draft *setup.Draft, paneWidth int) []string {
	var names []string
	for _, item := range draft.Items {
		if item.Kind == setup.Recipe && !item.Was && draft.Ticked(item) {
			names = append(names, "`"+item.Name+"`")
		}
	}

	text := "Tick what to add and untick what to remove."
	if names != nil {
		text = "These are ticked for you: " + strings.Join(names, ", ") + "."
	}

	width := paneWidth - paneMargin
	lines := prose(normal(), text, width)
	lines = append(lines, wrap(faint(), "Nothing is written until you have seen a preview.", width)...)
	return pane("Next", lines, size{paneWidth, len(lines) + 2})
}

func severityStyle(f doctor.Finding) lipgloss.Style {
	if f.Severity == doctor.Error {
		return red()
	}
	return accent()
}
