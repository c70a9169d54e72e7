package tui

import (
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"sentinela/tui/internal/setup"
)

// list is the screen of items to tick. It shows them by group, with a pane that explains the item at the cursor.
type list struct {
	w             *wizard
	ofPermissions bool // This list holds the permission rules, which the main list leaves out.
	cursor        int

	filter    string
	filtering bool // Typed letters go to the filter.
}

func (w *wizard) openList()        { w.open((&list{w: w}).draw) }
func (w *wizard) openPermissions() { w.open((&list{w: w, ofPermissions: true}).draw) }

// items returns the items that contain every word of the filter, and moves the cursor back within them.
func (l *list) items() []*setup.Item {
	words := strings.Fields(strings.ToLower(l.filter))
	items := slices.DeleteFunc(l.w.draft.Listed(l.ofPermissions), func(item *setup.Item) bool {
		text := strings.ToLower(item.Name + " " + item.Group + " " + item.Summary)
		return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
	})
	l.cursor = max(min(l.cursor, len(items)-1), 0)
	return items
}

func (l *list) keys() []binding {
	w := l.w
	tick, move := binding{"space", "tick", nil}, binding{"↑↓", "move", nil}
	if l.filtering {
		keep := binding{"enter", "keep the filter", func() { l.filtering = false }}
		return []binding{keep, {"esc", "clear it", l.clearFilter}, tick, move}
	}

	keys := []binding{
		{"enter", "preview", w.openPreview},
		tick,
		{"o", "options", nil},
		{"r", "new rule", func() { l.add(w.draft.RuleForm()) }},
		{"p", "permissions", w.openPermissions},
	}
	if l.ofPermissions {
		keys = []binding{
			{"enter", "done", w.back},
			tick,
			{"a", "add", func() { l.add(w.draft.PermissionForm()) }},
			{"t", "tick all under Remove", w.draft.TickRemovals},
		}
	}

	back := binding{"esc", "back", w.back}
	if l.filter != "" {
		back.do = l.clearFilter
	}
	filter := binding{"/", "filter", func() { l.filtering = true }}
	return append(keys, binding{"s", "scope", w.askScope}, filter, back, move, binding{"q", "quit", w.cancel})
}

// press edits the filter, or acts on the item at the cursor. Space never goes to the filter, so that typing "/name "
// finds an item and ticks it.
func (l *list) press(key tea.KeyMsg) {
	items := l.items()
	switch name := key.String(); {
	case l.filtering && key.Type == tea.KeyRunes:
		l.filter += printable(string(key.Runes))
		l.cursor = slices.IndexFunc(l.items(), func(item *setup.Item) bool {
			return strings.HasPrefix(strings.ToLower(item.Name), strings.ToLower(l.filter))
		})
	case l.filtering && key.Type == tea.KeyBackspace:
		letters := []rune(l.filter)
		l.filter = string(letters[:max(len(letters)-1, 0)])
	case len(items) == 0:
	case name == " ", name == "x":
		l.w.toggle(items[l.cursor])
	case name != "o" && name != "right":
		l.cursor += keyDistance(name, l.w.screen().height, len(items))
	case items[l.cursor].HasOptions():
		l.w.openForm(l.w.draft.OptionsForm(items[l.cursor]))
	default:
		l.w.notice = items[l.cursor].Label() + " has no options"
	}
}

// add opens a form that adds an item. Once the form is saved, the cursor moves to the new item.
func (l *list) add(questions *setup.Form) {
	before := l.w.draft.Listed(l.ofPermissions)
	l.w.openForm(questions).onSave = func() {
		l.filter = ""
		l.cursor = slices.IndexFunc(l.items(), func(item *setup.Item) bool { return !slices.Contains(before, item) })
	}
}

// clearFilter shows all items again, and keeps the cursor on the same item.
func (l *list) clearFilter() {
	if shown := l.items(); len(shown) > 0 {
		l.cursor = slices.Index(l.w.draft.Listed(l.ofPermissions), shown[l.cursor])
	}
	l.filter = ""
	l.filtering = false
}

func (l *list) draw(area size) page {
	main, side := splitArea(area, max(5, area.height-24))
	p := page{step: chooseStep, heading: []string{l.heading(main.width), ""}, keys: l.keys(), press: l.press}

	switch items := l.items(); {
	case len(items) > 0:
		item := items[l.cursor]
		p.lines = l.rows(items, size{main.width, main.height - len(p.heading)})
		p.pane = pane(item.Label(), explainItem(l.w.draft, item, side), side)
	case l.filter == "":
		p.lines = wrapWithCode(normal(), "There are none yet. Press `a` to add one.", main.width)
	default:
		p.lines = []string{"Nothing matches."}
	}
	return p
}

