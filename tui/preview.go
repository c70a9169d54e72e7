package tui

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"sentinela/internal/sys/text"
	"sentinela/tui/internal/setup"
)

// preview has the two screens that show a plan: in words, and as a diff. If the user confirms, the wizard returns that
// very plan, so what was previewed is what is written.
type preview struct {
	w        *wizard
	plan     *Plans
	sections []setup.Section
	diff     string
}

// openPreview makes the plan and shows it. A plan with nothing to do ends the wizard at once.
func (w *wizard) openPreview() {
	plan, err := w.draft.Plan()
	switch {
	case err != nil:
		w.open(func(area size) page { return w.failure(err, area) })
	case plan.IsEmpty():
		w.finish(plan, nil)
	default:
		w.open(preview{w, plan, w.draft.Describe(plan), plan.Diff()}.inWords)
	}
}

// failure shows the error, in place of the preview, when no plan can be made.
func (w *wizard) failure(err error, area size) page {
	lines := []string{red().Bold(true).Render("This cannot be written"), ""}
	for line := range strings.Lines(err.Error()) {
		lines = append(lines, hangingIndent("  ", breakLines(line, area.width-2))...)
	}

	keys := []binding{{"esc", "back", w.back}, {"enter q", "quit", func() { w.finish(nil, err) }}}
	return page{step: previewStep, lines: lines, keys: keys}
}

func (p preview) inWords(area size) page {
	var framed []string
	if area.isWide() && p.diff != "" {
		var side size
		area, side = splitArea(area, 0)
		framed = pane("The diff (d shows all of it)", diffLines(p.diff, 0), side)
	}

	// The title counts the warnings, which come last and may be out of view.
	title := bold().Render("What you get")
	if last := len(p.sections) - 1; last >= 0 && p.sections[last].Title == setup.WarningsTitle {
		title += accent().Render("  with " + text.Count(len(p.sections[last].Lines), "warning") + " at the end")
	}

	lines := append([]string{title, ""}, sectionLines(p.sections, area.width)...)
	toDiff := binding{"d", "diff", func() { p.w.open(p.asDiff) }}
	return page{step: previewStep, lines: lines, pane: framed, keys: p.keys(toDiff)}
}

func (p preview) asDiff(area size) page {
	lines := append([]string{bold().Render("The diff"), ""}, diffLines(p.diff, area.width)...)
	return page{step: previewStep, lines: lines, keys: p.keys(binding{"d", "summary", p.w.back})}
}

func (p preview) keys(toOther binding) []binding {
	return []binding{
		{"enter y", "write", func() { p.w.finish(p.plan, nil) }},
		toOther,
		{"esc", "back", p.w.back},
		{"q n", "quit without writing", p.w.cancel},
		{"↑↓", "scroll", nil},
	}
}

// sectionLines draws the summary, with each section's title in a column beside its changes.
func sectionLines(sections []setup.Section, width int) (lines []string) {
	for i, section := range sections {
		nameWidth := 0
		for _, line := range section.Lines {
			nameWidth = max(nameWidth, ansi.StringWidth(printable(line.Name)))
		}

		var changes []string
		for _, line := range section.Lines {
			changes = append(changes, changeLines(line, min(nameWidth, width*2/5), width-headingWidth-1)...)
		}

		if i > 0 {
			lines = append(lines, "")
		}
		lines = append(lines, hangingIndent(fitWidth(bold().Render(section.Title), headingWidth+1), changes)...)
	}
	return lines
}

// changeLines draws one change: its mark, its name in a column of nameWidth, and its text and details.
func changeLines(line setup.Line, nameWidth, width int) (lines []string) {
	label := styleOf(string(line.Mark)).Render(string(line.Mark)) + " "
	switch name := printable(line.Name); {
	// A long name is never cut. It gets lines of its own.
	case ansi.StringWidth(name) > nameWidth:
		lines = hangingIndent(label, breakLines(name, width-2))
		label = spaces(nameWidth + 4)
	case name != "":
		label += fitWidth(name, nameWidth+2)
	}

	width -= ansi.StringWidth(label)
	body := breakLines(line.Text, width)
	for _, detail := range line.Details {
		body = append(body, wrap(cyan(), detail, width)...)
	}
	return append(lines, hangingIndent(label, body)...)
}

// diffLines draws a diff. It breaks long lines rather than cutting them, so that no part of a command is hidden. A
// width of 0 breaks none.
func diffLines(diff string, width int) (lines []string) {
	for line := range strings.Lines(diff) {
		style := diffStyle(line)
		wrapped := ansi.Hardwrap(printable(strings.TrimRight(line, "\r\n")), width, true)
		for part := range strings.SplitSeq(wrapped, "\n") {
			lines = append(lines, style.Render(part))
		}
	}
	return lines
}
