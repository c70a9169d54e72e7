package generator

import (
	"cmp"
	"fmt"
	"strings"

	"sentinela/generator/manifest"
	"sentinela/internal/client/settings"
	"sentinela/internal/entry"
	"sentinela/recipes"
)

// Entry is one of our handlers in a settings file. A handler of format 2 runs several uses: [State.Entries] lists it
// once for each.
type Entry struct {
	settings.Handler
	Use recipes.Use // zero for the notice, and for a handler of format 2 whose lock has not been read

	command entry.Command
	unknown []string // flags from a newer version
}

// Recognise reports whether a handler is ours, which it is if its command has one of our forms.
func Recognise(h settings.Handler) (Entry, bool) {
	command, ours := entry.Parse(h.Command())
	if !ours {
		return Entry{}, false
	}
	if command.Kind != entry.Companion {
		return Entry{Handler: h, command: command}, true
	}

	recipe := recipes.Companion(command.Names[0])
	if recipe == nil || recipe.Since > manifest.Format1 {
		return Entry{}, false
	}
	use, unknown, _ := recipe.ParseFlags(command.Flags)
	return Entry{Handler: h, Use: use, command: command, unknown: unknown}, true
}

func entriesOf(hooks settings.Node) (entries []Entry) {
	for _, h := range settings.Handlers(hooks) {
		if e, ours := Recognise(h); ours {
			entries = append(entries, e)
		}
	}
	return entries
}

// withUses lists each handler of format 2 once for every use that the lock has on its event.
func withUses(entries []Entry, locked []recipes.Use) (expanded []Entry) {
	byEvent := map[string][]recipes.Use{}
	for _, use := range locked {
		for _, event := range use.Events() {
			byEvent[event] = append(byEvent[event], use)
		}
	}

	for _, e := range entries {
		uses := byEvent[e.Event.Key]
		if !e.Shared() || len(uses) == 0 {
			expanded = append(expanded, e)
			continue
		}
		for _, e.Use = range uses {
			expanded = append(expanded, e)
		}
	}
	return expanded
}

// Shared reports whether the handler is of format 2, and so serves every use on its event.
func (e Entry) Shared() bool { return e.command.Kind == entry.Engine }

func (e Entry) id() string {
	switch e.command.Kind {
	case entry.Engine:
		return sharedID
	case entry.Notice:
		return noticeID
	}
	return e.Use.ID()
}

func (e Entry) key() entryKey { return entryKey{e.id(), e.Event.Key, e.command.Guard} }

// Hook returns what the entry was compiled from, if its command is to the letter what this version would write.
func (e Entry) Hook() (recipes.Hook, bool) {
	if e.Use.Recipe == nil || e.Use.Check() != nil {
		return recipes.Hook{}, false
	}

	for _, h := range e.Use.Hooks() {
		line := e.command.Line()
		if !e.Shared() {
			line = ownCommand(e.Use, h)
		}
		if h.Event == e.Event.Key && line == e.Command() {
			return h, true
		}
	}
	return recipes.Hook{}, false
}

// Disarmed says how a key that someone added keeps a guard from guarding, or returns "".
func (e Entry) Disarmed() string {
	name := cmp.Or(e.Use.Name, "the notice")
	if e.Shared() {
		name = "the entry for " + strings.Join(e.command.Names, ", ")
	}

	for _, member := range e.Members() {
		switch {
		case e.command.Guard && (member.Key == "async" || member.Key == "asyncRewake") && member.Bool():
			return fmt.Sprintf("%s has %q, so it runs in the background and blocks nothing", name, member.Key)
		case member.Key == "args":
			return name + ` has "args", so no shell reads its command and it never starts`
		}
	}
	return ""
}
