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
	scroller
	ofPermissions bool // This list holds the permission rules, which the main list leaves out.
	cursor        int

	filter    string
	filtering bool // Typed letters go to the filter.
}

// items returns the items that contain every word of the filter, and moves the cursor back within them.
func (l *list) items(draft *setup.Draft) (items []*setup.Item) {
	words := strings.Fields(strings.ToLower(l.filter))
	for _, item := range draft.Listed(l.ofPermissions) {
		text := strings.ToLower(item.Name + " " + item.Group + " " + item.Summary)
		if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) }) {
			items = append(items, item)
		}
	}

	l.cursor = max(min(l.cursor, len(items)-1), 0)
	return items
}

func (l *list) press(w *wizard, key tea.KeyMsg) {
	if l.filtering && l.editFilter(w.draft, key) {
		return
	}

	items := l.items(w.draft)
	switch name := key.String(); {
	case name == "/":
		l.filtering = true
	case name == "q":
		w.cancel()
	case name == "esc" && l.filter != "":
		l.clearFilter(w.draft)
	case name == "esc", name == "enter" && l.ofPermissions:
		w.back()
	case name == "a" && l.ofPermissions:
		l.openAddForm(w, w.draft.PermissionForm())
	case name == "t" && l.ofPermissions:
		w.draft.TickRemovals()
	case name == "enter":
		openPreview(w)
	case name == "r" && !l.ofPermissions:
		l.openAddForm(w, w.draft.RuleForm())
	case name == "p" && !l.ofPermissions:
		w.open(&list{ofPermissions: true})
	case name == "s":
		w.open(newForm(w.draft.ScopeForm()))
	case len(items) > 0:
		l.pressOnItem(w, items[l.cursor], name)
		l.cursor += keyDistance(name, l.height, len(items))
	}
}

// pressOnItem handles the keys that act on the item at the cursor.
func (l *list) pressOnItem(w *wizard, item *setup.Item, key string) {
	switch key {
	case " ", "x":
		w.toggle(item)
	case "o", "right":
		if item.HasOptions() {
			w.open(newForm(w.draft.OptionsForm(item)))
		} else {
			w.notice = item.Label() + " has no options"
		}
	}
}

// openAddForm opens a form that adds an item. Once the form is saved, the cursor moves to the new item.
func (l *list) openAddForm(w *wizard, questions *setup.Form) {
	before := map[*setup.Item]bool{}
	for _, item := range w.draft.Items {
		before[item] = true
	}

	f := newForm(questions)
	f.onSave = func() {
		l.filter = ""
		l.cursor = slices.IndexFunc(l.items(w.draft), func(item *setup.Item) bool { return !before[item] })
	}
	w.open(f)
}

// editFilter applies a key to the filter, and reports whether the key was one of the filter's. Space is not, so that
// typing "/name " finds an item and ticks it.
func (l *list) editFilter(draft *setup.Draft, key tea.KeyMsg) bool {
	switch key.Type {
	case tea.KeyRunes:
		l.filter += printable(string(key.Runes))
		l.cursor = slices.IndexFunc(l.items(draft), func(item *setup.Item) bool {
			return strings.HasPrefix(strings.ToLower(item.Name), strings.ToLower(l.filter))
		})
	case tea.KeyBackspace:
		letters := []rune(l.filter)
		l.filter = string(letters[:max(len(letters)-1, 0)])
	case tea.KeyEnter:
		l.filtering = false
	case tea.KeyEsc:
		l.clearFilter(draft)
	default:
		return false
	}
	return true
}

// clearFilter shows all items again, and keeps the cursor on the same item.
func (l *list) clearFilter(draft *setup.Draft) {
	shown := l.items(draft)
	l.filter = ""
	l.filtering = false
	if len(shown) > 0 {
		current := shown[l.cursor]
		l.cursor = slices.Index(l.items(draft), current)
	}
}

func (l *list) view(w *wizard, area size) page {
	const headingRows = 2

	main, side := splitArea(area, max(5, area.height-24))
	height := main.height - headingRows
	items := l.items(w.draft)
	lines := append([]string{l.heading(w.draft, main.width), ""}, l.rows(w.draft, items, size{main.width, height})...)

	var framed []string
	if len(items) > 0 {
		item := items[l.cursor]
		framed = pane(item.Label(), explainItem(w.draft, item, side), side)
	}
	return page{step: chooseStep, lines: joinAreas(area, lines, framed), position: l.position(), keys: l.keys()}
}

func (l *list) keys() []keyHint {
	if l.filtering {
		return []keyHint{{"enter", "keep the filter"}, {"esc", "clear it"}, {"space", "tick"}, {"↑↓", "move"}}
	}
	if l.ofPermissions {
		return []keyHint{
			{"enter", "done"}, {"space", "tick"}, {"a", "add"}, {"t", "tick all under Remove"}, {"s", "scope"},
			{"/", "filter"}, {"↑↓", "move"},
		}
	}
	return []keyHint{
		{"enter", "preview"}, {"space", "tick"}, {"o", "options"}, {"r", "new rule"}, {"p", "permissions"},
		{"s", "scope"}, {"/", "filter"}, {"esc", "back"}, {"↑↓", "move"}, {"q", "quit"},
	}
}

// heading draws the title, or the filter in its place, and the number of ticked items.
func (l *list) heading(draft *setup.Draft, width int) string {
	ticked := 0
	for _, item := range draft.Listed(l.ofPermissions) {
		if draft.Ticked(item) {
			ticked++
		}
	}
	count := faint().Render(fmt.Sprintf("  %d ticked", ticked))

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

// rows draws the items that are scrolled into view. Each group is named beside the first of its visible items.
func (l *list) rows(draft *setup.Draft, items []*setup.Item, area size) []string {
	var slots []*setup.Item // A nil slot is the blank line between two groups.
	nameWidth := 0
	for i, item := range items {
		if i > 0 && item.Group != items[i-1].Group {
			slots = append(slots, nil)
		}
		slots = append(slots, item)
		// The long name of a hook or a source must not push every summary off the screen.
		if l.ofPermissions || item.Kind == setup.Recipe {
			nameWidth = max(nameWidth, ansi.StringWidth(item.Name))
		}
	}
	// The blank lines are dropped if the list does not fit with them.
	if len(slots) > area.height {
		slots = items
	}

	if len(items) == 0 && l.filter == "" {
		return l.window(wrapWithCode(normal(), "There are none yet. Press `a` to add one.", area.width), area.height)
	}
	if len(items) == 0 {
		return l.window([]string{"Nothing matches."}, area.height)
	}

	nameWidth = min(nameWidth, area.width*2/5)
	current := slices.Index(slots, items[l.cursor])
	l.reveal(current, current, area.height)

	rows := l.window(make([]string, len(slots)), area.height)
	group := ""
	for i, item := range slots[l.top:][:len(rows)] {
		if item == nil {
			continue
		}

		label := ""
		if item.Group != group {
			group = item.Group
			label = bold().Render(group)
		}
		ownWidth := max(nameWidth, min(ansi.StringWidth(item.Name), 24))
		text := itemRow(draft, item, l.top+i == current, ownWidth, area.width-headingWidth)
		rows[i] = fitWidth(fitWidth(label, headingWidth)+text, area.width)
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
