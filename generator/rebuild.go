package generator

import (
	"fmt"
	"slices"
	"strings"

	"sentinela/generator/lockfile"
	"sentinela/generator/manifest"
	"sentinela/internal/client/settings"
	"sentinela/internal/entry"
	"sentinela/recipes"
)

// manifestText returns the manifest. A missing one is rebuilt, so that its absence drops nothing that is on.
func (s *State) manifestText() (string, error) {
	shared := slices.IndexFunc(s.Entries, Entry.Shared)
	hasOwnEntries := slices.ContainsFunc(s.Entries, func(e Entry) bool { return e.command.Kind == entry.Companion })

	switch {
	case s.manifest != nil:
		return settings.Decode(s.manifest), nil
	case hasOwnEntries && shared < 0:
		return s.manifestFromEntries()
	case s.inForce != nil:
		return s.manifestFromLock()
	case shared >= 0:
		return "", s.errorAt(s.Settings, s.Text, s.Entries[shared].Start, s.nothingToRebuildFrom())
	case s.lock != nil && len(s.recorded(manifest.Format2).Ledger.Records) > 0:
		return "", s.errorAt(s.Lock, "", 0, s.nothingToRebuildFrom())
	}
	return manifest.Starter(manifest.Format2, manifest.Top{}), nil
}

func (s *State) nothingToRebuildFrom() error {
	return fmt.Errorf("%s is missing, and there is no whole %s to rebuild it from; restore one of them, "+
		"or start afresh with: sentinela remove --all", s.Name(s.Manifest), s.Name(s.Lock))
}

func (s *State) manifestFromLock() (string, error) {
	contents := lockfile.Decode(*s.inForce)
	if len(contents.Unknown) > 0 {
		return "", &FileError{Path: s.Lock, Name: s.Name(s.Lock), Line: 1, Column: 1, Err: fmt.Errorf(
			"%s is missing, and cannot be rebuilt from this lock: %s is from a newer sentinela or was edited by hand; "+
				"restore the manifest, or upgrade sentinela", s.Name(s.Manifest), contents.Unknown[0])}
	}
	return manifest.Write(contents.Own)
}

func (s *State) manifestFromEntries() (string, error) {
	var top manifest.Top
	var uses []recipes.Use
	flags := map[string]string{} // of each use, by ID

	for _, e := range s.Entries {
		if e.command.Kind == entry.Notice {
			if hint := strings.TrimPrefix(e.command.Message, noticeStart); hint != defaultHint {
				top.InstallHint = hint
			}
			continue
		}

		earlier, seen := flags[e.id()]
		if len(e.unknown) > 0 || seen && earlier != e.Use.Flags() || !slices.Contains(e.Use.Events(), e.Event.Key) {
			return "", s.errorAt(s.Settings, s.Text, e.Start, fmt.Errorf(
				"%s is missing, and cannot be rebuilt from this entry of %s, which is from a newer sentinela or was "+
					"edited by hand; restore the manifest, or upgrade sentinela", s.Name(s.Manifest), e.id()))
		}
		if !seen {
			flags[e.id()] = e.Use.Flags()
			uses = append(uses, e.Use)
		}
	}
	return manifest.Write(manifest.Manifest{Version: manifest.Format1, Top: top, Uses: uses})
}
