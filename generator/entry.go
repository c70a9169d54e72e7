package generator

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"sentinela/generator/internal/jsonedit"
	"sentinela/generator/internal/manifest"
	"sentinela/recipes"
	"sentinela/recipes/hook/settings"
	"sentinela/templates"
)

const (
	noticeID    = "(notice)"
	noticeStart = "sentinela is not installed on this machine, so its hooks are off, and any guard refuses what it guards. "
	defaultHint = "Install it (ask your team where from), then run: sentinela apply"
	// Windows allows a command line 32,767 characters.
	maxCommand = 30_000
)

// wanted is an entry that the manifest calls for.
type wanted struct {
	recipes.Hook
	id      string
	isRule  bool
	command string
}

// key is what makes a handler in the file the same entry, whatever its options.
func (w wanted) key() string { return entryKey(w.id, w.Event, w.Guard) }

func entryKey(id, event string, guard bool) string {
	return fmt.Sprint(id, "\x00", event, "\x00", guard)
}

func compile(m manifest.Manifest) (entries []wanted, err error) {
	for _, use := range m.Uses {
		for _, h := range use.Hooks() {
			entries = append(entries, wanted{h, use.ID(), use.IsRule(), commandLine(use, h)})
		}
	}
	if len(entries) > 0 {
		reply, _ := sjson.SetRaw("{}", "systemMessage", jsonedit.String(noticeStart+cmp.Or(m.InstallHint, defaultHint)))
		notice := recipes.Hook{Event: "SessionStart", Matcher: "startup"}
		entries = append(entries, wanted{Hook: notice, id: noticeID, command: templates.Fill("notice", "reply", recipes.Quote(reply))})
	}
	for _, entry := range entries {
		if len(entry.command) > maxCommand {
			return nil, fmt.Errorf("the options of %s make a command line over the limit of %d bytes; shorten them, or move them into a script", entry.id, maxCommand)
		}
	}
	return entries, nil
}

func commandLine(use recipes.Use, h recipes.Hook) string {
	if !h.Guard {
		return templates.Fill("observer", "name", use.Recipe.Name, "flags", use.Flags())
	}
	absent := "exit 0"
	if h.Mentions != "" {
		why := use.Name + " cannot check this call: sentinela is not installed. Ask the user to install it and run: sentinela apply"
		absent = templates.Fill("guard-absent", "mentions", recipes.Quote(h.Mentions), "why", recipes.Quote(why))
	}
	return templates.Fill("guard", "name", use.Recipe.Name, "flags", use.Flags(), "absent", absent)
}

// handler returns the entry's handler, on top of the keys that base already has.
func (w wanted) handler(base string) string {
	set := func(key, raw string) { base, _ = sjson.SetRaw(base, key, raw) } // base is a valid object, and the keys are plain
	set("type", `"command"`)
	set("command", jsonedit.String(w.command))
	if w.Timeout > 0 && !gjson.Get(base, "timeout").Exists() {
		set("timeout", strconv.Itoa(w.Timeout))
	}
	if w.Guard {
		set("onFailure", `"block"`)
	}
	return base
}

func (w wanted) group(handler string) string {
	group := "{}"
	if w.Matcher != "" {
		group, _ = sjson.SetRaw(group, "matcher", jsonedit.String(w.Matcher))
	}
	group, _ = sjson.SetRaw(group, "hooks", "["+handler+"]")
	return group
}

// Entry is one of our handlers in a settings file.
type Entry struct {
	settings.Handler
	Use recipes.Use // zero for the notice

	guard   bool
	unknown []string // flags from a newer version
}

// Recognise reports whether a handler is ours, which it is if its command has one of our forms.
func Recognise(h settings.Handler) (Entry, bool) {
	command := h.Command()
	if !strings.Contains(command, "~/.sentinela/bin/") {
		return Entry{}, false
	}
	if strings.HasPrefix(command, "[ -x ~/.sentinela/bin/sentinela ] || ") {
		return Entry{Handler: h}, true
	}
	rest, guard := strings.CutPrefix(command, "h=")
	rest, found := strings.CutPrefix(rest, "~/.sentinela/bin/")
	name := rest[:max(strings.IndexAny(rest, " ;"), 0)]
	recipe := recipes.Companion(name)
	if !found || recipe == nil {
		return Entry{}, false
	}
	rest = rest[len(name):]
	var candidates []string // for the flags
	if flags, found := strings.CutSuffix(rest, " || true"); found && !guard {
		candidates = append(candidates, flags)
	}
	if rest, found := strings.CutPrefix(rest, `; [ -x "$h" ] && exec "$h"`); found && guard {
		// A semicolon inside a value leaves a quote open, so the first that parses is the right one.
		for i := range len(rest) {
			if tail := rest[i:]; tail == "; exit 0" || strings.HasPrefix(tail, "; ! grep ") && strings.HasSuffix(tail, "exit 2; }") {
				candidates = append(candidates, rest[:i])
			}
		}
	}
	for _, flags := range candidates[:min(len(candidates), 20)] {
		if use, unknown, ok := recipe.ParseFlags(flags); ok {
			return Entry{h, use, guard, unknown}, true
		}
	}
	return Entry{}, false
}

func (e Entry) id() string {
	if e.Use.Recipe == nil {
		return noticeID
	}
	return e.Use.ID()
}

func (e Entry) key() string { return entryKey(e.id(), e.Event.Key, e.guard) }

// Hook returns what the entry was compiled from, if its command is to the letter what this version would write.
func (e Entry) Hook() (recipes.Hook, bool) {
	if e.Use.Recipe != nil && e.Use.Check() == nil {
		for _, h := range e.Use.Hooks() {
			if h.Event == e.Event.Key && commandLine(e.Use, h) == e.Command() {
				return h, true
			}
		}
	}
	return recipes.Hook{}, false
}

// Disarmed says how a key that someone added keeps a guard from guarding, or returns "".
func (e Entry) Disarmed() string {
	for _, member := range e.Members() {
		switch {
		case e.guard && (member.Key == "async" || member.Key == "asyncRewake") && member.Bool():
			return fmt.Sprintf("%s has %q, so it runs in the background and blocks nothing", e.Use.Name, member.Key)
		case member.Key == "args":
			return fmt.Sprintf(`%s has "args", so no shell reads its command and it never starts`, cmp.Or(e.Use.Name, "the notice"))
		}
	}
	return ""
}

// installHint returns the team's own words from a notice.
func (e Entry) installHint() string {
	_, quoted, _ := strings.Cut(e.Command(), "printf %s '")
	reply := strings.ReplaceAll(strings.TrimSuffix(quoted, "'"), `'\''`, "'")
	if hint := strings.TrimPrefix(gjson.Get(reply, "systemMessage").Str, noticeStart); hint != defaultHint {
		return hint
	}
	return ""
}

func entriesOf(hooks settings.Node) (entries []Entry) {
	for _, h := range settings.Handlers(hooks) {
		if entry, ours := Recognise(h); ours {
			entries = append(entries, entry)
		}
	}
	return entries
}
