package generator

import (
	"slices"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/entry"
)

// Hook is one entry in the settings file.
type Hook struct {
	Event   hook.EventName
	Matcher string
	Timeout int // in seconds; 0 leaves the client's default
	// Guard is set if a failure must block the call.
	Guard bool
}

// SharedHook is the one entry that serves every use on an event.
type SharedHook struct {
	Hook
	// Names are the recipes that it runs, and [entry.Rules] for any rules.
	Names []string
}

// SharedHooks returns an entry for each event that the uses need. The order of the uses makes no difference.
func SharedHooks(instances []engine.Instance) (shared []SharedHook) {
	hooks := map[hook.EventName][]engine.Hook{}
	names := map[hook.EventName][]string{}
	for _, instance := range instances {
		name := instance.Name
		if instance.IsRule() {
			name = entry.Rules
		}
		for _, h := range instance.Check().Hooks() {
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
func entriesFor(h engine.Hook) []hook.EventName {
	event, _ := hook.FindEvent(h.Event)
	if h.Event == hook.PostToolBatch || h.Event == hook.PostToolUseFailure && event.Matches(h.Matcher, "Bash") {
		return []hook.EventName{h.Event, hook.PostToolUse}
	}
	return []hook.EventName{h.Event}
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
		case hook.PostToolBatch:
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
