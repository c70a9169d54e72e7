package generator

import (
	"cmp"
	"fmt"
	"strings"

	"sentinela/generator/handlers"
	"sentinela/generator/migrate"
	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/entry"
	"sentinela/internal/sys/lists"
)

// Entry is one of sentinela's handlers in a settings file. A handler runs several recipes and rules, so [State.Entries]
// lists the handler once for each of them.
type Entry struct {
	settings.Handler
	// Instance is zero for the notice that sentinela is not installed, and for a handler whose lock has not been read.
	Instance engine.Instance

	command entry.Command // It is zero if the handler is in an earlier format, which any plan replaces.
}

// Recognise reports whether sentinela wrote a handler, judging by the form of its command.
func Recognise(h settings.Handler) (Entry, bool) {
	if command, ours := entry.Parse(h.Command()); ours {
		return Entry{Handler: h, command: command}, true
	}
	old, ours := migrate.Recognise(h)
	return Entry{Handler: h, Instance: old.Instance}, ours
}

// entriesOf returns sentinela's handlers in a "hooks" object, each once.
func entriesOf(hooks settings.Node) (entries []Entry) {
	for _, h := range settings.Handlers(hooks) {
		if e, ours := Recognise(h); ours {
			entries = append(entries, e)
		}
	}
	return entries
}

// isCopy reports whether an entry in the target's settings belongs to the project; see [Plan.planCopies].
func (t Target) isCopy(e Entry) bool {
	return t.Scope == settings.Local && handlers.RunsProject(e.command)
}

// withInstances repeats each handler once for every instance that the lock has on its event.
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

// Shared reports whether the handler starts the hook program, and so serves every instance on its event.
func (e Entry) Shared() bool { return e.command.Kind == entry.Engine }

// Hook returns the hook that the entry serves, if its command is exactly what this version would write.
func (e Entry) Hook() (engine.Hook, bool) {
	isCurrent := e.command.Line() == e.Command()
	if !isCurrent || e.Instance.Recipe == nil || e.Instance.Validate() != nil {
		return engine.Hook{}, false
	}

	return lists.Find(e.Instance.Check().Hooks(), func(h engine.Hook) bool { return h.Event == e.EventName() })
}

// Disarmed says how a key that someone added, such as "async": true, keeps the entry from working, or returns "".
func (e Entry) Disarmed() string {
	name := cmp.Or(e.Instance.Name, "the notice")
	if e.Shared() {
		name = "the entry for " + strings.Join(e.command.Names, ", ")
	}

	for _, member := range e.Members() {
		isAsync := (member.Key == "async" || member.Key == "asyncRewake") && member.Bool()
		switch {
		case e.command.Guard && isAsync:
			return fmt.Sprintf("%s has %q, so it runs in the background and blocks nothing", name, member.Key)
		case member.Key == "args":
			return name + ` has "args", so no shell reads its command and it never starts`
		}
	}
	return ""
}
