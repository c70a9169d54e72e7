package checks

import (
	"context"
	"encoding/json"
	"errors"
	"os"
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

// baselineFlag starts the companion as the process that takes a baseline. The job follows, as JSON.
const baselineFlag = "--baseline"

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
		Name:    "the baseline of " + pass.Check.Scope + " " + pass.Project,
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

	job.Commands = slices.DeleteFunc(slices.Clone(o.commands(job.Root)), func(line string) bool {
		return takesFiles(line, pass.Check.Format)
	})
	data, _ := json.Marshal(job)
	if !(proc.Command{Args: []string{os.Args[0], baselineFlag, string(data)}}).Detach() {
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

// ServeBaseline does the job that a companion's arguments name, and reports whether they name one.
func ServeBaseline(args []string) bool {
	var job baselineJob
	if len(args) != 2 || args[0] != baselineFlag || json.Unmarshal([]byte(args[1]), &job) != nil {
		return false
	}

	unlock, err := job.lock()
	if err == nil {
		defer unlock()
	}
	_ = job.stage().Set(started) // nobody hears this process; without a result, the gate works as without a baseline
	_ = job.take().write(job.result())
	return true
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
