package tui

import (
	"strings"
	"unicode"

	"github.com/charmbracelet/huh"
	"github.com/charmbracelet/lipgloss"
)

// Only the terminal's own palette and default foreground are used. They suit its background, light or dark,
// so the terminal need not be asked which it has.

func bold() lipgloss.Style   { return lipgloss.NewStyle().Bold(true) }
func faint() lipgloss.Style  { return lipgloss.NewStyle().Faint(true) }
func red() lipgloss.Style    { return lipgloss.NewStyle().Foreground(lipgloss.Color("1")) }
func green() lipgloss.Style  { return lipgloss.NewStyle().Foreground(lipgloss.Color("2")) }
func accent() lipgloss.Style { return lipgloss.NewStyle().Foreground(lipgloss.Color("5")) }

func diffStyle(line string) lipgloss.Style {
	switch {
	case strings.HasPrefix(line, "+++ "), strings.HasPrefix(line, "--- "):
		return bold()
	case line[0] == '+':
		return green()
	case line[0] == '-':
		return red()
	case line[0] == '@':
		return accent()
	}
	return lipgloss.NewStyle()
}

func theme() *huh.Theme {
	t := huh.ThemeBase()
	button := lipgloss.NewStyle().Padding(0, 1).MarginRight(1)
	for _, styles := range []*huh.FieldStyles{&t.Focused, &t.Blurred} {
		styles.Base = lipgloss.NewStyle().PaddingLeft(1)
		styles.Title, styles.Description = bold(), faint()
		styles.SelectSelector, styles.MultiSelectSelector = accent().SetString("> "), accent().SetString("> ")
		styles.SelectedOption, styles.SelectedPrefix = green(), green().SetString("[x] ")
		styles.ErrorIndicator, styles.TextInput.Prompt = red().SetString(" !"), accent()
		// The mark shows the choice where there is no colour.
		styles.FocusedButton, styles.BlurredButton = button.Reverse(true).SetString("●"), button.SetString("○")
	}
	t.Focused.Title = accent().Bold(true)
	t.Blurred.FocusedButton, t.Blurred.TextInput.Prompt = button.Bold(true).SetString("●"), faint()
	return t
}

func keys() *huh.KeyMap {
	k := huh.NewDefaultKeyMap()
	k.Select.Filter.Unbind() // its esc would clash with ours
	return k
}

// plain keeps a file's or a user's text from being read as terminal codes.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return '�'
		}
		return r
	}, strings.ReplaceAll(text, "\t", "    "))
}
