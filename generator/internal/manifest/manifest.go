// Package manifest reads sentinela.toml and edits it in place, keeping its comments and order.
package manifest

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/pelletier/go-toml/v2/unstable"

	"sentinela/recipes"
)

const (
	version = 1
	maxSize = 1 << 20
)

// Manifest is what the team wants.
type Manifest struct {
	InstallHint string
	Uses        []recipes.Use
}

// Error is a fault at an offset in the manifest's text.
type Error struct {
	Offset int
	Err    error
}

func (e *Error) Error() string { return e.Err.Error() }

// Parse reads and checks a manifest.
func Parse(text string) (m Manifest, err error) {
	if len(text) > maxSize {
		return m, &Error{0, fmt.Errorf("too large: the limit is %d MiB", maxSize>>20)}
	}
	entries, err := scan(text)
	if err != nil {
		return m, err
	}
	// A newer manifest may hold anything, so its version is the first thing to report.
	for _, e := range entries {
		if len(e.path) == 1 && e.path[0] == "version" {
			if err := checkVersion(e); err != nil {
				return m, &Error{e.offset, err}
			}
		}
	}
	r := reader{index: map[string]int{}}
	for _, e := range entries {
		if err := r.read(e); err != nil {
			return m, &Error{e.offset, err}
		}
	}
	for i, use := range r.Uses {
		if err := use.Check(); err != nil {
			return m, &Error{r.offsets[i], fmt.Errorf("%s cannot work: %w", use.ID(), err)}
		}
	}
	return r.Manifest, nil
}

func checkVersion(e entry) error {
	if e.kind == unstable.Integer {
		if n, _ := strconv.Atoi(e.values[0]); n == version {
			return nil
		} else if n > version {
			return fmt.Errorf("version %d is newer than this sentinela, which reads version %d; upgrade sentinela", n, version)
		}
	}
	return fmt.Errorf("write version = %d", version)
}

type reader struct {
	Manifest
	index   map[string]int // of each use, by ID
	offsets []int
}

func (r *reader) read(e entry) error {
	switch top := e.path[0]; {
	case e.kind == unstable.ArrayTable:
		return errors.New("write a table in single brackets, with its name: [recipes.NAME] or [rules.NAME]")
	case top == "version" && len(e.path) == 1:
	case top == "install_hint":
		if len(e.path) > 1 || e.kind != unstable.String {
			return errors.New("install_hint must be a string")
		}
		r.InstallHint = e.values[0]
	case top != "recipes" && top != "rules":
		return recipes.Unknown("key", top, []string{"version", "install_hint", "recipes", "rules"})
	case len(e.path) <= 2 && !e.isTable():
		return fmt.Errorf("write each as a table of its own: [%s.NAME]", top)
	case len(e.path) > 1:
		return r.readUse(e)
	}
	return nil
}

func (r *reader) readUse(e entry) error {
	id := e.path[1]
	if e.path[0] == "rules" {
		id = "rules." + id
	}
	if _, known := r.index[id]; !known {
		use, err := recipes.Find(id)
		if err != nil {
			return err
		}
		if use.IsRule() != (e.path[0] == "rules") {
			return errors.New("write a rule as [rules.NAME]")
		}
		r.index[id], r.Uses, r.offsets = len(r.Uses), append(r.Uses, use), append(r.offsets, e.offset)
	}
	if len(e.path) == 2 {
		return nil
	}
	use := r.Uses[r.index[id]]
	if name := e.path[2]; name == "install_hint" || name == "version" {
		return fmt.Errorf("%s belongs at the top of the file, above the first table", name)
	}
	option, err := use.Recipe.Option(e.path[2])
	if err != nil {
		return err
	}
	if use.Values[option.Name], err = values(option, e); err != nil {
		return fmt.Errorf("%s.%s: %w", id, option.Name, err)
	}
	return nil
}

func values(option recipes.Option, e entry) ([]string, error) {
	wanted, description := unstable.String, "a string in quotes"
	switch {
	case option.Kind == recipes.Number:
		wanted, description = unstable.Integer, "a whole number, without quotes"
	case option.Kind == recipes.Switch:
		wanted, description = unstable.Bool, "true or false, without quotes"
	case option.IsList() && e.kind == unstable.String && len(e.path) == 3:
		return option.Parse(e.values[0])
	case option.IsList():
		wanted, description = unstable.Array, `a list of strings, such as ["a", "b"]`
	}
	if e.kind != wanted || e.mixed || len(e.path) > 3 {
		return nil, errors.New("must be " + description)
	}
	if wanted == unstable.Integer {
		n, _ := strconv.ParseInt(e.values[0], 0, 64) // on overflow, n is out of range too
		e.values = []string{strconv.FormatInt(n, 10)}
	}
	return e.values, option.CheckAll(e.values)
}
