// Package loss works out which work a command line would destroy for good. Start with [Find].
//
// It plays the line on a model of the files and repositories, which reads the real ones only as far as a step needs.
// Whatever the model no longer holds at the end is compared, by content, with what it still does.
package loss

import (
	"context"
	"slices"

	"sentinela/internal/effects"
	"sentinela/internal/effects/shell"
)

// Scope is where a line runs, and for whom.
type Scope struct {
	Project string
	Dir     string // where the line starts
	Agent   Agent  // may be nil
}

// Agent is what is known of the conversation so far. It is asked only about a file that would otherwise be lost.
type Agent interface {
	// Made reports whether the agent created a file.
	Made(path string) bool
	// Backups lists files that the agent has written, in which that one's content may be.
	Backups(path string) []string
}

// Kind is a kind of work.
type Kind int

// The kinds of work.
const (
	Repository Kind = iota // the project's git folder
	Commits
	Stash
	Modified  // uncommitted changes to a tracked file
	Untracked // a file that git neither tracks nor ignores
	Outside   // a file outside any repository
)

// Loss is one piece of work that would be nowhere after the line.
type Loss struct {
	Kind Kind
	// Name is the path of a file or git folder, or the name of a branch, tag or stash.
	Name string
	// Count is how many commits go, for [Commits].
	Count int
}

// Report is what a line would lose.
type Report struct {
	Losses []Loss
	// More is set if the search stopped before it had found them all.
	More bool
	// Unsure is set if the line names its targets by something that only running it would tell.
	Unsure bool
	// Save is a command line that, run first from [Scope.Dir], keeps the work.
	Save string
	Gaps shell.Gaps
}

// Find returns what a call would lose. It starts git only if a step destroys something, and then only to read.
// An error says why it cannot tell, and comes only when it found no loss.
func Find(ctx context.Context, call *effects.Effects, scope Scope) (Report, error) {
	disk := newDisk(ctx, call, scope)
	if !mayDestroy(call, disk) {
		return Report{Gaps: call.Gaps}, nil
	}

	worlds, gaps := follow(call, disk)
	report := Report{Gaps: gaps}

	var lost []version
	for _, world := range worlds {
		if !disk.inTime() {
			break
		}

		found, more := judge(world)
		for _, v := range found {
			if !slices.Contains(report.Losses, v.loss) {
				report.Losses = append(report.Losses, v.loss)
				report.Unsure = report.Unsure || world.unsure
				lost = append(lost, v)
			}
		}
		report.More = report.More || more
	}

	if len(lost) == 0 {
		return report, disk.err
	}
	report.Save = saveCommand(disk, lost, report.More)
	return report, nil
}
