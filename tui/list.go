package tui

import (
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"sentinela/tui/internal/setup"
)

// list is the things to tick, by group, with a pane for the one at the cursor.
type list struct {
	scroller
	ofPermissions bool // it holds the permission rules, which the main list leaves out
	cursor        int

	filter    string
	filtering bool // letters go to the filter
}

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
		l.openAdding(w, w.draft.PermissionForm())
	case name == "enter":
		openPreview(w)
	case name == "r" && !l.ofPermissions:
		l.openAdding(w, w.draft.RuleForm())
	case name == "p" && !l.ofPermissions:
		w.open(&list{ofPermissions: true})
	case name == "s":
		w.open(newForm(w.draft.ScopeForm()))
	case len(items) > 0:
		l.pressOn(w, items[l.cursor], name)
		l.cursor += stride(name, l.height, len(items))
	}
}

func (l *list) pressOn(w *wizard, item *setup.Item, key string) {
	switch key {
	case " ", "x":
		w.toggle(item)
	case "o", "right":
		if item.HasOptions() {
			w.open(newForm(w.draft.OptionsForm(item)))
		} else {
			w.notice = item.Name + " has no options"
		}
	}
}

// openAdding opens a form that adds an item, and afterwards puts the cursor on it.
func (l *list) openAdding(w *wizard, questions *setup.Form) {
	before := map[*setup.Item]bool{}
	for _, item := range w.draft.Items {
		before[item] = true
	}

	f := newForm(questions)
	f.saved = func() {
		l.filter = ""
		l.cursor = slices.IndexFunc(l.items(w.draft), func(item *setup.Item) bool { return !before[item] })
	}
	w.open(f)
}

// editFilter reports whether a key was for the filter. Space still ticks, so that "/name " is one gesture.
func (l *list) editFilter(draft *setup.Draft, key tea.KeyMsg) bool {
	switch key.Type {
	case tea.KeyRunes:
		l.filter += plain(string(key.Runes))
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

// clearFilter keeps the cursor on its item.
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

	main, side := split(area, max(5, area.height-24))
	height := main.height - headingRows
	items := l.items(w.draft)
	lines := append([]string{l.heading(w.draft, main.width), ""}, l.rows(w.draft, items, size{main.width, height})...)

	var framed []string
	if len(items) > 0 {
		item := items[l.cursor]
		framed = pane(item.Name, explain(w.draft, item, side), side)
	}
	return page{step: chooseStep, lines: join(area, lines, framed), position: l.position(), keys: l.keys()}
}

func (l *list) keys() []hint {
	if l.filtering {
		return []hint{{"enter", "keep the filter"}, {"esc", "clear it"}, {"space", "tick"}, {"↑↓", "move"}}
	}
	if l.ofPermissions {
		return []hint{{"enter", "done"}, {"a", "add"}, {"space", "keep or remove"}, {"/", "filter"}, {"↑↓", "move"}}
	}
	return []hint{
		{"enter", "next"}, {"space", "tick"}, {"o", "options"}, {"r", "rule"}, {"p", "permissions"},
		{"s", "scope"}, {"/", "filter"}, {"esc", "back"}, {"↑↓", "move"}, {"q", "quit"},
	}
}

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
		title = bold().Render("Permission rules in " + plain(draft.State.Name(draft.State.Settings)))
	}
	if l.filtering {
		title = accent().Render("/") + l.filter + accent().Render("▏")
	} else if l.filter != "" {
		title = accent().Render("/") + l.filter + faint().Render("  esc shows all")
	}
	return fit(title, width-ansi.StringWidth(count)) + count
}

// rows draws the items that are in sight. Each group is named beside the first of its items there.
func (l *list) rows(draft *setup.Draft, items []*setup.Item, area size) []string {
	var slots []*setup.Item // nil for the blank line between two groups
	nameWidth := 0
	for i, item := range items {
		if i > 0 && item.Group != items[i-1].Group {
			slots = append(slots, nil)
		}
		slots = append(slots, item)
		nameWidth = max(nameWidth, ansi.StringWidth(item.Name))
	}
	if len(slots) > area.height {
		slots = items
	}

	if len(items) == 0 && l.filter == "" {
		return l.window(prose(normal(), "There are none yet. Press `a` to add one.", area.width), area.height)
	}
	if len(items) == 0 {
		return l.window([]string{"Nothing matches."}, area.height)
	}

	if l.ofPermissions {
		nameWidth = min(nameWidth, area.width-34)
	} else {
		nameWidth = min(nameWidth, area.width/4)
	}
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
		text := row(draft, item, l.top+i == current, max(nameWidth, min(ansi.StringWidth(item.Name), 16)))
		rows[i] = fit(fit(label, headingWidth)+text, area.width)
	}
	return rows
}

func row(draft *setup.Draft, item *setup.Item, atCursor bool, nameWidth int) string {
	pointer := "  "
	name := fit(plain(item.Name), nameWidth)
	if atCursor {
		pointer = accent().Bold(true).Render("> ")
		name = accent().Bold(true).Render(name)
	}

	ticked := draft.Ticked(item)
	note := faint().Render(item.Summary)
	if item.Kind == setup.Permission { // its group says as much
		note = ""
	}
	if reason := plain(draft.Reason(item)); item.Was && !ticked {
		note = red().Render(reason)
	} else if reason != "" {
		note = reason
	}
	return pointer + tickBox(ticked) + " " + name + "  " + note
}

func tickBox(ticked bool) string {
	if ticked {
		return green().Render("[x]")
	}
	return faint().Render("[ ]")
}

// explain fills the pane. A low one has no room for blank lines, or for the details.
func explain(draft *setup.Draft, item *setup.Item, area size) []string {
	width := area.width - paneMargin
	lines := wrap(normal(), item.Summary+".", width)

	if area.height < 16 {
		if item.Story != "" {
			lines = append(lines, prose(normal(), "Example: "+item.Story, width)...)
		}
		if options := item.Options(); options != nil && len(lines) < area.height-2 {
			lines = append(lines, faint().Render(plain(strings.Join(options, " · "))))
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
		options = append(options, hang(name+" ", breakLines(value, width-len(name)-1))...)
	}
	if item.Kind != setup.Rule { // whose reason is its options
		section("In this project", breakLines(draft.Reason(item), width))
	}
	section("Example", prose(normal(), item.Story, width))
	section("Options", options)
	section("Details", prose(normal(), item.Details, width))
	return lines
}
