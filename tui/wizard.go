// Package tui is the wizard. [Run] returns the plan that the user confirmed, and writes no file.
package tui

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/viewport"
	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/huh"
	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"

	"sentinela/generator"
	"sentinela/tui/internal/quiet"
)

func init() { quiet.Restore() }

// Run shows the wizard for the project that holds dir, starting on scope. The plan is nil if the user cancelled.
func Run(in io.Reader, out io.Writer, dir string, scope generator.Scope) (*generator.Plan, error) {
	w := &wizard{dir: dir, scope: scope, width: 80, height: 24}
	if _, err := tea.NewProgram(w, tea.WithInput(in), tea.WithOutput(out), tea.WithAltScreen()).Run(); err != nil {
		return nil, err
	}
	if !w.confirmed {
		return nil, w.err
	}
	return w.plan, nil
}

type step int

const (
	scopeStep step = iota
	recipesStep
	optionsStep
	previewStep
	confirmStep
)

type wizard struct {
	dir           string
	width, height int
	step          step
	page          int // of the options step: an index into configurable()

	form    *huh.Form // nil on the preview
	list    *huh.MultiSelect[*choice]
	preview viewport.Model

	scope     generator.Scope
	state     *generator.State
	choices   []*choice
	ticked    []*choice
	plan      *generator.Plan
	planErr   error
	write     bool
	confirmed bool
	err       error
}

func (w *wizard) Init() tea.Cmd { return w.show(scopeStep) }

func (w *wizard) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		if msg.Width > 0 && msg.Height > 0 && (msg.Width != w.width || msg.Height != w.height) {
			w.width, w.height = msg.Width, msg.Height
			w.resize()
		}
	case tea.KeyMsg:
		switch key := msg.String(); {
		case key == "ctrl+c", key == "q" && w.step != optionsStep:
			return w, tea.Quit
		case key == "esc", key == "shift+tab" && w.step != optionsStep:
			return w, w.back()
		case key == "enter" && w.step == previewStep:
			return w, w.next()
		}
	}
	if w.form == nil {
		var cmd tea.Cmd
		w.preview, cmd = w.preview.Update(msg)
		return w, cmd
	}
	if _, cmd := w.form.Update(msg); w.form.State != huh.StateCompleted {
		return w, cmd
	}
	return w, w.next()
}

func (w *wizard) next() tea.Cmd {
	switch w.step {
	case scopeStep:
		if w.err = w.load(); w.err != nil {
			return tea.Quit
		}
		return w.show(recipesStep)
	case recipesStep, optionsStep:
		if w.page++; w.step == recipesStep {
			w.page = 0
		}
		if w.page < len(w.configurable()) {
			return w.show(optionsStep)
		}
		w.makePlan()
		return w.show(previewStep)
	case previewStep:
		if w.planErr != nil {
			w.err = w.planErr
			return tea.Quit
		}
		return w.show(confirmStep)
	}
	w.confirmed = w.write
	return tea.Quit
}

func (w *wizard) back() tea.Cmd {
	switch {
	case w.step == scopeStep:
		return tea.Quit
	case w.step != optionsStep && w.step != previewStep:
		return w.show(w.step - 1)
	case w.page == 0:
		return w.show(recipesStep)
	}
	w.page--
	return w.show(optionsStep)
}

func (w *wizard) show(s step) tea.Cmd {
	w.step, w.form, w.preview = s, nil, viewport.New(0, 0)
	fields := w.fields()
	if len(fields) == 0 {
		w.resize()
		return nil
	}
	w.form = huh.NewForm(huh.NewGroup(fields...)).WithTheme(theme()).WithKeyMap(keys()).WithShowHelp(false).WithShowErrors(false)
	w.resize()
	return w.form.Init()
}

// Around the body are two lines of header and a heading above, and a note and the keys below.
func (w *wizard) bodyHeight() int { return max(w.height-6, 3) }

func (w *wizard) resize() {
	if w.form == nil {
		w.preview.Width, w.preview.Height = w.width, w.bodyHeight()
		w.preview.SetContent(w.previewText())
		return
	}
	if w.step == recipesStep {
		hovered, _ := w.list.Hovered()
		w.fillList(hovered)
	}
	w.form.WithWidth(w.width).WithHeight(w.bodyHeight())
}

func (w *wizard) View() string {
	body := w.preview.View()
	if w.form != nil {
		body = w.form.View()
	}
	heading, note, keys := w.captions()
	if w.form != nil && len(w.form.Errors()) > 0 {
		note = red().Render(w.form.Errors()[0].Error())
	}
	body = lipgloss.NewStyle().Height(w.bodyHeight()).MaxHeight(w.bodyHeight()).Render(body)
	lines := strings.Split(strings.Join([]string{w.header(), "", bold().Render(heading), body, "", note, faint().Render(keys)}, "\n"), "\n")
	for i, line := range lines {
		lines[i] = ansi.Truncate(strings.TrimRight(line, " "), w.width, "…")
	}
	return strings.Join(lines, "\n")
}

func (w *wizard) header() string {
	names := []string{"Scope", "Recipes", "Options", "Preview", "Confirm"}
	for i, name := range names {
		if names[i] = faint().Render(name); step(i) == w.step {
			names[i] = accent().Bold(true).Underline(true).Render(name)
		}
	}
	return bold().Render("sentinela") + "   " + strings.Join(names, faint().Render(" › "))
}

func (w *wizard) captions() (heading, note, keys string) {
	const leave = " · esc back · ctrl+c cancel"
	switch w.step {
	case scopeStep:
		return "Where should the hooks go?", "", "↑↓ move · enter next · ctrl+c cancel"
	case recipesStep:
		heading = "Which hooks should be on in " + plain(w.state.Name(w.state.Settings)) + "?"
		if hovered, _ := w.list.Hovered(); len(w.choices) > w.bodyHeight() {
			heading += fmt.Sprintf(" (%d of %d)", slices.Index(w.choices, hovered)+1, len(w.choices))
		}
		return heading, w.hoverNote(), "↑↓ move · space tick · enter next" + leave
	case optionsStep:
		all := w.configurable()
		return fmt.Sprintf("%s (%d of %d): %s", all[w.page].Name, w.page+1, len(all),
			all[w.page].Recipe.Summary), "", "enter next · shift+tab previous" + leave
	case previewStep:
		if w.planErr != nil {
			return "This cannot be written", "", "enter quit" + leave
		}
		first, total := w.preview.YOffset, w.preview.TotalLineCount()
		position := faint().Render(fmt.Sprintf("lines %d to %d of %d", first+1, min(first+w.preview.Height, total), total))
		return "This is what will be written", position, "↑↓ pgup pgdn scroll · enter next" + leave
	}
	return "Ready", "", "←→ choose · y write · n cancel · enter confirm · esc back"
}
