package loss

import (
	"cmp"
	"path/filepath"
	"strconv"
	"strings"

	"sentinela/internal/effects"
	"sentinela/internal/effects/git"
	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/wordlist"
)

const (
	// discardingGit lists the subcommands whose changes to the working tree discard what is there.
	discardingGit  = "reset checkout restore switch clean rm mv read-tree checkout-index"
	destructiveGit = discardingGit + " stash branch tag update-ref worktree push filter-repo filter-branch"
)

// These names stand for a ref that only the repository can name.
const (
	Head         = "HEAD"          // The branch that is checked out, or the detached HEAD.
	DetachedHead = "detached HEAD" // HEAD, but only if it is detached.
	Stash        = "refs/stash"
)

// AllStashes is the [RefThreat.Position] of git stash clear.
const AllStashes = -1

// RefThreat is a ref that a command deletes or moves, so that its commits may be left with none.
type RefThreat struct {
	Dir string
	// Name is a full name such as refs/heads/topic, or one of the constants.
	Name string
	// Position is that of a stash, from 0 for the newest.
	Position int
	// Target is the revision to which the ref moves, or "" if it is deleted.
	Target string
	// DiscardsFiles is set if the working tree is reset too, so that it keeps nothing of the commits.
	DiscardsFiles bool
}

func (f *finder) addGit(command *effects.Command) {
	subcommand, dir := command.Git[0], command.GitCwd
	o := git.Options(subcommand, command.Git[1:])
	if wordlist.Has(discardingGit, subcommand) {
		f.addDiscarded(command, o)
	}

	switch subcommand {
	case "reset":
		if o.Has("--hard") && len(o.Operands) == 1 {
			f.addRef(RefThreat{Dir: dir, Name: Head, Target: o.Operand(0), DiscardsFiles: true})
		}
	case "checkout", "switch":
		f.addSwitch(dir, o)
	case "branch":
		f.addBranch(dir, o)
	case "tag":
		f.addDeleted(dir, "refs/tags/", o.Operands, o.Has("-d", "--delete"))
	case "update-ref":
		f.addDeleted(dir, "", o.Operands[:min(len(o.Operands), 1)], o.Has("-d"))
	case "stash":
		f.addStash(dir, o)
	case "worktree":
		if o.Operand(0) == "remove" && o.Operand(1) != "" && shell.Known(dir) {
			f.addWorktree(dir, o)
		}
	case "filter-repo", "filter-branch":
		f.addFilter(dir, o)
	}
	f.noteGitSaves(command, o)
}

// addDiscarded adds the files that a git command deletes or puts back to another version.
func (f *finder) addDiscarded(command *effects.Command, o getopt.Options) {
	subcommand := command.Git[0]
	if wordlist.Has("rm mv clean", subcommand) && !o.Has("-f", "--force") {
		return // Git itself refuses to lose anything.
	}

	if wordlist.Has("clean restore", subcommand) || o.Has("--hard", "-f", "--force") || o.Dashes >= 0 {
		f.Discards = true
	}

	// Git enters a repository inside its own only when it is told to remove it, or twice to force, or to recurse.
	entersRepositories := subcommand == "rm" || len(o.Values("-f", "--force")) > 1 || o.Has("--recurse-submodules")
	discardsStaged := resetsIndex(subcommand, o)
	for _, file := range f.writes[command] {
		isSourceOfMove := subcommand == "mv" && file.Tree
		isSpared := !entersRepositories && paths.Exists(filepath.Join(file.Path, ".git"))
		if file.Link && !isSourceOfMove && !isSpared {
			f.addFile(FileThreat{Path: file.Path, ResetsIndex: discardsStaged}, true)
		}
	}
}

// addWorktree adds a worktree that is removed. Git takes the end of its path for a name.
func (f *finder) addWorktree(dir string, o getopt.Options) {
	top := shell.Join(dir, o.Operand(1))
	for _, linked := range repo.Find(dir).LinkedWorktrees() {
		if strings.HasSuffix(linked.Top, "/"+o.Operand(1)) {
			top = linked.Top
		}
	}

	f.addRef(RefThreat{Dir: top, Name: DetachedHead, DiscardsFiles: true})
	if o.Has("-f", "--force") {
		f.addFile(FileThreat{Path: top, ResetsIndex: true}, false)
	}
}

