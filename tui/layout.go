package tui

import (
	"fmt"
	"strings"

	"sentinela/internal/sys/lists"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"
)

// A screen is built as lines that fit their width, so that nothing is left for the terminal to wrap.

// size is an area of the terminal, in columns and rows.
type size struct{ width, height int }

// isWide reports whether there is room for a pane at the side.
func (s size) isWide() bool { return s.width >= 118 }

// fitWidth cuts or pads a line to a width.
func fitWidth(line string, width int) string {
	line = ansi.Truncate(line, max(width, 0), "…")
	return line + spaces(width-ansi.StringWidth(line))
}

func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }

// fitHeight cuts or pads lines to a height.
func fitHeight(lines []string, height int) []string {
	filled := make([]string, max(height, 0))
	copy(filled, lines)
	return filled
}

// breakLines makes text printable and breaks it into lines. It breaks only at spaces, so that a flag or a name stays
// whole, unless one word is longer than a line.
func breakLines(text string, width int) []string {
	const unbroken = "\u2011" // Wrap breaks at every hyphen, but not at this one.

	text = strings.Join(strings.Fields(printable(text)), " ")
	text = ansi.Wrap(strings.ReplaceAll(text, "-", unbroken), max(width, 1), "")
	return strings.Split(strings.ReplaceAll(text, unbroken, "-"), "\n")
}

// wrap is [breakLines] with a style applied to each line.
func wrap(style lipgloss.Style, text string, width int) []string {
	return lists.Map(breakLines(text, width), func(line string) string { return style.Render(line) })
}

// wrapWithCode wraps the wizard's own text, and shows what stands between backticks in colour. On a terminal without
// colour it keeps the backticks.
func wrapWithCode(style lipgloss.Style, text string, width int) []string {
	if cyan().Render("x") == "x" {
		return wrap(style, text, width)
	}

	lines := breakLines(text, width)
	other := cyan()
	for i, line := range lines {
		lines[i] = ""
		for j, part := range strings.Split(line, "`") {
			if j > 0 {
				style, other = other, style
			}
			lines[i] += style.Render(part)
		}
	}
	return lines
}

// hangingIndent puts a label before the first line, and indents the other lines to match.
func hangingIndent(label string, lines []string) (hung []string) {
	for _, line := range lines {
		hung = append(hung, label+line)
		label = spaces(ansi.StringWidth(label))
	}
	return hung
}

// headingWidth is the width of the column in which groups are named.
const headingWidth = 8

// paneMargin is the width that a pane's frame takes from its text.
const paneMargin = 4

// pane draws a titled frame around lines. Lines that do not fit are replaced by an ellipsis. With no lines,
// there is no frame.
func pane(title string, lines []string, area size) []string {
	if len(lines) == 0 {
		return nil
	}

	inner := area.width - paneMargin
	if rows := area.height - 2; len(lines) > rows && rows > 0 {
		lines = lines[:rows]
		lines[rows-1] = ansi.Truncate(lines[rows-1], inner-2, "") + faint().Render(" …")
	}

	title = " " + ansi.Truncate(printable(title), max(inner-2, 0), "…") + " "
	top := faint().Render("╭─") + bold().Render(title) + divider(inner+1-ansi.StringWidth(title)) + faint().Render("╮")

	framed := []string{top}
	for _, line := range fitHeight(lines, area.height-2) {
		framed = append(framed, faint().Render("│ ")+fitWidth(line, inner)+faint().Render(" │"))
	}
	return append(framed, faint().Render("╰")+divider(inner+2)+faint().Render("╯"))
}

func divider(width int) string { return faint().Render(strings.Repeat("─", max(width, 0))) }

// splitArea divides an area between the main part and a pane. The pane goes at the side of a wide area, and otherwise
// below, where it gets at most paneHeight rows.
func splitArea(area size, paneHeight int) (main, side size) {
	const gap, minMain, maxMain = 2, 78, 96

	if area.isWide() {
		width := min(max(area.width*11/20, minMain), maxMain)
		return size{width, area.height}, size{area.width - width - gap, area.height}
	}

	paneHeight = min(paneHeight, area.height/2)
	return size{area.width, area.height - paneHeight}, size{area.width, paneHeight}
}

// joinAreas puts together the lines that were drawn for the two parts of [splitArea].
func joinAreas(area size, main, side []string) []string {
	if !area.isWide() {
		return append(fitHeight(main, area.height-len(side)), side...)
	}

	lines := fitHeight(main, area.height)
	for i, right := range fitHeight(side, area.height) {
		if right != "" {
			lines[i] = fitWidth(lines[i], area.width-ansi.StringWidth(right)) + right
		}
	}
	return lines
}

// scroller tracks which part of a long text is visible: height lines out of total, starting at top.
type scroller struct{ top, height, total int }

// window returns the visible lines, and records the sizes for later scrolling.
func (s *scroller) window(lines []string, height int) []string {
	s.height = max(height, 1)
	s.total = len(lines)
	s.top = max(min(s.top, s.total-s.height), 0)
	return lines[s.top:min(s.top+s.height, s.total)]
}

// reveal scrolls as little as will show the lines from first to last. If they do not all fit, it shows the last.
func (s *scroller) reveal(first, last, height int) { s.top = max(min(s.top, first), last-height+1) }

func (s *scroller) scroll(key string) { s.top = max(s.top+keyDistance(key, s.height, s.total), 0) }

// keyDistance returns how many lines a key moves in a list. The distance is negative upwards, and 0 for other keys.
func keyDistance(key string, page, total int) int {
	switch key {
	case "up", "k":
		return -1
	case "down", "j":
		return 1
	case "pgup":
		return -page
	case "pgdown":
		return page
	case "home", "g":
		return -total
	case "end", "G":
		return total
	}
	return 0
}

// position says how many lines are out of view, as in "↓ 3 more".
func (s *scroller) position() string {
	var parts []string
	if s.top > 0 {
		parts = append(parts, fmt.Sprintf("↑ %d more", s.top))
	}
	if below := s.total - s.top - s.height; below > 0 {
		parts = append(parts, fmt.Sprintf("↓ %d more", below))
	}
	return strings.Join(parts, "  ")
}
