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

// baselineJob is one run of stop-gate's commands before the agent has changed anything. It runs in a background
// process, and its result tells old failures from those that the agent caused.
type baselineJob struct {
	Session  string
	Name     string // Name tells this job from the session's other baselines.
	Root     string
	Commands []string
	Timeout  time.Duration
}

// baselineState says how far a job has come.
type baselineState struct {
	Requested bool
	Starting  bool // The process is being started, and may not hold the lock yet.
	Result    knownFailures
}

func (j baselineJob) state() store.Value[baselineState] {
	return store.SessionValue[baselineState](j.Session, j.Name)
}

// lock takes the lock that the job's process holds while it runs.
func (j baselineJob) lock() (unlock func()) {
	unlock, _ = store.Lock(j.Session+j.Name, j.Timeout) // After that time the process is ending anyway.
	return unlock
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
	if !o.Baseline || job.state().Get().Requested {
		return nil
	}
	if err := job.state().Set(baselineState{Requested: true, Starting: true}); err != nil {
		return err
	}

	job.Commands = slices.DeleteFunc(slices.Clone(o.commands(job.Root)), toolchain.TakesFiles)
	data, _ := json.Marshal(job)
	if !pass.StartInBackground(string(data)) {
		_ = job.state().Set(baselineState{Requested: true}) // Otherwise the gate would wait for the process.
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
	proc.WaitFor(pass.Context, 3*time.Second, func() bool { return !job.state().Get().Starting })
	unlock := job.lock()
	unlock()
	return job.state().Get().Result
}

// takeBaseline is the background process. It runs the job that startBaseline has encoded, and stores the result.
func takeBaseline(encoded string) {
	var job baselineJob
	if json.Unmarshal([]byte(encoded), &job) != nil {
		return
	}

	defer job.lock()()
	// This process has nobody to report an error to. Without a result, the gate works as it does without a baseline.
	_ = job.state().Set(baselineState{Requested: true})
	_ = job.state().Set(baselineState{Requested: true, Result: job.run()})
}

// run runs the commands, and returns the results of those that can be trusted to predate the agent's work.
func (j baselineJob) run() knownFailures {
	known := knownFailures{}
	start := worktree.Take(j.Root)
	budget := toolchain.NewBudget(context.Background(), j.Timeout)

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
			isAboutEdits := func(line string) bool { return namesAnyFile(line, j.Root, edited) }
			result.Output = strings.Join(slices.DeleteFunc(outputLines(result.Output), isAboutEdits), "\n")
			if !namesExistingFile(result.Output, j.Root) {
				continue
			}
		}
		known[line] = failureOf(result)
	}
	return known
}

// namesExistingFile reports whether any word of output is the path of a file, taken from root.
func namesExistingFile(output, root string) bool {
	words := strings.FieldsFunc(output, func(r rune) bool { return strings.ContainsRune(" \t\n:(),'\"", r) })
	return slices.ContainsFunc(words, func(word string) bool { return paths.IsFile(paths.Join(root, word)) })
}

// knownFailures holds, by command line, the last result that is not the agent's to fix: the result in the baseline, a
// failure that stop-gate gave up on, or a pass.
type knownFailures map[string]failure

// regressions returns the runs that failed in a new way, and records the results of the other runs. A failure that has
// not changed is only told to the user.
func (g gate) regressions(known knownFailures, runs []gateRun) (found []gateRun) {
	for _, run := range runs {
		before := known[run.line]
		if run.Failed() {
			newLines, isNew := before.newIn(run.Result)
			if before.Code != 0 {
				run.newLines = newLines
			}
			if isNew {
				found = append(found, run)
				continue
			}
			message := "`" + run.line + "` fails as it did before this turn, so stop-gate lets it be."
			g.reply.Append(g.pass.TellOnce(message))
		}

		// Recording the result makes a fixed failure a regression if it comes back. A command with {files} may have
		// run on other files this time, so its result does not show that anything was fixed.
		if !toolchain.TakesFiles(run.line) {
			known[run.line] = failureOf(run.Result)
		}
	}
	return found
}
