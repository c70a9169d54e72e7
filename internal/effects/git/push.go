package git

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/repo"
)

// Push is where a push would land.
type Push struct {
	Remote string
	// Branches are created, moved or deleted on the remote. A name may be partly [shell.Unknown].
	Branches []string
	// Forced is those of the branches that would be overwritten whatever they hold, with no lease.
	Forced []string
	// Deletes is set if any of the branches would be deleted.
	Deletes bool

	Repo repo.Repo // that it is made from
	URL  string    // of the remote; it may hold a credential
	// Default is the remote's default branch, or "" if the repository has not recorded it.
	Default string
	// First is set if the repository has never fetched from or pushed to any remote.
	First bool
}

const pushOptions = "--repo= -o= --push-option= --receive-pack= --exec= --recurse-submodules= --all --branches " +
	"--mirror --delete --tags --follow-tags --dry-run --porcelain --force --force-with-lease --force-if-includes " +
	"--set-upstream --prune --progress --thin --verify --signed --atomic --quiet --verbose --ipv4 --ipv6"

// Push resolves the command's destination, if it is a push.
func (c *Call) Push() (push Push, isPush bool) {
	switch c.Subcommand {
	case "subtree":
		return c.subtreePush()
	case "push", "send-pack", "http-push":
		return c.plainPush(), true
	}
	return Push{}, false
}

func (c *Call) subtreePush() (push Push, isPush bool) {
	o := getopt.Parse(c.Args, "-P= --prefix= -m= --message= -b= --branch= --onto= --annotate=")
	if o.Operand(0) != "push" {
		return Push{}, false
	}

	refspec := strings.TrimPrefix(o.Operand(2), "+")
	branch := shorten(refspec[strings.IndexByte(refspec, ':')+1:])
	push = Push{Remote: o.Operand(1), Branches: []string{branch}, Repo: c.repo()}
	push.Default = DefaultBranch(push.Repo, push.Remote)
	return push, true
}

func (c *Call) plainPush() Push {
	o := getopt.Parse(c.Args, pushOptions)
	if o.Has("-n", "--dry-run", "-h", "--help") || o.Value("--recurse-submodules") == "only" {
		return Push{}
	}

	p := pusher{Call: c, options: o, settings: c.config(), branch: c.currentBranch()}
	p.remote = cmp.Or(o.Operand(0), o.Value("--repo"), p.pushRemote())
	if p.remote == "." {
		return Push{Remote: "."} // moves local branches only
	}

	refspecs := p.refspecs()
	for _, refspec := range refspecs {
		refspec, hasPlus := strings.CutPrefix(refspec, "+")
		p.forcing = hasPlus || o.Has("-f", "--force") || p.mirrors() && !o.Has("--force-with-lease")
		p.send(refspec, refspecs)
	}

	// An unknown first word may be a remote, or a remote and a refspec.
	if len(o.Operands) == 1 && p.remote == shell.Unknown {
		p.branches = append(p.branches, shell.Unknown)
	}
	return p.result()
}

// pusher works out one push.
type pusher struct {
	*Call
	options  getopt.Options
	settings config
	branch   string // the current one
	remote   string
	forcing  bool // of the refspec being sent

	branches []string
	forced   []string
	deletes  bool
}

func (p *pusher) result() Push {
	slices.Sort(p.branches)
	section := "remote." + p.remote
	push := Push{
		Remote:   p.remote,
		Branches: slices.Compact(p.branches),
		Forced:   p.forced,
		Deletes:  p.deletes || p.options.Has("--prune"),
		Repo:     p.repo(),
		URL:      cmp.Or(p.settings.last(section+".pushurl"), p.settings.last(section+".url"), p.remote),
		Default:  DefaultBranch(p.repo(), p.remote),
	}

	// A bare clone keeps no record of what it has fetched.
	hasWorkingTree := push.Repo.Top != "" && shell.Known(push.Repo.Top)
	push.First = hasWorkingTree && push.Default == "" && !p.noted(fetched) && !p.hasRefsUnder(remotes)
	return push
}

// DefaultBranch returns the branch that a remote's HEAD names, or else origin's, or "".
func DefaultBranch(r repo.Repo, remote string) string {
	if r.Common == "" || !shell.Known(r.Common) {
		return ""
	}

	for _, name := range slices.Compact([]string{remote, "origin"}) {
		folder := remotes + name + "/"
		target := strings.TrimPrefix(repo.ReadLine(filepath.Join(r.Common, folder, "HEAD")), "ref: ")
		if usesReftable(r) && isValidBranchName(name) {
			target = repo.Query(r.Common, nil, "--git-dir=.", "symbolic-ref", "--quiet", folder+"HEAD").Output
		}
		if branch, found := strings.CutPrefix(strings.TrimSpace(target), folder); found {
			return branch
		}
	}
	return ""
}

func (p *pusher) pushRemote() string {
	own := p.settings.last("branch." + p.branch + ".pushremote")
	return cmp.Or(own, p.settings.last("remote.pushdefault"), p.fetchRemote())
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
	args := p.options.After(1)
	deleting := p.options.Has("-d", "--delete")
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
func (p *pusher) mapped(arg string) string {
	name, isForced := strings.CutPrefix(arg, "+")
	if name == "HEAD" || name == "@" || !shell.Known(name) || isForced {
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

// byDefault returns the refspecs of push.default.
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

	ref := heads + p.branch
	sameRemote := p.remote == p.fetchRemote() || !shell.Known(p.remote)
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
