// Package layers joins a manifest with the presets, files and git sources that it extends.
//
// [Loader.Load] reads them into a list, in which each comes after those that it extends, and [Join] lays each over
// the ones before it.
package layers

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/generator/manifest"
	"sentinela/internal/engine"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/textfile"
	"sentinela/templates"
)

// The limits on what one manifest takes in. All of it together may be as large as one manifest.
const (
	maxDepth  = 8
	maxLayers = 64
)

// Own is the name of the layer that is the scope's own manifest.
const Own = ""

// Layer is one manifest.
type Layer struct {
	// Name is the same on every machine: preset:NAME, URL#REF:PATH, or a path from the own manifest's folder.
	Name string
	Path string // on this machine, if it is a file
	Text string
	manifest.Manifest

	repository *repository // which holds it, if any
	pathInside string
}

// Error is a fault at a place in a layer.
type Error struct {
	Layer  *Layer
	Offset int
	Err    error
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Place turns a [manifest.Error] in the layer's text into an [Error].
func (l *Layer) Place(err error) error {
	if fault, placed := errors.AsType[*manifest.Error](err); placed {
		return &Error{l, fault.Offset, fault.Err}
	}
	return err
}

// Loader reads layers.
type Loader struct {
	// Pins holds, by name, what presets and git sources held. Load adds those that it had to read.
	Pins    map[string]Pin
	Offline bool // a git source without a pin is an error
}

// Stack is the layers of one manifest, which is itself the last.
type Stack struct {
	Layers []*Layer
	Pins   []Pin
}

// Load reads all that a manifest extends. It fails with an [*Error].
func (l Loader) Load(own *Layer) (Stack, error) {
	w := walk{Loader: l, own: own, seen: map[string]bool{}}
	err := w.visit([]*Layer{own})
	return w.Stack, err
}

type walk struct {
	Loader
	Stack
	own *Layer

	seen        map[string]bool
	count, size int
}

// identity is the same for two names of one file.
func (l *Layer) identity() string {
	if l.Path != "" {
		return paths.Physical(l.Path)
	}
	return l.Name
}

// visit adds the last layer of a chain, after those that it extends.
func (w *walk) visit(chain []*Layer) error {
	layer := chain[len(chain)-1]
	for _, source := range layer.Extends {
		if err := w.extend(chain, source); err != nil {
			if _, placed := errors.AsType[*Error](err); !placed {
				err = &Error{layer, source.Offset, err}
			}
			return err
		}
	}

	w.Layers = append(w.Layers, layer)
	return nil
}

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
	case w.seen[identity] && parent != w.own:
		return nil // two layers share a base, which would otherwise undo the first of them
	case len(chain)-1 > maxDepth:
		return fmt.Errorf("extends goes too deep: the limit is %d levels", maxDepth)
	case w.count == maxLayers:
		return fmt.Errorf("too many layers: the limit is %d", maxLayers)
	}
	w.seen[identity] = true
	w.count++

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

	if opensRepository {
		w.pin(layer.repository.pin)
	}
	return nil
}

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
		return &Layer{Name: source.String()}, nil
	case source.Git != "":
		return w.locateRepository(parent, source)
	case parent.repository == nil:
		name, file := w.onDisk(parent, source.Path)
		return &Layer{Name: name, Path: file}, nil
	}

	inside := path.Join(path.Dir(parent.pathInside), source.Path)
	if IsRooted(source.Path) || !manifest.InRepository(inside) {
		return nil, fmt.Errorf("the path %q leaves the repository; a git source can extend only its own files",
			source.Path)
	}
	return parent.repository.layer(inside), nil
}

func (w *walk) locateRepository(parent *Layer, source manifest.Source) (*Layer, error) {
	url := source.Git
	isFolder := !manifest.IsRemote(url) && !strings.HasPrefix(url, "file:")
	switch outer := parent.repository; {
	case outer != nil && !manifest.IsRemote(url) && (manifest.IsRemote(outer.url) || isFolder && !IsRooted(url)):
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

// onDisk returns the name and the place of a path that a file names.
func (w *walk) onDisk(parent *Layer, written string) (name, file string) {
	if rest, inHome := strings.CutPrefix(written, "~/"); inHome {
		home := paths.Home() // without one, the file is not found
		return written, filepath.Join(home, rest)
	}
	if IsRooted(written) {
		return written, written
	}

	name = path.Join(path.Dir(filepath.ToSlash(parent.Name)), filepath.ToSlash(written))
	return name, filepath.Join(filepath.Dir(parent.Path), written)
}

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
		return fmt.Errorf("the layers are too large: the limit is %d MiB together", manifest.MaxSize>>20)
	}
	layer.Manifest, err = manifest.Parse(layer.Name, layer.Text)
	return layer.Place(err)
}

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

func presetText(name string) (string, error) {
	var names []string
	for _, preset := range templates.Presets() {
		if preset.Name == name {
			return preset.Text, nil
		}
		names = append(names, preset.Name)
	}
	return "", engine.Unknown("preset", name, names)
}

func (w *walk) pin(pin Pin) {
	w.Loader.Pins[pin.Name] = pin
	if !slices.ContainsFunc(w.Stack.Pins, func(other Pin) bool { return other.Name == pin.Name }) {
		w.Stack.Pins = append(w.Stack.Pins, pin)
	}
}
