package git

import (
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/text"
	"sentinela/internal/sys/wordlist"
)

// treeState says how many of the working tree's changes the line has put away so far, by a stash, a commit or a reset.
// It is why the switch in "git stash && git switch main" succeeds, though the files on disk have changes.
type treeState string

const (
	treeAsOnDisk   treeState = ""       // The line has not put any changes away.
	treeAllStaged  treeState = "staged" // Every change is staged, so a plain commit cleans the tree.
	treeMaybeClean treeState = "partly" // Some changes may remain.
	treeClean      treeState = "all"    // No tracked file has changes.
)

func (c *Call) treeState() treeState {
	state, _ := c.cmd.Fact(treeStateFact + c.Repo().GitDir)
	return treeState(state)
}

// recordTreeState records the [treeState] that the command leaves.
func (c *Call) recordTreeState() {
	const cleaners = "add commit stash reset restore clean rm checkout merge rebase cherry-pick revert am"
	if !wordlist.Has(cleaners, c.Subcommand) {
		return
	}
	if state := c.treeStateAfter(); state != treeAsOnDisk {
		c.cmd.Record(treeStateFact+c.Repo().GitDir, string(state))
	}
}

func (c *Call) treeStateAfter() treeState {
	before := c.treeState()
	isEverything := c.Operand(0) == "." || c.Has("-A", "--all") && len(c.Operands) == 0
	keepsChanges := wordlist.Has("add checkout merge rebase cherry-pick revert am", c.Subcommand)

	switch {
	case c.Subcommand == "stash" && !c.MayChangeFiles():
		return treeMaybeClean // "git stash pop" brings changes back.
	case before == treeClean, c.Has("--abort"), // Each of these leaves no changes behind.
		c.Subcommand == "stash" && len(c.stashedPaths()) == 0,
		c.Subcommand == "reset" && c.Has("--hard"),
		c.Subcommand == "commit" && (before == treeAllStaged || c.Has("-a", "--all")),
		wordlist.Has("restore checkout", c.Subcommand) && isEverything && !c.Has("--staged", "-S"):
		return treeClean
	case c.Subcommand == "add" && isEverything:
		return treeAllStaged
	case keepsChanges && c.Dashes < 0 && !c.Has("--continue", "--skip", "--quit"):
		return before
	}
	return treeMaybeClean
}

// Switch is a change of branch that git may refuse because of the state of the files. That matters in "git switch
// topic; git push", which pushes the old branch if the switch fails. Finding out is slow, so a Switch stays valid after
// the walk, and the caller asks for [Switch.Outcome] only if the answer makes a difference.
type Switch struct {
	call      Call
	from, to  string // Both are revisions on disk, but to is "" if no file needs to change.
	treeState treeState
	fetched   bool
	// isOnLocalRemote is set if the revision is yet to be fetched, from a remote on this machine that has it.
	isOnLocalRemote bool
	// inOtherWorktree is set if -B or -C resets a branch that another worktree has checked out. Only newer versions of
	// git refuse that.
	inOtherWorktree bool
}

// isSwitchRefused asks [Call.OnSwitch] whether to treat as refused a move of HEAD to head, with the files of revision.
func (c *Call) isSwitchRefused(head, revision string) bool {
	if c.OnSwitch == nil || !paths.Exists(c.Repo().GitDir) {
		return false
	}

	change := &Switch{call: *c, from: "HEAD", treeState: c.treeState(), fetched: c.happened(fetched)}
	if current := c.head(); c.isStored(current) {
		change.from = current
	}
	if c.Has("-B", "-C", "--force-create") {
		change.inOtherWorktree = c.checkedOutElsewhere(head)
	}

	// A branch that the line itself creates is assumed to start at HEAD, so no file needs to change.
	switch ref := c.resolve(revision); {
	case ref == "" && !strings.HasPrefix(revision, "-"):
		change.to = revision
		change.isOnLocalRemote = change.fetched && c.isOnLocalRemote(revision)
	case c.isStored(ref):
		change.to = ref
	}
	return c.OnSwitch(change)
}

// isOnLocalRemote reports whether a branch such as origin/topic exists in a remote that is a folder on this machine.
func (c *Call) isOnLocalRemote(name string) bool {
	remote, branch, _ := strings.Cut(strings.TrimPrefix(name, remotes), "/")
	url := c.config().last("remote." + remote + ".url")
	dir := shell.Join(c.Repo().Top, strings.TrimPrefix(url, "file://"))
	if url == "" || !paths.IsDir(dir) {
		return false
	}

	there := *c
	there.located = new(repo.Find(dir))
	return there.isStored(heads + branch)
}

