package git

import (
	"cmp"
	"slices"
	"strings"

	"sentinela/recipes/internal/effects/shell"
)

// Push is where a push would land.
type Push struct {
	Remote string
	// Branches are created, moved or deleted on the remote. A name may be partly [shell.Unknown].
	Branches []string
}

const pushOptions = "--repo= -o= --push-option= --receive-pack= --exec= --recurse-submodules= --all --branches --mirror --delete" +
	" --tags --follow-tags --dry-run --porcelain --force --force-with-lease --force-if-includes --set-upstream --prune --progress" +
	" --thin --verify --signed --atomic --quiet --verbose --ipv4 --ipv6"

// Push resolves the command's destination, if it is a push.
func (c *Call) Push() (push Push, isPush bool) {
	switch c.Subcommand {
	case "subtree":
		o := shell.ParseOptions(c.Args, "-P= --prefix= -m= --message= -b= --branch= --onto= --annotate=")
		refspec := strings.TrimPrefix(o.Operand(2), "+")
		return Push{o.Operand(1), []string{refspec[strings.IndexByte(refspec, ':')+1:]}}, o.Operand(0) == "push"
	case "push", "send-pack":
	default:
		return Push{}, false
	}
	o := shell.ParseOptions(c.Args, pushOptions)
	if o.Has("-n", "--dry-run", "-h", "--help") || o.Value("--recurse-submodules") == "only" {
		return Push{}, true
	}
	p := pusher{Call: c, options: o, settings: c.config(), branch: strings.TrimPrefix(c.head(), heads)}
	p.remote = cmp.Or(o.Operand(0), o.Value("--repo"), p.settings.last("branch."+p.branch+".pushremote"),
		p.settings.last("remote.pushdefault"), p.fetchRemote())
	if p.remote == "." {
		return Push{Remote: "."}, true // moves local branches only
	}
	refspecs := p.refspecs()
	for _, refspec := range refspecs {
		p.send(strings.TrimPrefix(refspec, "+"), refspecs)
	}
	// An unknown first word may be a remote, or a remote and a refspec.
	if len(o.Operands) == 1 && p.remote == shell.Unknown {
		p.branches = append(p.branches, shell.Unknown)
	}
	slices.Sort(p.branches)
	return Push{p.remote, slices.Compact(p.branches)}, true
}

type pusher struct {
	*Call
	options  shell.Options
	settings config
	branch   string // the current one
	remote   string
	branches []string
}

func (p *pusher) fetchRemote() string {
	if remote := p.settings.last("branch." + p.branch + ".remote"); remote != "" {
		return remote
	}
	if all := p.settings.remotes(); len(all) == 1 {
		return all[0]
	}
	return "origin"
}

func (p *pusher) mirrors() bool {
	return p.options.Has("--mirror") || p.settings.isOn("remote."+p.remote+".mirror")
}

// refspecs returns what git would push: the arguments, else the remote's configured refspecs, else push.default.
func (p *pusher) refspecs() (refspecs []string) {
	args, deleting := p.options.After(1), p.options.Has("-d", "--delete")
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "tag":
			i++
		case deleting:
			refspecs = append(refspecs, ":"+arg)
		case strings.Contains(arg, ":"):
			refspecs = append(refspecs, arg)
		default:
			refspecs = append(refspecs, p.mapped(arg))
		}
	}
	switch configured := p.settings.values("remote." + p.remote + ".push"); {
	case len(args) > 0 || deleting:
		return refspecs
	case p.mirrors() || p.options.Has("--all", "--branches"):
		return []string{heads + "*"}
	case p.options.Has("--tags"):
		return nil
	case len(configured) > 0:
		return configured
	}
	return p.byDefault()
}

// mapped gives a bare name the destination that the configuration has for it.
func (p *pusher) mapped(name string) string {
	if name == "HEAD" || name == "@" || !shell.Known(name) {
		return name
	}
	ref := p.resolve(name)
	for _, refspec := range p.settings.values("remote." + p.remote + ".push") {
		from, to, _ := strings.Cut(strings.TrimPrefix(refspec, "+"), ":")
		if mapped, matches := mapGlob(from, to, ref); matches && to != "" && ref != "" {
			return ref + ":" + mapped
		}
	}
	if branch, isBranch := strings.CutPrefix(ref, heads); isBranch {
		switch mode, merges := p.settings.last("push.default"), p.settings.values("branch."+branch+".merge"); {
		case len(merges) != 1:
		case mode == "upstream" || mode == "tracking":
			return ref + ":" + merges[0]
		case !shell.Known(mode) && merges[0] != ref:
			return shell.Unknown
		}
	}
	return name
}

func (p *pusher) byDefault() []string {
	mode := p.settings.last("push.default")
	switch {
	case mode == "matching":
		return []string{":"}
	case mode == "nothing" || p.branch == "" || p.branch == detached:
		return nil
	case !shell.Known(mode):
		return []string{"HEAD:" + shell.Unknown}
	case !shell.Known(p.branch):
		return []string{"HEAD:" + p.branch}
	}
	ref, sameRemote := heads+p.branch, p.remote == p.fetchRemote() || !shell.Known(p.remote)
	merges := p.settings.values("branch." + p.branch + ".merge")
	if len(merges) == 0 && p.settings.isOn("push.autosetupremote") {
		merges = []string{ref}
		defer p.setUpstream(p.branch, p.remote, ref)
	}
	// Where git would refuse and suggest another command, nothing is pushed.
	switch {
	case mode == "upstream" || mode == "tracking":
		if sameRemote && len(merges) == 1 {
			return []string{ref + ":" + merges[0]}
		}
	case mode == "current" || !sameRemote || len(merges) == 1 && (merges[0] == ref || !shell.Known(merges[0])):
		return []string{ref}
	}
	return nil
}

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
	if !shell.Known(from + to + p.repo().Common) {
		p.land("", strings.Replace(to, "*", shell.Unknown, 1))
		return
	}
	prefix, _, _ := strings.Cut(from, "*")
	land := func(source, ref string) {
		excluded := slices.ContainsFunc(all, func(refspec string) bool {
			_, matches := mapGlob(strings.TrimPrefix(refspec, "^"), "", ref)
			return matches && strings.HasPrefix(refspec, "^")
		})
		if !excluded {
			p.land(source, ref)
		}
	}
	for _, ref := range p.refs(prefix) {
		if mapped, matches := mapGlob(from, to, ref); matches {
			land(ref, mapped)
		}
	}
	if !p.mirrors() && !p.options.Has("--prune") {
		return
	}
	tracking := p.refs(remotes + p.remote + "/")
	if len(tracking) == 0 {
		p.land("", strings.Replace(to, "*", shell.Unknown, 1))
	}
	for _, ref := range tracking {
		ref = heads + strings.TrimPrefix(ref, remotes+p.remote+"/")
		if _, matches := mapGlob(to, "", ref); matches && ref != heads+"HEAD" {
			land("", ref)
		}
	}
}

func (p *pusher) land(source, ref string) {
	branch, isBranch := strings.CutPrefix(ref, heads)
	if ref == shell.Unknown || strings.HasPrefix(ref, "refs/"+shell.Unknown) {
		branch, isBranch = shell.Unknown, true
	}
	if !isBranch {
		return
	}
	p.branches = append(p.branches, branch)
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
