package doctor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sentinela/generator"
	"sentinela/generator/edit/jsonedit"
	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
)

// checkHooks checks everyone's hooks, and the scripts that they name.
func (c *fileChecker) checkHooks() {
	if off := c.Root.Member("disableAllHooks"); off.Bool() {
		c.report("hooks-disabled", Error, off.Start,
			"disableAllHooks is on, so Claude Code runs no hook from any settings file",
			"delete the key, or set it to false")
	}

	// The client loads the file, but does not look at an event at the top level, at a second "Hooks" key, or at "hooks"
	// inside "hooks".
	hooks := c.Root.Member("hooks")
	for _, member := range append(c.Root.Members(), hooks.Member("hooks")) {
		_, isEvent := hook.FindEvent(hook.EventName(member.Key))
		secondHooks := strings.EqualFold(member.Key, "hooks") && member.Start != hooks.Start &&
			len(member.Members()) > 0
		strayEvent := isEvent && len(member.Elements()) > 0
		if (secondHooks || strayEvent) && !c.Discarded() {
			c.report("bad-shape", Error, member.Start,
				quoted(member.Key)+" is out of place: Claude Code skips this entry and loads the rest",
				`write "hooks": {"EventName": [{"hooks": [...]}]} at the top of the file`)
		}
	}

	// In {"hooks": {"hooks": [...]}} the outer object is a misplaced group, whose keys are not events.
	if !hooks.Member("hooks").IsArray() {
		for _, event := range hooks.Members() {
			c.checkEvent(event)
		}
	}

	// The commands are judged last, because a check needs to know which scripts several events share.
	for _, h := range c.hooks {
		h.checkAll()
	}
}

// checkEvent checks one member of "hooks": the event's name, and each group and handler in its list.
func (c *fileChecker) checkEvent(list settings.Node) {
	event, known := hook.FindEvent(hook.EventName(list.Key))
	if !known {
		holdsHooks := slices.ContainsFunc(list.Elements(), settings.Node.IsObject) || list.Member("command").Exists()
		if !holdsHooks && hook.Nearest(list.Key, hook.EventNames()) == "" {
			return // The member is a comment, or other data that does nothing.
		}
		event = c.reportUnknownEvent(list)
	}

	for _, group := range list.Elements() {
		if !isOwnGroup(group) {
			c.checkMatcher(event, group.Member("matcher"))
		}
		c.checkIgnoredKeys(group)

		if settings.IsFlat(group) && !known { // Under a known event, package settings has reported the entry.
			c.reportFault(settings.FlatEntry(group, false))
		}
		for _, handler := range handlersOf(group) {
			c.checkHandler(event, settings.Handler{Node: handler, Event: list, Group: group})
		}
	}
}

// handlersOf lists the handlers of a group. A flat entry is its own handler.
func handlersOf(group settings.Node) []settings.Node {
	if settings.IsFlat(group) {
		return []settings.Node{group}
	}
	return group.Member("hooks").Elements()
}

// reportUnknownEvent reports a key that names no event, and returns the event that was probably meant. The result is
// zero if no event's name is near.
func (c *fileChecker) reportUnknownEvent(list settings.Node) hook.Event {
	near := hook.Nearest(list.Key, hook.EventNames())
	if near == "" {
		c.report("unknown-event", Warning, list.Start,
			quoted(list.Key)+" is no event of Claude Code 2.1.358, which skips these hooks; a newer client may know it",
			"`sentinela events` lists the events")
		return hook.Event{}
	}

	// Only the letter case is fixed, and only if that makes no duplicate key and the key is written without escapes.
	var edits []jsonedit.Edit
	spellings := slices.DeleteFunc(c.Root.Member("hooks").Children(),
		func(other settings.Node) bool { return !strings.EqualFold(other.Key, near) })
	unescaped := strings.HasPrefix(c.Text[list.Start+1:], list.Key+`"`)
	isSafe := len(spellings) == 1 && unescaped && !c.keepsEventNames
	if strings.EqualFold(near, list.Key) && isSafe {
		edits = append(edits, jsonedit.Edit{From: list.Start + 1, To: list.Start + 1 + len(list.Key), Text: near})
	}

	c.report("unknown-event", Error, list.Start, quoted(list.Key)+" is no event, so Claude Code skips these hooks",
		"write "+quoted(near), edits...)
	event, _ := hook.FindEvent(hook.EventName(near))
	return event
}

