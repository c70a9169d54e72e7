package git

import (
	"cmp"
	"slices"
	"strings"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/repo"
)

// Push describes where a push would land.
type Push struct {
	Remote string
	// Branches lists the branches that would be created, moved or deleted on the remote. A name may contain
	// [shell.Unknown].
	Branches []string
	// Forced lists those of the branches that would be overwritten whatever they hold. --force-with-lease does not
	// count.
	Forced []string
	// Deletes is set if any of the branches would be deleted.
	Deletes bool

	Repo repo.Repo // The repository from which the push is made.
	URL  string    // The remote's URL, which may hold a credential.
	// DefaultBranch is the remote's default branch, or "" if the repository has not recorded it.
	DefaultBranch string
	// IsFirst is set if the repository has never fetched from or pushed to any remote.
	IsFirst bool
}

// Push returns where the command would push, and whether it is a push. A dry run is a push with no branches.
func (c *Call) Push() (push Push, isPush bool) {
	switch c.Subcommand {
	case "subtree":
		return c.subtreePush()
	case "push", "send-pack", "http-push":
		return c.plainPush(), true
	}
	return Push{}, false
}

// subtreePush resolves "git subtree push --prefix=dir remote refspec".
func (c *Call) subtreePush() (push Push, isPush bool) {
	if c.Operand(0) != "push" {
		return Push{}, false
	}

	refspec := strings.TrimPrefix(c.Operand(2), "+")
	branch := shortRef(refspec[strings.IndexByte(refspec, ':')+1:])
	push = Push{Remote: c.Operand(1), Branches: []string{branch}, Repo: c.Repo()}
	push.DefaultBranch = DefaultBranch(push.Repo, push.Remote)
	return push, true
}

// plainPush resolves "git push", and the plumbing commands that take the same operands.
func (c *Call) plainPush() Push {
	if c.Has("-n", "--dry-run", "-h", "--help") || c.Value("--recurse-submodules") == "only" {
		return Push{}
	}

	p := pushResolver{Call: c, settings: c.config(), branch: c.currentBranch()}
	p.remote = cmp.Or(c.Operand(0), c.Value("--repo"), p.pushRemote())
	if p.remote == "." {
		return Push{Remote: "."} // Such a push moves only local branches.
	}

	refspecs := p.refspecs()
	forcesAll := c.Has("-f", "--force") || p.mirrors() && !c.Has("--force-with-lease")
	for _, refspec := range refspecs {
		refspec, hasPlus := strings.CutPrefix(refspec, "+")
		p.forcing = hasPlus || forcesAll
		p.pushRefspec(refspec, refspecs)
	}

	// In "git push $ARGS", the unknown word may be a remote, or a remote and a refspec.
	if len(c.Operands) == 1 && p.remote == shell.Unknown {
		p.push.Branches = append(p.push.Branches, shell.Unknown)
	}
	return p.result()
}

// pushResolver works out the destination of one push, from its arguments and the configuration.
type pushResolver struct {
	*Call
	settings config
	branch   string // The current branch.
	remote   string
	forcing  bool // The refspec that is being recorded is forced.

	push Push // The result so far.
}

// result completes the [Push] once every refspec has been recorded.
func (p *pushResolver) result() Push {
	section := "remote." + p.remote
	push := p.push
	push.Remote = p.remote
	push.Branches = slices.Compact(slices.Sorted(slices.Values(push.Branches)))
	push.Deletes = push.Deletes || p.Has("--prune")
	push.Repo = p.Repo()
	push.URL = cmp.Or(p.settings.last(section+".pushurl"), p.settings.last(section+".url"), p.remote)
	push.DefaultBranch = DefaultBranch(push.Repo, p.remote)

	// A bare clone keeps no record of what it has fetched.
	hasWorkingTree := push.Repo.Top != "" && shell.Known(push.Repo.Top)
	hasFetched := push.DefaultBranch != "" || p.happened(fetched)
	push.IsFirst = hasWorkingTree && !hasFetched && len(p.refs(remotes)) == 0
	return push
}

