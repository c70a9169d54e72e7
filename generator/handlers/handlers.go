// Package handlers builds the hook handlers that a manifest calls for, and merges them into a settings text.
//
// A handler is the client's word for one command in the "hooks" object of a settings file. However many recipes and
// rules are on, sentinela writes one handler for each event. That handler starts the hook program, which reads the lock
// to learn what to run. Package entry owns the command line; this package chooses the event, matcher and timeout.
//
// [ForClaude], [ForCodex] and [ForExport] return the handlers for each destination. [Merge] edits a text until its
// handlers of ours are exactly those, and keeps every other byte. The package reads and writes no file.
package handlers

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"sentinela/generator/edit/jsonedit"
	"sentinela/generator/manifest"
	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/entry"
	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/version"
)

const (
	defaultHint = "Install it (ask your team where from), then run: sentinela apply"

	// oldestHook is the oldest hook program that a bootstrap leaves in place if the manifest requires no later one.
	oldestHook = "0.3.0"
	// bootstrapTimeout is the number of seconds after which the client ends a bootstrap, and starts the session anyway.
	bootstrapTimeout = 120

	// Windows allows a command line 32,767 characters.
	maxCommand = 30_000
)

// Handler is a handler that the manifest calls for, with the event and matcher of its group.
type Handler struct {
	Event hook.EventName

	matcher string
	timeout int // It is in seconds, and 0 leaves the client's default.
	command entry.Command
	line    string // It is the command as its destination spells it.
	// earlierTimeout is what sentinela last wrote for this event. Any other timeout in the file is the user's.
	earlierTimeout int
}

// ForClaude returns the handlers for a Claude Code settings file: one for each event, and a notice at the start of a
// session for a user who lacks sentinela. Locked holds the instances that the handlers now in the file run.
func ForClaude(m manifest.Manifest, scope settings.Scope, locked []engine.Instance) ([]Handler, error) {
	if len(m.Instances) == 0 {
		return nil, nil
	}

	earlier := perEvent(manifest.Manifest{Instances: locked}, scope)
	byEvent := lists.Index(earlier, func(h Handler) hook.EventName { return h.Event })

	handlers := append(perEvent(m, scope), notInstalledNotice(m, scope))
	for i := range handlers {
		h := &handlers[i]
		h.command.Warn = h.command.Warn || !slices.ContainsFunc(m.Instances, hasFallbackPattern)
		if h.command.Guard && !h.command.Warn {
			h.command.Decision, h.command.Message = decisionWithoutSentinela(m), m.InstallHint
		}
		h.line = h.command.Line()
		h.earlierTimeout = byEvent[h.Event].timeout
		if len(h.line) > maxCommand {
			return nil, fmt.Errorf("bootstrap or install_hint makes a command line over the limit of %d bytes; "+
				"shorten it", maxCommand)
		}
	}
	return handlers, nil
}

// hasFallbackPattern reports whether an instance gives the lock a pattern. A guard's entry takes a lock without any
// for a damaged one, and would ask about every call.
func hasFallbackPattern(instance engine.Instance) bool {
	return instance.Check().FallbackPattern() != ""
}

// decisionWithoutSentinela returns what a guard's entry answers where sentinela is not installed.
func decisionWithoutSentinela(m manifest.Manifest) hook.Decision {
	if m.WithoutSentinela == manifest.Block {
		return hook.Deny
	}
	return hook.Ask
}

