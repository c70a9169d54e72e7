package generator

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/generator/lockfile"
	"sentinela/generator/manifest"
	"sentinela/internal/client/settings"
	"sentinela/internal/lock"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/textfile"
)

// IsPolicyFile reports whether a path is in the folder that holds the copies of the layers' files.
func (t Target) IsPolicyFile(path string) bool { return paths.Inside(lock.PolicyDir(t.Lock), path) }

// copiesIn returns, by name, the text of each file that a lock puts into the policy's folder. Anyone may have written
// the lock, so its names are checked again.
func (t Target) copiesIn(data []byte) map[string]string {
	copies := map[string]string{}
	for _, file := range lockfile.Copies(textfile.Decode(data)) {
		if name, err := manifest.ParseFile(file.Path); err == nil {
			copies[name] = file.Text
		}
	}
	if len(copies) > 0 && t.Scope == settings.Local {
		copies[".gitignore"] = "*\n"
	}
	return copies
}

// followLock plans the copies that go with a change of the lock. The lock holds their text, so they need no backup:
// an undo, or the end of a write that was cut short, gets them from the lock that it puts in place.
func (p *Plan) followLock(change Change) {
	p.Changes = slices.DeleteFunc(p.Changes, func(c Change) bool { return p.IsPolicyFile(c.Path) })
	wanted := p.copiesIn(change.After)
	known := p.copiesIn(change.Before)
	maps.Copy(known, wanted)

	folder := lock.PolicyDir(p.Lock)
	withoutLinks := filepath.Join(paths.Physical(filepath.Dir(folder)), filepath.Base(folder))
	for _, name := range slices.Sorted(maps.Keys(known)) {
		path := filepath.Join(folder, name)
		if paths.Physical(path) != filepath.Join(withoutLinks, name) {
			p.refuse(fmt.Errorf("a link stands in the way of %s; delete the link\nNothing was written", p.Name(path)))
			return
		}

		text, isWanted := wanted[name]
		file := Change{Path: path, Before: p.read(path)}
		if isWanted {
			file.After = UnlessCheckedOut(file.Before, []byte(text))
		}
		if strings.HasPrefix(text, "#!") {
			file.Mode = 0o755
		}
		if !same(file.Before, file.After) {
			p.Changes = append(p.Changes, file)
		}
	}
}
