package generator

import (
	"sentinela/generator/manifest"
	"sentinela/internal/sys/textfile"
)

// WithTop returns a plan that does what p does, and also sets keys at the top of the manifest, such as bootstrap. If p
// leaves no manifest, there is nothing to set them in, and p is returned.
func (p *Plan) WithTop(top manifest.Top) (*Plan, error) {
	state, err := p.After()
	if err != nil || state.manifest == nil {
		return p, err
	}
	before := textfile.Decode(state.manifest)
	after, err := manifest.Edit(before).SetTop(top).Result()
	if err != nil {
		return nil, err
	}

	keys := &Plan{Target: p.Target}
	keys.Add(Change{Path: p.Manifest, Before: state.manifest, After: edited(state.manifest, before, after)})
	both := p.Then(keys)
	if state, err = both.After(); err != nil {
		return nil, err
	}
	next, err := state.Plan(Request{})
	if err != nil {
		return nil, err
	}
	return both.Then(next), nil
}
