package generator

import (
	"cmp"
	"slices"
	"strconv"

	"sentinela/generator/edit/jsonedit"
	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
)

// merge makes our handlers in a valid settings text those that are wanted. It adds before it removes,
// so that a container which is still needed stays where it is.
func merge(text string, entries []wanted) string {
	if settings.Blank(text) && len(entries) == 0 {
		return text
	}

	text = jsonedit.Started(text)
	for _, step := range []func(merger) []jsonedit.Edit{merger.makeRoom, merger.update, merger.add, merger.remove} {
		root := settings.Root(text)
		m := merger{text: text, root: root, hooks: root.Member("hooks"), wanted: entries}
		m.pair()
		text = jsonedit.Apply(text, step(m)...)
	}
	return text
}

type merger struct {
	text        string
	root, hooks settings.Node
	wanted      []wanted
	placed      map[entryKey]Entry // by key: the handler that serves a wanted entry
	stale       []Entry
}

func (m *merger) pair() {
	byKey := map[entryKey]wanted{}
	for _, w := range m.wanted {
		byKey[w.key()] = w
	}

	m.placed = map[entryKey]Entry{}
	for _, entry := range entriesOf(m.hooks) {
		w, isWanted := byKey[entry.key()]
		rival, taken := m.placed[entry.key()]
		switch {
		case isWanted && !taken:
			m.placed[entry.key()] = entry
		case isWanted && !w.fits(rival) && w.fits(entry):
			m.placed[entry.key()] = entry
			m.stale = append(m.stale, rival)
		default:
			m.stale = append(m.stale, entry)
		}
	}
}

// fits reports whether an entry's matcher will do. Where a recipe has none, the user may have added one.
func (w wanted) fits(e Entry) bool {
	return e.Matcher() == w.Matcher || w.Matcher == "" && (!w.exactMatcher || e.Matcher() == "*")
}

// makeRoom turns a null, where we need a container, into an empty one.
func (m merger) makeRoom() (edits []jsonedit.Edit) {
	if len(m.wanted) > 0 && m.hooks.Exists() && !m.hooks.IsObject() {
		return []jsonedit.Edit{jsonedit.Replace(m.hooks, "{}")}
	}
	for _, event := range m.hooks.Members() {
		if !event.IsArray() && slices.ContainsFunc(m.wanted, func(w wanted) bool { return w.Event == hook.EventName(event.Key) }) {
			edits = append(edits, jsonedit.Replace(event, "[]"))
		}
	}
	return edits
}

func (m merger) update() (edits []jsonedit.Edit) {
	layout := jsonedit.LayoutOf(m.text, m.root)
	for _, w := range m.wanted {
		entry, placed := m.placed[w.key()]
		if !placed {
			continue
		}
		edits = append(edits, layout.Set(entry.Node, w.changes(entry)...)...)

		switch alone := len(entry.Group.Member("hooks").Elements()) == 1; {
		case w.fits(entry) || !alone:
		case w.Matcher == "":
			isMatcher := func(member settings.Node) bool { return member.Key == "matcher" }
			removal, _ := jsonedit.Remove(entry.Group, isMatcher)
			edits = append(edits, removal...)
		default:
			matcher := jsonedit.Item{Key: "matcher", Raw: jsonedit.String(w.Matcher)}
			edits = append(edits, layout.Set(entry.Group, matcher)...)
		}
	}
	return edits
}

// changes returns the keys of an entry that must get other values.
func (w wanted) changes(e Entry) (items []jsonedit.Item) {
	if e.Command() != w.command {
		items = append(items, jsonedit.Item{Key: "command", Raw: jsonedit.String(w.command)})
	}
	if w.replacesTimeout(e) {
		items = append(items, jsonedit.Item{Key: "timeout", Raw: strconv.Itoa(w.Timeout)})
	}
	if w.Guard && e.Member("onFailure").Str != "block" {
		items = append(items, jsonedit.Item{Key: "onFailure", Raw: `"block"`})
	}
	return items
}

func (m merger) add() (edits []jsonedit.Edit) {
	var events []hook.EventName
	groups := map[hook.EventName][]jsonedit.Item{}
	for _, w := range m.wanted {
		entry, placed := m.placed[w.key()]
		if placed && w.fits(entry) {
			continue
		}
		// One that is placed shares its group, whose matcher is then not ours to change: it moves, with its keys.
		if groups[w.Event] == nil {
			events = append(events, w.Event)
		}
		groups[w.Event] = append(groups[w.Event], jsonedit.Item{Raw: w.group(w.handler(cmp.Or(entry.Raw, "{}")))})
	}
	if len(events) == 0 {
		return nil
	}

	layout := jsonedit.LayoutOf(m.text, m.root)
	var newEvents []jsonedit.Item
	for _, name := range events {
		if event := m.hooks.Member(string(name)); event.Exists() {
			edits = append(edits, layout.Append(event, groups[name]...))
		} else {
			newEvents = append(newEvents, jsonedit.Item{Key: string(name), Raw: jsonedit.Container("[]", groups[name])})
		}
	}

	switch {
	case !m.hooks.Exists():
		hooks := jsonedit.Item{Key: "hooks", Raw: jsonedit.Container("{}", newEvents)}
		edits = append(edits, layout.Append(m.root, hooks))
	case len(newEvents) > 0:
		edits = append(edits, layout.Append(m.hooks, newEvents...))
	}
	return edits
}

func (m merger) remove() []jsonedit.Edit {
	if len(m.stale) == 0 {
		return nil
	}

	stale := map[int]bool{}
	for _, entry := range m.stale {
		stale[entry.Index] = true
	}
	isStale := func(handler settings.Node) bool { return stale[handler.Index] }
	isUsersKey := func(member settings.Node) bool { return member.Key != "hooks" && member.Key != "matcher" }

	group := func(group settings.Node) ([]jsonedit.Edit, bool) {
		edits, emptied := jsonedit.Remove(group.Member("hooks"), isStale)
		return edits, emptied && !slices.ContainsFunc(group.Members(), isUsersKey)
	}
	event := func(event settings.Node) ([]jsonedit.Edit, bool) { return prune(event, group) }

	edits, _ := prune(m.root, func(member settings.Node) ([]jsonedit.Edit, bool) {
		if member.Index != m.hooks.Index {
			return nil, false
		}
		return prune(member, event)
	})
	return edits
}

// pruner returns the edits of a container, and whether they leave it empty.
type pruner func(settings.Node) (edits []jsonedit.Edit, emptied bool)

// prune edits each child by inner, and removes one that inner empties, unless that would bring an earlier duplicate
// to life.
func prune(container settings.Node, inner pruner) (edits []jsonedit.Edit, emptied bool) {
	seen := map[string]bool{}
	own, emptied := jsonedit.Remove(container, func(child settings.Node) bool {
		childEdits, childEmptied := inner(child)
		gone := childEmptied && (container.IsArray() || !seen[child.Key])
		seen[child.Key] = true
		if !gone {
			edits = append(edits, childEdits...)
		}
		return gone
	})
	return append(edits, own...), emptied
}
