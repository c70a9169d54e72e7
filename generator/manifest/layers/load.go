// Package layers joins a manifest with the presets, files and git sources that it extends.
//
// Each of those is a [Layer]. [Loader.Load] reads them into a [Stack], in which every layer comes after the layers that
// it extends and the scope's own manifest is last. [Join] then lays each over the ones before it: a later layer wins,
// lists under [settings] unite, and a layer's off list removes what it inherits.
//
// Presets and git sources can change without the project's knowing, so their text is kept in the lock as a [Pin].
// Loading reads the pin and not the source, until the user asks for an update.
package layers

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/generator/manifest"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/textfile"
	"sentinela/templates"
)

// These limit what one manifest can extend. The layers together must also fit in [manifest.MaxSize].
const (
	maxDepth  = 8
	maxLayers = 64
)

var errTooLarge = fmt.Errorf("the layers are too large: the limit is %d MiB together", manifest.MaxSize>>20)

// Own is the name of the layer that is the scope's own manifest.
const Own = ""

// Layer is one manifest.
type Layer struct {
	// Name is the same on every machine: preset:NAME, URL#REF:PATH, or a path from the own manifest's folder.
	Name string
	Document
	manifest.Manifest

	// NewerTag is the source's latest tag, if its ref is an earlier one and the loader was asked to look.
	NewerTag string

	bases      map[*Layer]bool // They are the layer itself and those that it extends, at any depth.
	repository *repository     // It is set for a file of a git source.
	pathInside string          // It is the file's path in that repository.
}

// Document is a text that errors can point into.
type Document struct {
	Path  string // It is the path on this machine, and "" for a preset or a file of a git source.
	Shown string // It is how messages name the text.
	Text  string
}

// Error is a fault at a place in a [Document].
type Error struct {
	Path, Name   string // Name is the path as messages show it.
	Line, Column int
	Err          error
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s:%d:%d: %v", e.Name, e.Line, e.Column, e.Err)
}

// Errorf returns an [Error] at an offset in the text.
func (d Document) Errorf(offset int, format string, args ...any) error {
	line, column := settings.Position(d.Text, offset)
	return &Error{d.Path, d.Shown, line, column, fmt.Errorf(format, args...)}
}

// Wrap turns a [manifest.Error] in the text into an [Error]. Other errors pass through.
func (d Document) Wrap(err error) error {
	if fault, placed := errors.AsType[*manifest.Error](err); placed {
		return d.Errorf(fault.Offset, "%w", fault.Err)
	}
	return err
}

// Loader reads layers.
type Loader struct {
	// Pins holds, by name, what presets and git sources held. Load adds those that it had to read.
	Pins      map[string]Pin
	Offline   bool // If it is set, a git source without a pin is an error.
	FindsTags bool // If it is set, the own manifest's git sources are asked for newer tags.
	// Show returns a path on this machine as messages show it.
	Show func(path string) string
}

// Stack holds the layers of one manifest, weakest first and the manifest itself last, with the pins that they use.
type Stack struct {
	Layers []*Layer
	Pins   []Pin
}

// Load reads all that a manifest extends. It fails with an [*Error].
func (l Loader) Load(own *Layer) (Stack, error) {
	w := walk{Loader: l, own: own, seen: map[string]*Layer{}}
	err := w.visit([]*Layer{own})
	return w.Stack, err
}

// walk is the state of one depth-first search through extends.
type walk struct {
	Loader
	Stack
	own *Layer

	seen        map[string]*Layer // It holds the layers read so far, by identity.
	copies      []File            // They are the files that those layers bring.
	count, size int               // They are the number of layers read so far, and their bytes together.
}

// identity returns a text that is the same for two names of one file.
func (l *Layer) identity() string {
	if l.Path != "" {
		return paths.Physical(l.Path)
	}
	return l.Name
}

// visit adds the last layer of a chain to the stack, after the layers that it extends. The chain starts at the own
// manifest, and each layer in it extends the next.
func (w *walk) visit(chain []*Layer) error {
	layer := chain[len(chain)-1]
	layer.bases = map[*Layer]bool{layer: true}
	for _, source := range layer.Extends {
		if err := w.extend(chain, source); err != nil {
			if _, placed := errors.AsType[*Error](err); !placed {
				err = layer.Errorf(source.Offset, "%w", err)
			}
			return err
		}
	}

	w.Layers = append(w.Layers, layer)
	return w.pinFiles(layer)
}

// extend reads and visits one source that the last layer of the chain names.
func (w *walk) extend(chain []*Layer, source manifest.Source) error {
	parent := chain[len(chain)-1]
	layer, err := w.locate(parent, source)
	if err != nil {
		return err
	}

	chain = append(slices.Clip(chain), layer)
	identity := layer.identity()
	start := slices.IndexFunc(chain, func(other *Layer) bool { return other.identity() == identity })
	switch {
	case start < len(chain)-1:
		return fmt.Errorf("this is a cycle: %s; take one of them out", w.describe(chain[start:len(chain)-1]))
	case w.seen[identity] != nil && parent != w.own:
		// Two layers share this base. Laying it a second time would undo what the first of them changed.
		maps.Copy(parent.bases, w.seen[identity].bases)
		return nil
	case len(chain)-1 > maxDepth:
		return fmt.Errorf("extends goes too deep: the limit is %d levels", maxDepth)
	case w.count == maxLayers:
		return fmt.Errorf("too many layers: the limit is %d", maxLayers)
	}
	w.seen[identity] = layer
	w.count++

	// The repository stays open while the files that it extends are read, and its pin is whole only after that.
	opensRepository := source.Git != ""
	if opensRepository {
		defer layer.repository.close()
	}
	if err := w.read(layer, source); err != nil {
		return err
	}
	if err := w.visit(chain); err != nil {
		return err
	}

	maps.Copy(parent.bases, layer.bases)
	if opensRepository {
		w.pin(layer.repository.pin)
		if w.FindsTags && parent == w.own {
			layer.NewerTag = layer.repository.newerTag()
		}
	}
	return nil
}

