package tui

import (
	"strings"
	"unicode"

	"github.com/charmbracelet/huh"
	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"
)

// The styles use only the terminal's own palette and default foreground. Those suit its background, light or dark, so
// the terminal need not be asked which it has. Yellow is left out, since it is hard to read on white. No screen conveys
// anything by colour alone.

func normal() lipgloss.Style { return lipgloss.NewStyle() }
func bold() lipgloss.Style   { return normal().Bold(true) }
func faint() lipgloss.Style  { return normal().Faint(true) }
func red() lipgloss.Style    { return normal().Foreground(lipgloss.Color("1")) }
func green() lipgloss.Style  { return normal().Foreground(lipgloss.Color("2")) }
func accent() lipgloss.Style { return normal().Foreground(lipgloss.Color("5")) }
func cyan() lipgloss.Style   { return normal().Foreground(lipgloss.Color("6")) }

// styleOf returns the colour of a change's mark, a verdict or a finding's severity.
func styleOf(word string) lipgloss.Style {
	switch word {
	case "+", "pass", "sound":
		return green()
	case "-", "deny", "error":
		return red()
	}
	return accent()
}

func diffStyle(line string) lipgloss.Style {
	switch {
	case strings.HasPrefix(line, "+++ "), strings.HasPrefix(line, "--- "):
		return bold()
	case strings.HasPrefix(line, "+"), strings.HasPrefix(line, "-"):
		return styleOf(line[:1])
	case strings.HasPrefix(line, "@"):
		return cyan()
	}
	return normal()
}

// These terminal codes turn reverse video on and off. Reverse video draws the cursor.
const reverseOn, reverseOff = "\x1b[7m", "\x1b[27m"

// isBlank reports whether a line of a field has neither text nor the cursor.
func isBlank(line string) bool {
	return strings.TrimSpace(ansi.Strip(line)) == "" && !strings.Contains(line, reverseOn)
}

// theme returns a huh theme with no decoration, since the wizard's form draws each field's label and help itself.
func theme() *huh.Theme {
	// NO_COLOR turns every style off, and the cursor must show all the same.
	cursor := normal().Transform(func(s string) string { return reverseOn + s + reverseOff })

	t := &huh.Theme{}
	t.Focused.TextInput = huh.TextInputStyles{Cursor: cursor, Placeholder: faint()}
	t.Blurred = t.Focused
	return t
}

// printable replaces line breaks and control characters, so that text from a file or from the user stays on one line
// and is never read as terminal codes.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return '�'
		}
		return r
	}, strings.NewReplacer("\t", "    ", "\r\n", " ", "\n", " ").Replace(text))
}
