package manifest

import (
	"sentinela/generator/edit/tomledit"
	"sentinela/generator/edit/tree"
)

// RemoveRepeats keeps only the first copy of each item in a list under [settings].
func (e *Editor) RemoveRepeats(path []string) *Editor {
	path = settingPath(path)
	e.do(func(d *tomledit.Document) error {
		items := d.Root.At(path...).Items()
		seen := map[string]bool{}
		repeats := map[*tree.Value]bool{}
		for _, item := range items {
			repeats[item] = seen[item.Canonical()]
			seen[item.Canonical()] = true
		}
		return d.DeleteItems(path, func(item *tree.Value) bool { return repeats[item] }, tomledit.Expanded)
	})
	return e
}
