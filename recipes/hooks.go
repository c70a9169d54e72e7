package recipes

import (
	"slices"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/entry"
)

// Hook is one entry in the settings file.
type Hook struct {
	Event   string
	Matcher string
	Timeout int // in seconds; 0 leaves the client's default
	// Guard is set if a failure must block the call.
	Guard bool
	// Mentions is an extended regular expression over the payload: the calls that a guard refuses when it is not
	// installed.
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
			for _, event := range entriesFor(h) {
				hooks[event] = append(hooks[event], h)
				names[event] = append(names[event], name)
			}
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

// entriesFor lists the events whose entries serve a hook. Copilot reads the same entries as Claude Code, and there a
// batch ends with each call, and a command that fails is no failure.
func entriesFor(h engine.Hook) []string {
	event, _ := hook.FindEvent(h.Event)
	if h.Event == "PostToolBatch" || h.Event == "PostToolUseFailure" && event.Matches(h.Matcher, "Bash") {
		return []string{h.Event, "PostToolUse"}
	}
	return []string{h.Event}
}

func combine(event hook.Event, hooks []engine.Hook) Hook {
	combined := Hook{Event: event.Name}

	var own, failure, batch []engine.Hook
	var matchers, inCopilot []string
	for _, h := range hooks {
		switch h.Event {
		case event.Name:
			own = append(own, h)
			matchers = append(matchers, h.Matcher)
		case "PostToolBatch":
			batch = append(batch, h)
			inCopilot = append(inCopilot, "Bash", "Write", "Edit", hook.PatchTool)
		default:
			failure = append(failure, h)
			inCopilot = append(inCopilot, "Bash")
		}

		combined.Guard = combined.Guard || h.Guard
		if h.Event == event.Name && event.OnTools() && seesNewFiles(event, h.Matcher) {
			inCopilot = append(inCopilot, "Write", hook.PatchTool)
		}
	}

	timeout := max(engine.Timeout(own), engine.Timeout(failure)) + engine.Timeout(batch) - engine.QuickTimeout
	combined.Timeout = int(timeout.Seconds())
	combined.Matcher = event.CopilotMatcher(matchers, inCopilot...)
	return combined
}

// seesNewFiles reports whether a matcher wants the files that a patch adds, though Copilot calls every patch Edit.
func seesNewFiles(event hook.Event, matcher string) bool {
	return event.Matches(matcher, "Write") || event.Matches(matcher, hook.PatchTool)
}
