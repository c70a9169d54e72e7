package handlers

import (
	"slices"
	"strconv"

	"sentinela/generator/edit/jsonedit"
	"sentinela/generator/migrate"
	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
	"sentinela/internal/entry"
)

// Merge edits a valid settings text until its handlers of ours are exactly the wanted ones. Keys that the user has
// added to one of them stay, and merging no handlers gives back the text as it was before the first merge.
func Merge(text string, wanted []Handler) string { return MergeInto(settings.Project, text, wanted) }

// merge is [Merge], but treats the handlers of ours that skip picks as the user's.
func merge(text string, wanted []Handler, skip func(entry.Command) bool) string {
	if settings.Blank(text) && len(wanted) == 0 {
		return text
	}

	text = jsonedit.EnsureObject(text)
	// Adding comes before removing, so that a container which is still needed stays where it is.
	for _, step := range []func(merger) []jsonedit.Edit{merger.replaceNulls, merger.update, merger.add, merger.remove} {
		root := settings.Root(text)
		m := merger{text: text, root: root, hooks: root.Member("hooks"), wanted: wanted}
		m.pair(skip)
		text = jsonedit.Apply(text, step(m)...)
	}
	return text
}

// merger finds the edits of one step of [Merge]. Each step gets a new merger, since edits move the offsets.
type merger struct {
	text        string
	root, hooks settings.Node
	wanted      []Handler
	existing    map[identity]settings.Handler // These handlers in the text serve a wanted one.
	stale       []settings.Handler            // These are ours, and serve none.
}

// identity is what makes a handler in the text the same as a wanted one, whatever its options.
type identity struct {
	kind  entry.Kind
	event hook.EventName
	guard bool
}

func (h Handler) identity() identity { return identity{h.command.Kind, h.Event, h.command.Guard} }

// pair sorts our handlers in the text into existing and stale ones. Of two with one identity, the first stays unless
// only the second has the right matcher.
func (m *merger) pair(skip func(entry.Command) bool) {
	byIdentity := map[identity]Handler{}
	for _, w := range m.wanted {
		byIdentity[w.identity()] = w
	}

	m.existing = map[identity]settings.Handler{}
	for _, found := range settings.Handlers(m.hooks) {
		command, isCurrent := entry.Parse(found.Command())
		id := identity{command.Kind, found.EventName(), command.Guard}
		w, isWanted := byIdentity[id]
		first, isRepeat := m.existing[id]
		switch {
		case !isCurrent && !migrate.IsCommand(found.Command()): // The handler is the user's.
		case skip(command):
		case !isCurrent || !isWanted:
			m.stale = append(m.stale, found)
		case !isRepeat:
			m.existing[id] = found
		case !w.acceptsMatcher(first) && w.acceptsMatcher(found):
			m.existing[id] = found
			m.stale = append(m.stale, first)
		default:
			m.stale = append(m.stale, found)
		}
	}
}

// acceptsMatcher reports whether an existing handler has the wanted matcher. "*" means the same as no matcher.
func (h Handler) acceptsMatcher(existing settings.Handler) bool {
	return existing.Matcher() == h.matcher || h.matcher == "" && existing.Matcher() == "*"
}

// replaceNulls puts an empty container where the text has something else, as in "hooks": null or "Stop": null.
func (m merger) replaceNulls() (edits []jsonedit.Edit) {
	if len(m.wanted) > 0 && m.hooks.Exists() && !m.hooks.IsObject() {
		return []jsonedit.Edit{jsonedit.Replace(m.hooks, "{}")}
	}
	for _, event := range m.hooks.Members() {
		if !event.IsArray() && HasEvent(m.wanted, event.Key) {
			edits = append(edits, jsonedit.Replace(event, "[]"))
		}
	}
	return edits
}

// update brings the existing handlers up to date. It changes the matcher only of a group with no other handler.
func (m merger) update() (edits []jsonedit.Edit) {
	layout := jsonedit.LayoutOf(m.text, m.root)
	for _, w := range m.wanted {
		existing, found := m.existing[w.identity()]
		if !found {
			continue
		}
		edits = append(edits, layout.Set(existing.Node, w.changedKeys(existing)...)...)

		switch alone := len(existing.Group.Member("hooks").Elements()) == 1; {
		case w.acceptsMatcher(existing) || !alone:
		case w.matcher == "":
			isMatcher := func(member settings.Node) bool { return member.Key == "matcher" }
			removal, _ := jsonedit.Remove(existing.Group, isMatcher)
			edits = append(edits, removal...)
		default:
			matcher := jsonedit.Item{Key: "matcher", Raw: jsonedit.String(w.matcher)}
			edits = append(edits, layout.Set(existing.Group, matcher)...)
		}
	}
	return edits
}

// changedKeys returns the keys of an existing handler that must get other values.
func (h Handler) changedKeys(existing settings.Handler) (items []jsonedit.Item) {
	if existing.Command() != h.line {
		items = append(items, jsonedit.Item{Key: "command", Raw: jsonedit.String(h.line)})
	}
	if h.replacesTimeout(existing.Member("timeout").Num) {
		items = append(items, jsonedit.Item{Key: "timeout", Raw: strconv.Itoa(h.timeout)})
	}
	if h.command.Guard && existing.Member("onFailure").Str != "block" {
		items = append(items, jsonedit.Item{Key: "onFailure", Raw: `"block"`})
	}
	return items
}

// replacesTimeout reports whether the timeout in the file, which is 0 if absent, must become ours. A timeout that the
// user chose stays while it is long enough.
func (h Handler) replacesTimeout(seconds float64) bool {
	if h.timeout == 0 || seconds == float64(h.timeout) {
		return false
	}
	return seconds < float64(h.timeout) || seconds == float64(h.earlierTimeout)
}

// add appends a group for each wanted handler that the text lacks.
func (m merger) add() (edits []jsonedit.Edit) {
	var events []hook.EventName
	groups := map[hook.EventName][]jsonedit.Item{}
	for _, w := range m.wanted {
		existing, found := m.existing[w.identity()]
		if found && w.acceptsMatcher(existing) {
			continue
		}
		// An existing handler gets here if it shares its group, whose matcher is then not ours to change. It is copied
		// with its keys to a group of its own, and the next step removes the original.
		if groups[w.Event] == nil {
			events = append(events, w.Event)
		}
		groups[w.Event] = append(groups[w.Event], jsonedit.Item{Raw: w.Group(existing.Raw)})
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

// remove takes out the stale handlers, and the groups, events and "hooks" key that this leaves empty. A group stays if
// the user has given it a key of their own.
func (m merger) remove() []jsonedit.Edit {
	if len(m.stale) == 0 {
		return nil
	}

	stale := map[int]bool{}
	for _, handler := range m.stale {
		stale[handler.Index] = true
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

// prune edits each child of a container with inner, and removes a child that inner empties. A child whose key is a
// duplicate stays, since the client would otherwise start to read the earlier one.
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
