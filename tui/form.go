package tui

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/huh"
	"github.com/charmbracelet/x/ansi"

	"sentinela/tui/internal/setup"
)

// form is the screen that shows a row for each question of a [setup.Form]. It moves between huh's fields itself. A
// huh.Form would do so through asynchronous messages, which keys that are typed ahead can overtake.
type form struct {
	*setup.Form
	w      *wizard
	onSave func() // If set, this is called after the answers are saved.

	focus int
	field huh.Field // This edits the question in focus, unless that has choices.
	err   error
}

func (w *wizard) openForm(questions *setup.Form) *form {
	f := &form{Form: questions, w: w}
	f.moveTo(0)
	w.open(f.draw)
	return f
}

func (w *wizard) askScope() { w.openForm(w.draft.ScopeForm()) }

func (f *form) question() *setup.Question { return f.Questions[f.focus] }

// moveTo puts the focus on a question, and creates the field that edits its answer.
func (f *form) moveTo(index int) {
	f.focus = max(min(index, len(f.Questions)-1), 0)

	const maxRows = 99 // This is huh's limit. The blank rows are not drawn.

	q := f.question()
	if q.Multiline || q.Long {
		f.field = huh.NewText().Lines(maxRows).CharLimit(0).ExternalEditor(false).
			Placeholder(q.Placeholder).Value(&q.Answer)
	} else {
		f.field = huh.NewInput().Prompt("").Placeholder(q.Placeholder).Value(&q.Answer)
	}

	f.field.WithTheme(theme()).WithKeyMap(huh.NewDefaultKeyMap()).WithWidth(60).Focus()
}

// isMenu reports whether the form is a single question with choices, which are then listed one below another.
func (f *form) isMenu() bool { return len(f.Questions) == 1 && f.question().Choices != nil }

// press moves between the questions, saves the form, or edits the answer in focus.
func (f *form) press(key tea.KeyMsg) {
	q := f.question()
	// Up and down usually move between questions, but a menu or an answer of several lines needs them itself.
	ownsArrows := f.isMenu() || q.Multiline && strings.Contains(q.Answer, "\n")
	f.err = nil

	switch name := key.String(); {
	case name == "ctrl+s", name == "enter" && f.focus == len(f.Questions)-1:
		f.save()
	case name == "enter":
		f.err = q.Check(q.Answer)
		if f.err == nil {
			f.moveTo(f.focus + 1)
		}
	case name == "tab", name == "down" && !ownsArrows:
		f.moveTo(f.focus + 1)
	case name == "shift+tab", name == "up" && !ownsArrows:
		f.moveTo(f.focus - 1)
	case q.Choices == nil:
		f.field.Update(key)
	case slices.Contains([]string{"right", "down", "j", "l", " "}, name):
		cycleChoice(q, 1)
	case slices.Contains([]string{"left", "up", "k", "h"}, name):
		cycleChoice(q, len(q.Choices)-1)
	}
}

// cycleChoice moves a question's answer on by some choices, and goes round at the end.
func cycleChoice(q *setup.Question, steps int) {
	at := slices.Index(q.Choices, q.Answer) + steps
	q.Answer = q.Choices[at%len(q.Choices)]
}

// save closes the form if its answers are valid. Otherwise it moves the focus to the question at fault.
func (f *form) save() {
	f.err = f.Save()
	if f.err != nil {
		if at := f.QuestionAt(f.err); at >= 0 {
			f.moveTo(at)
		}
		return
	}

	f.w.back()
	if f.onSave != nil {
		f.onSave()
	}
}

func (f *form) draw(area size) page {
	main, side := splitArea(area, 6)
	p := page{step: chooseStep, pane: f.pane(side), keys: f.keys(), press: f.press}
	p.heading = []string{bold().Render(printable(f.Title)), ""}
	if !area.isWide() || p.pane == nil {
		main = size{area.width, area.height - len(p.pane)}
	}
	main.height -= len(p.heading)

	p.lines = f.rows(main, true)
	if len(p.lines) > main.height {
		p.lines = f.rows(main, false)
	}
	return p
}