// describe spells a cycle, as in "a.toml extends b.toml extends a.toml".
func (w *walk) describe(cycle []*Layer) string {
	names := make([]string, len(cycle))
	for i, layer := range cycle {
		names[i] = layer.Name
		if layer == w.own {
			names[i] = filepath.Base(layer.Path)
		}
	}
	return strings.Join(append(names, names[0]), " extends ")
}

// locate says which layer a source means, without reading it.
func (w *walk) locate(parent *Layer, source manifest.Source) (*Layer, error) {
	switch {
	case source.Preset != "":
		return &Layer{Name: source.String(), Document: Document{Shown: source.String()}}, nil
	case source.Git != "":
		return w.locateRepository(parent, source)
	case parent.repository == nil:
		name, file := w.onDisk(parent, source.Path)
		return &Layer{Name: name, Document: Document{Path: file, Shown: w.Show(file)}}, nil
	}

	inside := path.Join(path.Dir(parent.pathInside), source.Path)
	if IsRooted(source.Path) || !manifest.InRepository(inside) {
		return nil, fmt.Errorf("the path %q leaves the repository; a git source can extend only its own files",
			source.Path)
	}
	return parent.repository.layer(inside), nil
}

// locateRepository is locate for a git source. A git source may not lead to a folder on this machine, unless it is on
// this machine itself and gives the folder's full path.
func (w *walk) locateRepository(parent *Layer, source manifest.Source) (*Layer, error) {
	url := source.Git
	isFolder := !manifest.IsRemote(url) && !strings.HasPrefix(url, "file:")
	outer := parent.repository
	isLocalInGit := outer != nil && !manifest.IsRemote(url)
	isRelative := isFolder && !IsRooted(url)
	switch {
	case isLocalInGit && (manifest.IsRemote(outer.url) || isRelative):
		return nil, fmt.Errorf("the path %q leaves the repository; a git source names another by its URL", url)
	case isFolder:
		source.Git, url = w.onDisk(parent, url)
	}

	r := &repository{source: source, url: url, offline: w.Offline, earlier: w.Loader.Pins[source.String()]}
	r.pin = Pin{Name: source.String(), Commit: r.earlier.Commit}
	return r.layer(source.GitPath()), nil
}

// IsRooted reports whether a path starts at the root or the home folder, and not at its manifest.
func IsRooted(file string) bool {
	return filepath.IsAbs(file) || strings.HasPrefix(file, "/") || strings.HasPrefix(file, "~/")
}

// onDisk returns the layer's name and the file's path on this machine, for a path that is written in parent.
func (w *walk) onDisk(parent *Layer, written string) (name, file string) {
	if IsRooted(written) {
		return written, paths.ExpandHome(written)
	}

	name = path.Join(path.Dir(filepath.ToSlash(parent.Name)), filepath.ToSlash(written))
	return name, filepath.Join(filepath.Dir(parent.Path), written)
}

// read fills in a layer's text and manifest.
func (w *walk) read(layer *Layer, source manifest.Source) (err error) {
	switch {
	case source.Preset != "":
		layer.Text, err = w.preset(source)
	case layer.repository != nil:
		layer.Text, err = layer.repository.read(layer.pathInside)
	default:
		layer.Text, err = readFile(layer.Path, source.Path)
	}
	if err != nil {
		return err
	}

	w.size += len(layer.Text)
	if w.size > manifest.MaxSize {
		return errTooLarge
	}
	layer.Manifest, err = manifest.Parse(layer.Name, layer.Text)
	return layer.Wrap(err)
}

// readFile returns a layer's text. Written is the path as the manifest spells it, for the error.
func readFile(file, written string) (string, error) {
	data, err := textfile.ReadBytes(file)
	if !errors.Is(err, fs.ErrNotExist) {
		return textfile.Decode(data), err
	}

	if _, noPreset := presetText(written); noPreset == nil {
		return "", fmt.Errorf("there is no file %q; for the preset, write \"preset:%s\"", written, written)
	}
	return "", fmt.Errorf("there is no file %q; a path starts at the manifest that names it, so this one is %s",
		written, file)
}

// preset returns a preset's text from its pin, or else from this program, and pins it.
func (w *walk) preset(source manifest.Source) (string, error) {
	pin := w.Loader.Pins[source.String()]
	if len(pin.Files) == 0 {
		text, err := presetText(source.Preset)
		if err != nil {
			return "", err
		}
		pin = Pin{Name: source.String(), Files: []File{{Text: normalised(text)}}}
	}

	w.pin(pin)
	return pin.Files[0].Text, nil
}

// presetText returns the text of a preset that is built into this program.
func presetText(name string) (string, error) {
	preset, err := engine.Pick("preset", name, templates.Presets(), func(p templates.Preset) string { return p.Name })
	return preset.Text, err
}

// pin records that the stack uses a pin.
func (w *walk) pin(pin Pin) {
	w.Loader.Pins[pin.Name] = pin
	if !slices.ContainsFunc(w.Stack.Pins, func(other Pin) bool { return other.Name == pin.Name }) {
		w.Stack.Pins = append(w.Stack.Pins, pin)
	}
}