// notInstalledNotice returns the handler that tells a user who lacks sentinela how to get it. If the manifest has a
// bootstrap, the handler tries that first.
func notInstalledNotice(m manifest.Manifest, scope settings.Scope) Handler {
	effect := "its hooks are off, and guards ask about what they guard. "
	switch m.WithoutSentinela {
	case manifest.Block:
		effect = "its hooks are off, and guards refuse what they guard. "
	case manifest.Warn:
		effect = "its hooks and guards are off. "
	}
	effect += cmp.Or(m.InstallHint, defaultHint)

	if m.Bootstrap == "" {
		message := "sentinela is not installed here, so " + effect
		command := entry.Command{Kind: entry.Notice, Message: message}
		return Handler{Event: hook.SessionStart, matcher: "startup", command: command}
	}

	// The shells compare only the three numbers of a version.
	required := slices.MaxFunc([]string{oldestHook, m.Requires}, version.Compare)
	required, _, _ = strings.Cut(version.Canonical(required), "-")
	command := entry.Command{Kind: entry.Bootstrap, Scope: scope, Install: m.Bootstrap, Requires: required}
	command.Message = fmt.Sprintf("The bootstrap command (%s) did not install sentinela %s or later. "+
		"Where sentinela is not installed, %s", m.Bootstrap, required, effect)
	return Handler{Event: hook.SessionStart, matcher: "startup|resume", timeout: bootstrapTimeout, command: command}
}

// ForCodex returns the handlers for Codex's hooks file, or none if the manifest does not list Codex. Folder is the
// project's path from the top of its repository.
//
// Codex trusts each handler by its text, and silently skips one that has changed. These therefore say as little as they
// can: they have no matcher, name no recipe, and have a timeout that few options outgrow. The hook program keeps its
// own deadlines.
func ForCodex(m manifest.Manifest, scope settings.Scope, folder string) (handlers []Handler) {
	const hour = 3600

	if !slices.Contains(m.Agents, hook.Codex) {
		return nil
	}
	for _, h := range perEvent(m, scope) {
		if hook.Codex.SourceEvent(h.Event) != h.Event {
			continue
		}

		h.matcher = ""
		h.timeout = (h.timeout/hour + 1) * hour
		if h.Event == hook.SessionEnd {
			h.timeout = 0 // Nobody would wait an hour for a client to exit.
		}
		h.command.Names = nil
		h.command.Guard = h.Event == hook.PreToolUse
		h.line = h.command.CodexLine(folder)
		handlers = append(handlers, h)
	}
	return handlers
}

// ForExport returns the handlers for a plugin or a managed drop-in whose files are at place.
//
// One of them always runs at every start of a session. It shows missingBuild where no build suits the system, and it
// lets the other scopes know early which checks the export runs.
func ForExport(m manifest.Manifest, scope settings.Scope, place entry.Place, missingBuild string) []Handler {
	handlers := perEvent(m, scope)
	if !HasEvent(handlers, string(hook.SessionStart)) {
		handlers = append(handlers, Handler{Event: hook.SessionStart, command: engineCommand(m, scope)})
	}

	for i := range handlers {
		h := &handlers[i]
		if h.Event == hook.SessionStart {
			h.matcher = ""
			h.command.Message = missingBuild
		}
		h.line = h.command.ExportedLine(place)
	}
	return handlers
}

// HasEvent reports whether any of the handlers belongs under a key of the "hooks" object.
func HasEvent(handlers []Handler, key string) bool {
	return slices.ContainsFunc(handlers, func(h Handler) bool { return string(h.Event) == key })
}

// Group returns the JSON of a group that holds only this handler, such as {"matcher":"Bash","hooks":[{...}]}.
// Base is a JSON object whose keys the handler keeps, or "" for a new handler.
func (h Handler) Group(base string) string {
	// Setting cannot fail, since the texts are objects and the keys are plain.
	set := func(object *string, key, raw string) { *object, _ = sjson.SetRaw(*object, key, raw) }

	handler := cmp.Or(base, "{}")
	set(&handler, "type", `"command"`)
	set(&handler, "command", jsonedit.String(h.line))
	if h.timeout > 0 && !gjson.Get(handler, "timeout").Exists() {
		set(&handler, "timeout", strconv.Itoa(h.timeout))
	}
	if h.command.Guard {
		set(&handler, "onFailure", `"block"`)
	}

	group := "{}"
	if h.matcher != "" {
		set(&group, "matcher", jsonedit.String(h.matcher))
	}
	set(&group, "hooks", "["+handler+"]")
	return group
}
