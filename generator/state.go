package generator

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"sentinela/generator/manifest"
	"sentinela/generator/manifest/layers"
	"sentinela/generator/migrate"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/lock"
	"sentinela/internal/secrets"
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
	codex                    []byte
	codexErr                 error             // It matters only if the manifest lists Codex.
	inForce                  *lock.File        // It is the lock, or the last good copy that stands in for it.
	locked                   []engine.Instance // They are the instances of inForce.
}

// Read reads a target's files. A file that is missing or has faults is not an error; see [State.Faults] and
// [State.LockError].
func Read(t Target) (*State, error) { return readWith(t, readFile) }

// readWith is [Read] with another source of files, such as a plan that has not been written.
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
	handlers := slices.DeleteFunc(entriesOf(s.Root.Member("hooks")), t.isCopy)
	s.readLock(slices.ContainsFunc(handlers, Entry.Shared))
	s.Entries = withInstances(handlers, s.locked)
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

// Instances returns the recipes and rules of the manifest and its layers. A missing manifest is rebuilt from the lock
// or the entries.
func (s *State) Instances() ([]engine.Instance, error) {
	joined, err := s.Layers()
	return joined.Instances, err
}

// ownLayer returns the layer for a text of the scope's own manifest, without parsing the text.
func (s *State) ownLayer(text string) *layers.Layer {
	return &layers.Layer{Name: layers.Own, Path: s.Manifest, Text: text}
}

func (s *State) parseManifest(text string) (own *layers.Layer, err error) {
	own = s.ownLayer(text)
	own.Manifest, err = manifest.Parse(layers.Own, text)
	return own, own.Wrap(err)
}

// withPosition turns an error in a layer into a [FileError], which has a line and a column. Other errors pass through.
func (s *State) withPosition(err error) error {
	if fault, inLayer := errors.AsType[*layers.Error](err); inLayer {
		return s.errorIn(fault.Layer, fault.Offset, fault.Err)
	}
	return err
}

// errorIn returns a [FileError] at an offset in a layer's text.
func (s *State) errorIn(layer *layers.Layer, offset int, err error) error {
	line, column := settings.Position(layer.Text, offset)
	return &FileError{layer.Path, s.layerName(layer), line, column, err}
}

// layerName returns a layer's name as messages show it, without any credential that its URL holds.
func (s *State) layerName(layer *layers.Layer) string {
	if layer.Path == "" {
		return secrets.Redact(layer.Name)
	}
	return s.Name(layer.Path)
}

// FileError is a fault at a place in a settings file or a manifest.
type FileError struct {
	Path, Name   string // Name is the path as messages show it.
	Line, Column int
	Err          error
}

func (e *FileError) Error() string {
	return fmt.Sprintf("%s:%d:%d: %v", e.Name, e.Line, e.Column, e.Err)
}

// errorAt returns a [FileError] at an offset in the text of the file at path.
func (t Target) errorAt(path, text string, offset int, err error) error {
	line, column := settings.Position(text, offset)
	return &FileError{path, t.Name(path), line, column, err}
}

// faultError returns a fault of the settings file as a [FileError] that also says how to fix it.
func (s *State) faultError(f settings.Fault) error {
	return s.errorAt(s.Settings, s.Text, f.Offset, errors.New(f.Problem+"; "+f.Fix))
}

// HasManifest reports whether the manifest exists.
func (s *State) HasManifest() bool { return s.manifest != nil }

// Requires reports whether the lock in force marks the recipe or rule with this ID as one that nobody may skip.
func (s *State) Requires(id string) bool {
	return s.inForce != nil && slices.ContainsFunc(s.inForce.Sections, func(section lock.Section) bool {
		return strings.TrimPrefix(section.Name, "recipes.") == id && section.Get(lock.RequiredKey).Bool()
	})
}

// Skips reports whether a value of SENTINELA_SKIP turns an instance off, which it cannot do to a required one.
func (s *State) Skips(list string, instance engine.Instance) bool {
	return recipes.Catalogue.Skips(list, instance.ID()) && !s.Requires(instance.ID())
}
