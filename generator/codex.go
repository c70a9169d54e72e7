package generator

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"sentinela/generator/handlers"
	"sentinela/generator/manifest"
	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
	"sentinela/internal/sys/repo"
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

// folderInRepository returns the project's path from the top of its repository, such as "services/api". It is "" at the
// top, outside a repository, and in any scope but the project's.
func (t Target) folderInRepository() string {
	top := repo.Find(t.Project).Top
	if t.Scope != settings.Project || top == "" {
		return ""
	}
	return strings.TrimPrefix(filepath.ToSlash(t.Project[len(top):]), "/")
}

// planCodex plans to give Codex's hooks file the entries that the manifest calls for. A file that has none of them and
// needs none is left alone, even if it is broken.
func (p *Plan) planCodex(s *State, m manifest.Manifest) error {
	path := p.CodexHooks()
	if path == "" {
		return nil
	}

	entries := handlers.ForCodex(m, p.Scope, p.folderInRepository())
	before := s.codex
	if len(entries) == 0 && !holdsEntries(before) {
		return nil
	}
	if s.codexErr != nil {
		return s.codexErr
	}

	text := textfile.Decode(before)
	if isUTF16(before) && len(entries) > 0 {
		// Codex can no more read UTF-16 than a byte-order mark, so checkCodex is made to give the same refusal.
		text = "\uFEFF" + strings.TrimPrefix(text, "\uFEFF")
	}
	if err := p.checkCodex(text, entries); err != nil {
		return fmt.Errorf("%w\nNothing was written", err)
	}

	merged := handlers.Merge(text, entries)
	after := edited(before, textfile.Decode(before), merged)
	if holdsNothing(merged) {
		after = p.emptiedFile(path, merged)
	}
	p.Add(Change{Path: path, Before: before, After: after})
	p.warnOfTrust(text, merged)
	return nil
}

// checkCodex refuses a file that cannot be edited, or in which Codex would not find the entries.
func (t Target) checkCodex(text string, entries []handlers.Handler) error {
	refuse := func(offset int, problem string) error {
		return t.errorAt(t.CodexHooks(), text, offset, errors.New(problem))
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
