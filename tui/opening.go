package tui

import (
	"fmt"
	"slices"
	"strings"

	"sentinela/tui/internal/setup"
)

// opening is the first screen. It shows what was found in the project, and offers to fix and import the settings.
func (w *wizard) opening(area size) page {
	main, side := splitArea(area, 0)
	facts := append(overview(w.draft, main.width), "")
	findings := findingsPane(w.draft, side.width)
	next := nextStepPane(w.draft, side.width)
	hooks := hooksPane(w.draft, main.width)

	p := page{step: foundStep, keys: []binding{{"enter", "next", w.openList}}}
	if area.isWide() {
		left, right := slices.Concat(facts, hooks), slices.Concat(findings, next)
		p.lines = joinAreas(size{area.width, max(len(left), len(right))}, left, right)
	} else {
		p.lines = slices.Concat(facts, findings)
		// These two panes are shown only if they fit without scrolling.
		for _, extra := range [][]string{hooks, next} {
			if len(p.lines)+len(extra) <= area.height {
				p.lines = append(p.lines, extra...)
			}
		}
	}

	for _, item := range w.draft.Upkeep() {
		p.keys = append(p.keys, binding{item.Name[:1], item.Name, func() { w.toggle(item) }})
	}
	p.keys = append(p.keys, binding{"s", "scope", w.askScope}, binding{"q esc", "quit", w.cancel})
	if len(p.lines) > area.height {
		p.keys = append(p.keys, binding{"↑↓", "scroll", nil})
	}
	return p
}

// overview draws the project's facts, doctor's summary, and the tick boxes of the fix and import items, which the
// first letter of their names toggles.
func overview(draft *setup.Draft, width int) []string {
	const labelWidth = 18

	lines := []string{bold().Render("What is here now"), ""}
	for _, fact := range draft.Facts {
		var values []string
		for value := range strings.Lines(fact.Value) {
			values = append(values, breakLines(value, width-labelWidth)...)
		}
		if values == nil {
			values = []string{faint().Render(fact.None)}
		}
		lines = append(lines, hangingIndent(fitWidth("  "+faint().Render(fact.Name), labelWidth), values)...)
	}

	health := green()
	if len(draft.Findings) > 0 {
		health = styleOf(draft.Findings[0].Severity).Bold(true)
	}
	lines = append(lines, fitWidth("  "+faint().Render("Health"), labelWidth)+health.Render(draft.Diagnosis()))

	for i, item := range draft.Upkeep() {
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
	width := paneWidth - paneMargin
	for i, f := range draft.Findings {
		if i > 0 {
			lines = append(lines, "")
		}

		place := fmt.Sprintf(" %s:%d", printable(f.File), f.Line)
		problem, fix, _ := strings.Cut(f.Message, "\n")
		lines = append(lines, styleOf(f.Severity).Bold(true).Render(f.Severity)+place+" "+faint().Render(f.Code))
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
		lines = append(lines, line+printable(h.Command))
	}
	return pane("Your own hooks", lines, size{paneWidth, len(lines) + 2})
}

// nextStepPane says what the next screen is for, and names the items that start ticked.
func nextStepPane(draft *setup.Draft, paneWidth int) []string {
	var names []string
	for _, item := range draft.Chosen(false) {
		if !item.IsPart && !item.WasOn {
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