// rows draws the questions, and scrolls to the one in focus. If roomy is false, there are no blank lines and only that
// question shows its help.
func (f *form) rows(area size, roomy bool) (rows []string) {
	labelWidth := 0
	for _, q := range f.Questions {
		labelWidth = max(labelWidth, len(q.Label)+4)
	}
	width := area.width - labelWidth

	for i, q := range f.Questions {
		label := "  " + q.Label
		lines := f.answerLines(q, width)
		answerEnd := len(rows) + len(lines) - 1
		if i == f.focus {
			label = accent().Bold(true).Render("> " + q.Label)
		}

		switch {
		case i == f.focus && f.err != nil:
			lines = append(lines, hangingIndent(red().Render("! "), wrap(red(), f.err.Error(), width-2))...)
		case i == f.focus:
			lines = append(lines, wrapWithCode(normal().Italic(true), q.Help, width)...)
		case roomy:
			lines = append(lines, wrapWithCode(faint(), q.Help, width)...)
		}

		if roomy && i > 0 {
			rows = append(rows, "")
		}
		rows = append(rows, hangingIndent(fitWidth(label, labelWidth), lines)...)
		if i == f.focus && !roomy {
			f.w.screen().reveal(len(rows)-len(lines), len(rows)-1, area.height)
			// If both do not fit, the answer matters more than the help.
			f.w.screen().reveal(answerEnd, answerEnd, area.height)
		}
	}
	return rows
}

// answerLines draws a question's answer: its choices, the field being edited, or the text given so far.
func (f *form) answerLines(q *setup.Question, width int) (lines []string) {
	switch {
	case q.Choices != nil:
		return f.choiceLines(q, width)

	case q == f.question():
		f.field.WithWidth(width)
		lines = strings.Split(f.field.View(), "\n")
		for len(lines) > 1 && isBlank(lines[len(lines)-1]) {
			lines = lines[:len(lines)-1]
		}
		return lines

	// The placeholder is not shown here, since without colour it would look like an answer.
	case q.Answer == "":
		return []string{faint().Render("–")}
	}

	for line := range strings.Lines(q.Answer) {
		lines = append(lines, breakLines(line, width)...)
	}
	return lines
}

// choiceLines draws radio buttons: one on each line in a menu, and otherwise as many as fit.
func (f *form) choiceLines(q *setup.Question, width int) (lines []string) {
	for _, c := range q.Choices {
		text := "○ " + c
		if c == q.Answer {
			text = green().Render("● ") + bold().Render(c)
		}

		switch last := len(lines) - 1; {
		case f.isMenu():
			lines = append(lines, fitWidth(text, 11)+printable(q.Notes[c]))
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
		verdict := f.Try()
		lines := wrapWithCode(faint(), verdict.Text, width)
		if word := verdict.Word; word != "" {
			lines = hangingIndent(styleOf(word).Render(word)+"  ", breakLines(verdict.Text, width-len(word)-2))
		}
		return pane("Verdict", lines, size{area.width, min(max(len(lines), 2)+2, area.height)})
	}
	if f.About == "" || area.height < 6 {
		return nil
	}

	lines := wrapWithCode(normal(), f.About, width)
	return pane("About", lines, size{area.width, min(len(lines)+2, area.height)})
}

func (f *form) keys() []binding {
	if f.isMenu() {
		return []binding{{"enter", "choose", nil}, {"↑↓", "move", nil}, {"esc", "back", f.w.back}}
	}

	keys := []binding{{"enter", "next", nil}, {"ctrl+s", "save", nil}, {"esc", "discard", f.w.back}}
	if f.focus == len(f.Questions)-1 {
		keys = []binding{{"enter", "save", nil}, {"esc", "discard", f.w.back}}
	}
	if f.question().Choices != nil {
		keys = append(keys, binding{"←→", "choose", nil})
	}
	if f.question().Multiline {
		keys = append(keys, binding{"ctrl+j", "new line", nil})
	}
	return append(keys, binding{"shift+tab", "previous", nil})
}
