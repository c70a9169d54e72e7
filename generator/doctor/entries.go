package doctor

import (
	"fmt"
	"slices"
	"strings"

	"sentinela/generator"
	"sentinela/generator/edit/jsonedit"
	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
)

// misplaced finds hooks that stand where the client does not look, in a file that it loads all the same.
func (e *exam) misplaced() {
	hooks := e.root.Member("hooks")
	for _, member := range append(e.root.Members(), hooks.Member("hooks")) {
		_, isEvent := hook.FindEvent(hook.EventName(member.Key))
		secondHooks := strings.EqualFold(member.Key, "hooks") && member.Start != hooks.Start &&
			len(member.Members()) > 0
		if !e.lost && (secondHooks || isEvent && len(member.Elements()) > 0) {
			e.report("bad-shape", Error, member.Start,
				quoted(member.Key)+" is out of place: Claude Code skips this entry and loads the rest",
				`write "hooks": {"EventName": [{"hooks": [...]}]} at the top of the file`)
		}
	}
}

func (e *exam) event(list settings.Node) {
	event, known := hook.FindEvent(hook.EventName(list.Key))
	if !known {
		if !slices.ContainsFunc(list.Elements(), settings.Node.IsObject) && !list.Member("command").Exists() &&
			hook.Nearest(list.Key, hook.EventNames()) == "" {
			return // a comment, or other inert data
		}
		event = e.unknownEvent(list)
	}

	for _, group := range list.Elements() {
		if !isShared(group) {
			e.matcher(event, group.Member("matcher"))
		}
		e.ignoredKeys(group)

		handlers := group.Member("hooks").Elements()
		if settings.IsFlat(group) {
			handlers = []settings.Node{group}
			if !known {
				e.fault(settings.Fault{
					Code: "flat-entry", Offset: group.Start,
					Problem: `flat entry without the inner "hooks" list`, Fix: "nest the command in one",
				})
			}
		}
		for _, handler := range handlers {
			e.handler(event, settings.Handler{Node: handler, Event: list, Group: group})
		}
	}
}

// unknownEvent reports a name, and returns the event that was probably meant.
func (e *exam) unknownEvent(list settings.Node) hook.Event {
	near := hook.Nearest(strings.NewReplacer("_", "", "-", "").Replace(list.Key), hook.EventNames())
	if near == "" {
		e.report("unknown-event", Warning, list.Start,
			quoted(list.Key)+" is no event of Claude Code 2.1.358, which skips these hooks; a newer client may know it",
			"`sentinela events` lists the events")
		return hook.Event{}
	}

	var edits []jsonedit.Edit
	rivals := slices.DeleteFunc(e.root.Member("hooks").Children(),
		func(other settings.Node) bool { return !strings.EqualFold(other.Key, near) })
	if strings.EqualFold(near, list.Key) && len(rivals) == 1 && strings.HasPrefix(e.text[list.Start+1:], list.Key+`"`) {
		edits = append(edits, jsonedit.Edit{From: list.Start + 1, To: list.Start + 1 + len(list.Key), Text: near})
	}

	e.report("unknown-event", Error, list.Start, quoted(list.Key)+" is no event, so Claude Code skips these hooks",
		"write "+quoted(near), edits...)
	event, _ := hook.FindEvent(hook.EventName(near))
	return event
}

func (e *exam) ignoredKeys(object settings.Node) {
	for _, member := range object.Members() {
		switch {
		case member.Key == "disabled" && member.Bool(), member.Key == "enabled" && member.IsBool() && !member.Bool():
			e.report("hooks-disabled", Warning, member.Start,
				fmt.Sprintf("Claude Code ignores %q: the hook still runs", member.Key),
				"take the entry out to turn it off")
		case member.Key == "blocking" || member.Key == "block":
			e.report("bad-shape", Warning, member.Start,
				fmt.Sprintf("Claude Code ignores %q: the entry loads, but blocks nothing by it", member.Key),
				"a hook blocks by exit status 2")
		}
	}
}

func (e *exam) handler(event hook.Event, h settings.Handler) {
	if h.Index != h.Group.Index {
		e.ignoredKeys(h.Node)
		if matcher := h.Member("matcher"); matcher.Str != "" && h.Matcher() == "" && event.MatchesOn != "" {
			e.report("bad-shape", Warning, matcher.Start,
				`Claude Code ignores a "matcher" inside a handler: the entry loads, and runs on every call`,
				`move it up, beside the "hooks" list`)
		}
	}

	e.condition(event, h)
	if _, ours := generator.Recognise(h); ours {
		return
	}

	if timeout := h.Member("timeout"); timeout.Num >= 1000 && timeout.Int()%1000 == 0 || timeout.Num > 100_000 {
		e.report("timeout-ms", Warning, timeout.Start,
			fmt.Sprintf("timeouts are in seconds, so Claude Code would wait %.0f minutes for this hook",
				timeout.Num/60),
			fmt.Sprintf("write %g if you meant milliseconds", timeout.Num/1000))
	}

	if h.Command() != "" && h.Member("shell").Str != "powershell" {
		e.command(event, h)
	}
}

// nest returns the edit that gives the flat entry at an offset its inner list.
func (e *exam) nest(offset int) []jsonedit.Edit {
	for _, list := range e.root.Member("hooks").Members() {
		for _, group := range list.Elements() {
			kind := group.Member("type")
			// Where the parser blanked a comment, the text differs in more than commas; it must not be lost.
			commented := func() bool {
				strip := strings.NewReplacer(",", "", " ", "").Replace
				return strip(group.Raw) != strip(e.text[group.Index:group.End()])
			}
			if group.Start != offset || !kind.Exists() && group.Member("command").Str == "" || commented() {
				continue
			}

			var outer, inner []jsonedit.Item
			if !kind.Exists() {
				inner = append(inner, jsonedit.Item{Key: "type", Raw: `"command"`})
			}
			for _, member := range group.Children() {
				if item := (jsonedit.Item{Key: member.Key, Raw: member.Raw}); member.Key == "" {
					return nil
				} else if member.Key == "matcher" {
					outer = append(outer, item)
				} else {
					inner = append(inner, item)
				}
			}

			outer = append(outer, jsonedit.Item{Key: "hooks", Raw: "[" + jsonedit.Container("{}", inner) + "]"})
			return []jsonedit.Edit{jsonedit.LayoutOf(e.text, e.root).Reshape(group, jsonedit.Container("{}", outer))}
		}
	}
	return nil
}
