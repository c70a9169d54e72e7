package git

import (
	"cmp"
	"slices"
	"strings"

	"sentinela/internal/effects/shell"
)

// pushRefspec records the branches that one refspec changes. The refspec has lost its "+". All holds every refspec of
// the push, since a negative one such as ^main excludes refs from the others.
func (p *pushResolver) pushRefspec(refspec string, all []string) {
	from, to := refspec, ""
	if i := strings.LastIndexByte(refspec, ':'); i >= 0 {
		from, to = refspec[:i], refspec[i+1:]
	}

	switch {
	case strings.HasPrefix(refspec, "^") || refspec == "":
	case refspec == ":":
		// Only branches that the remote has are pushed, but what it has cannot be seen from here.
		p.pushGlob(heads+"*", heads+"*", all)
	case strings.Contains(from, "*"):
		p.pushGlob(from, cmp.Or(to, from), all)
	case from == "": // "git push origin :topic" deletes topic.
		p.forcing = false
		p.push.Deletes = true
		p.updateRemoteRef("", qualifyBranch(to))
	case to != "":
		p.updateRemoteRef(p.resolve(from), qualifyBranch(to))
	case !shell.Known(from):
		if !p.hasRef(tags + from) {
			p.updateRemoteRef("", qualifyBranch(from))
		}
	default:
		// A name that resolves to nothing may be a branch that a command outside the model has created.
		ref := p.resolve(from)
		p.updateRemoteRef(ref, cmp.Or(ref, qualifyBranch(from)))
	}
}

// pushGlob records the branches that a refspec such as refs/heads/*:refs/heads/* changes.
func (p *pushResolver) pushGlob(from, to string, all []string) {
	anyBranch := strings.Replace(to, "*", shell.Unknown, 1)
	if !shell.Known(from + to + p.Repo().Common) {
		p.updateRemoteRef("", anyBranch)
		return
	}

	prefix, _, _ := strings.Cut(from, "*")
	for _, ref := range p.refs(prefix) {
		if mapped, matches := mapGlob(from, to, ref); matches && !isExcluded(mapped, all) {
			p.updateRemoteRef(ref, mapped)
		}
	}
	if !p.mirrors() && !p.Has("--prune") {
		return
	}

	// With --mirror or --prune, the remote's other branches are deleted. The remote-tracking refs are the best guess at
	// which those are.
	folder := remotes + p.remote + "/"
	tracking := p.refs(folder)
	if len(tracking) == 0 {
		p.updateRemoteRef("", anyBranch)
	}
	for _, ref := range tracking {
		ref = heads + strings.TrimPrefix(ref, folder)
		if _, matches := mapGlob(to, "", ref); matches && ref != heads+"HEAD" && !isExcluded(ref, all) {
			p.updateRemoteRef("", ref)
		}
	}
}

// isExcluded reports whether a refspec such as ^refs/heads/main leaves ref out.
func isExcluded(ref string, refspecs []string) bool {
	return slices.ContainsFunc(refspecs, func(refspec string) bool {
		pattern, isNegative := strings.CutPrefix(refspec, "^")
		_, matches := mapGlob(pattern, "", ref)
		return isNegative && matches
	})
}

// updateRemoteRef records that the push sets or deletes a ref of the remote, if that ref may be a branch. Source is the
// local ref that is pushed, or "" if there is none or it is not known.
func (p *pushResolver) updateRemoteRef(source, ref string) {
	branch, isBranch := strings.CutPrefix(ref, heads)
	switch {
	case ref == shell.Unknown || strings.HasPrefix(ref, "refs/"+shell.Unknown):
		branch = shell.Unknown
	case !isBranch:
		return
	}

	p.push.Branches = append(p.push.Branches, branch)
	if p.forcing {
		p.push.Forced = append(p.push.Forced, branch)
	}
	if local, found := strings.CutPrefix(source, heads); found && p.Has("-u", "--set-upstream") {
		p.setUpstream(local, p.remote, ref)
	}
}

// mapGlob maps a ref through the two sides of a refspec, in which one "*" stands for any text. For example,
// mapGlob("refs/heads/*", "refs/for/*", "refs/heads/main") returns "refs/for/main" and true.
func mapGlob(from, to, ref string) (mapped string, matches bool) {
	prefix, suffix, isGlob := strings.Cut(from, "*")
	if !isGlob {
		return to, from == ref
	}
	rest, hasPrefix := strings.CutPrefix(ref, prefix)
	middle, hasSuffix := strings.CutSuffix(rest, suffix)
	return strings.Replace(to, "*", middle, 1), hasPrefix && hasSuffix
}
