package generator

import (
	"errors"
	"fmt"
	"slices"

	"sentinela/generator/internal/manifest"
	"sentinela/recipes"
	"sentinela/recipes/hook/settings"
)

// Request is a change to the manifest. The zero Request only makes the settings match it.
type Request struct {
	// Set adds recipes or rules, and sets the options that they give.
	Set []recipes.Use
	// Remove holds IDs. A rule's bare name will do, where no recipe of that name is on.
	Remove    []string
	RemoveAll bool
	// Migrate makes a manifest of format 1 one of format 2.
	Migrate bool
}

func (r Request) onlyRemoves() bool { return len(r.Set) == 0 && (r.RemoveAll || len(r.Remove) > 0) }

// ErrNoSuchName marks a request to remove something that is neither a recipe nor one of the manifest's rules.
var ErrNoSuchName = errors.New("nothing to remove")

// editManifest returns the manifest as the request leaves it.
func (s *State) editManifest(request Request) (string, manifest.Manifest, error) {
	if request.RemoveAll && s.manifest == nil {
		return "", manifest.Manifest{}, nil
	}

	text, err := s.manifestText()
	if err == nil && request.Migrate {
		text, err = manifest.Migrate(text)
		err = s.manifestError(text, err)
	}
	if err != nil {
		return "", manifest.Manifest{}, err
	}

	d := &draft{state: s, text: text}
	if err := d.parse(); err != nil {
		return "", manifest.Manifest{}, err
	}
	removals, err := s.removals(d.parsed.Uses, request)
	if err == nil {
		err = d.edit(removals, request.Set)
	}
	if err == nil && s.Scope != User && !request.onlyRemoves() { // the user's hooks serve every project
		err = d.edit(nil, detected(d.parsed.Uses, s.Project))
	}
	return d.text, d.parsed, err
}

// draft is a manifest that is being edited.
type draft struct {
	state  *State
	text   string
	parsed manifest.Manifest
}

func (d *draft) parse() (err error) {
	d.parsed, err = d.state.parseManifest(d.text)
	return err
}

func (d *draft) edit(remove, set []recipes.Use) error {
	before := d.text
	for i, use := range slices.Concat(remove, set) {
		change := manifest.Set
		if i < len(remove) {
			change = manifest.Remove
		}

		text, err := change(d.text, use)
		if err != nil {
			return d.state.manifestError(d.text, err)
		}
		d.text = text
	}

	if d.text == before {
		return nil
	}
	return d.parse()
}

// detected returns the options that the project suggests for uses which lack them.
func detected(uses []recipes.Use, project string) (found []recipes.Use) {
	for _, use := range uses {
		use.Values = use.Detect(project)
		if len(use.Values) > 0 {
			found = append(found, use)
		}
	}
	return found
}

func (s *State) removals(on []recipes.Use, request Request) (uses []recipes.Use, err error) {
	if request.RemoveAll {
		return on, nil
	}
	for _, name := range request.Remove {
		i := slices.IndexFunc(on, func(use recipes.Use) bool { return use.ID() == name })
		if i < 0 {
			i = slices.IndexFunc(on, func(use recipes.Use) bool { return use.Name == name })
		}
		inSettings := slices.ContainsFunc(s.Entries, func(e Entry) bool { return e.Use.Name == name })
		if i >= 0 {
			uses = append(uses, on[i])
		} else if _, err := recipes.Find(name); err != nil && !inSettings {
			return nil, fmt.Errorf("%w: %w", ErrNoSuchName, err)
		}
	}
	return uses, nil
}

// manifestAfter returns the manifest's new bytes: none if it is not needed yet, or a removal leaves nothing of the
// user's in it.
func (s *State) manifestAfter(text string, uses int, request Request) []byte {
	if s.manifest == nil && (uses == 0 || request.onlyRemoves()) {
		return nil
	}

	removes := request.RemoveAll || len(request.Remove) > 0
	if removes && manifest.IsStarter(text) && !isLink(s.Manifest) {
		return nil
	}
	return edited(s.manifest, settings.Decode(s.manifest), text)
}
