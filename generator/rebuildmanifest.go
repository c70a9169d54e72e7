package generator

import (
	"fmt"
	"slices"

	"sentinela/generator/edit/tree"
	"sentinela/generator/lockfile"
	"sentinela/generator/manifest"
	"sentinela/internal/sys/textfile"
)

// manifestText returns the manifest's text. A missing manifest is rebuilt from the lock or the entries, so that
// deleting it turns nothing off. It is an error if they show that something is on, but not what.
func (s *State) manifestText() (string, error) {
	shared := slices.IndexFunc(s.Entries, Entry.Shared)

	switch {
	case s.manifest != nil:
		return textfile.Decode(s.manifest), nil
	case s.NeedsMigration() && shared < 0:
		return s.manifestFromOldEntries()
	case s.inForce != nil:
		return s.manifestFromLock()
	case shared >= 0:
		return "", s.errorAt(s.Settings, s.Text, s.Entries[shared].Start, s.nothingToRebuildFrom())
	case s.lock != nil && len(s.recorded().Ledger.Records) > 0:
		return "", s.errorAt(s.Lock, "", 0, s.nothingToRebuildFrom())
	}
	return manifest.Starter(manifest.Top{}), nil
}

func (s *State) nothingToRebuildFrom() error {
	return fmt.Errorf("%s is missing, and there is no whole %s to rebuild it from; restore one of them, "+
		"or start afresh with: sentinela remove --all", s.Name(s.Manifest), s.Name(s.Lock))
}

// manifestFromLock rebuilds the manifest from the lock. It refuses if that would lose something this version cannot
// read.
func (s *State) manifestFromLock() (string, error) {
	contents := lockfile.Decode(*s.inForce)
	if len(contents.Unknown) > 0 {
		return "", s.errorAt(s.Lock, "", 0, fmt.Errorf(
			"%s is missing, and cannot be rebuilt from this lock: %s is from a newer sentinela or was edited by hand; "+
				"restore the manifest, or upgrade sentinela", s.Name(s.Manifest), contents.Unknown[0]))
	}
	contents.Own.Settings = contents.Own.Settings.Filter(func(leaf tree.Leaf) bool { return !isSealed(leaf) })
	return manifest.Write(contents.Own)
}
