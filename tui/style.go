package tui

import (
	"strings"
	"unicode"

	"github.com/charmbracelet/huh"
	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"

	"sentinela/tui/internal/setup"
)

// Only the terminal's own palette and default foreground are used. They suit its background, light or dark, so the
// terminal need not be asked which it has. Yellow is left out, since it is lost on white.
// Nothing is told by colour alone.

func normal() lipgloss.Style { return lipgloss.NewStyle() }
func bold() lipgloss.Style   { return normal().Bold(true) }
func faint() lipgloss.Style  { return normal().Faint(true) }
func red() lipgloss.Style    { return normal().Foreground(lipgloss.Color("1")) }
func green() lipgloss.Style  { return normal().Foreground(lipgloss.Color("2")) }
func accent() lipgloss.Style { return normal().Foreground(lipgloss.Color("5")) }
func cyan() lipgloss.Style   { return normal().Foreground(lipgloss.Color("6")) }

func markStyle(mark setup.Mark) lipgloss.Style {
	switch mark {
	case setup.Added:
		return green()
	case setup.Removed:
		return red()
	}
	return accent()
}

func diffStyle(line string) lipgloss.Style {
	switch {
	case strings.HasPrefix(line, "+++ "), strings.HasPrefix(line, "--- "):
		return bold()
	case strings.HasPrefix(line, "+"):
		return green()
	case strings.HasPrefix(line, "-"):
		return red()
	case strings.HasPrefix(line, "@"):
		return cyan()
	}
	return normal()
}

const reverseOn, reverseOff = "\x1b[7m", "\x1b[27m"

// isBlank reports whether a line of a field has neither text nor the cursor.
func isBlank(line string) bool {
	return strings.TrimSpace(ansi.Strip(line)) == "" && !strings.Contains(line, reverseOn)
}

// theme leaves a field bare, since the form draws its label and help.
func theme() *huh.Theme {
	// NO_COLOR turns every style off, and the cursor must show all the same.
	cursor := normal().Transform(func(s string) string { return reverseOn + s + reverseOff })

	t := &huh.Theme{}
	t.Focused.TextInput = huh.TextInputStyles{Cursor: cursor, Placeholder: faint()}
	t.Blurred = t.Focused
	return t
}

// plain keeps a file's or a user's text from being read as terminal codes, or as more than one line.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return '�'
		}
		return r
	}, strings.NewReplacer("\t", "    ", "\r\n", " ", "\n", " ").Replace(text))
}
