package loss

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/getopt"
)

func (g gitCommand) stash() shell.Status {
	o := g.options("-m= --message= --include-untracked --all --keep-index --staged --patch --index")
	action := o.Operand(0)

	switch h := g.refs(); {
	case action == "" || o.Dashes == 0:
		return g.stashPush(o, o.Operands)
	case action == "push":
		return g.stashPush(o, o.After(1))
	case action == "save":
		return g.stashPush(o, nil)
	case action == "clear", action == "drop" && !shell.Known(o.Operand(1)):
		g.unsure = g.unsure || action == "drop"
		h.stashes = nil
		h.stashDropped = true
		return shell.Likely
	case action == "create" && g.captured: // whatever takes the id is there to keep it
		c := g.files()
		g.exported = append(g.exported, g.diffed(getopt.Parse([]string{"HEAD"}, "")).versions()...)
		g.exported = slices.AppendSeq(g.exported, maps.Values(c.index))
	case action == "branch":
		return g.useStash(action, o.Operand(2), o)
	case action == "apply", action == "pop", action == "drop", action == "show":
		return g.useStash(action, o.Operand(1), o)
	}
	return shell.Unsure
}

func (g gitCommand) stashPush(o getopt.Options, paths []string) shell.Status {
	c := g.files()
	spec := g.pathspec(paths)
	if o.Has("-p", "--patch") || c.tip() == nil || c.unmerged {
		return shell.Fails
	}

	head := c.filesOf(c.tip())
	working := c.working()
	names := spec.filter(c.differing(head, c.index))
	if !o.Has("-S", "--staged") {
		names = append(names, spec.filter(c.changed(working))...)
	}

	untracked, ignored := c.others(working)
	switch {
	case o.Has("-a", "--all"):
		untracked = append(untracked, ignored...)
	case !o.Has("-u", "--include-untracked"):
		if slices.ContainsFunc(spec.literals(), func(name string) bool { return slices.Contains(untracked, name) }) {
			return shell.Fails
		}
		untracked = nil
	}

	untracked = spec.filter(untracked)
	if len(names)+len(untracked) == 0 {
		return shell.Likely
	}

	tracked := maps.Clone(c.index)
	others := snapshot{}
	for _, name := range names {
		if !o.Has("-S", "--staged") {
			tracked[name] = c.workingFile(name)
		}
	}
	for _, name := range untracked {
		others[name] = working[name]
		c.write(name, nil)
	}

	made := c.newCommit(tracked, c.newCommit(c.index), &commit{files: others, top: g.repo.Top})
	c.history.stashes = slices.Insert(slices.Clone(c.history.stashes), 0, made)

	if o.Has("-k", "--keep-index") {
		head = maps.Clone(c.index)
	}
	for _, name := range names {
		if !o.Has("-S", "--staged") || same(c.workingFile(name), c.file(c.index, name)) {
			c.write(name, c.file(head, name))
		}
		c.index[name] = c.file(head, name)
	}
	return shell.Likely
}

func (g gitCommand) useStash(action, name string, o getopt.Options) shell.Status {
	h := g.refs()
	if strings.Trim(name, "0123456789") == "" {
		name = "stash@{" + cmp.Or(name, "0") + "}"
	}

	index, isStash := stashIndex(name)
	switch {
	case !isStash:
		return shell.Unsure
	case index >= len(h.stashes):
		return shell.Fails
	}

	stash := h.stashes[index]
	switch action {
	case "show":
		if o.Has("-p", "--patch") && g.captured {
			g.flow = append(g.flow, reading{node: &node{commits: []*commit{stash}}, whole: true})
		}
		return shell.Likely
	case "drop":
		h.stashDropped = true
	case "branch":
		c := g.files()
		base := h.ancestor(stash, "^1")
		if !c.carryOver(c.filesOf(base)) {
			return shell.Fails
		}
		c.switchTo(heads+o.Operand(1), base)
		fallthrough
	default:
		if !g.files().applyStash(stash) {
			return shell.Fails
		}
	}

	if action != "apply" {
		h.stashes = slices.Delete(slices.Clone(h.stashes), index, index+1)
	}
	return shell.Likely
}

func (c *checkout) applyStash(stash *commit) (applied bool) {
	others := snapshot{}
	if untracked := c.history.ancestor(stash, "^3"); untracked != nil && untracked.id == "" {
		others = untracked.files
	} else if untracked != nil {
		for _, change := range c.world.disk.diff(c.repo, "", emptyTree(untracked.id), untracked.id) {
			others[change.name] = change.after
		}
	}

	files := c.filesOf(stash)
	if !c.bring(c.filesOf(c.history.ancestor(stash, "^1")), files, false) {
		return false
	}

	// What was staged comes back only as the later edit that the working file was.
	staged := c.filesOf(c.history.ancestor(stash, "^2"))
	for _, name := range c.differing(staged, files) {
		if file := c.file(files, name); file != nil {
			c.world.older[file] = append(c.world.older[file], c.file(staged, name))
		}
	}

	for name := range others {
		if c.world.at(c.path(name)) != nil {
			return false
		}
	}
	for name, file := range others {
		c.world.put(c.path(name), file)
	}
	return true
}

// reflog models expire --all, which empties the list of stashes with the other reflogs.
func (g gitCommand) reflog() shell.Status {
	o := g.options("--expire= --expire-unreachable=")
	reachesStash := o.Has("--all") || slices.Contains(o.Operands, "refs/stash") || slices.Contains(o.Operands, "stash")
	if when := o.Value("--expire"); o.Operand(0) == "expire" && reachesStash && (when == "now" || when == "all") {
		if h := g.refs(); len(h.stashes) > 1 && !o.Has("-n", "--dry-run") {
			h.stashes = h.stashes[:1]
		}
	}
	return shell.Unsure
}
