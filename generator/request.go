package generator

import (
	"errors"
	"fmt"
	"slices"
	"strings"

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
}

func (r Request) onlyRemoves() bool { return len(r.Set) == 0 && (r.RemoveAll || len(r.Remove) > 0) }

// ErrNoSuchName marks a request to remove something that is neither a recipe nor one of the manifest's rules.
var ErrNoSuchName = errors.New("nothing to remove")

// editManifest returns the manifest as the request leaves it.
func (s *State) editManifest(request Request) (text string, m manifest.Manifest, err error) {
	if request.RemoveAll && s.manifest == nil {
		return manifest.Starter(""), m, nil
	}
	if text, err = s.manifestText(); err != nil {
		return "", m, err
	}
	if m, err = s.parseManifest(text); err != nil {
		return "", m, err
	}
	removals, err := s.removals(m.Uses, request)
	if err != nil {
		return "", m, err
	}
	edit := func(how func(string, recipes.Use) (string, error), uses []recipes.Use) {
		for _, use := range uses {
			if before := text; err == nil {
				text, err = how(text, use)
				err = s.manifestError(before, err)
			}
		}
	}
	before := text
	edit(manifest.Remove, removals)
	if edit(manifest.Set, request.Set); err == nil && text != before {
		m, err = s.parseManifest(text)
	}
	if err != nil || s.Scope == User || request.onlyRemoves() { // the user's hooks serve every project
		return text, m, err
	}
	before = text
	for _, use := range m.Uses {
		if use.Values = use.Detect(s.Project); len(use.Values) > 0 {
			edit(manifest.Set, []recipes.Use{use})
		}
	}
	if err == nil && text != before {
		m, err = s.parseManifest(text)
	}
	return text, m, err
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

// manifestAfter returns the manifest's new bytes: none if a removal leaves nothing of the user's in it, or it is not needed yet.
func (s *State) manifestAfter(text string, uses int, request Request) []byte {
	removes := request.RemoveAll || len(request.Remove) > 0
	switch bare := strings.ReplaceAll(text, "\r", "") == manifest.Starter(""); {
	case s.manifest == nil && (uses == 0 || request.onlyRemoves()), bare && removes && !isLink(s.Manifest):
		return nil
	}
	return edited(s.manifest, settings.Decode(s.manifest), text)
}
