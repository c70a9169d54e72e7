// Package tui is the setup wizard. [Run] shows it full screen, and [RunAccessible] asks the same questions line by line
// for a screen reader. Both return the plan that the user confirmed, and write no file.
//
// What is offered, what starts ticked and what the choices mean are decided in package setup. This package only draws a
// setup.Draft and passes the user's keys to it.
//
// The full-screen wizard is one bubbletea model that holds a stack of screens: the opening screen, the list of items, a
// form, and the preview. The top screen gets the keys and draws the page, and the wizard adds the header and the key
// bar. Each screen has a file of its own, and layout.go and style.go have what they share.
package tui

import (
	"io"
	"path/filepath"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"sentinela/internal/client/settings"
	"sentinela/tui/internal/quiet"
	"sentinela/tui/internal/setup"
)

// Plans is what the user has confirmed.
type Plans = setup.Plans

func init() { quiet.Restore() }

// Run shows the wizard for the project that holds dir, starting in scope. The plan is nil if the user cancelled. A plan
// with nothing to do is returned without asking for confirmation.
func Run(in io.Reader, out io.Writer, dir string, scope settings.Scope) (*Plans, error) {
	draft, err := setup.Open(dir, scope)
	if err != nil {
		return nil, err
	}

	w := newWizard(draft)
	if _, err := tea.NewProgram(w, tea.WithInput(in), tea.WithOutput(out), tea.WithAltScreen()).Run(); err != nil {
		return nil, err
	}
	return w.plan, w.err
}

// screen is one view of the wizard. It fills the area between the header and the key bar, and handles keys.
type screen interface {
	view(w *wizard, area size) page
	press(w *wizard, key tea.KeyMsg)
}

// page is what a screen has drawn, with what the header, footer and key bar are to show for it.
type page struct {
	step     step
	lines    []string
	position string
	keys     []keyHint // The most needed keys come first, since a narrow terminal drops the last.
}

// keyHint is one entry of the key bar, such as "enter next".
type keyHint struct{ key, action string }

// step is one of the three stages that the header shows.
type step string

const (
	foundStep   step = "Found"
	chooseStep  step = "Choose"
	previewStep step = "Preview"
)

// wizard is the bubbletea model.
type wizard struct {
	draft    *setup.Draft
	terminal size
	screens  []screen // The last screen is showing. The wizard ends when none is left.
	notice   string   // The notice says why the last key did nothing.

	plan *Plans
	err  error
}

func newWizard(draft *setup.Draft) *wizard {
	return &wizard{draft: draft, terminal: size{80, 24}, screens: []screen{&opening{}}}
}

func (w *wizard) open(s screen) { w.screens = append(w.screens, s) }
func (w *wizard) back()         { w.screens = w.screens[:len(w.screens)-1] }
func (w *wizard) cancel()       { w.screens = nil }

func (w *wizard) finish(plan *Plans, err error) {
	w.plan = plan
	w.err = err
	w.screens = nil
}

func (w *wizard) toggle(item *setup.Item) {
	if err := w.draft.Toggle(item); err != nil {
		w.notice = err.Error()
	}
}

func (w *wizard) Init() tea.Cmd { return nil }

func (w *wizard) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		if msg.Width > 0 && msg.Height > 0 {
			w.terminal = size{msg.Width, msg.Height}
		}
	case tea.KeyMsg:
		for _, key := range splitKeys(msg) {
			w.press(key)
		}
	}

	if len(w.screens) == 0 {
		return w, tea.Quit
	}
	return w, nil
}

// splitKeys returns one key for each letter of a message. Bubbletea joins letters that arrive together, as they do over
// a slow link. Pasted text stays whole.
func splitKeys(msg tea.KeyMsg) (keys []tea.KeyMsg) {
	if msg.Type != tea.KeyRunes || msg.Paste || msg.Alt {
		return []tea.KeyMsg{msg}
	}

	for _, r := range msg.Runes {
		keys = append(keys, tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}})
	}
	return keys
}

func (w *wizard) press(key tea.KeyMsg) {
	w.notice = ""
	if key.Type == tea.KeyCtrlC {
		w.cancel()
	}
	if len(w.screens) > 0 {
		w.screens[len(w.screens)-1].press(w, key)
	}
}

func (w *wizard) View() string {
	const (
		margin    = 1
		frameRows = 4
	)

	area := size{w.terminal.width - 2*margin, w.terminal.height - frameRows}
	switch {
	case len(w.screens) == 0:
		return ""
	case area.width < 38 || area.height < 8:
		return strings.Join(breakLines("The wizard needs 40 columns and 12 rows.", w.terminal.width), "\n")
	}

	p := w.screens[len(w.screens)-1].view(w, area)
	lines := append([]string{w.header(p.step, area.width), divider(area.width)}, fitHeight(p.lines, area.height)...)
	lines = append(lines, w.footer(p.position, area.width), keyBar(p.keys, area.width))

	for i, line := range lines {
		lines[i] = strings.TrimRight(spaces(margin)+fitWidth(line, area.width), " ")
	}
	return strings.Join(lines, "\n")
}

// header draws the project's name, the scope and the steps. A narrow terminal shows only the current step.
func (w *wizard) header(current step, width int) string {
	var steps []string
	for _, s := range []step{foundStep, chooseStep, previewStep} {
		if s == current {
			steps = append(steps, accent().Bold(true).Render("● "+string(s)))
		} else if width >= 70 {
			steps = append(steps, faint().Render("○ "+string(s)))
		}
	}
	right := "  " + strings.Join(steps, "  ")

	state := w.draft.State
	left := bold().Render("sentinela") + "  "
	scope := faint().Render(" · " + string(state.Scope) + " scope")
	room := width - ansi.StringWidth(left+scope+right)
	left += ansi.Truncate(printable(filepath.Base(state.Project)), max(room, 4), "…") + scope
	return fitWidth(left, width-ansi.StringWidth(right)) + right
}

// footer draws the line above the key bar, with the notice and the scroll position set into it.
func (w *wizard) footer(position string, width int) string {
	var left, right string
	if w.notice != "" {
		left = red().Render("! "+printable(w.notice)) + " "
	}
	if position != "" {
		right = " " + position + " " + divider(2)
	}
	return left + divider(width-ansi.StringWidth(left+right)) + right
}

// keyBar draws as many of the hints as fit.
func keyBar(hints []keyHint, width int) string {
	bar := ""
	for _, h := range hints {
		next := accent().Bold(true).Render(h.key) + " " + h.action
		if ansi.StringWidth(bar+next) <= width {
			bar += next + "  "
		}
	}
	return strings.TrimSuffix(bar, "  ")
}
