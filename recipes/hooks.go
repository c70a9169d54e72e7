package recipes

import (
	"slices"

	"sentinela/recipes/entry"
	"sentinela/recipes/hook"
	"sentinela/recipes/internal/engine"
)

// Hook is one entry in the settings file.
type Hook struct {
	Event   string
	Matcher string
	Timeout int // in seconds; 0 leaves the client's default
	// Guard is set if a failure must block the call.
	Guard bool
	// Mentions is an extended regular expression over the payload: the calls that a guard refuses when it is not installed.
	Mentions string
}

// Hooks lists the entries that the use needs where, as in format 1, it has entries of its own.
func (u Use) Hooks() (hooks []Hook) {
	check := u.check()
	for _, h := range check.Hooks() {
		own := Hook{Event: h.Event, Matcher: h.Matcher, Timeout: ownTimeout(h), Guard: h.Guard}
		if h.Guard {
			own.Mentions = check.Mentions()
		}
		hooks = append(hooks, own)
	}
	return hooks
}

// ownTimeout leaves the client's default wherever that is long enough.
func ownTimeout(h engine.Hook) int {
	const margin, clientDefault = 15, 600

	seconds := int(h.Timeout.Seconds())
	hasShortDefault := h.Event == "SessionEnd" || h.Event == "MessageDisplay" || h.Event == "UserPromptSubmit"
	switch {
	case h.Guard:
		return seconds + int(engine.QuickTimeout.Seconds())
	case seconds > 0 && (hasShortDefault || seconds+margin > clientDefault):
		return seconds + margin
	}
	return 0
}

// Events lists the events of [Use.Hooks].
func (u Use) Events() (events []string) {
	for _, h := range u.check().Hooks() {
		if !slices.Contains(events, h.Event) {
			events = append(events, h.Event)
		}
	}
	return events
}

// SharedHook is the one entry that, in format 2, serves every use on an event.
type SharedHook struct {
	Hook
	// Names are the recipes that it runs, and [entry.Rules] for any rules.
	Names []string
}

// SharedHooks returns an entry for each event that the uses need. The order of the uses makes no difference.
func SharedHooks(uses []Use) (shared []SharedHook) {
	hooks := map[string][]engine.Hook{}
	names := map[string][]string{}
	for _, use := range uses {
		name := use.Name
		if use.IsRule() {
			name = entry.Rules
		}
		for _, h := range use.check().Hooks() {
			hooks[h.Event] = append(hooks[h.Event], h)
			names[h.Event] = append(names[h.Event], name)
		}
	}

	for _, event := range hook.Events() {
		if hooks[event.Name] != nil {
			sorted := slices.Compact(slices.Sorted(slices.Values(names[event.Name])))
			shared = append(shared, SharedHook{Hook: combine(event, hooks[event.Name]), Names: sorted})
		}
	}
	return shared
}

func combine(event hook.Event, hooks []engine.Hook) Hook {
	combined := Hook{Event: event.Name, Timeout: int(engine.Timeout(hooks).Seconds())}

	var matchers []string
	for _, h := range hooks {
		matchers = append(matchers, h.Matcher)
		combined.Guard = combined.Guard || h.Guard
	}
	combined.Matcher = event.Union(matchers)
	return combined
}
