package tui

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/huh"
	"github.com/charmbracelet/x/ansi"

	"sentinela/tui/internal/setup"
)

// form shows a row for each question. It moves between huh's fields itself, where a huh.Form would do so through
// messages that keys typed ahead can overtake.
type form struct {
	*setup.Form
	scroller
	saved func()

	focus   int
	field   huh.Field // for the question in focus, unless it has choices
	fault   error
	verdict setup.Verdict
}

func newForm(questions *setup.Form) *form {
	f := &form{Form: questions}
	f.moveTo(0)
	f.try()
	return f
}

func (f *form) question() *setup.Question { return f.Questions[f.focus] }

func (f *form) moveTo(index int) {
	f.focus = max(min(index, len(f.Questions)-1), 0)

	const maxRows = 99 // huh's limit; the blank ones are not drawn

	q := f.question()
	switch {
	case q.Choices != nil:
		f.field = nil
		return
	case q.Multiline || q.Long:
		f.field = huh.NewText().Lines(maxRows).CharLimit(0).ExternalEditor(false).
			Placeholder(q.Placeholder).Value(&q.Answer)
	default:
		f.field = huh.NewInput().Prompt("").Placeholder(q.Placeholder).Value(&q.Answer)
	}

	f.field.WithTheme(theme()).WithKeyMap(huh.NewDefaultKeyMap()).WithWidth(60).Focus()
}

func (f *form) try() {
	if f.Try != nil {
		f.verdict = f.Try()
	}
}

// isMenu reports whether the form is one choice, listed downwards.
func (f *form) isMenu() bool { return len(f.Questions) == 1 && f.question().Choices != nil }

func (f *form) press(w *wizard, key tea.KeyMsg) {
	q := f.question()
	ownsArrows := f.isMenu() || q.Multiline && strings.Contains(q.Answer, "\n")
	f.fault = nil

	switch name := key.String(); {
	case name == "esc":
		w.back()
	case name == "ctrl+s", name == "enter" && f.focus == len(f.Questions)-1:
		f.save(w)
	case name == "enter":
		f.fault = q.Check(q.Answer)
		if f.fault == nil {
			f.moveTo(f.focus + 1)
		}
	case name == "tab", name == "down" && !ownsArrows:
		f.moveTo(f.focus + 1)
	case name == "shift+tab", name == "up" && !ownsArrows:
		f.moveTo(f.focus - 1)
	case f.field == nil:
		choose(q, name)
		f.try()
	default:
		f.field.Update(key)
		f.try()
	}
}

func choose(q *setup.Question, key string) {
	at := slices.IndexFunc(q.Choices, func(c setup.Choice) bool { return c.Value == q.Answer })
	switch key {
	case "right", "down", "j", "l", " ":
		at++
	case "left", "up", "k", "h":
		at += len(q.Choices) - 1
	default:
		return
	}
	q.Answer = q.Choices[at%len(q.Choices)].Value
}

func (f *form) save(w *wizard) {
	f.fault = f.Save()
	if f.fault != nil {
		if at := f.QuestionAt(f.fault); at >= 0 {
			f.moveTo(at)
		}
		return
	}

	w.back()
	if f.saved != nil {
		f.saved()
	}
}

func (f *form) view(_ *wizard, area size) page {
	const headingRows = 2

	main, side := split(area, 6)
	framed := f.pane(side)
	if !area.isWide() {
		main.height = area.height - len(framed)
	} else if framed == nil {
		main = area
	}
	main.height -= headingRows

	rows := f.rows(main, true)
	if len(rows) > main.height {
		rows = f.rows(main, false)
	}

	lines := append([]string{bold().Render(plain(f.Title)), ""}, f.window(rows, main.height)...)
	return page{step: chooseStep, lines: join(area, lines, framed), position: f.position(), keys: f.keys()}
}

