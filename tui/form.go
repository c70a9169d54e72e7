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
	scroller
	onSave func() // If set, this is called after the answers are saved.

	focus   int
	field   huh.Field // This edits the question in focus. It is nil for a question with choices.
	err     error
	verdict setup.Verdict
}

func newForm(questions *setup.Form) *form {
	f := &form{Form: questions}
	f.moveTo(0)
	f.updateVerdict()
	return f
}

func (f *form) question() *setup.Question { return f.Questions[f.focus] }

// moveTo puts the focus on a question, and creates the field that edits its answer.
func (f *form) moveTo(index int) {
	f.focus = max(min(index, len(f.Questions)-1), 0)

	const maxRows = 99 // This is huh's limit. The blank rows are not drawn.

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

// updateVerdict judges the answers so far, in a form that has a verdict.
func (f *form) updateVerdict() {
	if f.Try != nil {
		f.verdict = f.Try()
	}
}

// isMenu reports whether the form is a single question with choices, which are then listed one below another.
func (f *form) isMenu() bool { return len(f.Questions) == 1 && f.question().Choices != nil }

func (f *form) press(w *wizard, key tea.KeyMsg) {
	q := f.question()
	// Up and down usually move between questions, but a menu or an answer of several lines needs them itself.
	ownsArrows := f.isMenu() || q.Multiline && strings.Contains(q.Answer, "\n")
	f.err = nil

	switch name := key.String(); {
	case name == "esc":
		w.back()
	case name == "ctrl+s", name == "enter" && f.focus == len(f.Questions)-1:
		f.save(w)
	case name == "enter":
		f.err = q.Check(q.Answer)
		if f.err == nil {
			f.moveTo(f.focus + 1)
		}
	case name == "tab", name == "down" && !ownsArrows:
		f.moveTo(f.focus + 1)
	case name == "shift+tab", name == "up" && !ownsArrows:
		f.moveTo(f.focus - 1)
	case f.field == nil:
		cycleChoice(q, name)
		f.updateVerdict()
	default:
		f.field.Update(key)
		f.updateVerdict()
	}
}

// cycleChoice moves a question's answer to the next or previous choice, as the key says.
func cycleChoice(q *setup.Question, key string) {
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

// save closes the form if its answers are valid. Otherwise it moves the focus to the question at fault.
func (f *form) save(w *wizard) {
	f.err = f.Save()
	if f.err != nil {
		if at := f.QuestionAt(f.err); at >= 0 {
			f.moveTo(at)
		}
		return
	}

	w.back()
	if f.onSave != nil {
		f.onSave()
	}
}

func (f *form) view(_ *wizard, area size) page {
	const headingRows = 2

	main, side := splitArea(area, 6)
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

	lines := append([]string{bold().Render(printable(f.Title)), ""}, f.window(rows, main.height)...)
	return page{step: chooseStep, lines: joinAreas(area, lines, framed), position: f.position(), keys: f.keys()}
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
			f.reveal(len(rows)-len(lines), len(rows)-1, area.height)
			f.reveal(answerEnd, answerEnd, area.height) // If both do not fit, the answer matters more than the help.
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
		text := "○ " + c.Value
		if c.Value == q.Answer {
			text = green().Render("● ") + bold().Render(c.Value)
		}

		switch last := len(lines) - 1; {
		case f.isMenu():
			lines = append(lines, fitWidth(text, 11)+printable(c.Note))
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

	lines := wrapWithCode(normal(), f.About, width)
	return pane("About", lines, size{area.width, min(len(lines)+2, area.height)})
}

// verdictLines draws the verdict's word in the colour of its tone, followed by the explanation.
func verdictLines(verdict setup.Verdict, width int) []string {
	style := accent()
	switch {
	case verdict.Word == "":
		return wrapWithCode(faint(), verdict.Text, width)
	case verdict.Tone == setup.Bad:
		style = red()
	case verdict.Tone == setup.Good:
		style = green()
	}
	return hangingIndent(style.Render(verdict.Word)+"  ", breakLines(verdict.Text, width-len(verdict.Word)-2))
}

func (f *form) keys() []keyHint {
	if f.isMenu() {
		return []keyHint{{"enter", "choose"}, {"↑↓", "move"}, {"esc", "back"}}
	}

	keys := []keyHint{{"enter", "next"}, {"ctrl+s", "save"}, {"esc", "discard"}}
	if f.focus == len(f.Questions)-1 {
		keys = []keyHint{{"enter", "save"}, {"esc", "discard"}}
	}
	if f.question().Choices != nil {
		keys = append(keys, keyHint{"←→", "choose"})
	}
	if f.question().Multiline {
		keys = append(keys, keyHint{"ctrl+j", "new line"})
	}
	return append(keys, keyHint{"shift+tab", "previous"})
}
