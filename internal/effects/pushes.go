package effects

import (
	"cmp"
	"slices"

	"sentinela/internal/effects/forge"
	"sentinela/internal/effects/git"
	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/repo"
)

// Push is a write to the branches of a remote, by git or by another route.
type Push struct {
	git.Push
	// Certain is false if the program may not be git, or if the push depends on whether an earlier step fails.
	Certain bool

	// Project is the "owner/name" that a call to a forge gives.
	Project string
	// Merge is set for the merge of a pull request. It has no Branches, since only the server knows its base.
	Merge bool
	// Bypass is set for a merge that goes past the required reviews and checks.
	Bypass bool
}

// forgePushes turns the writes of a call that starts in dir into pushes.
func forgePushes(writes []forge.Write, dir string) (pushes []Push) {
	for _, write := range writes {
		push := Push{Certain: true, Project: write.Project, Merge: write.Merge, Bypass: write.Bypass}
		if shell.Known(write.Project) {
			push.Remote = write.Project
		}
		if shell.Known(dir) {
			push.Repo = repo.Find(dir)
			push.DefaultBranch = git.DefaultBranch(push.Repo, "origin")
		}

		if !write.Merge {
			push.Branches = []string{cmp.Or(write.Branch, push.DefaultBranch, shell.Unknown)}
		}
		if write.Forced {
			push.Forced = push.Branches
		}
		pushes = append(pushes, push)
	}
	return pushes
}

// branchSwitch is a change of branch that git may refuse.
type branchSwitch struct {
	*git.Switch
	earlierWrites []File // The line changes these files before the switch.
}

// outcome asks git whether it would allow the switch, given the files that the line has changed by then.
func (s branchSwitch) outcome() shell.Status {
	var written []string
	for _, file := range s.earlierWrites {
		written = append(written, file.reach.Names()[0])
	}
	return s.Outcome(written)
}

// withRefusedSwitches returns the pushes of the first walk, and those that follow if git refuses a change of branch, as
// in git switch topic; git push. Git is asked about a switch only if its failure would send a push somewhere new, which
// cannot happen after "&&".
func (a *analysis) withRefusedSwitches(first *walk) []Push {
	const maxSwitches = 100
	pushes := first.Pushes
	if len(pushes) == 0 {
		return nil
	}

	var refused []int
	current := first
	for i := 0; i < len(current.switches); i++ {
		if i == maxSwitches {
			return append(pushes, Push{Push: git.Push{Branches: []string{shell.Unknown}}})
		}

		other := a.walk(walkOptions{refused: append(slices.Clip(refused), i)})
		added := slices.DeleteFunc(other.Pushes, func(push Push) bool { return isCovered(push, pushes) })
		if len(added) == 0 {
			continue
		}

		outcome := current.switches[i].outcome()
		if outcome == shell.Succeeds {
			continue
		}
		for _, push := range added {
			push.Certain = push.Certain && outcome == shell.Fails
			pushes = append(pushes, push)
		}
		// The later switches have to be judged on the walk in which this one fails.
		if outcome == shell.Fails {
			refused = other.refused
			current = other
		}
	}
	return pushes
}

// isCovered reports whether every branch that a push lands on is also reached by one of the other pushes.
func isCovered(push Push, others []Push) bool {
	return !slices.ContainsFunc(push.Branches, func(branch string) bool {
		return !slices.ContainsFunc(others, func(other Push) bool {
			return other.Repo == push.Repo && slices.Contains(other.Branches, branch)
		})
	})
}
