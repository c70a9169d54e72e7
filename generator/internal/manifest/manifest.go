// Package manifest reads sentinela.toml and edits it in place, keeping its comments and order.
package manifest

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/pelletier/go-toml/v2/unstable"

	"sentinela/recipes"
)

// The versions of the manifest. One that names none is of the first.
const (
	Format1 = 1
	Format2 = 2
)

// The values of without_sentinela.
const (
	Block = "block"
	Warn  = "warn"
)

const maxSize = 1 << 20

// Manifest is what the team wants.
type Manifest struct {
	Version int
	Top
	Uses []recipes.Use
}

// Top holds the keys above the first table. Each is "" if it is not given.
type Top struct {
	Requires         string
	InstallHint      string
	WithoutSentinela string
}

// TopKey is one of the fields of [Top].
type TopKey struct {
	Name  string
	Value *string
	since int
}

// Keys lists the fields by their names in the manifest.
func (t *Top) Keys() []TopKey {
	return []TopKey{
		{"requires", &t.Requires, Format2},
		{"install_hint", &t.InstallHint, Format1},
		{"without_sentinela", &t.WithoutSentinela, Format2},
	}
}

// Error is a fault at an offset in the manifest's text.
type Error struct {
	Offset int
	Err    error
}

func (e *Error) Error() string { return e.Err.Error() }

// Parse reads and checks a manifest, for the given version of sentinela.
func Parse(text, running string) (Manifest, error) {
	if len(text) > maxSize {
		return Manifest{}, &Error{0, fmt.Errorf("too large: the limit is %d MiB", maxSize>>20)}
	}
	entries, err := scan(text)
	if err != nil {
		return Manifest{}, err
	}

	// A newer manifest may hold anything, so what it needs is the first thing to report.
	r := reader{index: map[string]int{}}
	if r.Version, err = readVersions(entries, running); err != nil {
		return Manifest{}, err
	}

	for _, e := range entries {
		if err := r.read(e); err != nil {
			return Manifest{}, &Error{e.offset, err}
		}
	}
	for i, use := range r.Uses {
		if err := use.Check(); err != nil {
			offset := faultOffset(entries, use, err, r.offsets[i])
			return Manifest{}, &Error{offset, fmt.Errorf("%s cannot work: %w", use.ID(), err)}
		}
	}
	return r.Manifest, nil
}

type reader struct {
	Manifest
	index   map[string]int // of each use, by ID
	offsets []int
}

func (r *reader) read(e entry) error {
	top := e.path[0]
	if key, found := r.topKey(top); found {
		return r.readTop(key, e)
	}

	switch {
	case top == "version" && len(e.path) == 1:
		return nil
	case top != "recipes" && top != "rules":
		return r.unknownKey(top)
	case e.kind == unstable.ArrayTable:
		return errors.New("write a table in single brackets, with its name: [recipes.NAME] or [rules.NAME]")
	case len(e.path) <= 2 && !e.isTable():
		return fmt.Errorf("write each as a table of its own: [%s.NAME]", top)
	case len(e.path) > 1:
		return r.readUse(e)
	}
	return nil
}

func (r *reader) topKey(name string) (TopKey, bool) {
	for _, key := range r.Keys() {
		if key.Name == name {
			return key, true
		}
	}
	return TopKey{}, false
}

func (r *reader) unknownKey(name string) error {
	names := []string{"version", "recipes", "rules"}
	for _, key := range r.Keys() {
		names = append(names, key.Name)
	}
	return recipes.Unknown("key", name, names)
}

func (r *reader) readTop(key TopKey, e entry) error {
	if err := r.needs(key.since, key.Name); err != nil {
		return err
	}
	if len(e.path) > 1 || e.kind != unstable.String {
		return errors.New(key.Name + " must be a string")
	}

	*key.Value = e.values[0]
	if key.Value == &r.WithoutSentinela && r.WithoutSentinela != Block && r.WithoutSentinela != Warn {
		return recipes.Unknown("value of without_sentinela", r.WithoutSentinela, []string{Block, Warn})
	}
	return nil
}

// needs refuses something that is newer than the manifest's version.
func (r *reader) needs(version int, what string) error {
	if version <= r.Version {
		return nil
	}
	return fmt.Errorf("%s needs a version %d manifest, and this one is version %d; run: sentinela migrate",
		what, version, r.Version)
}

func (r *reader) readUse(e entry) error {
	use, err := r.use(e)
	if err != nil || len(e.path) == 2 {
		return err
	}

	name := e.path[2]
	if _, isTopKey := r.topKey(name); isTopKey || name == "version" {
		return fmt.Errorf("%s belongs at the top of the file, above the first table", name)
	}
	option, err := use.Recipe.Option(name)
	if err != nil {
		return err
	}
	if err := r.needs(option.Since, use.ID()+"."+name); err != nil {
		return err
	}

	if use.Values[name], err = values(use.Values[name], option, e); err != nil {
		return fmt.Errorf("%s.%s: %w", use.ID(), name, err)
	}
	return nil
}

// use returns the recipe or rule that an entry belongs to, and adds it if this is its first.
func (r *reader) use(e entry) (recipes.Use, error) {
	id := e.path[1]
	if e.path[0] == "rules" {
		id = "rules." + id
	}
	if i, known := r.index[id]; known {
		return r.Uses[i], nil
	}

	use, err := recipes.Find(id)
	if err != nil {
		return use, err
	}
	if use.IsRule() != (e.path[0] == "rules") {
		return use, errors.New("write a rule as [rules.NAME]")
	}

	use.Format = r.Version
	r.index[id] = len(r.Uses)
	r.Uses = append(r.Uses, use)
	r.offsets = append(r.offsets, e.offset)
	return use, r.needs(use.Recipe.Since, id)
}

// values reads an option's entry. Only a table has more than one, and so earlier values.
func values(earlier []string, option recipes.Option, e entry) ([]string, error) {
	wanted, description := unstable.String, "a string in quotes"
	switch {
	case option.Kind == recipes.Table:
		return withRow(earlier, option, e)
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
