package generator

import (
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
func (p *Plan) planCodex(m manifest.Manifest) error {
	path := p.CodexHooks()
	if path == "" {
		return nil
	}

	entries := handlers.ForCodex(m, p.Scope, p.folderInRepository())
	before, err := readFile(path)
	if len(entries) == 0 && !holdsEntries(before) {
		return nil
	}
	if err != nil {
		return err
	}

	if err := p.checkCodex(before, entries); err != nil {
		return fmt.Errorf("%w\nNothing was written", err)
	}

	text := handlers.Merge(textfile.Decode(before), entries)
	p.Add(Change{Path: path, Before: before, After: p.merged(path, before, text)})
	return nil
}

// checkCodex refuses a file that cannot be edited, or in which Codex would not find the entries.
func (t Target) checkCodex(data []byte, entries []handlers.Handler) error {
	file := t.documentAt(t.CodexHooks(), textfile.Decode(data))
	root, faults := settings.Parse(file.Text)
	switch {
	case len(faults) > 0:
		return file.Errorf(faults[0].Offset, "%s; %s", faults[0].Problem, faults[0].Fix)
	case len(entries) == 0:
		return nil
	case strings.HasPrefix(file.Text, "\uFEFF"), isUTF16(data):
		return file.Errorf(0, "Codex cannot read a file that starts with a byte-order mark; save it as plain UTF-8")
	}

	for _, member := range root.Members() {
		if member.Key != "hooks" && member.Key != "description" {
			return file.Errorf(member.Start, "Codex ignores this whole file because of the key %q; delete it",
				member.Key)
		}
	}

	hooks := root.Member("hooks")
	if hooks.Exists() && !hooks.IsObject() {
		return file.Errorf(hooks.Start, `"hooks" must be an object, with a list for each event`)
	}
	for _, w := range entries {
		if event := hooks.Member(string(w.Event)); event.Exists() && !event.IsArray() {
			return file.Errorf(event.Start, "%s must be a list", w.Event)
		}
	}
	return nil
}
