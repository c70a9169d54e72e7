package generator

import (
	"errors"
	"fmt"
	"slices"

	"sentinela/generator/install"
	"sentinela/generator/manifest"
	"sentinela/generator/migrate"
)

// NeedsMigration reports whether the settings hold entries of an earlier release, which any plan replaces.
func (s *State) NeedsMigration() bool { return len(s.oldEntries) > 0 }

// Installed reports whether this machine has the programs that the entries start.
func (s *State) Installed() bool {
	if s.NeedsMigration() && !slices.ContainsFunc(s.Entries, Entry.Shared) {
		return migrate.IsInstalled(s.oldEntries)
	}
	return install.InstalledVersion() != ""
}

// manifestFromOldEntries rebuilds a missing manifest for entries that have no lock.
func (s *State) manifestFromOldEntries() (string, error) {
	rebuilt, unusable := migrate.Rebuild(s.oldEntries)
	if unusable != nil {
		return "", s.errorAt(s.Settings, s.Text, unusable.Start, fmt.Errorf(
			"%s is missing, and cannot be rebuilt from this entry of %s, which was edited by hand; "+
				"restore the manifest, or start afresh with: sentinela remove --all",
			s.Name(s.Manifest), unusable.Instance.ID()))
	}
	return manifest.Write(rebuilt)
}

// warnOfMigration says what will behave differently once the plan has replaced the entries of an earlier release.
func (p *Plan) warnOfMigration(s *State) {
	p.warn("%s has entries in an earlier format, and this change converts them", s.Name(s.Settings))
	for _, old := range s.oldEntries {
		if problem := old.LostCustomisation(); problem != "" {
			p.warn("%v", s.errorAt(s.Settings, s.Text, old.Start, errors.New(problem)))
		}
	}
	p.Warnings = append(p.Warnings, migrate.Differences(p.Instances, s.oldEntries, s.Scope)...)
}
