package tui

import (
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"sentinela/internal/sys/text"
	"sentinela/tui/internal/setup"
)

// preview is the screen that shows a plan, in words or as a diff. If the user confirms, the wizard returns that very
// plan, so what was previewed is what is written.
type preview struct {
	scroller
	plan     *Plans
	sections []setup.Section
	diff     string
	showDiff bool

	// The drawn lines are cached for one width, since a diff can be long.
	lines []string
	width int
}

// openPreview makes the plan and shows it. A plan with nothing to do ends the wizard at once.
func openPreview(w *wizard) {
	plan, err := w.draft.Plan()
	switch {
	case err != nil:
		w.open(&planFailure{err: err})
	case plan.IsEmpty():
		w.finish(plan, nil)
	default:
		w.open(&preview{plan: plan, sections: w.draft.Describe(plan), diff: plan.Diff()})
	}
}

func (p *preview) press(w *wizard, key tea.KeyMsg) {
	switch key.String() {
	case "enter", "y":
		w.finish(p.plan, nil)
	case "d":
		p.show(!p.showDiff && p.diff != "")
	case "esc":
		if !p.showDiff {
			w.back()
		}
		p.show(false)
	case "q", "n":
		w.cancel()
	default:
		p.scroll(key.String())
	}
}

// show switches between the diff and the summary, and scrolls to the top.
func (p *preview) show(diff bool) {
	p.showDiff = diff
	p.lines = nil
	p.top = 0
}

func (p *preview) view(_ *wizard, area size) page {
	main := area
	side := size{}
	if area.isWide() && !p.showDiff && p.diff != "" {
		main, side = splitArea(area, 0)
	}

	if p.lines == nil || p.width != main.width {
		p.width = main.width
		p.lines = append([]string{p.heading(), ""}, sectionLines(p.sections, main.width)...)
		if p.showDiff {
			p.lines = append([]string{bold().Render("The diff"), ""}, diffLines(p.diff, main.width)...)
		}
	}

	lines := p.window(p.lines, main.height)
	if side.width > 0 {
		lines = joinAreas(area, lines, pane("The diff (d shows all of it)", diffStart(p.diff, side.height), side))
	}

	other := "diff"
	if p.showDiff {
		other = "summary"
	}
	keys := []keyHint{
		{"enter", "write"}, {"d", other}, {"esc", "back"}, {"q", "quit without writing"}, {"↑↓", "scroll"},
	}
	return page{step: previewStep, lines: lines, position: p.position(), keys: keys}
}

// heading draws the summary's title. It counts the warnings, which come last and may be out of view.
func (p *preview) heading() string {
	title := bold().Render("What you get")
	if last := len(p.sections) - 1; last >= 0 && p.sections[last].Title == setup.WarningsTitle {
		title += accent().Render("  with " + text.Count(len(p.sections[last].Lines), "warning") + " at the end")
	}
	return title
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
	label := markStyle(line.Mark).Render(string(line.Mark)) + " "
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

// diffLines draws a diff. It breaks long lines rather than cutting them, so that no part of a command is hidden.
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

// diffStart draws the first count lines of a diff, for the pane beside the summary.
func diffStart(diff string, count int) (lines []string) {
	for line := range strings.Lines(diff) {
		if len(lines) == count {
			break
		}
		lines = append(lines, diffStyle(line).Render(printable(strings.TrimRight(line, "\r\n"))))
	}
	return lines
}

// planFailure is the screen that shows the error, in place of the preview, when no plan can be made.
type planFailure struct {
	scroller
	err error
}

func (r *planFailure) press(w *wizard, key tea.KeyMsg) {
	switch key.String() {
	case "esc":
		w.back()
	case "enter", "q":
		w.finish(nil, r.err)
	default:
		r.scroll(key.String())
	}
}

func (r *planFailure) view(_ *wizard, area size) page {
	lines := []string{red().Bold(true).Render("This cannot be written"), ""}
	for line := range strings.Lines(r.err.Error()) {
		lines = append(lines, hangingIndent("  ", breakLines(line, area.width-2))...)
	}

	lines = r.window(lines, area.height)
	keys := []keyHint{{"esc", "back"}, {"enter", "quit"}}
	return page{step: previewStep, lines: lines, position: r.position(), keys: keys}
}
