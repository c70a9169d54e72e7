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
	"sentinela/internal/worktree"
)

// baselineJob is one run of a gate's commands, before the agent has changed anything.
type baselineJob struct {
	Session  string
	Name     string // tells it from the session's other baselines
	Root     string
	Commands []string
	Timeout  time.Duration
}

// The stages of a job. While it runs, it also holds its lock.
const (
	starting = "starting"
	started  = "started"
)

func (j baselineJob) stage() store.Note  { return store.SessionNote(j.Session, "stage of "+j.Name) }
func (j baselineJob) result() store.Note { return store.SessionNote(j.Session, j.Name) }

func (j baselineJob) lock() (unlock func(), err error) {
	return store.Lock(j.Session+j.Name, false, j.Timeout)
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
	if !o.Baseline || job.stage().Get() != "" {
		return nil
	}
	if err := job.stage().Set(starting); err != nil {
		return err
	}

	job.Commands = slices.DeleteFunc(slices.Clone(o.commands(job.Root)), takesFiles)
	data, _ := json.Marshal(job)
	if !pass.StartInBackground(string(data)) {
		_ = job.stage().Set(started) // so that nothing waits for it
		return errors.New("it cannot start the baseline's process, so every failure will be charged")
	}
	return nil
}

// awaitBaseline returns the result, once there is one. Two runs of a suite in one folder would disturb each other.
func (o *stopGate) awaitBaseline(pass *engine.Pass) knownFailures {
	if !o.Baseline {
		return knownFailures{}
	}

	job := o.baselineJob(pass)
	proc.WaitFor(pass.Context, 3*time.Second, func() bool { return job.stage().Get() != starting })
	if unlock, err := job.lock(); err == nil {
		unlock()
	}
	return readKnown(job.result())
}

// takeBaseline does a job that startBaseline has encoded, in a process of its own.
func takeBaseline(encoded string) {
	var job baselineJob
	if json.Unmarshal([]byte(encoded), &job) != nil {
		return
	}

	unlock, err := job.lock()
	if err == nil {
		defer unlock()
	}
	_ = job.stage().Set(started) // nobody hears this process; without a result, the gate works as without a baseline
	_ = job.take().write(job.result())
}

func (j baselineJob) take() knownFailures {
	known := knownFailures{}
	start := worktree.Take(j.Root)
	bound := within(context.Background(), j.Timeout)

	for _, line := range j.Commands {
		result := bound.runLine(line, j.Root)
		if result.TimedOut {
			break
		}
		if toolchain.CouldNotStart(result) {
			continue
		}

		// The agent may have begun meanwhile, and what it broke must not pass for old.
		if edited := worktree.Take(j.Root).Since(start).Edited; result.Failed() && edited != nil {
			result.Output = withoutMentions(result.Output, j.Root, edited)
			if !namesAFile(result.Output, j.Root) {
				continue
			}
		}
		known[line] = failureOf(result)
	}
	return known
}

func withoutMentions(output, root string, files []string) string {
	return strings.Join(slices.DeleteFunc(outputLines(output), func(line string) bool {
		return namesAny(line, root, files)
	}), "\n")
}

func namesAFile(output, root string) bool {
	words := strings.FieldsFunc(output, func(r rune) bool { return strings.ContainsRune(" \t\n:(),'\"", r) })
	return slices.ContainsFunc(words, func(word string) bool { return paths.IsFile(paths.Join(root, word)) })
}
