package generator

import (
	"slices"

	"sentinela/generator/edit/tree"
	"sentinela/generator/lockfile"
	"sentinela/generator/manifest"
	"sentinela/generator/manifest/layers"
	"sentinela/generator/migrate"
	"sentinela/internal/sys/textfile"
)

// manifestText returns the manifest's text. Unless the request is to start afresh, a missing manifest is rebuilt from
// the lock or the entries, so that deleting it turns nothing off. It is an error if they show that something is on, but
// not what.
func (s *State) manifestText(afresh bool) (string, error) {
	const nothingLeft = "%s is missing, and there is no whole %s to rebuild it from; restore one of them, " +
		"or start afresh with: sentinela remove --all"

	switch shared := slices.IndexFunc(s.Entries, Entry.Shared); {
	case s.manifest != nil:
		return textfile.Decode(s.manifest), nil
	case afresh:
	case s.NeedsMigration() && shared < 0:
		return s.manifestFromOldEntries()
	case s.inForce != nil:
		return s.manifestFromLock()
	case shared >= 0:
		return "", s.document().Errorf(s.Entries[shared].Start, nothingLeft, s.Name(s.Manifest), s.Name(s.Lock))
	case s.lock != nil && len(s.recorded().Ledger.Records) > 0:
		return "", s.documentAt(s.Lock, "").Errorf(0, nothingLeft, s.Name(s.Manifest), s.Name(s.Lock))
	}
	return manifest.Starter(), nil
}

// manifestFromLock rebuilds the manifest from the lock. It refuses if that would lose something this version cannot
// read.
func (s *State) manifestFromLock() (string, error) {
	contents := lockfile.Decode(*s.inForce)
	if len(contents.Unknown) > 0 {
		return "", s.documentAt(s.Lock, "").Errorf(0,
			"%s is missing, and cannot be rebuilt from this lock: %s is from a newer sentinela or was edited by hand; "+
				"restore the manifest, or upgrade sentinela", s.Name(s.Manifest), contents.Unknown[0])
	}
	contents.Own.Settings = contents.Ledger.Values().Filter(func(leaf tree.Leaf) bool {
		return leaf.Value.Layer == layers.Own && !isSealed(leaf)
	})
	return manifest.Write(contents.Own)
}

// manifestFromOldEntries rebuilds the manifest for entries that have no lock.
func (s *State) manifestFromOldEntries() (string, error) {
	rebuilt, unusable := migrate.Rebuild(s.oldEntries)
	if unusable != nil {
		return "", s.document().Errorf(unusable.Start,
			"%s is missing, and cannot be rebuilt from this entry of %s, which was edited by hand; "+
				"restore the manifest, or start afresh with: sentinela remove --all",
			s.Name(s.Manifest), unusable.Instance.ID())
	}
	return manifest.Write(rebuilt)
}
