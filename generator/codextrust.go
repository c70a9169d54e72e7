package generator

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/generator/edit/tomledit"
	"sentinela/generator/edit/tree"
	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/textfile"
)

// Codex runs a handler only once the user has trusted it, by its place in the file and its text. That is the user's to
// grant, so this file only reads.

const trustThem = "start codex and trust them under /hooks"

// codexHandler is a handler as Codex's trust knows it.
type codexHandler struct {
	event string
	place string // as in "pretooluse:0:1": the event, the group and the handler
	text  string
	ours  bool
}

func codexHandlers(text string) (handlers []codexHandler) {
	for _, event := range settings.Root(text).Member("hooks").Members() {
		for i, group := range event.Elements() {
			for j, handler := range group.Member("hooks").Elements() {
				handlers = append(handlers, codexHandler{
					event: event.Key,
					place: fmt.Sprintf("%s:%d:%d", strings.ToLower(event.Key), i, j),
					text:  group.Member("matcher").Str + tree.FromNode(handler).Canonical(),
					ours:  holdsEntries([]byte(handler.Raw)),
				})
			}
		}
	}
	return handlers
}

// warnOfTrust names the handlers that a change of Codex's file leaves without the trust that it had.
func (p *Plan) warnOfTrust(before, after string) {
	var ours, theirs []string
	earlier := codexHandlers(before)
	for _, h := range codexHandlers(after) {
		switch {
		case slices.Contains(earlier, h):
		case h.ours:
			ours = append(ours, h.event)
		default:
			theirs = append(theirs, h.event)
		}
	}

	name := p.Name(p.CodexHooks())
	if ours != nil {
		p.warn("Codex skips a new or changed hook in silence, as it will ours for %s in %s; each user must %s",
			strings.Join(ours, ", "), name, trustThem)
	}
	if theirs != nil {
		p.warn("your own hooks for %s in %s change place, so Codex will skip them; each user must %s again",
			strings.Join(slices.Compact(theirs), ", "), name, trustThem)
	}
}

func (p *Plan) writes(path string) bool {
	return slices.ContainsFunc(p.Changes, func(change Change) bool { return change.Path == path })
}

// Untrusted says which of our entries Codex has never been told to trust on this machine, or returns "". It cannot tell
// of one that has changed since, and says nothing where Codex is not set up.
func (t Target) Untrusted() string {
	hooks, _ := readFile(t.CodexHooks())
	if !holdsEntries(hooks) {
		return ""
	}
	data, _ := readFile(filepath.Join(hook.Codex.Folder(), "config.toml"))
	config, err := tomledit.Parse("", textfile.Decode(data))
	if data == nil || err != nil {
		return ""
	}

	var trusted, events []string
	for _, state := range config.Root.At("hooks", "state").Members() {
		file, place, _ := strings.Cut(state.Key, codexHooksName+":")
		isOurFile := paths.Physical(file+codexHooksName) == paths.Physical(t.CodexHooks())
		if isOurFile && state.At("trusted_hash") != nil {
			trusted = append(trusted, strings.ReplaceAll(place, "_", ""))
		}
	}
	for _, h := range codexHandlers(textfile.Decode(hooks)) {
		if h.ours && !slices.Contains(trusted, h.place) {
			events = append(events, h.event)
		}
	}

	if events == nil {
		return ""
	}
	return fmt.Sprintf("Codex does not trust the hooks for %s in %s yet, and skips them in silence. To run them, %s",
		strings.Join(events, ", "), t.Name(t.CodexHooks()), trustThem)
}