// checkIgnoredKeys finds keys of a group or a handler that look as if they had an effect, and have none.
func (c *fileChecker) checkIgnoredKeys(object settings.Node) {
	for _, member := range object.Members() {
		switch {
		case member.Key == "disabled" && member.Bool(), member.Key == "enabled" && member.IsBool() && !member.Bool():
			c.report("hooks-disabled", Warning, member.Start,
				fmt.Sprintf("Claude Code ignores %q: the hook still runs", member.Key),
				"take the entry out to turn it off")
		case member.Key == "blocking" || member.Key == "block":
			c.report("bad-shape", Warning, member.Start,
				fmt.Sprintf("Claude Code ignores %q: the entry loads, but blocks nothing by it", member.Key),
				"a hook blocks by exit status 2")
		}
	}
}

// checkHandler checks a handler's keys and, unless the handler is sentinela's own, traces its command.
func (c *fileChecker) checkHandler(event hook.Event, h settings.Handler) {
	// A flat entry is its own group, so its keys have been checked already.
	if h.Index != h.Group.Index {
		c.checkIgnoredKeys(h.Node)
		if matcher := h.Member("matcher"); matcher.Str != "" && h.Matcher() == "" && event.MatchesOn != "" {
			c.report("bad-shape", Warning, matcher.Start,
				`Claude Code ignores a "matcher" inside a handler: the entry loads, and runs on every call`,
				`move it up, beside the "hooks" list`)
		}
	}

	c.checkCondition(event, h)
	if _, ours := generator.Recognise(h); ours {
		return
	}

	timeout := h.Member("timeout")
	// A timeout such as 5000 was almost surely meant as milliseconds.
	if roundThousands := timeout.Num >= 1000 && timeout.Int()%1000 == 0; roundThousands || timeout.Num > 100_000 {
		c.report("timeout-ms", Warning, timeout.Start,
			fmt.Sprintf("timeouts are in seconds, so Claude Code would wait %.0f minutes for this hook",
				timeout.Num/60),
			fmt.Sprintf("write %g if you meant milliseconds", timeout.Num/1000))
	}

	// Package trace does not read PowerShell.
	if h.Command() != "" && h.Member("shell").Str != "powershell" {
		c.traceCommand(event, h)
	}
}

// nestingEdits returns the edit that turns the flat entry at an offset, {"matcher": "Bash", "command": "x"}, into
// {"matcher": "Bash", "hooks": [{"type": "command", "command": "x"}]}. It returns nil if no edit is safe.
func (c *fileChecker) nestingEdits(offset int) []jsonedit.Edit {
	group := c.valueAt(offset)
	hasType := group.Member("type").Exists()
	if !hasType && group.Member("command").Str == "" {
		return nil
	}

	// The parser blanks comments and trailing commas. An entry that had a comment is left alone, so as to keep it.
	strip := strings.NewReplacer(",", "", " ", "").Replace
	if strip(group.Raw) != strip(c.Text[group.Index:group.End()]) {
		return nil
	}

	var outer, inner []jsonedit.Item
	if !hasType {
		inner = append(inner, jsonedit.Item{Key: "type", Raw: `"command"`})
	}
	for _, member := range group.Children() {
		switch item := (jsonedit.Item{Key: member.Key, Raw: member.Raw}); member.Key {
		case "":
			return nil
		case "matcher":
			outer = append(outer, item)
		default:
			inner = append(inner, item)
		}
	}
	outer = append(outer, jsonedit.Item{Key: "hooks", Raw: "[" + jsonedit.Container("{}", inner) + "]"})
	return []jsonedit.Edit{jsonedit.LayoutOf(c.Text, c.Root).Reshape(group, jsonedit.Container("{}", outer))}
}

// valueAt returns the JSON value, or the key, that starts at an offset in the settings.
func (c *fileChecker) valueAt(offset int) settings.Node {
	value := gjson.Get(c.Root.Raw[offset-c.Root.Index:], "..0") // This path takes the first value of a stream.
	value.Index = offset
	return settings.Node{Result: value, Start: offset}
}
