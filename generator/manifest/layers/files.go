package layers

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"sentinela/generator/manifest"
	"sentinela/internal/secrets"
)

// filesPrefix starts the name of a pin that holds what a layer lists in files.
const filesPrefix = "files of "

// Copies returns the files that the pin brings into the project. It has none if it is a manifest's pin.
func (p Pin) Copies() []File {
	if !strings.HasPrefix(p.Name, filesPrefix) {
		return nil
	}
	return p.Files
}

// pinFiles reads the files that a layer lists. Those of a git source come from the commit that is pinned, and those of
// a layer on this machine are read on every run, as the layer is.
func (w *walk) pinFiles(layer *Layer) error {
	pin := Pin{Name: filesPrefix + cmp.Or(layer.Name, "the manifest")}
	if layer.repository != nil {
		pin.Commit = layer.repository.pin.Commit
	}

	for _, item := range layer.Lists[manifest.FilesKey] {
		text, err := w.readListed(layer, pin, item.Text)
		file := File{item.Text, text}
		if err == nil {
			err = w.admit(file)
		}
		if err != nil {
			return layer.Errorf(item.Offset, "%w", err)
		}
		pin.Files = append(pin.Files, file)
	}

	if pin.Files != nil {
		w.pin(pin)
	}
	return nil
}

func (w *walk) readListed(layer *Layer, pin Pin, name string) (string, error) {
	if layer.repository == nil {
		text, err := readFile(filepath.Join(filepath.Dir(layer.Path), name), name)
		return normalised(text), err
	}

	if earlier := w.Loader.Pins[pin.Name]; earlier.Commit == pin.Commit && earlier.textOf(name) != "" {
		return earlier.textOf(name), nil
	}
	return layer.repository.fetchFile(path.Join(path.Dir(layer.pathInside), name))
}

// admit refuses a file that cannot go into the lock, or into one folder with those admitted before.
func (w *walk) admit(file File) error {
	w.size += len(file.Text)
	// Some systems ignore the case of names, and none has a file and a folder of one name.
	clashes := slices.ContainsFunc(w.copies, func(other File) bool {
		a, b := strings.ToLower(file.Path)+"/", strings.ToLower(other.Path)+"/"
		return other != file && (strings.HasPrefix(a, b) || strings.HasPrefix(b, a))
	})
	w.copies = append(w.copies, file)

	switch {
	case w.size > manifest.MaxSize:
		return errTooLarge
	case clashes:
		return fmt.Errorf("another layer brings a different %s, and they share one folder; rename one", file.Path)
	case !utf8.ValidString(file.Text) || strings.ContainsRune(file.Text, 0):
		return fmt.Errorf("%s is not text; a layer brings only files that a reviewer can read", file.Path)
	case len(secrets.Find(file.Text)) > 0:
		return fmt.Errorf("%s holds a credential, and sentinela copies none; read it from the environment", file.Path)
	}
	return nil
}
