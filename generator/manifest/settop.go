package manifest

import (
	"sentinela/generator/edit/tomledit"
)

// SetTop sets the keys that top gives, and leaves the others as they are.
func (e *Editor) SetTop(top Top) *Editor {
	for _, key := range top.Keys() {
		if *key.Value != "" {
			e.do(func(d *tomledit.Document) error {
				return d.Set([]string{key.Name}, key.Tree(), tomledit.Compact)
			})
		}
	}
	return e
}