// rows draws the questions, and scrolls to the one in focus. Unless there is room, only that one has its help.
func (f *form) rows(area size, roomy bool) (rows []string) {
	labelWidth := 0
	for _, q := range f.Questions {
		labelWidth = max(labelWidth, len(q.Label)+4)
	}
	width := area.width - labelWidth

	for i, q := range f.Questions {
		label := "  " + q.Label
		lines := f.answer(q, width)
		answerEnd := len(rows) + len(lines) - 1
		if i == f.focus {
			label = accent().Bold(true).Render("> " + q.Label)
		}

		switch {
		case i == f.focus && f.fault != nil:
			lines = append(lines, hang(red().Render("! "), wrap(red(), f.fault.Error(), width-2))...)
		case i == f.focus:
			lines = append(lines, prose(normal().Italic(true), q.Help, width)...)
		case roomy:
			lines = append(lines, prose(faint(), q.Help, width)...)
		}

		if roomy && i > 0 {
			rows = append(rows, "")
		}
		rows = append(rows, hang(fit(label, labelWidth), lines)...)
		if i == f.focus && !roomy {
			f.reveal(len(rows)-len(lines), len(rows)-1, area.height)
			f.reveal(answerEnd, answerEnd, area.height) // in preference to its help
		}
	}
	return rows
}

func (f *form) answer(q *setup.Question, width int) (lines []string) {
	switch {
	case q.Choices != nil:
		return f.choices(q, width)

	case q == f.question():
		f.field.WithWidth(width)
		lines = strings.Split(f.field.View(), "\n")
		for len(lines) > 1 && isBlank(lines[len(lines)-1]) {
			lines = lines[:len(lines)-1]
		}
		return lines

	case q.Answer == "": // without colour, its placeholder would pass for an answer
		return []string{faint().Render("–")}
	}

	for line := range strings.Lines(q.Answer) {
		lines = append(lines, breakLines(line, width)...)
	}
	return lines
}

func (f *form) choices(q *setup.Question, width int) (lines []string) {
	for _, c := range q.Choices {
		text := "○ " + c.Value
		if c.Value == q.Answer {
			text = green().Render("● ") + bold().Render(c.Value)
		}

		switch last := len(lines) - 1; {
		case f.isMenu():
			lines = append(lines, fit(text, 11)+plain(c.Note))
		case last >= 0 && ansi.StringWidth(lines[last]+"  "+text) <= width:
			lines[last] += "  " + text
		default:
			lines = append(lines, text)
		}
	}
	return lines
}

// pane shows the verdict on the user's example, or else what the form is about.
func (f *form) pane(area size) []string {
	width := area.width - paneMargin
	if f.Try != nil {
		lines := verdictLines(f.verdict, width)
		return pane("Verdict", lines, size{area.width, min(max(len(lines), 2)+2, area.height)})
	}
	if f.About == "" || area.height < 6 {
		return nil
	}

	lines := prose(normal(), f.About, width)
	return pane("About", lines, size{area.width, min(len(lines)+2, area.height)})
}

func verdictLines(verdict setup.Verdict, width int) []string {
	style := accent()
	switch {
	case verdict.Word == "":
		return prose(faint(), verdict.Text, width)
	case verdict.Tone == setup.Bad:
		style = red()
	case verdict.Tone == setup.Good:
		style = green()
	}
	return hang(style.Render(verdict.Word)+"  ", breakLines(verdict.Text, width-len(verdict.Word)-2))
}

func (f *form) keys() []hint {
	if f.isMenu() {
		return []hint{{"enter", "choose"}, {"↑↓", "move"}, {"esc", "back"}}
	}

	keys := []hint{{"enter", "next"}, {"ctrl+s", "save"}, {"esc", "discard"}}
	if f.focus == len(f.Questions)-1 {
		keys = []hint{{"enter", "save"}, {"esc", "discard"}}
	}
	if f.question().Choices != nil {
		keys = append(keys, hint{"←→", "choose"})
	}
	if f.question().Multiline {
		keys = append(keys, hint{"ctrl+j", "new line"})
	}
	return append(keys, hint{"shift+tab", "previous"})
}
