package generator

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/generator/manifest"
	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
	"sentinela/internal/entry"
	"sentinela/internal/sys/textfile"
)

const codexHooksName = "hooks.json"

// CodexHooks returns the scope's hooks file for Codex, or "" for the local scope, which has none.
func (t Target) CodexHooks() string {
	switch t.Scope {
	case settings.Project:
		return filepath.Join(t.Project, ".codex", codexHooksName)
	case settings.User:
		folder, _ := filepath.Abs(hook.Codex.Folder())
		return filepath.Join(folder, codexHooksName)
	}
	return ""
}

// codexEntries say as little as they can. Codex trusts each by its text, and skips a changed one in silence, so they
// have no matcher, name no recipe, and have a timeout that few options outgrow. The hook keeps its own deadlines.
func (t Target) codexEntries(m manifest.Manifest) (entries []wanted) {
	const hour = 3600

	if !slices.Contains(m.Agents, hook.Codex) {
		return nil
	}

	for _, shared := range SharedHooks(m.Instances) {
		if hook.Codex.Source(shared.Event) != shared.Event {
			continue
		}

		h := Hook{Event: shared.Event, Guard: shared.Event == hook.PreToolUse}
		h.Timeout = (shared.Timeout/hour + 1) * hour
		if h.Event == hook.SessionEnd {
			h.Timeout = 0 // an hour is no time to wait for a client to exit
		}
		command := entry.Command{
			Kind:  entry.Engine,
			Scope: t.Scope,
			Guard: h.Guard,
			Warn:  m.WithoutSentinela == manifest.Warn,
		}
		line := command.CodexLine(t.folderInRepository())
		entries = append(entries, wanted{Hook: h, id: sharedID, command: line, exactMatcher: true})
	}
	return entries
}

// folderInRepository returns the project's path from the top of its repository, or "".
func (t Target) folderInRepository() string {
	for top := t.Project; t.Scope == settings.Project && top != filepath.Dir(top); top = filepath.Dir(top) {
		if exists(filepath.Join(top, ".git")) {
			return strings.TrimPrefix(filepath.ToSlash(t.Project[len(top):]), "/")
		}
	}
	return ""
}

// planCodex makes our entries in Codex's file those that the manifest calls for. A file that has none and needs none
// is not ours to judge.
func (p *Plan) planCodex(s *State, m manifest.Manifest) error {
	path := p.CodexHooks()
	if path == "" {
		return nil
	}

	entries := p.codexEntries(m)
	before := s.codex
	if len(entries) == 0 && !holdsEntries(before) {
		return nil
	}
	if s.codexErr != nil {
		return s.codexErr
	}

	text := textfile.Decode(before)
	if isUTF16(before) && len(entries) > 0 {
		text = "\uFEFF" + strings.TrimPrefix(text, "\uFEFF") // to Codex, that is the same fault
	}
	if err := p.checkCodex(text, entries); err != nil {
		return fmt.Errorf("%w\nNothing was written", err)
	}

	merged := merge(text, entries)
	p.add(Change{Path: path, Before: before, After: p.codexAfter(before, merged)})
	p.warnOfTrust(text, merged)
	return nil
}

// checkCodex refuses a file that cannot be edited, or in which Codex would not find the entries.
func (t Target) checkCodex(text string, entries []wanted) error {
	refuse := func(offset int, problem string) error {
		line, column := settings.Position(text, offset)
		return &FileError{t.CodexHooks(), t.Name(t.CodexHooks()), line, column, errors.New(problem)}
	}

	root, faults := settings.Parse(text)
	switch {
	case len(faults) > 0:
		return refuse(faults[0].Offset, faults[0].Problem+"; "+faults[0].Fix)
	case len(entries) == 0:
		return nil
	case strings.HasPrefix(text, "\uFEFF"):
		return refuse(0, "Codex cannot read a file that starts with a byte-order mark; save it as plain UTF-8")
	}

	for _, member := range root.Members() {
		if member.Key != "hooks" && member.Key != "description" {
			problem := fmt.Sprintf("Codex ignores this whole file because of the key %q; delete it", member.Key)
			return refuse(member.Start, problem)
		}
	}

	hooks := root.Member("hooks")
	if hooks.Exists() && !hooks.IsObject() {
		return refuse(hooks.Start, `"hooks" must be an object, with a list for each event`)
	}
	for _, w := range entries {
		if event := hooks.Member(string(w.Event)); event.Exists() && !event.IsArray() {
			return refuse(event.Start, string(w.Event)+" must be a list")
		}
	}
	return nil
}

// codexAfter returns the file's new bytes. One that is left with nothing goes back to what it was before us.
func (t Target) codexAfter(before []byte, merged string) []byte {
	if !holdsNothing(merged) {
		return edited(before, textfile.Decode(before), merged)
	}
	if original := t.original(t.CodexHooks()); original != nil && holdsNothing(textfile.Decode(original)) {
		return original
	}
	if isLink(t.CodexHooks()) || len(settings.Root(merged).Children()) > 0 {
		return []byte(merged)
	}
	return nil
}
