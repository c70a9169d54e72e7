// Package tui is the setup wizard. [Run] shows it full screen, and [RunAccessible] asks the same questions line by line
// for a screen reader. Both return the plan that the user confirmed, and write no file.
//
// What is offered, what starts ticked and what the choices mean are decided in package setup. This package only draws a
// setup.Draft and passes the user's keys to it.
//
// The full-screen wizard is one bubbletea model that holds a stack of screens: the opening screen, the list of items, a
// form, and the preview. The top screen draws a page, which also says what the keys do. The wizard scrolls that page,
// and adds the header and the key bar. Each screen has a file of its own, and layout.go and style.go have what they
// share.
package tui

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"sentinela/internal/client/settings"
	"sentinela/internal/sys/lists"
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

// screen is one view of the wizard, with how far it is scrolled. It draws the area between the header and the key bar.
type screen struct {
	scroller
	draw func(area size) page
}

// page is what a screen shows now, and what the keys do there.
type page struct {
	step    step
	heading []string  // It stays above the lines.
	lines   []string  // They scroll if they do not fit.
	pane    []string  // It stays beside the lines in a wide area, and otherwise below them.
	keys    []binding // The most needed keys come first, since a narrow terminal drops the last.
	// press gets the keys that no binding takes. If it is nil, those keys scroll.
	press func(tea.KeyMsg)
}

// binding is one entry of the key bar, such as "enter next", with what it does.
type binding struct {
	keys string // The names are separated by spaces, and the key bar shows the first.
	hint string
	do   func() // If it is nil, the entry only tells of a key that the page handles itself.
}

// step is one of the three stages that the header shows.
type step string

const (
	foundStep   step = "Found"
	chooseStep  step = "Choose"
	previewStep step = "Preview"
)

// outcome is how a run of the wizard has ended. The plan is nil if the user cancelled.
type outcome struct {
	done bool
	plan *Plans
	err  error
}

func (o *outcome) finish(plan *Plans, err error) { *o = outcome{true, plan, err} }
func (o *outcome) cancel()                       { o.finish(nil, nil) }

// wizard is the bubbletea model.
type wizard struct {
	outcome
	draft    *setup.Draft
	terminal size
	screens  []*screen // The last screen is showing.
	page     page      // It is what that screen drew last.
	notice   string    // The notice says why the last key did nothing.
}

func newWizard(draft *setup.Draft) *wizard {
	w := &wizard{draft: draft, terminal: size{80, 24}}
	w.open(w.opening)
	w.redraw()
	return w
}

func (w *wizard) open(draw func(size) page) { w.screens = append(w.screens, &screen{draw: draw}) }
func (w *wizard) back()                     { w.screens = w.screens[:len(w.screens)-1] }
func (w *wizard) screen() *screen           { return w.screens[len(w.screens)-1] }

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
			w.redraw()
		}
	case tea.KeyMsg:
		for _, key := range splitKeys(msg) {
			w.press(key)
		}
	}

	if w.done {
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
	name := strings.ReplaceAll(key.String(), " ", "space")
	bound := slices.IndexFunc(w.page.keys, func(b binding) bool {
		return b.do != nil && slices.Contains(strings.Fields(b.keys), name)
	})

	w.notice = ""
	switch {
	case w.done:
	case key.Type == tea.KeyCtrlC:
		w.cancel()
	case bound >= 0:
		w.page.keys[bound].do()
	case w.page.press != nil:
		w.page.press(key)
	default:
		w.screen().scroll(name)
		return // The page stays the same, and a long diff is slow to draw.
	}
	w.redraw()
}

func (w *wizard) redraw() { w.page = w.screen().draw(w.area()) }

// The frame has a margin of one column at each side, and two rows above the page and two below.
const frameColumns, frameRows = 2, 4

// The wizard shows nothing in a terminal that is smaller than this.
const minColumns, minRows = 40, 12

// area returns the room that a page has.
func (w *wizard) area() size {
	return size{max(w.terminal.width, minColumns) - frameColumns, max(w.terminal.height, minRows) - frameRows}
}

func (w *wizard) View() string {
	switch {
	case w.done:
		return ""
	case w.terminal.width < minColumns || w.terminal.height < minRows:
		return strings.Join(breakLines("The wizard needs 40 columns and 12 rows.", w.terminal.width), "\n")
	}

	p, area := w.page, w.area()
	height := area.height - len(p.heading)
	if !area.isWide() {
		height -= len(p.pane)
	}
	visible := w.screen().window(p.lines, height)

	lines := []string{w.header(p.step, area.width), divider(area.width)}
	lines = append(lines, joinAreas(area, slices.Concat(p.heading, visible), p.pane)...)
	lines = append(lines, w.footer(w.screen().position(), area.width), keyBar(p.keys, area.width))

	lines = lists.Map(lines, func(line string) string { return strings.TrimRight(" "+fitWidth(line, area.width), " ") })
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
func keyBar(hints []binding, width int) string {
	bar := ""
	for _, h := range hints {
		next := accent().Bold(true).Render(strings.Fields(h.keys)[0]) + " " + h.hint
		if ansi.StringWidth(bar+next) <= width {
			bar += next + "  "
		}
	}
	return strings.TrimSuffix(bar, "  ")
}
