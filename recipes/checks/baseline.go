package checks

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"sentinela/internal/engine"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/proc"
	"sentinela/internal/sys/store"
	"sentinela/internal/toolchain"
	"sentinela/internal/toolchain/script"
	"sentinela/internal/worktree"
)

// baselineJob is one run of stop-gate's commands before the agent has changed anything. It runs in a background
// process, and its result tells old failures from those that the agent caused.
type baselineJob struct {
	Session  string
	Name     string // Name tells this job from the session's other baselines.
	Root     string
	Commands []string
	Timeout  time.Duration
}

// baselineStage says how far a job has come. It covers the time before the job's process holds the lock.
type baselineStage int

const (
	notRequested baselineStage = iota
	starting                   // The process is being started, and may not hold the lock yet.
	started                    // The process has taken the lock, or could not be started.
)

func (j baselineJob) stage() store.Value[baselineStage] {
	return store.SessionValue[baselineStage](j.Session, "stage of "+j.Name)
}

func (j baselineJob) result() store.Value[knownFailures] {
	return store.SessionValue[knownFailures](j.Session, j.Name)
}

// lock takes the lock that the job's process holds while it runs.
func (j baselineJob) lock() (unlock func(), err error) {
	return store.Lock(j.Session+j.Name, j.Timeout)
}

func (o *stopGate) baselineJob(pass *engine.Pass) baselineJob {
	return baselineJob{
		Session: pass.Session,
		Name:    "the baseline of " + string(pass.Check.Scope) + " " + pass.Project,
		Root:    paths.Physical(pass.Root()),
		Timeout: engine.Seconds(o.Timeout),
	}
}

// startBaseline starts the job, once in a session. Nothing waits for it until the gate needs its result.
func (o *stopGate) startBaseline(pass *engine.Pass) error {
	job := o.baselineJob(pass)
	if !o.Baseline || job.stage().Get() != notRequested {
		return nil
	}
	if err := job.stage().Set(starting); err != nil {
		return err
	}

	job.Commands = slices.DeleteFunc(slices.Clone(o.commands(job.Root)), script.TakesFiles)
	data, _ := json.Marshal(job)
	if !pass.StartInBackground(string(data)) {
		_ = job.stage().Set(started) // Otherwise the gate would wait for the process.
		return errors.New("it cannot start the baseline's process, so every failure will count as new")
	}
	return nil
}

// awaitBaseline waits for the job to end and returns its result, which is empty if there is none. The gate must wait in
// any case, because two runs of a test suite in one folder would disturb each other.
func (o *stopGate) awaitBaseline(pass *engine.Pass) knownFailures {
	if !o.Baseline {
		return nil
	}

	job := o.baselineJob(pass)
	proc.WaitFor(pass.Context, 3*time.Second, func() bool { return job.stage().Get() != starting })
	if unlock, err := job.lock(); err == nil {
		unlock()
	}
	return job.result().Get()
}

// takeBaseline is the background process. It runs the job that startBaseline has encoded, and stores the result.
func takeBaseline(encoded string) {
	var job baselineJob
	if json.Unmarshal([]byte(encoded), &job) != nil {
		return
	}

	unlock, err := job.lock()
	if err == nil {
		defer unlock()
	}
	// This process has nobody to report an error to. Without a result, the gate works as it does without a baseline.
	_ = job.stage().Set(started)
	_ = job.result().Set(job.run())
}

// run runs the commands, and returns the results of those that can be trusted to predate the agent's work.
func (j baselineJob) run() knownFailures {
	known := knownFailures{}
	start := worktree.Take(j.Root)
	budget := script.NewBudget(context.Background(), j.Timeout)

	for _, line := range j.Commands {
		result := budget.RunLine(line, j.Root)
		if result.TimedOut {
			break
		}
		if toolchain.CouldNotStart(result) {
			continue
		}

		// The agent may have begun to edit meanwhile, and what it broke must not be recorded as an old failure. Only
		// the output about other files is kept.
		if edited := worktree.Take(j.Root).Since(start).Edited; result.Failed() && edited != nil {
			result.Output = dropLinesNaming(result.Output, j.Root, edited)
			if !namesExistingFile(result.Output, j.Root) {
				continue
			}
		}
		known[line] = failureOf(result)
	}
	return known
}

// dropLinesNaming removes the lines of output that name one of the files.
func dropLinesNaming(output, root string, files []string) string {
	return strings.Join(slices.DeleteFunc(outputLines(output), func(line string) bool {
		return namesAnyFile(line, root, files)
	}), "\n")
}

// namesExistingFile reports whether any word of output is the path of a file, taken from root.
func namesExistingFile(output, root string) bool {
	words := strings.FieldsFunc(output, func(r rune) bool { return strings.ContainsRune(" \t\n:(),'\"", r) })
	return slices.ContainsFunc(words, func(word string) bool { return paths.IsFile(paths.Join(root, word)) })
}
