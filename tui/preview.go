package tui

import (
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"sentinela/generator"
	"sentinela/tui/internal/setup"
)

// preview shows one plan, in words or as a diff. That same plan is what the wizard returns.
type preview struct {
	scroller
	plan     *generator.Plan
	sections []setup.Section
	diff     string
	showDiff bool

	lines []string // kept from key to key, since a diff can be long
	width int
}

func openPreview(w *wizard) {
	plan, err := w.draft.Plan()
	switch {
	case err != nil:
		w.open(&refusal{err: err})
	case setup.IsEmpty(plan):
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

func (p *preview) show(diff bool) {
	p.showDiff = diff
	p.lines = nil
	p.top = 0
}

func (p *preview) view(_ *wizard, area size) page {
	main := area
	side := size{}
	if area.isWide() && !p.showDiff && p.diff != "" {
		main, side = split(area, 0)
	}

	if p.lines == nil || p.width != main.width {
		p.width = main.width
		p.lines = append([]string{bold().Render("What will change"), ""}, sectionLines(p.sections, main.width)...)
		if p.showDiff {
			p.lines = append([]string{bold().Render("The diff"), ""}, diffLines(p.diff, main.width)...)
		}
	}

	lines := p.window(p.lines, main.height)
	if side.width > 0 {
		lines = join(area, lines, pane("The diff (d shows all of it)", diffStart(p.diff, side.height), side))
	}

	other := "diff"
	if p.showDiff {
		other = "summary"
	}
	keys := []hint{{"enter", "write"}, {"d", other}, {"esc", "back"}, {"q", "quit without writing"}, {"↑↓", "scroll"}}
	return page{step: previewStep, lines: lines, position: p.position(), keys: keys}
}

func sectionLines(sections []setup.Section, width int) (lines []string) {
	for i, section := range sections {
		nameWidth := 0
		for _, line := range section.Lines {
			nameWidth = max(nameWidth, ansi.StringWidth(plain(line.Name)))
		}

		var changes []string
		for _, line := range section.Lines {
			changes = append(changes, changeLines(line, min(nameWidth, width*2/5), width-headingWidth-1)...)
		}

		if i > 0 {
			lines = append(lines, "")
		}
		lines = append(lines, hang(fit(bold().Render(section.Title), headingWidth+1), changes)...)
	}
	return lines
}

func changeLines(line setup.Line, nameWidth, width int) (lines []string) {
	label := markStyle(line.Mark).Render(string(line.Mark)) + " "
	switch name := plain(line.Name); {
	case ansi.StringWidth(name) > nameWidth: // a name is never cut: it gets lines of its own
		lines = hang(label, breakLines(name, width-2))
		label = spaces(nameWidth + 4)
	case name != "":
		label += fit(name, nameWidth+2)
	}

	width -= ansi.StringWidth(label)
	text := breakLines(line.Text, width)
	for _, detail := range line.Details {
		text = append(text, wrap(cyan(), detail, width)...)
	}
	return append(lines, hang(label, text)...)
}

// diffLines breaks long lines rather than cut them, so that no part of a command is hidden.
func diffLines(diff string, width int) (lines []string) {
	for line := range strings.Lines(diff) {
		style := diffStyle(line)
		for part := range strings.SplitSeq(ansi.Hardwrap(plain(strings.TrimRight(line, "\r\n")), width, true), "\n") {
			lines = append(lines, style.Render(part))
		}
	}
	return lines
}

func diffStart(diff string, count int) (lines []string) {
	for line := range strings.Lines(diff) {
		if len(lines) == count {
			break
		}
		lines = append(lines, diffStyle(line).Render(plain(strings.TrimRight(line, "\r\n"))))
	}
	return lines
}

// refusal stands in for the preview when no plan can be made.
type refusal struct {
	scroller
	err error
}

func (r *refusal) press(w *wizard, key tea.KeyMsg) {
	switch key.String() {
	case "esc":
		w.back()
	case "enter", "q":
		w.finish(nil, r.err)
	default:
		r.scroll(key.String())
	}
}

func (r *refusal) view(_ *wizard, area size) page {
	lines := []string{red().Bold(true).Render("This cannot be written"), ""}
	for line := range strings.Lines(r.err.Error()) {
		lines = append(lines, hang("  ", breakLines(line, area.width-2))...)
	}

	lines = r.window(lines, area.height)
	keys := []hint{{"esc", "back"}, {"enter", "quit"}}
	return page{step: previewStep, lines: lines, position: r.position(), keys: keys}
}
