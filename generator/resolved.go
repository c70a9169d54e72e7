package generator

import (
	"sentinela/generator/edit/tree"
	"sentinela/generator/lockfile"
	"sentinela/internal/engine"
)

// Resolved is what a manifest comes to with its layers.
type Resolved struct {
	InstallHint      string
	WithoutSentinela string
	// Extends and Off are the manifest's own lists. A source is spelt as in a [Request].
	Extends, Off []string

	Instances []engine.Instance
	// From names, by a use's ID, the layers that give it, the strongest last.
	From map[string][]string

	// Settings is all of [settings] as a JSON object, and Values is the same one by one.
	Settings string
	Values   []Setting

	// Lock is the text of a lock with the uses alone, which is all that the hook reads.
	Lock string
}

// Setting is one value under [settings], or one item of a list there.
type Setting struct {
	Key    string // with dots
	JSON   string
	IsItem bool
	From   string // the layer
}

// Resolve joins the manifest with its layers. A missing one is what the lock or the entries say that it was.
func (s *State) Resolve() (*Resolved, error) {
	d, err := s.resolve()
	if err != nil {
		return nil, err
	}

	j := d.joined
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

// resolve returns the manifest as it is, with no option detected.
func (s *State) resolve() (*draft, error) {
	d := &draft{state: s}
	err := d.open(Request{})
	if err == nil {
		err = d.join()
	}
	if err == nil {
		err = d.joined.Check()
	}
	return d, s.placed(err)
}
