package doctor

import (
	"errors"
	"fmt"
	"strings"

	"sentinela/generator"
	"sentinela/generator/install"
	"sentinela/generator/transaction"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/sys/version"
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
		if !entry.Instance.IsRule() || !probedRule[entry.Start] {
			if err := e.probe(entry, h); err != nil {
				problem := fmt.Sprintf("%s does not work on %s: %v", entry.Instance.Name, h.Event, err)
				e.report("not-installed", Error, entry.Start, problem, runApply)
			}
		}
		probedRule[entry.Start] = probedRule[entry.Start] || entry.Instance.IsRule()

		if !checked[entry.Instance.ID()] {
			checked[entry.Instance.ID()] = true
			e.ownInstance(entry, h)
		}
	}
}

// companions reports whether the entries have anything to start.
func (e *exam) companions(state *generator.State) bool {
	first := state.Entries[0]
	if !state.Installed() {
		e.report("not-installed", Error, first.Start, "the hook program in ~/.sentinela/bin is absent or does not start: "+
			"the hooks are off, and guards refuse every call that mentions what they guard", runApply)
		return false
	}

	if installed := install.InstalledVersion(); installed != "" && version.Compare(installed, version.Current) < 0 {
		problem := fmt.Sprintf("the installed hook program is older (%s) than this sentinela (%s), so the hooks lack what is new",
			installed, version.Current)
		e.report("not-installed", Warning, first.Start, problem, runApply)
	}

	instances, _ := state.Instances()
	e.missing(first, generator.MissingShell(instances))
	return true
}

func (e *exam) ownInstance(entry generator.Entry, h engine.Hook) {
	if h.Guard && recipes.Catalogue.Skips(e.getenv(skipVariable), entry.Instance.ID()) {
		problem := entry.Instance.Name + " is in " + skipVariable + ", so it guards nothing for you"
		e.report("hooks-disabled", Warning, entry.Start, problem, "take it out of that variable")
	}
	if e.Scope != settings.User {
		e.missing(entry, entry.Instance.Missing(e.Project))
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
	if _, err := state.Instances(); e.driftIn(err, "fix the manifest; until then the settings cannot follow it") {
		return
	}

	plan, err := state.Plan(generator.Request{})
	if errors.Is(err, transaction.ErrUnfinished) {
		e.report("drift", Error, 0, transaction.ErrUnfinished.Error(), runApply+" --scope "+string(e.Scope))
	}
	if fault, placed := errors.AsType[*generator.FileError](err); placed && fault.Path == e.CodexHooks() {
		e.driftIn(err, "until then, Codex runs none of its hooks")
	}
	if err != nil {
		return // for a fault in the settings, which has its own finding
	}
	if state.NeedsMigration() {
		e.report("drift", Warning, state.Entries[0].Start, "these entries are in an earlier format, "+
			"so they run only where that release was installed, and get nothing that is new", apply)
		return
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
