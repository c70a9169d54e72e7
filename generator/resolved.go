package generator

import (
	"sentinela/generator/edit/tree"
	"sentinela/generator/lockfile"
	"sentinela/generator/manifest/layers"
	"sentinela/internal/engine"
)

// Resolved describes a manifest joined with its layers, for commands that display it.
type Resolved struct {
	InstallHint      string
	WithoutSentinela string
	// Extends and Off are the manifest's own lists. A source is spelt as in a [Request].
	Extends, Off []string

	Instances []engine.Instance
	// From holds, by an instance's ID, the names of the layers that define it, with the strongest last.
	From map[string][]string

	// Settings is all of [settings] as a JSON object, and Values lists the same values one by one.
	Settings string
	Values   []Setting

	// Lock is the text of a lock that has only the instances, which is all that the hook reads.
	Lock string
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

	r := &Resolved{
		InstallHint:      j.InstallHint,
		WithoutSentinela: j.WithoutSentinela,
		Instances:        j.Instances,
		From:             map[string][]string{},
		Settings:         tree.Merge(tree.NewTable(), j.Settings).JSON(),
		Lock:             lockfile.Checks(j).String(),
	}
	for _, source := range j.Extends {
		r.Extends = append(r.Extends, source.String())
	}
	for _, off := range j.Off {
		r.Off = append(r.Off, off.Name)
	}

	names := map[string]string{}
	for _, layer := range j.Layers {
		names[layer.Name] = s.layerName(layer)
	}
	for id, origin := range j.Provenance {
		for _, layer := range origin.Layers {
			r.From[id] = append(r.From[id], names[layer])
		}
	}
	for _, leaf := range j.Settings.Leaves() {
		r.Values = append(r.Values, Setting{
			Key:    leaf.Key,
			JSON:   leaf.Value.JSON(),
			IsItem: leaf.IsItem(),
			From:   names[leaf.Value.Layer],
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

// resolve returns a draft of the manifest as it stands, without edits and without options detected from the project.
func (s *State) resolve() (*draft, error) {
	d := &draft{state: s}
	err := d.open(Request{})
	if err == nil {
		err = d.join()
	}
	if err == nil {
		err = d.joined.Check()
	}
	return d, s.withPosition(err)
}
