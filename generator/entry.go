package generator

import (
	"cmp"
	"fmt"
	"strings"

	"sentinela/generator/migrate"
	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/entry"
)

// Entry is one of our handlers in a settings file. A handler runs several recipes and rules, so
// [State.Entries] lists it once for each.
type Entry struct {
	settings.Handler
	Instance engine.Instance // zero for the notice, and for a handler whose lock has not been read

	command entry.Command
	isOld   bool // An earlier release wrote it, and any plan replaces it.
}

// Recognise reports whether a handler is ours, which it is if its command has one of our forms.
func Recognise(h settings.Handler) (Entry, bool) {
	if command, ours := entry.Parse(h.Command()); ours {
		return Entry{Handler: h, command: command}, true
	}
	old, ours := migrate.Recognise(h)
	return Entry{Handler: h, Instance: old.Instance, isOld: true}, ours
}

func entriesOf(hooks settings.Node) (entries []Entry) {
	for _, h := range settings.Handlers(hooks) {
		if e, ours := Recognise(h); ours {
			entries = append(entries, e)
		}
	}
	return entries
}

// withUses lists each handler once for every use that the lock has on its event.
func withInstances(entries []Entry, locked []engine.Instance) (expanded []Entry) {
	byEvent := map[hook.EventName][]engine.Instance{}
	for _, instance := range locked {
		for _, event := range instance.Events() {
			byEvent[event] = append(byEvent[event], instance)
		}
	}

	for _, e := range entries {
		instances := byEvent[e.EventName()]
		if !e.Shared() || len(instances) == 0 {
			expanded = append(expanded, e)
			continue
		}
		for _, e.Instance = range instances {
			expanded = append(expanded, e)
		}
	}
	return expanded
}

// Shared reports whether the handler starts the hook program, and so serves every use on its event.
func (e Entry) Shared() bool { return e.command.Kind == entry.Engine }

func (e Entry) id() string {
	switch e.command.Kind {
	case entry.Engine:
		return sharedID
	case entry.Notice:
		return noticeID
	}
	return "" // No entry that is wanted has this.
}

func (e Entry) key() entryKey { return entryKey{e.id(), e.EventName(), e.command.Guard} }

// Hook returns the hook that the entry serves, if its command is to the letter what this version would write.
func (e Entry) Hook() (engine.Hook, bool) {
	if e.isOld || e.Instance.Recipe == nil || e.Instance.Validate() != nil || e.command.Line() != e.Command() {
		return engine.Hook{}, false
	}

	for _, h := range e.Instance.Check().Hooks() {
		if h.Event == e.EventName() {
			return h, true
		}
	}
	return engine.Hook{}, false
}

// Disarmed says how a key that someone added keeps a guard from guarding, or returns "".
func (e Entry) Disarmed() string {
	name := cmp.Or(e.Instance.Name, "the notice")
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