// Outcome says whether the switch would succeed, given the files that the line writes before it. It may start git.
func (s *Switch) Outcome(written []string) shell.Status {
	const modelled = "-b -B -c -C --create --force-create --orphan -d --detach -t --track --no-track -q --quiet " +
		"-f --force --discard-changes -m --merge --conflict --guess --no-guess --progress --no-progress " +
		"--recurse-submodules --no-recurse-submodules --ignore-other-worktrees -l"

	status := min(s.lockOutcome(written), s.progressOutcome())
	if s.inOtherWorktree || s.call.Subcommand != "rebase" && !s.call.Only(modelled) {
		status = min(status, shell.Unsure)
	}
	if s.to == "" || status == shell.Fails {
		return status
	}
	return min(status, s.filesOutcome(written))
}

// lockOutcome fails on a lock file that another git holds or has left behind, unless the line deletes that file first.
func (s *Switch) lockOutcome(written []string) shell.Status {
	locks := []string{"HEAD.lock"}
	if s.to != "" {
		locks = append(locks, "index.lock")
	}

	for _, name := range locks {
		lock := filepath.Join(s.call.Repo().GitDir, name)
		if paths.Exists(lock) && !slices.Contains(written, lock) {
			return shell.Fails
		}
	}
	return shell.Succeeds
}

// progressOutcome fails in the middle of a merge, a rebase or the like. Only "git checkout" will leave one of those.
func (s *Switch) progressOutcome() shell.Status {
	markers := []string{"MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"}
	exists := func(name string) bool { return paths.Exists(filepath.Join(s.call.Repo().GitDir, name)) }
	if s.call.Subcommand == "checkout" || !slices.ContainsFunc(markers, exists) {
		return shell.Succeeds
	}
	return s.failsUnlessCleaned()
}

// failsUnlessCleaned returns the outcome of an obstacle that is on disk now, but that the line may clear first.
func (s *Switch) failsUnlessCleaned() shell.Status {
	switch s.treeState {
	case treeClean:
		return shell.Succeeds
	case treeMaybeClean:
		return shell.Unsure
	}
	return shell.Fails
}

// filesOutcome fails if the revision does not exist, or if the switch would replace a file that has changes.
func (s *Switch) filesOutcome(written []string) shell.Status {
	differences := s.call.askGit(nil, "diff-tree", "-r", "--name-only", "-z", s.from, s.to, "--")
	switch {
	case !differences.OK && s.isOnLocalRemote:
		return shell.Succeeds
	case !differences.OK:
		// The revision is missing, unless a fetch brings it, or the comparison failed because HEAD has no commit.
		if s.fetched || differences.TimedOut || !s.call.isStored(s.call.storedHead()) {
			return shell.Unsure
		}
		return shell.Fails
	case s.call.discardsChanges() || s.call.Has("-m", "--merge", "--autostash"):
		return shell.Succeeds
	}

	differs := map[string]bool{}
	for _, name := range text.Records(differences.Output) {
		differs[name] = true
	}

	status := shell.Succeeds
	for _, path := range written {
		if differs[paths.Display(s.call.Repo().Top, path)] {
			status = s.failsUnlessCleaned()
		}
	}

	changes := s.call.cache.Status(s.call.Repo())
	if !changes.OK {
		return shell.Unsure
	}
	for _, change := range repo.ParseStatus(changes.Output).Entries {
		status = min(status, s.changeOutcome(change, differs[change.Path]))
	}
	return status
}

// changeOutcome judges one changed file, given whether the switch would replace it. A rebase refuses any change to a
// tracked file.
func (s *Switch) changeOutcome(change repo.StatusEntry, replaced bool) shell.Status {
	onlyDeleted := change.Staged == repo.Unmodified && change.Unstaged == 'D'

	switch {
	case change.Kind == repo.Untracked && replaced:
		return min(s.failsUnlessCleaned(), shell.Unsure) // A stash or a commit may leave an untracked file.
	case !change.IsTracked():
	case change.Kind == repo.Unmerged, replaced && !onlyDeleted, s.call.Subcommand == "rebase":
		return s.failsUnlessCleaned()
	}
	return shell.Succeeds
}
