package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"sentinela/generator"
	"sentinela/internal/client/gitbash"
	"sentinela/recipes"
)

const runApply = "run: sentinela apply"

// ownHooks checks sentinela's entries against the manifest and against the companions.
func (e *exam) ownHooks(state *generator.State) {
	e.drift(state)
	e.unknownSkips(state)
	if len(state.Entries) == 0 || !e.companions(state) {
		return
	}

	checked := map[string]bool{} // the uses
	probedRule := map[int]bool{} // the handlers
	for i, entry := range state.Entries {
		if problem := entry.Disarmed(); problem != "" && (i == 0 || state.Entries[i-1].Start != entry.Start) {
			e.report("hooks-disabled", Error, entry.Start, problem, "delete that key")
		}

		// A command that is not to the letter ours is not run: it may hold anything.
		h, genuine := entry.Hook()
		if !genuine {
			continue
		}

		// One rule stands for all that share its handler, of which there may be hundreds.
		if !entry.Use.IsRule() || !probedRule[entry.Start] {
			if err := e.probe(entry, h); err != nil {
				problem := fmt.Sprintf("%s does not work on %s: %v", entry.Use.Name, h.Event, err)
				e.report("not-installed", Error, entry.Start, problem, runApply)
			}
		}
		probedRule[entry.Start] = probedRule[entry.Start] || entry.Use.IsRule()

		if !checked[entry.Use.ID()] {
			checked[entry.Use.ID()] = true
			e.ownUse(entry, h)
		}
	}
}

// companions reports whether the entries have anything to start.
func (e *exam) companions(state *generator.State) bool {
	first := state.Entries[0]
	if !state.Installed() {
		e.report("not-installed", Error, first.Start, "the companions in ~/.sentinela/bin are absent or do not start: "+
			"observers do nothing, and guards refuse every call that mentions what they guard", runApply)
		return false
	}

	if installed, age := generator.Companions(); age < 0 {
		problem := fmt.Sprintf("the companions are older (%s) than this sentinela (%s), so the hooks lack what is new",
			installed, generator.Version())
		e.report("not-installed", Warning, first.Start, problem, runApply)
	}

	uses, _ := state.Uses()
	e.missing(first, generator.MissingShell(uses))
	return true
}

func (e *exam) ownUse(entry generator.Entry, h recipes.Hook) {
	if h.Guard && entry.Use.Skipped(e.getenv(skipVariable)) {
		problem := entry.Use.Name + " is in " + skipVariable + ", so it guards nothing for you"
		e.report("hooks-disabled", Warning, entry.Start, problem, "take it out of that variable")
	}
	if e.Scope != generator.User {
		e.missing(entry, entry.Use.Missing(e.Project))
	}
}

// missing reports a problem that is given with its fix, as two sentences.
func (e *exam) missing(entry generator.Entry, sentences string) {
	if sentences != "" {
		problem, fix, _ := strings.Cut(sentences, ". ")
		e.report("not-installed", Warning, entry.Start, problem, fix)
	}
}

func (e *exam) drift(state *generator.State) {
	apply := "see it with sentinela diff, then run: sentinela apply --scope " + string(e.Scope)
	lockReported := e.driftIn(state.LockError, apply)
	if _, err := state.Uses(); e.driftIn(err, "fix the manifest; until then the settings cannot follow it") {
		return
	}

	plan, err := state.Plan(generator.Request{})
	if errors.Is(err, generator.ErrUnfinished) {
		e.report("drift", Error, 0, generator.ErrUnfinished.Error(), runApply+" --scope "+string(e.Scope))
	}
	if fault, placed := errors.AsType[*generator.FileError](err); placed && fault.Path == e.CodexHooks() {
		e.driftIn(err, "until then, Codex runs none of its hooks")
	}
	if err != nil {
		return // for a fault in the settings, which has its own finding
	}
	e.otherClients(plan, apply)

	at := max(e.root.Member("hooks").Start, 0)
	manifest := e.Name(e.Manifest)
	for _, change := range plan.Changes {
		switch {
		case change.Path == e.Settings:
			e.report("drift", Error, at, "these settings differ from "+manifest+", so Claude Code does not run what it lists", apply)
		case change.Path == e.Manifest && change.Before == nil:
			e.report("drift", Warning, at, manifest+" is missing; the hooks still run, and apply rebuilds it from them", apply)
		case change.Path != e.Lock || lockReported:
		case change.Before == nil && len(state.Entries) == 0:
			e.report("drift", Error, at, e.Name(e.Lock)+" is missing, so nothing records what apply has set", apply)
		case change.Before == nil:
			e.report("drift", Error, at, e.Name(e.Lock)+" is missing, so a machine without a copy of it runs no hook", apply)
		default:
			e.report("drift", Error, at, e.Name(e.Lock)+" differs from "+manifest+", so the hooks do not do what that lists", apply)
		}
	}
}

// driftIn reports an error that has a place in the manifest or the lock, and whether it was one.
func (e *exam) driftIn(err error, fix string) bool {
	fault, placed := errors.AsType[*generator.FileError](err)
	if placed {
		e.findings = append(e.findings, Finding{
			Code:     "drift",
			Severity: Error,
			File:     fault.Name,
			Line:     fault.Line,
			Column:   fault.Column,
			Message:  fault.Err.Error() + "\n" + fix,
		})
	}
	return placed
}

// probe starts an entry's command line as the client would, with an input that has no side effects.
func (e *exam) probe(entry generator.Entry, h recipes.Hook) error {
	payload, check := entry.Use.Probe(h, e.Project)
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()

	var stderr strings.Builder
	cmd := inClientShell(ctx, entry.Command())
	cmd.Dir = e.Project
	cmd.Env = append(os.Environ(), "CLAUDE_PROJECT_DIR="+e.Project, skipVariable+"=", recipes.OffVariable+"=")
	cmd.Stdin = strings.NewReader(payload)
	cmd.Stderr = &stderr
	cmd.WaitDelay = time.Second

	out, err := cmd.Output()
	if err != nil || len(out) == 0 {
		return errors.New(strings.TrimSuffix("it gave no answer: "+strings.TrimSpace(stderr.String()), ": "))
	}
	return check(string(out))
}

func inClientShell(ctx context.Context, line string) *exec.Cmd {
	if runtime.GOOS != "windows" {
		return exec.CommandContext(ctx, "/bin/sh", "-c", line)
	}
	if bash := gitbash.Find(); bash != "" {
		return exec.CommandContext(ctx, bash, "-c", line)
	}
	return exec.CommandContext(ctx, "powershell", "-NoProfile", "-NonInteractive", "-Command", line)
}
