package generator

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"

	"sentinela/generator/install"
	"sentinela/generator/lockfile"
	"sentinela/generator/manifest/layers"
	"sentinela/generator/migrate"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/lock"
	"sentinela/internal/sys/textfile"
	"sentinela/recipes"
)

// State is what a target's files held when they were read. Plans are made against it.
type State struct {
	Target
	Text    string           // It is the settings file, decoded to UTF-8.
	Root    settings.Node    // It is zero if the settings file is absent or is not JSON.
	Faults  []settings.Fault // They are in the order of the text.
	Entries []Entry

	// LockError says how the lock is damaged, if it exists and cannot be used.
	LockError error
	// Offline may be set by a caller that only reports. A git source that the lock has not pinned is then an error.
	Offline bool

	settings, manifest, lock []byte // Each is nil if its file does not exist.
	oldEntries               []migrate.Entry
	inForce                  *lock.File        // It is the lock, or the last good copy that stands in for it.
	locked                   lockfile.Contents // It holds the recipes and rules of inForce.
}

// Read reads a target's files. A file that is missing or has faults is not an error; see [State.Faults] and
// [State.LockError].
func Read(t Target) (*State, error) { return readWith(t, readFile) }

// readWith is [Read] with another source of files, such as a plan that has not been written.
func readWith(t Target, readFile func(path string) ([]byte, error)) (*State, error) {
	s := &State{Target: t}
	var settingsErr, manifestErr, lockErr error
	s.settings, settingsErr = readFile(t.Settings)
	s.manifest, manifestErr = readFile(t.Manifest)
	s.lock, lockErr = readFile(t.Lock)
	if err := cmp.Or(settingsErr, manifestErr, lockErr); err != nil {
		return nil, err
	}

	s.parseSettings(textfile.Decode(s.settings))
	s.oldEntries = migrate.Entries(s.Root)
	handlers := slices.DeleteFunc(entriesOf(s.Root.Member("hooks")), t.isCopy)
	s.readLock(slices.ContainsFunc(handlers, Entry.Shared))
	s.Entries = withInstances(handlers, s.locked.Instances)
	return s, nil
}

// parseSettings sets Text, Root and Faults.
func (s *State) parseSettings(text string) {
	s.Text = text
	s.Root, s.Faults = settings.Parse(text)
	s.Faults = slices.Concat(s.Faults, settings.Faults(s.Root), settings.Duplicates(s.Root))
	slices.SortStableFunc(s.Faults, func(a, b settings.Fault) int { return a.Offset - b.Offset })
}

// readFile returns a file's bytes, or nil if the file does not exist.
func readFile(path string) ([]byte, error) {
	data, err := textfile.ReadBytes(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

// Discarded reports whether the client ignores the whole settings file.
func (s *State) Discarded() bool {
	return slices.ContainsFunc(s.Faults, discardsFile)
}

// FileError is a fault at a place in a settings file, a manifest or a lock.
type FileError = layers.Error

// documentAt returns a text of the file at path, for errors to point into.
func (t Target) documentAt(path, text string) layers.Document {
	return layers.Document{Path: path, Shown: t.Name(path), Text: text}
}

// document returns the settings file as it was read.
func (s *State) document() layers.Document { return s.documentAt(s.Settings, s.Text) }

// faultError returns a fault of the settings file as a [FileError] that also says how to fix it.
func (s *State) faultError(f settings.Fault) error {
	return s.document().Errorf(f.Offset, "%s; %s", f.Problem, f.Fix)
}

// HasManifest reports whether the manifest exists.
func (s *State) HasManifest() bool { return s.manifest != nil }

// Requires reports whether the lock in force marks the recipe or rule with this ID as one that nobody may skip.
func (s *State) Requires(id string) bool { return s.locked.Required[id] }

// Skips reports whether a value of SENTINELA_SKIP turns an instance off, which it cannot do to a required one.
func (s *State) Skips(list string, instance engine.Instance) bool {
	return recipes.Catalogue.Skips(list, instance.ID()) && !s.Requires(instance.ID())
}

// Running returns the recipes and rules that the entries run, each once.
func (s *State) Running() (instances []engine.Instance) {
	for _, entry := range s.Entries {
		if entry.Instance.Recipe != nil && !layers.Has(instances, entry.Instance.ID()) {
			instances = append(instances, entry.Instance)
		}
	}
	return instances
}

// NeedsMigration reports whether the settings hold entries of an earlier release, which any plan replaces.
func (s *State) NeedsMigration() bool { return len(s.oldEntries) > 0 }

// Installed reports whether this machine has the programs that the entries start.
func (s *State) Installed() bool {
	if s.NeedsMigration() && !slices.ContainsFunc(s.Entries, Entry.Shared) {
		return migrate.IsInstalled(s.oldEntries)
	}
	return install.InstalledVersion() != ""
}
