package git

import (
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/text"
	"sentinela/internal/sys/wordlist"
)

// tidiness is how much of the working tree's changes the line has put away, by a stash, a commit or a reset.
type tidiness string

const (
	untouched  tidiness = ""
	allStaged  tidiness = "staged"
	partlyTidy tidiness = "partly"
	tidy       tidiness = "all"
)

func (c *Call) tidiness() tidiness {
	state, _ := c.cmd.Fact("tidiness:" + c.repo().GitDir)
	return tidiness(state)
}

func (c *Call) noteTidying() {
	const tidiers = "add commit stash reset restore clean rm checkout merge rebase cherry-pick revert am"
	if !wordlist.Has(tidiers, c.Subcommand) {
		return
	}
	if state := c.tidinessAfter(getopt.Parse(c.Args, "-m= --message=")); state != untouched {
		c.cmd.Record("tidiness:"+c.repo().GitDir, string(state))
	}
}

func (c *Call) tidinessAfter(o getopt.Options) tidiness {
	before := c.tidiness()
	pathspecs, saves := stashedPaths(o)
	isEverything := o.Operand(0) == "." || o.Has("-A", "--all") && len(o.Operands) == 0

	switch {
	case c.Subcommand == "stash" && !saves:
		return partlyTidy // it may bring changes back
	case before == tidy, o.Has("--abort"),
		c.Subcommand == "stash" && len(pathspecs) == 0,
		c.Subcommand == "reset" && o.Has("--hard"),
		c.Subcommand == "commit" && (before == allStaged || o.Has("-a", "--all")),
		wordlist.Has("restore checkout", c.Subcommand) && isEverything && !o.Has("--staged", "-S"):
		return tidy
	case c.Subcommand == "add" && isEverything:
		return allStaged
	case wordlist.Has("add checkout merge rebase cherry-pick revert am", c.Subcommand) &&
		o.Dashes < 0 && !o.Has("--continue", "--skip", "--quit"):
		return before
	}
	return partlyTidy
}

// Switch is a change of branch that git may refuse for the state of the files. It stays valid after the visit.
type Switch struct {
	call     Call
	options  getopt.Options
	from, to string // revisions that are on disk; to is "" if no file needs to change
	tidiness tidiness
	fetched  bool
	// isOnLocalRemote is set if the revision is yet to be fetched, from a remote on this machine that has it.
	isOnLocalRemote bool
	taken           bool // the branch is checked out in another worktree, which only newer versions of git mind
}

// refuses reports whether a change to a new HEAD, with the files of a revision, is to be taken as refused.
func (c *Call) refuses(head, revision string, o getopt.Options) bool {
	if c.OnSwitch == nil || !paths.Exists(c.repo().GitDir) {
		return false
	}

	change := &Switch{call: *c, options: o, from: "HEAD", tidiness: c.tidiness(), fetched: c.noted(fetched)}
	if current := c.head(); c.isStored(current) {
		change.from = current
	}
	if o.Has("-B", "-C", "--force-create") {
		change.taken = c.checkedOutElsewhere(head)
	}

	// A branch that the line itself makes is taken to start where HEAD is.
	switch ref := c.resolve(revision); {
	case ref == "" && !strings.HasPrefix(revision, "-"):
		change.to = revision
		change.isOnLocalRemote = change.fetched && c.isOnLocalRemote(revision)
	case c.isStored(ref):
		change.to = ref
	}
	return c.OnSwitch(change)
}

// isOnLocalRemote looks for a branch such as origin/topic in the remote itself, where that is a folder.
func (c *Call) isOnLocalRemote(name string) bool {
	remote, branch, _ := strings.Cut(strings.TrimPrefix(name, remotes), "/")
	url := c.config().last("remote." + remote + ".url")
	dir := shell.Join(c.repo().Top, strings.TrimPrefix(url, "file://"))
	if url == "" || !paths.IsDir(dir) {
		return false
	}

	there := *c
	there.located = new(repo.Find(dir))
	return there.isStored(heads + branch)
}

