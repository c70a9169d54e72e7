package generator

import "slices"

// After returns the state that the plan would leave. What is planned against it is for [Plan.Then].
func (p *Plan) After() (*State, error) {
	return readWith(p.Target, func(path string) ([]byte, error) {
		known := slices.Concat(p.Changes, p.unchanged)
		if i := indexOfFile(known, path); i >= 0 {
			return known[i].After, nil
		}
		return readFile(path)
	})
}

// Then returns one plan that does what p does and then what next does, so that both are one write and one undo.
// Next must have been planned against [Plan.After].
func (p *Plan) Then(next *Plan) *Plan {
	files := slices.Concat(p.unchanged, p.Changes)
	for _, change := range slices.Concat(next.unchanged, next.Changes) {
		if i := indexOfFile(files, change.Path); i >= 0 {
			files[i].After = change.After
		} else {
			files = append(files, change)
		}
	}
	slices.SortStableFunc(files, func(a, b Change) int {
		return slices.Index(p.files(), a.Path) - slices.Index(p.files(), b.Path)
	})

	both := *next
	both.Changes = nil
	both.unchanged = nil
	both.Warnings = slices.Concat(p.Warnings, next.Warnings)
	for _, change := range files {
		both.add(change)
	}

	both.Warnings = withoutRepeats(both.Warnings)
	return &both
}

func indexOfFile(changes []Change, path string) int {
	return slices.IndexFunc(changes, func(c Change) bool { return c.Path == path })
}

func withoutRepeats(texts []string) (kept []string) {
	for _, text := range texts {
		if !slices.Contains(kept, text) {
			kept = append(kept, text)
		}
	}
	return kept
}
