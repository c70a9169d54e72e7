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

// Codex runs a handler only once the user has trusted it, and it knows a handler by its place in the file and its text.
// Trust is for the user to grant, so this file only reads Codex's configuration.

const howToTrust = "start codex and trust them under /hooks"

// codexHandler holds what identifies a handler in Codex's record of trust.
type codexHandler struct {
	event string
	place string // It is the event, the group and the handler, as in "pretooluse:0:1".
	text  string
	ours  bool
}

// codexHandlers lists every handler in the text of Codex's hooks file, the user's included.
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

// warnOfTrust names the handlers that Codex will stop trusting, or does not trust yet, after a change of its file.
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
			strings.Join(ours, ", "), name, howToTrust)
	}
	if theirs != nil {
		p.warn("your own hooks for %s in %s change place, so Codex will skip them; each user must %s again",
			strings.Join(slices.Compact(theirs), ", "), name, howToTrust)
	}
}

// Untrusted says which of sentinela's entries Codex has never been told to trust on this machine, or returns "". It
// cannot detect an entry that changed after it was trusted, and it returns "" where Codex is not set up.
func (t Target) Untrusted() string {
	hooks, _ := readFile(t.CodexHooks())
	if !holdsEntries(hooks) {
		return ""
	}
	data, _ := readFile(filepath.Join(hook.Codex.Folder(), "config.toml"))
	config := tomledit.Parse("", textfile.Decode(data))
	if data == nil || config.Err != nil {
		return ""
	}

	// A trusted handler has a table such as [hooks.state."/project/.codex/hooks.json:pre_tool_use:0:1"].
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
		strings.Join(events, ", "), t.Name(t.CodexHooks()), howToTrust)
}
