package loss

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"sentinela/internal/effects/shell"
)

// matching returns the refs that a name may stand for: itself, unless it is partly unknown.
func (g gitCommand) matching(ref string) (refs []string) {
	if shell.Known(ref) || g.refs().refs[ref] != nil {
		return []string{ref}
	}

	g.unsure = true
	for _, other := range slices.Sorted(maps.Keys(g.refs().refs)) {
		if matchesWildcards(ref, other) {
			refs = append(refs, other)
		}
	}
	return refs
}

func (g gitCommand) branch() shell.Status {
	o := g.options("-u= --set-upstream-to= --format= --sort= --points-at= --delete --move --copy --force --list")
	h := g.refs()
	forced := o.Has("-f", "--force", "-D", "-M", "-C")

	switch ref := heads + o.Operand(0); {
	case ref == heads, o.Has("-r", "--remotes", "-a", "-l", "--list", "--contains", "--merged", "--no-merged"),
		o.Has("-u", "--set-upstream-to", "--unset-upstream"):
		return shell.Unsure
	case o.Has("-d", "-D", "--delete"):
		return g.deleteBranches(o.Operands, forced)
	case o.Has("-m", "-M", "--move", "-c", "-C", "--copy"):
		from, to := ref, heads+o.Operand(1)
		if to == heads {
			from, to = h.heads[g.repo.Top], ref
		}
		return statusOf(h.rename(from, to, forced, o.Has("-c", "-C", "--copy")))
	case h.refs[ref] != nil && (!forced || h.isCheckedOut(ref)):
		return shell.Fails
	default:
		to := g.destination(cmp.Or(o.Operand(1), "HEAD"))
		if to != nil {
			h.set(ref, to)
		}
		return statusOf(to != nil)
	}
}

func (g gitCommand) deleteBranches(names []string, forced bool) shell.Status {
	h := g.refs()
	status := shell.Likely

	for _, name := range names {
		if !forced && !shell.Known(name) {
			continue // git deletes only what is merged
		}

		for _, ref := range g.matching(heads + name) {
			mergedInto := cmp.Or(h.refs[h.upstreams[ref]], g.revision("HEAD"))
			if h.refs[ref] == nil || h.isCheckedOut(ref) || !forced && !h.contains(mergedInto, h.refs[ref]) {
				status = shell.Fails
				continue
			}
			h.set(ref, nil)
		}
	}
	return status
}

func (h *history) rename(from, to string, forced, copying bool) (succeeds bool) {
	tip := h.refs[from]
	if tip == nil || from != to && h.refs[to] != nil && (!forced || h.isCheckedOut(to)) {
		return false
	}

	if !copying {
		h.set(from, nil)
		for top, ref := range h.heads {
			if ref == from {
				h.heads[top] = to
			}
		}
	}
	h.set(to, tip)
	return true
}

// editRef models git tag and git update-ref.
func (g gitCommand) editRef() shell.Status {
	o := g.options("-m= --message= -F= --file= -u= --delete --force --list")
	if len(o.Operands) == 0 || o.Has("-l", "--list", "--contains", "--points-at", "-v") {
		return shell.Unsure
	}

	h := g.refs()
	names := []string{tags + o.Operand(0)}
	switch {
	case g.subcommand == "update-ref" && o.Operand(0) == "HEAD":
		names = []string{h.heads[g.repo.Top]}
	case g.subcommand == "update-ref":
		names = o.Operands[:1]
	case o.Has("-d", "--delete"):
		for _, name := range o.After(1) {
			names = append(names, tags+name)
		}
	case h.refs[names[0]] != nil && !o.Has("-f", "--force"):
		return shell.Fails
	}

	if !o.Has("-d", "--delete") {
		to := g.destination(cmp.Or(o.Operand(1), "HEAD"))
		if to != nil {
			h.set(names[0], to)
		}
		return statusOf(to != nil)
	}

	for _, name := range names {
		if name == "refs/stash" {
			h.stashes = nil
		}
		for _, ref := range g.matching(name) {
			h.set(ref, nil)
		}
	}
	return shell.Likely
}

// push moves the remote-tracking refs, which stand for what the remote has.
func (g gitCommand) push() shell.Status {
	o := g.options("-o= --push-option= --repo= --delete --dry-run --force --force-with-lease --all --mirror")
	if o.Has("-n", "--dry-run") {
		return shell.Unsure
	}

	h := g.refs()
	upstreamRemote, _, _ := strings.Cut(strings.TrimPrefix(h.upstreams[h.heads[g.repo.Top]], remotes), "/")
	remote := remotes + cmp.Or(o.Operand(0), upstreamRemote, "origin") + "/"

	refspecs := slices.Clone(o.After(1))
	for ref := range h.refs {
		if o.Has("--all", "--mirror") && strings.HasPrefix(ref, heads) ||
			o.Has("--tags") && strings.HasPrefix(ref, tags) {
			refspecs = append(refspecs, ref)
		}
	}
	if len(refspecs) == 0 {
		refspecs = []string{"HEAD"}
	}

	for _, refspec := range refspecs {
		source, target, _ := strings.Cut(strings.TrimPrefix(refspec, "+"), ":")
		if o.Has("-d", "--delete") {
			source, target = "", source
		}

		ref := remote + strings.TrimPrefix(cmp.Or(target, h.fullName(g.repo.Top, source)), heads)
		switch tip, old := g.revision(source), h.refs[ref]; {
		case source == "":
			h.set(ref, nil)
		case tip == nil:
		case old == nil || h.contains(tip, old):
			h.set(ref, tip)
		case o.Has("-f", "--force", "--force-with-lease", "--mirror") || refspec[0] == '+':
			g.keepRewritten(old, tip)
			h.set(ref, tip)
		default:
			return shell.Unlikely
		}
	}
	return shell.Unsure
}

// keepRewritten takes the files that a forced push changes anew to be later edits, as after an amend or a rebase.
func (g gitCommand) keepRewritten(old, tip *commit) {
	c := g.files()
	before := c.filesOf(old)
	for _, name := range c.differing(c.filesOf(c.history.mergeBase(old, tip)), c.filesOf(tip)) {
		g.exported = append(g.exported, c.file(before, name))
	}
}
