package git

import (
	"cmp"
	"slices"
	"strings"

	"sentinela/internal/effects/shell"
)

// send records where one refspec, without its "+", lands. All of them are given for the ones that exclude.
func (p *pusher) send(refspec string, all []string) {
	from, to := refspec, ""
	if i := strings.LastIndexByte(refspec, ':'); i >= 0 {
		from, to = refspec[:i], refspec[i+1:]
	}

	switch {
	case strings.HasPrefix(refspec, "^") || refspec == "":
	case refspec == ":":
		// Only branches that the remote has are pushed, but what it has cannot be seen from here.
		p.sendGlob(heads+"*", heads+"*", all)
	case strings.Contains(from, "*"):
		p.sendGlob(from, cmp.Or(to, from), all)
	case from == "":
		p.forcing = false
		p.deletes = true
		p.land("", qualify(to))
	case to != "":
		p.land(p.resolve(from), qualify(to))
	case !shell.Known(from):
		if !p.hasRef(tags + from) {
			p.land("", qualify(from))
		}
	default:
		// A name that resolves to nothing may be a branch made by something we do not model.
		ref := p.resolve(from)
		p.land(ref, cmp.Or(ref, qualify(from)))
	}
}

func (p *pusher) sendGlob(from, to string, all []string) {
	anyBranch := strings.Replace(to, "*", shell.Unknown, 1)
	if !shell.Known(from + to + p.repo().Common) {
		p.land("", anyBranch)
		return
	}

	prefix, _, _ := strings.Cut(from, "*")
	for _, ref := range p.refs(prefix) {
		if mapped, matches := mapGlob(from, to, ref); matches && !isExcluded(mapped, all) {
			p.land(ref, mapped)
		}
	}
	if !p.mirrors() && !p.options.Has("--prune") {
		return
	}

	// Whatever else the remote has is deleted.
	folder := remotes + p.remote + "/"
	tracking := p.refs(folder)
	if len(tracking) == 0 {
		p.land("", anyBranch)
	}
	for _, ref := range tracking {
		ref = heads + strings.TrimPrefix(ref, folder)
		if _, matches := mapGlob(to, "", ref); matches && ref != heads+"HEAD" && !isExcluded(ref, all) {
			p.land("", ref)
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

// land records that the remote's ref is set from a local one.
func (p *pusher) land(source, ref string) {
	branch, isBranch := strings.CutPrefix(ref, heads)
	switch {
	case ref == shell.Unknown || strings.HasPrefix(ref, "refs/"+shell.Unknown):
		branch = shell.Unknown
	case !isBranch:
		return
	}

	p.branches = append(p.branches, branch)
	if p.forcing {
		p.forced = append(p.forced, branch)
	}
	if local, found := strings.CutPrefix(source, heads); found && p.options.Has("-u", "--set-upstream") {
		p.setUpstream(local, p.remote, ref)
	}
}

// mapGlob maps ref through a refspec, in which one * stands for any text.
func mapGlob(from, to, ref string) (mapped string, matches bool) {
	prefix, suffix, isGlob := strings.Cut(from, "*")
	if !isGlob {
		return to, from == ref
	}
	rest, hasPrefix := strings.CutPrefix(ref, prefix)
	middle, hasSuffix := strings.CutSuffix(rest, suffix)
	return strings.Replace(to, "*", middle, 1), hasPrefix && hasSuffix
}
