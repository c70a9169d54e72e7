package handlers

import (
	"slices"
	"strconv"

	"sentinela/generator/edit/jsonedit"
	"sentinela/generator/migrate"
	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
	"sentinela/internal/entry"
	"sentinela/internal/sys/lists"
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
	for _, step := range []func(merger) []jsonedit.Edit{merger.update, merger.add, merger.remove} {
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
	stale       map[int]bool                  // It holds the offsets of those that are ours, and serve none.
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
	byIdentity := lists.Index(m.wanted, Handler.identity)

	m.existing = map[identity]settings.Handler{}
	m.stale = map[int]bool{}
	for _, found := range settings.Handlers(m.hooks) {
		command, isCurrent := entry.Parse(found.Command())
		id := identity{command.Kind, found.EventName(), command.Guard}
		w, isWanted := byIdentity[id]
		first, isRepeat := m.existing[id]
		switch {
		case !isCurrent && !migrate.IsCommand(found.Command()): // The handler is the user's.
		case skip(command):
		case !isCurrent || !isWanted:
			m.stale[found.Index] = true
		case !isRepeat:
			m.existing[id] = found
		case !w.acceptsMatcher(first) && w.acceptsMatcher(found):
			m.existing[id] = found
			m.stale[first.Index] = true
		default:
			m.stale[found.Index] = true
		}
	}
}

// acceptsMatcher reports whether an existing handler has the wanted matcher. "*" means the same as no matcher.
func (h Handler) acceptsMatcher(existing settings.Handler) bool {
	return existing.Matcher() == h.matcher || h.matcher == "" && existing.Matcher() == "*"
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

// add appends a group for each wanted handler that the text lacks. It replaces whatever stands in the place of a
// container, as in "hooks": null or "Stop": null.
func (m merger) add() (edits []jsonedit.Edit) {
	layout := jsonedit.LayoutOf(m.text, m.root)
	var newEvents []jsonedit.Item
	names, byEvent := lists.Group(m.wanted, func(w Handler) string { return string(w.Event) })
	for _, name := range names {
		var groups []jsonedit.Item
		for _, w := range byEvent[name] {
			// An existing handler has another matcher if it shares its group, which is then not ours to change. It is
			// copied with its keys to a group of its own, and the next step removes the original.
			if existing, found := m.existing[w.identity()]; !found || !w.acceptsMatcher(existing) {
				groups = append(groups, jsonedit.Item{Raw: w.Group(existing.Raw)})
			}
		}

		if event := m.hooks.Member(name); !event.IsArray() {
			newEvents = append(newEvents, jsonedit.Item{Key: name, Raw: jsonedit.Container("[]", groups)})
		} else if groups != nil {
			edits = append(edits, layout.Append(event, groups...))
		}
	}

	switch {
	case newEvents == nil:
		return edits
	case m.hooks.IsObject():
		return append(edits, layout.Set(m.hooks, newEvents...)...)
	}
	return layout.Set(m.root, jsonedit.Item{Key: "hooks", Raw: jsonedit.Container("{}", newEvents)})
}

// remove takes out the stale handlers, and the groups, events and "hooks" key that this leaves empty. A group stays if
// the user has given it a key of their own.
func (m merger) remove() []jsonedit.Edit {
	isStale := func(handler settings.Node) bool { return m.stale[handler.Index] }
	isUsersKey := func(member settings.Node) bool { return member.Key != "hooks" && member.Key != "matcher" }

	inGroup := func(group settings.Node) ([]jsonedit.Edit, bool) {
		edits, emptied := jsonedit.Remove(group.Member("hooks"), isStale)
		return edits, emptied && !slices.ContainsFunc(group.Members(), isUsersKey)
	}
	inEvent := func(event settings.Node) ([]jsonedit.Edit, bool) { return jsonedit.Prune(event, inGroup) }

	edits, _ := jsonedit.Prune(m.root, func(member settings.Node) ([]jsonedit.Edit, bool) {
		if member.Index != m.hooks.Index {
			return nil, false
		}
		return jsonedit.Prune(member, inEvent)
	})
	return edits
}

// The local settings can hold two sets of handlers: their own, and copies of the project's for sessions in a subfolder.
// Each set is merged without regard to the other.

// RunsProject reports whether a command starts the hook on the project's lock. In the local settings that is a copy.
func RunsProject(c entry.Command) bool { return c.Kind == entry.Engine && c.Scope == settings.Project }

// HasCopies reports whether a settings text has any handler that [RunsProject].
func HasCopies(text string) bool { return len(copiesOf(text)) > 0 }

// MergeInto is [Merge] for the settings of a scope. It leaves the copies in the local settings alone.
func MergeInto(scope settings.Scope, text string, wanted []Handler) string {
	return merge(text, wanted, func(c entry.Command) bool { return scope == settings.Local && RunsProject(c) })
}

// MergeCopies edits the local settings until their copies are those of the handlers in the project's settings.
func MergeCopies(local, project string) string {
	return merge(local, copiesOf(project), func(c entry.Command) bool { return !RunsProject(c) })
}

// copiesOf keeps each handler's timeout, since the client prefers the copy to the original.
func copiesOf(text string) (copies []Handler) {
	root, _ := settings.Parse(text)
	for _, h := range settings.Handlers(root.Member("hooks")) {
		if command, ours := entry.Parse(h.Command()); ours && RunsProject(command) {
			copies = append(copies, Handler{
				Event: h.EventName(), matcher: h.Matcher(), timeout: int(h.Member("timeout").Num),
				command: command, line: h.Command(),
			})
		}
	}
	return copies
}
