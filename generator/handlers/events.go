package handlers

import (
	"slices"

	"sentinela/generator/manifest"
	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/entry"
)

// perEvent returns one handler for each event that the manifest's instances need, in the client's order of events.
// The order of the instances makes no difference. The caller still has to spell each command line.
func perEvent(m manifest.Manifest, scope settings.Scope) (handlers []Handler) {
	hooks := map[hook.EventName][]engine.Hook{}
	names := map[hook.EventName][]string{}
	for _, instance := range m.Instances {
		name := instance.Name
		if instance.IsRule() {
			name = entry.Rules
		}
		for _, h := range instance.Check().Hooks() {
			for _, event := range eventsServing(h) {
				hooks[event] = append(hooks[event], h)
				names[event] = append(names[event], name)
			}
		}
	}

	for _, event := range hook.Events() {
		if hooks[event.Name] != nil {
			command := engineCommand(m, scope)
			command.Names = slices.Compact(slices.Sorted(slices.Values(names[event.Name])))
			handlers = append(handlers, combine(event, hooks[event.Name], command))
		}
	}
	return handlers
}

// engineCommand returns the command that starts the hook program for a scope.
func engineCommand(m manifest.Manifest, scope settings.Scope) entry.Command {
	return entry.Command{Kind: entry.Engine, Scope: scope, Warn: m.WithoutSentinela == manifest.Warn}
}

// eventsServing lists the events whose handlers run a hook. Copilot reads the same handlers as Claude Code, but it
// sends PostToolUse both for the end of a batch, which is each call, and for a shell command that fails.
func eventsServing(h engine.Hook) []hook.EventName {
	event, _ := hook.FindEvent(h.Event)
	if h.Event == hook.PostToolBatch || h.Event == hook.PostToolUseFailure && event.Matches(h.Matcher, "Bash") {
		return []hook.EventName{h.Event, hook.PostToolUse}
	}
	return []hook.EventName{h.Event}
}

// combine returns the one handler that serves several hooks on an event. Its matcher lets through every call that any
// of the hooks wants, its timeout covers them all, and it is a guard if any of them is.
func combine(event hook.Event, hooks []engine.Hook, command entry.Command) Handler {

	// Failure and batch hold the hooks of other events that this handler serves for Copilot; see [eventsServing].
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

		command.Guard = command.Guard || h.Guard
		if h.Event == event.Name && event.OnTools() && seesNewFiles(event, h.Matcher) {
			inCopilot = append(inCopilot, "Write", hook.PatchTool)
		}
	}

	// A call either succeeds or fails, and the end of its batch follows. Each of the two terms includes QuickTimeout.
	timeout := max(engine.Timeout(own), engine.Timeout(failure)) + engine.Timeout(batch) - engine.QuickTimeout
	return Handler{
		Event:   event.Name,
		matcher: event.CopilotMatcher(matchers, inCopilot...),
		timeout: int(timeout.Seconds()),
		command: command,
	}
}

// seesNewFiles reports whether a matcher wants the files that a patch adds, though Copilot calls every patch Edit.
func seesNewFiles(event hook.Event, matcher string) bool {
	return event.Matches(matcher, "Write") || event.Matches(matcher, hook.PatchTool)
}
