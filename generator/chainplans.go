package generator

import (
	"maps"
	"slices"

	"sentinela/internal/sys/lists"
)

// After returns the state that the plan would leave, without writing it. A plan that is made against this state can be
// passed to [Plan.Then].
func (p *Plan) After() (*State, error) {
	return readWith(p.Target, func(path string) ([]byte, error) {
		if change, planned := p.fileAt(path); planned {
			return change.After, nil
		}
		return readFile(path)
	})
}

// Then returns one plan that does what p does and then what next does, so that both are one write and one undo.
// Next must have been planned against [Plan.After].
func (p *Plan) Then(next *Plan) *Plan {
	both := *next
	both.withheld = map[string]string{}
	maps.Copy(both.withheld, p.withheld)
	maps.Copy(both.withheld, next.withheld)
	both.Changes = nil
	both.unchanged = nil
	both.Warnings = slices.Concat(p.Warnings, next.Warnings)

	all := slices.Concat(p.unchanged, p.Changes, next.unchanged, next.Changes)
	files, changes := lists.Group(all, func(change Change) string { return change.Path })
	order := p.files()
	slices.SortStableFunc(files, func(a, b string) int { return slices.Index(order, a) - slices.Index(order, b) })
	for _, path := range files {
		// Each file goes from its bytes before the first plan to its bytes after the second.
		change := changes[path][0]
		change.After = changes[path][len(changes[path])-1].After
		both.Add(change)
	}

	both.Warnings = lists.Unique(both.Warnings)
	return &both
}

func indexOfFile(changes []Change, path string) int {
	return slices.IndexFunc(changes, func(c Change) bool { return c.Path == path })
}
