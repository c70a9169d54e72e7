// Package tui is the wizard. [Run] returns the plan that the user confirmed, and writes no file.
package tui

import (
	"io"
	"path/filepath"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"sentinela/generator"
	"sentinela/internal/client/settings"
	"sentinela/tui/internal/quiet"
	"sentinela/tui/internal/setup"
)

func init() { quiet.Restore() }

// Run shows the wizard for the project that holds dir, starting on scope. The plan is nil if the user cancelled.
// One with nothing to do is returned without asking.
func Run(in io.Reader, out io.Writer, dir string, scope settings.Scope) (*generator.Plan, error) {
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

// screen is what stands between the header and the key bar.
type screen interface {
	view(w *wizard, area size) page
	press(w *wizard, key tea.KeyMsg)
}

// page is a screen as it is to be drawn.
type page struct {
	step     step
	lines    []string
	position string
	keys     []hint // the most needed first, since a narrow terminal drops the last
}

type hint struct{ key, does string }

type step string

const (
	foundStep   step = "Found"
	chooseStep  step = "Choose"
	previewStep step = "Preview"
)

type wizard struct {
	draft    *setup.Draft
	terminal size
	screens  []screen // the last is showing, and the wizard ends with none
	notice   string   // why the last key did nothing

	plan *generator.Plan
	err  error
}

func newWizard(draft *setup.Draft) *wizard {
	return &wizard{draft: draft, terminal: size{80, 24}, screens: []screen{&opening{}}}
}

func (w *wizard) open(s screen) { w.screens = append(w.screens, s) }
func (w *wizard) back()         { w.screens = w.screens[:len(w.screens)-1] }
func (w *wizard) cancel()       { w.screens = nil }

func (w *wizard) finish(plan *generator.Plan, err error) {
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
		for _, key := range separate(msg) {
			w.press(key)
		}
	}

	if len(w.screens) == 0 {
		return w, tea.Quit
	}
	return w, nil
}

// separate undoes the joining of letters that arrive together, as they do over a slow link.
func separate(msg tea.KeyMsg) (keys []tea.KeyMsg) {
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
	lines := append([]string{w.header(p.step, area.width), rule(area.width)}, fill(p.lines, area.height)...)
	lines = append(lines, w.footer(p.position, area.width), keyBar(p.keys, area.width))

	for i, line := range lines {
		lines[i] = strings.TrimRight(spaces(margin)+fit(line, area.width), " ")
	}
	return strings.Join(lines, "\n")
}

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
	left += ansi.Truncate(plain(filepath.Base(state.Project)), max(room, 4), "…") + scope
	return fit(left, width-ansi.StringWidth(right)) + right
}

func (w *wizard) footer(position string, width int) string {
	var left, right string
	if w.notice != "" {
		left = red().Render("! "+plain(w.notice)) + " "
	}
	if position != "" {
		right = " " + position + " " + rule(2)
	}
	return left + rule(width-ansi.StringWidth(left+right)) + right
}

func keyBar(hints []hint, width int) string {
	bar := ""
	for _, h := range hints {
		next := accent().Bold(true).Render(h.key) + " " + h.does
		if ansi.StringWidth(bar+next) <= width {
			bar += next + "  "
		}
	}
	return strings.TrimSuffix(bar, "  ")
}
