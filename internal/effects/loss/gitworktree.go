package loss

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/repo"
)

func (g gitCommand) worktree() shell.Status {
	o := g.options("-b= -B= --reason= --force")
	h := g.refs()

	switch o.Operand(0) {
	case "add":
		branch := o.Value("-b", "-B")
		if to := g.revision(cmp.Or(o.Operand(2), "HEAD")); branch != "" && to != nil && !h.isCheckedOut(heads+branch) {
			if o.Has("-B") || h.refs[heads+branch] == nil {
				h.set(heads+branch, to)
			}
		}
		return g.runOpaque()
	case "remove":
		return g.removeWorktree(o.Operand(1), o.Has("-f", "--force"))
	case "prune":
		for top := range h.heads {
			if g.at(top) == nil && !o.Has("-n", "--dry-run") {
				g.forgetWorktree(top)
			}
		}
	}
	return shell.Unsure
}

func (g gitCommand) removeWorktree(name string, forced bool) shell.Status {
	status := shell.Unlikely
	g.unsure = g.unsure || !shell.Known(name)

	for _, top := range slices.Sorted(maps.Keys(g.refs().heads)) {
		// Git also takes the last parts of a worktree's path.
		named := top == g.resolve(g.path(name)) || matchesWildcards("*/"+name, filepath.ToSlash(top))
		r := repo.Find(top)
		if !named || r.Top != top || r.GitDir == r.Common {
			continue
		}

		if forced || g.checkout(r).isClean() {
			g.forgetWorktree(top)
			g.put(top, nil)
			status = shell.Likely
		}
	}
	return status
}

func (c *checkout) isClean() bool {
	working := c.working()
	untracked, _ := c.others(working)
	return len(untracked)+len(c.changed(working))+len(c.differing(c.filesOf(c.tip()), c.index)) == 0
}

func (g gitCommand) forgetWorktree(top string) {
	if r := repo.Find(top); r.Top == top {
		g.put(g.resolve(r.GitDir), nil)
	}
	g.refs().set(detached+top, nil)
	delete(g.refs().heads, top)
}

// submodule models deinit --force and update --force, which discard the changes in submodules.
func (g gitCommand) submodule() shell.Status {
	o := g.options("--force --depth= --jobs=")
	if !o.Has("-f", "--force") {
		return shell.Unsure
	}

	switch c, spec := g.files(), g.pathspec(o.After(1)); o.Operand(0) {
	case "deinit":
		for _, name := range spec.filter(c.submodules) {
			g.put(c.path(name), nil)
		}
	case "update":
		c.resetSubmodules(spec)
	}
	return shell.Unsure
}

func (c *checkout) resetSubmodules(spec pathspec) {
	for _, name := range spec.filter(c.submodules) {
		if r := repo.Find(c.path(name)); r.Top != c.repo.Top {
			inner := c.world.checkout(r)
			inner.overwrite(inner.filesOf(inner.tip()), everything)
		}
	}
}