// Outcome says whether the change would succeed, given the files that the line writes before it. It may start git.
func (s *Switch) Outcome(written []string) shell.Status {
	const modelled = "-b -B -c -C --create --force-create --orphan -d --detach -t --track --no-track -q --quiet " +
		"-f --force --discard-changes -m --merge --conflict --guess --no-guess --progress --no-progress " +
		"--recurse-submodules --no-recurse-submodules --ignore-other-worktrees -l"

	status := min(s.lockOutcome(written), s.progressOutcome())
	if s.taken || s.call.Subcommand != "rebase" && !s.options.Only(modelled) {
		status = min(status, shell.Unsure)
	}
	if s.to == "" || status == shell.Fails {
		return status
	}
	return min(status, s.filesOutcome(written))
}

// lockOutcome fails on a lock that another git holds or has left behind.
func (s *Switch) lockOutcome(written []string) shell.Status {
	locks := []string{"HEAD.lock"}
	if s.to != "" {
		locks = append(locks, "index.lock")
	}

	for _, name := range locks {
		lock := filepath.Join(s.call.repo().GitDir, name)
		if paths.Exists(lock) && !slices.Contains(written, lock) {
			return shell.Fails
		}
	}
	return shell.Succeeds
}

// progressOutcome fails in the middle of a merge or the like, which git switch does not leave.
func (s *Switch) progressOutcome() shell.Status {
	marks := []string{"MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"}
	exists := func(name string) bool { return paths.Exists(filepath.Join(s.call.repo().GitDir, name)) }
	if s.call.Subcommand == "checkout" || !slices.ContainsFunc(marks, exists) {
		return shell.Succeeds
	}
	return s.unlessTidied()
}

// unlessTidied is the outcome of an obstacle that is there now, which the line may clear first.
func (s *Switch) unlessTidied() shell.Status {
	switch s.tidiness {
	case tidy:
		return shell.Succeeds
	case partlyTidy:
		return shell.Unsure
	}
	return shell.Fails
}

// filesOutcome fails if the revision is not there, or differs in a file that has changes.
func (s *Switch) filesOutcome(written []string) shell.Status {
	differences := s.call.ask(nil, "diff-tree", "-r", "--name-only", "-z", s.from, s.to, "--")
	switch {
	case !differences.OK && s.isOnLocalRemote:
		return shell.Succeeds
	case !differences.OK && (s.fetched || differences.TimedOut || !s.call.isStored(s.call.storedHead())):
		return shell.Unsure
	case !differences.OK:
		return shell.Fails
	case discardsChanges(s.options) || s.options.Has("-m", "--merge", "--autostash"):
		return shell.Succeeds
	}

	differs := map[string]bool{}
	for _, name := range text.Records(differences.Output) {
		differs[name] = true
	}

	status := shell.Succeeds
	for _, path := range written {
		if differs[paths.Shown(s.call.repo().Top, path)] {
			status = s.unlessTidied()
		}
	}

	changes, listed := s.call.wholeStatus()
	if !listed {
		return shell.Unsure
	}
	for _, change := range changes {
		status = min(status, s.changeOutcome(change, differs[change.Path]))
	}
	return status
}

// changeOutcome judges one changed file, given whether the switch would replace it.
func (s *Switch) changeOutcome(change repo.StatusEntry, replaced bool) shell.Status {
	onlyDeleted := change.Staged == repo.Unmodified && change.Unstaged == 'D'

	switch {
	case !change.IsTracked() && replaced:
		return min(s.unlessTidied(), shell.Unsure) // a stash or a commit may leave it where it is
	case !change.IsTracked():
	case change.Kind == repo.Unmerged, replaced && !onlyDeleted, s.call.Subcommand == "rebase":
		return s.unlessTidied()
	}
	return shell.Succeeds
}
