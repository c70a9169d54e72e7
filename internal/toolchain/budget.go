package toolchain

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"time"

	"sentinela/internal/sys/proc"
)

// MaxArguments is the most files given to one run of a program. It keeps a command line within every system's limit.
const MaxArguments = 200

// Budget is the time that all the programs of one check share.
type Budget struct {
	// Timeout is the whole of the time.
	Timeout time.Duration

	ctx      context.Context
	deadline time.Time
}

// NewBudget returns a budget that starts now.
func NewBudget(ctx context.Context, timeout time.Duration) Budget {
	return Budget{Timeout: timeout, ctx: ctx, deadline: time.Now().Add(timeout)}
}

// Run runs a command in the time that is left, and is a [Runner]. A program that cannot start, for example
// because its interpreter is gone, gets the exit status that a shell would give it.
func (b Budget) Run(command proc.Command) proc.Result {
	command.Context = b.ctx
	command.Timeout = time.Until(b.deadline)

	result, err := command.Run()
	if err != nil {
		return NotStarted(err)
	}
	return result
}

// Spent reports whether the time is up or the check was cancelled.
func (b Budget) Spent() bool { return b.ctx.Err() != nil || time.Now().After(b.deadline) }

// RunLine runs a user's command line at root.
func (b Budget) RunLine(line, root string) proc.Result { return b.Run(Script(b.ctx, line, root, 0)) }

// RunOnFiles runs a command line with the files in place of [FilesPlaceholder], in several runs if there are many. With
// no files, nothing runs.
func (b Budget) RunOnFiles(line, root string, files []string) proc.Result {
	return runEach(slices.Chunk(files, MaxArguments), func(some []string) proc.Result {
		return b.Run(Script(b.ctx, line, root, 0, some...))
	})
}

// runEach joins the results of a run for each item. It fails if one of them fails, and ends at a timeout.
func runEach[T any](items iter.Seq[T], run func(T) proc.Result) (all proc.Result) {
	for item := range items {
		result := run(item)
		if result.TimedOut {
			return result
		}

		all.Output += result.Output
		all.Code = cmp.Or(result.Code, all.Code)
	}
	return all
}
