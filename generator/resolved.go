package generator

import (
	"sentinela/generator/manifest/layers"
	"sentinela/internal/engine"
)

// Resolved describes a manifest joined with its layers, for commands that display it.
type Resolved struct {
	// Extends and Off are the manifest's own lists. A source is spelt as in a [Request].
	Extends, Off []string

	Instances []engine.Instance
	// From holds, by an instance's ID, the names of the layers that define it, with the strongest last.
	From map[string][]string

	// Settings is all of [settings] as a JSON object, and Values lists the same values one by one.
	Settings string
	Values   []Setting
}

// Setting is one value under [settings], or one item of a list there.
type Setting struct {
	Key    string // It is a dotted path, such as permissions.deny.
	JSON   string
	IsItem bool
	From   string // It names the layer.
}

// Resolve joins the manifest with its layers, and describes the result. A missing manifest is rebuilt from the lock or
// the entries.
func (s *State) Resolve() (*Resolved, error) {
	j, err := s.Layers()
	if err != nil {
		return nil, err
	}

	r := &Resolved{Instances: j.Instances, From: map[string][]string{}, Settings: j.Settings.JSON()}
	for _, source := range j.Extends {
		r.Extends = append(r.Extends, source.String())
	}
	for _, off := range j.Off {
		r.Off = append(r.Off, off.Name)
	}

	for id, origin := range j.Provenance {
		for _, layer := range origin.Layers {
			r.From[id] = append(r.From[id], j.Layer(layer).Shown)
		}
	}
	for _, leaf := range j.Settings.Leaves() {
		r.Values = append(r.Values, Setting{
			Key:    leaf.Key,
			JSON:   leaf.Value.JSON(),
			IsItem: leaf.IsItem(),
			From:   j.Layer(leaf.Value.Layer).Shown,
		})
	}
	return r, nil
}

// Layers is like [State.Resolve], but returns the layers themselves, whose values know where they were written.
func (s *State) Layers() (layers.Joined, error) {
	d, err := s.resolve()
	if err != nil {
		return layers.Joined{}, err
	}
	return d.joined, nil
}

// Instances returns the recipes and rules of the manifest and its layers. A missing manifest is rebuilt from the lock
// or the entries.
func (s *State) Instances() ([]engine.Instance, error) {
	joined, err := s.Layers()
	return joined.Instances, err
}

// InheritedRules returns the allow rules that come from the layers which the manifest extends. It is an error if the
// settings file or the manifest cannot be edited.
func (s *State) InheritedRules() (map[string]bool, error) {
	if err := s.checkReadable(); err != nil || s.manifest == nil {
		return nil, err
	}
	joined, err := s.Layers()
	if err != nil {
		return nil, err
	}

	rules := map[string]bool{}
	for _, item := range joined.Inherited().Settings.At("permissions", "allow").Items() {
		rules[item.Text] = true
	}
	return rules, nil
}