// resetsIndex reports whether a command that discards files also discards what is staged for them.
func resetsIndex(subcommand string, o getopt.Options) bool {
	switch subcommand {
	case "restore":
		return o.Has("--staged", "-S")
	case "checkout": // With only paths, it copies from the index.
		return o.Has("-f", "--force") || o.Dashes > 0 || o.Dashes < 0 && len(o.Operands) > 1
	}
	return subcommand != "clean" && subcommand != "checkout-index"
}

func (f *finder) addRef(threat RefThreat) {
	isAboutHead := threat.Name == Head || threat.Name == DetachedHead
	if shell.Known(threat.Dir+threat.Name+threat.Target) && !f.saved.refs && (!isAboutHead || !f.saved.switched) {
		f.Refs = append(f.Refs, threat)
	}
}

func (f *finder) addDeleted(dir, prefix string, names []string, deletes bool) {
	for _, name := range names {
		if deletes {
			f.addRef(RefThreat{Dir: dir, Name: prefix + name})
		}
	}
}

func (f *finder) addSwitch(dir string, o getopt.Options) {
	createsBranch := o.Has("-b", "-c", "--create", "--orphan")
	switch name := o.Value("-B", "-C", "--force-create"); {
	case name != "":
		f.addRef(RefThreat{Dir: dir, Name: "refs/heads/" + name, Target: cmp.Or(o.Operand(0), Head)})
	case len(o.Operands) == 1 && o.Dashes != 0 && !createsBranch:
		target := o.Operand(0)
		if target == "-" {
			target = "@{-1}"
		}
		f.addRef(RefThreat{Dir: dir, Name: DetachedHead, Target: target, DiscardsFiles: true})
	}
}

func (f *finder) addBranch(dir string, o getopt.Options) {
	isForced := o.Has("-f", "--force")
	switch {
	case o.Has("-r", "--remotes") || len(o.Operands) == 0:
	case o.Has("-D", "-d", "--delete"): // Without force, git itself refuses a branch that is not merged.
		f.addDeleted(dir, "refs/heads/", o.Operands, o.Has("-D") || isForced)
	case o.Has("-M", "-C"):
		renamed := Head
		if len(o.Operands) > 1 {
			renamed = o.Operand(0)
		}
		f.addRef(RefThreat{Dir: dir, Name: "refs/heads/" + o.Operands[len(o.Operands)-1], Target: renamed})
	case isForced:
		f.addRef(RefThreat{Dir: dir, Name: "refs/heads/" + o.Operand(0), Target: cmp.Or(o.Operand(1), Head)})
	}
}

func (f *finder) addStash(dir string, o getopt.Options) {
	action := o.Operand(0)
	position, err := strconv.Atoi(strings.Trim(strings.TrimPrefix(cmp.Or(o.Operand(1), "0"), "stash"), "@{}"))
	if action == "clear" {
		position = AllStashes
	}

	switch {
	case action != "drop" && action != "clear" || err != nil:
	case f.saved.stashed && position <= 0 && !f.saved.refs && shell.Known(dir):
		// The line drops the stash that it has just made, which holds the changes that are on disk now.
		top := f.effects.Disk.Physical(repo.Find(dir).Top)
		f.Files = append(f.Files, FileThreat{Path: top, ResetsIndex: true, TrackedOnly: true})
	case !f.saved.stashed:
		for _, earlier := range f.Refs { // Each drop moves the older stashes up by one.
			if earlier.Name == Stash && earlier.Position <= position && action == "drop" {
				position++
			}
		}
		f.addRef(RefThreat{Dir: dir, Name: Stash, Position: position})
	}
}

func (f *finder) addFilter(dir string, o getopt.Options) {
	if shell.Known(dir) && !o.Has("--analyze", "--dry-run", "-h", "--help", "--version") {
		f.Filtered = append(f.Filtered, dir)
	}
}

// addPushes adds the branches that a push deletes or overwrites on a remote, as they were at the last fetch.
func (f *finder) addPushes() {
	for _, push := range f.effects.Pushes {
		branches := push.Forced
		if push.Deletes {
			branches = push.Branches
		}
		for _, branch := range branches {
			threat := RefThreat{Dir: push.Repo.Top, Name: "refs/remotes/" + push.Remote + "/" + branch}
			if push.Certain && len(f.effects.Commands) == 1 && shell.Known(threat.Dir+threat.Name) {
				f.Refs = append(f.Refs, threat)
			}
		}
	}
}