// DefaultBranch returns the branch that refs/remotes/REMOTE/HEAD names. It falls back on the remote origin, and then on
// "".
func DefaultBranch(r repo.Repo, remote string) string {
	if r.Common == "" || !shell.Known(r.Common) {
		return ""
	}

	for _, name := range slices.Compact([]string{remote, "origin"}) {
		folder := remotes + name + "/"
		if branch, found := strings.CutPrefix(new(Cache).storedTarget(r, folder+"HEAD"), folder); found {
			return branch
		}
	}
	return ""
}

// pushRemote returns the remote that git pushes to when the command names none.
func (p *pushResolver) pushRemote() string {
	own := p.settings.last("branch." + p.branch + ".pushremote")
	return cmp.Or(own, p.settings.last("remote.pushdefault"), p.fetchRemote())
}

// fetchRemote returns the remote that the current branch fetches from.
func (p *pushResolver) fetchRemote() string {
	if remote := p.settings.last("branch." + p.branch + ".remote"); remote != "" {
		return remote
	}
	if all := p.settings.remotes(); len(all) == 1 {
		return all[0]
	}
	return "origin"
}

func (p *pushResolver) mirrors() bool {
	return p.Has("--mirror") || p.settings.isOn("remote."+p.remote+".mirror")
}

// refspecs returns what git would push: the arguments, else the remote's configured refspecs, else push.default.
func (p *pushResolver) refspecs() (refspecs []string) {
	args := p.After(1)
	deleting := p.Has("-d", "--delete")
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "tag": // "git push origin tag v1" pushes no branch.
			i++
		case deleting:
			refspecs = append(refspecs, ":"+arg)
		case strings.Contains(arg, ":"):
			refspecs = append(refspecs, arg)
		default:
			refspecs = append(refspecs, p.withDestination(arg))
		}
	}

	switch configured := p.settings.values("remote." + p.remote + ".push"); {
	case len(args) > 0 || deleting:
		return refspecs
	case p.mirrors() || p.Has("--all", "--branches"):
		return []string{heads + "*"}
	case p.Has("--tags"):
		return nil
	case len(configured) > 0:
		return configured
	}
	return p.defaultRefspecs()
}

// withDestination completes a refspec that has no ":" with the destination that the configuration gives it. For
// example, with push.default=upstream, "git push origin topic" pushes to topic's upstream, which may be main.
func (p *pushResolver) withDestination(arg string) string {
	name, isForced := strings.CutPrefix(arg, "+")
	isHead := name == "HEAD" || name == "@"
	if isHead || isForced || !shell.Known(name) {
		return arg
	}

	ref := p.resolve(name)
	for _, refspec := range p.settings.values("remote." + p.remote + ".push") {
		unforced := strings.TrimPrefix(refspec, "+")
		from, to, _ := strings.Cut(unforced, ":")
		if mapped, matches := mapGlob(from, to, ref); matches && to != "" && ref != "" {
			return strings.TrimSuffix(refspec, unforced) + ref + ":" + mapped
		}
	}

	branch, isBranch := strings.CutPrefix(ref, heads)
	mode := p.settings.last("push.default")
	merges := p.settings.values("branch." + branch + ".merge")
	switch {
	case !isBranch || len(merges) != 1:
	case mode == "upstream" || mode == "tracking":
		return ref + ":" + merges[0]
	case !shell.Known(mode) && merges[0] != ref:
		return shell.Unknown
	}
	return name
}

// defaultRefspecs returns the refspecs that push.default selects when the command has none.
func (p *pushResolver) defaultRefspecs() []string {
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

	ref := heads + p.branch
	sameRemote := p.remote == p.fetchRemote() || !shell.Known(p.remote)
	merges := p.settings.values("branch." + p.branch + ".merge")
	if len(merges) == 0 && p.settings.isOn("push.autosetupremote") {
		merges = []string{ref}
		defer p.setUpstream(p.branch, p.remote, ref)
	}

	upstreamHasSameName := len(merges) == 1 && (merges[0] == ref || !shell.Known(merges[0]))

	// Where git would refuse and suggest another command, nothing is pushed.
	switch {
	case mode == "upstream" || mode == "tracking":
		if sameRemote && len(merges) == 1 {
			return []string{ref + ":" + merges[0]}
		}
	case mode == "current" || !sameRemote || upstreamHasSameName:
		return []string{ref}
	}
	return nil
}
