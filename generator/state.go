package generator

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"sentinela/generator/manifest"
	"sentinela/generator/manifest/layers"
	"sentinela/generator/migrate"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/lock"
	"sentinela/internal/secrets"
	"sentinela/internal/sys/textfile"
)

// State is what a target's files hold now.
type State struct {
	Target
	Text    string        // of the settings, as UTF-8
	Root    settings.Node // zero if there are no settings, or they cannot be read
	Faults  []settings.Fault
	Entries []Entry

	// LockError says how the lock is damaged, if it exists and cannot be used.
	LockError error
	// Offline may be set by a caller that only reports. A git source that the lock has not pinned is then an error.
	Offline bool

	settings, manifest, lock []byte // nil for a file that does not exist
	oldEntries               []migrate.Entry
	codex                    []byte
	codexErr                 error             // which matters only if Codex is asked for
	inForce                  *lock.File        // the lock or, where the entries would use it, its last good copy
	locked                   []engine.Instance // of that lock
}

// Read reads a target's files. Faults in them are not an error here.
func Read(t Target) (*State, error) { return readWith(t, readFile) }

func readWith(t Target, readFile func(path string) ([]byte, error)) (*State, error) {
	s := &State{Target: t}
	var err error
	s.settings, err = readFile(t.Settings)
	if err != nil {
		return nil, err
	}

	s.manifest, err = readFile(t.Manifest)
	if err != nil {
		return nil, err
	}

	s.lock, err = readFile(t.Lock)
	if err != nil {
		return nil, err
	}
	if path := t.CodexHooks(); path != "" {
		s.codex, s.codexErr = readFile(path)
	}

	s.parseSettings(textfile.Decode(s.settings))
	s.oldEntries = migrate.Entries(s.Root)
	handlers := entriesOf(s.Root.Member("hooks"))
	s.readLock(slices.ContainsFunc(handlers, Entry.Shared))
	s.Entries = withInstances(handlers, s.locked)
	return s, nil
}

func (s *State) parseSettings(text string) {
	s.Text = text
	s.Root, s.Faults = settings.Parse(text)
	s.Faults = slices.Concat(s.Faults, settings.Faults(s.Root), settings.Duplicates(s.Root))
	slices.SortStableFunc(s.Faults, func(a, b settings.Fault) int { return a.Offset - b.Offset })
}

func readFile(path string) ([]byte, error) {
	data, err := textfile.ReadBytes(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

// Discarded reports whether the client ignores the whole settings file.
func (s *State) Discarded() bool {
	return slices.ContainsFunc(s.Faults, func(f settings.Fault) bool { return f.Fatal && !f.Doubtful })
}

// Uses returns the recipes and rules that the manifest and its layers hold. If there is no manifest, they are those
// that the lock or the entries say that it held.
func (s *State) Instances() ([]engine.Instance, error) {
	d, err := s.resolve()
	if err != nil {
		return nil, err
	}
	return d.joined.Instances, nil
}

func (s *State) ownLayer(text string) *layers.Layer {
	return &layers.Layer{Name: layers.Own, Path: s.Manifest, Text: text}
}

func (s *State) parseManifest(text string) (own *layers.Layer, err error) {
	own = s.ownLayer(text)
	own.Manifest, err = manifest.Parse(layers.Own, text)
	return own, own.Place(err)
}

// placed turns a fault in a layer into a [FileError].
func (s *State) placed(err error) error {
	if fault, inLayer := errors.AsType[*layers.Error](err); inLayer {
		return s.errorIn(fault.Layer, fault.Offset, fault.Err)
	}
	return err
}

func (s *State) errorIn(layer *layers.Layer, offset int, err error) error {
	line, column := settings.Position(layer.Text, offset)
	return &FileError{layer.Path, s.layerName(layer), line, column, err}
}

// layerName returns a layer as messages show it.
func (s *State) layerName(layer *layers.Layer) string {
	if layer.Path == "" {
		return secrets.Redact(layer.Name)
	}
	return s.Name(layer.Path)
}

// FileError is a fault at a place in a settings file or a manifest.
type FileError struct {
	Path, Name   string
	Line, Column int
	Err          error
}

func (e *FileError) Error() string {
	return fmt.Sprintf("%s:%d:%d: %v", e.Name, e.Line, e.Column, e.Err)
}

func (s *State) errorAt(path, text string, offset int, err error) error {
	line, column := settings.Position(text, offset)
	return &FileError{path, s.Name(path), line, column, err}
}

func (s *State) faultError(f settings.Fault) error {
	return s.errorAt(s.Settings, s.Text, f.Offset, errors.New(f.Problem+"; "+f.Fix))
}

// HasManifest reports whether the manifest exists.
func (s *State) HasManifest() bool { return s.manifest != nil }