// heading draws the title, or the filter in its place, and the number of ticked items.
func (l *list) heading(width int) string {
	draft := l.w.draft
	count := faint().Render(fmt.Sprintf("  %d ticked", len(draft.Chosen(l.ofPermissions))))

	title := bold().Render("What should be on?")
	if l.ofPermissions {
		title = bold().Render("Permission rules in " + printable(draft.State.Name(draft.State.Settings)))
	}
	if l.filtering {
		title = accent().Render("/") + l.filter + accent().Render("▏")
	} else if l.filter != "" {
		title = accent().Render("/") + l.filter + faint().Render("  esc shows all")
	}
	return fitWidth(title, width-ansi.StringWidth(count)) + count
}

// rows scrolls to the cursor, and returns a row for each item. Only those in view are drawn, since there may be
// thousands of permission rules. Each group is named beside the first of its visible items.
func (l *list) rows(items []*setup.Item, area size) []string {
	var slots []*setup.Item // A nil slot is the blank line between two groups.
	nameWidth := 0
	for i, item := range items {
		if i > 0 && item.Group != items[i-1].Group {
			slots = append(slots, nil)
		}
		slots = append(slots, item)
		// The long name of a hook or a source must not push every summary off the screen.
		if l.ofPermissions || item.Kind == setup.Recipe {
			nameWidth = min(max(nameWidth, ansi.StringWidth(item.Name)), area.width*2/5)
		}
	}
	// The blank lines are dropped if the list does not fit with them.
	if len(slots) > area.height {
		slots = items
	}

	rows := make([]string, len(slots))
	screen := l.w.screen()
	current := slices.Index(slots, items[l.cursor])
	screen.reveal(current, current, area.height)
	visible := screen.window(rows, area.height)

	group := ""
	for i, item := range slots[screen.top:][:len(visible)] {
		if item == nil {
			continue
		}

		label := ""
		if item.Group != group {
			group = item.Group
			label = bold().Render(group)
		}
		ownWidth := max(nameWidth, min(ansi.StringWidth(item.Name), 24))
		text := itemRow(l.w.draft, item, item == items[l.cursor], ownWidth, area.width-headingWidth)
		visible[i] = fitWidth(fitWidth(label, headingWidth)+text, area.width)
	}
	return rows
}

// itemRow draws one item: the cursor, the tick box, the name, and the reason for its state or else its summary.
func itemRow(draft *setup.Draft, item *setup.Item, atCursor bool, nameWidth, width int) string {
	if item.Kind == setup.Preset {
		nameWidth += 2 // Its parts are indented by as much.
	}
	row := "  "
	name := fitWidth(printable(item.Label()), nameWidth)
	if atCursor {
		row = accent().Bold(true).Render("> ")
		name = accent().Bold(true).Render(name)
	}
	if item.IsPart {
		row += "  "
	}
	ticked := draft.Ticked(item)
	row += tickBox(ticked) + " " + name + "  "

	note, style := printable(draft.Reason(item)), normal()
	switch {
	case item.WasOn && !ticked:
		style = red()
	// A permission rule's group (deny, ask or allow) already says what its summary would.
	case note == "" && item.Kind != setup.Permission:
		note, style = printable(item.Summary), faint()
	}
	// The pane has the whole text, so a long note ends with its first clause rather than in the middle of a word.
	if end := strings.Index(note, ", "); end > 0 && ansi.StringWidth(row+note) > width {
		note = note[:end] + " …"
	}
	return row + style.Render(note)
}

func tickBox(ticked bool) string {
	if ticked {
		return green().Render("[x]")
	}
	return faint().Render("[ ]")
}

// explainItem returns the text of the pane for an item. A short pane has no room for blank lines or the details.
func explainItem(draft *setup.Draft, item *setup.Item, area size) []string {
	width := area.width - paneMargin
	lines := wrap(normal(), item.Summary+".", width)

	if area.height < 16 {
		// The row has no room for a long reason, such as what to install.
		if reason := draft.Reason(item); len(reason) > width/2 && item.Kind != setup.Preset {
			lines = append(lines, breakLines(reason, width)...)
		}
		if item.Story != "" {
			lines = append(lines, wrapWithCode(normal(), "Example: "+item.Story, width)...)
		}
		if options := item.Options(); options != nil && len(lines) < area.height-2 {
			lines = append(lines, faint().Render(printable(strings.Join(options, " · "))))
		}
		return lines
	}

	section := func(title string, text []string) {
		if len(text) > 0 && text[0] != "" {
			lines = slices.Concat(lines, []string{"", bold().Render(title)}, text)
		}
	}

	var options []string
	for _, option := range item.Options() {
		name, value, _ := strings.Cut(option, " ")
		options = append(options, hangingIndent(name+" ", breakLines(value, width-len(name)-1))...)
	}
	// A rule's reason only repeats its options, and a preset's is not about the project.
	if item.Kind != setup.Rule && item.Kind != setup.Preset {
		section("In this project", breakLines(draft.Reason(item), width))
	}
	section("Example", wrapWithCode(normal(), item.Story, width))
	section("Options", options)
	section("Details", wrapWithCode(normal(), item.Details, width))
	return lines
}
