package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"sentinela/generator"
	"sentinela/recipes"
)

// ownHooks checks sentinela's entries against the manifest and against the companions.
func (e *exam) ownHooks(state *generator.State) {
	e.drift(state)
	if len(state.Entries) == 0 {
		return
	}
	first := state.Entries[0].Start
	switch installed, age := generator.Companions(); {
	case installed == "":
		e.report("not-installed", Error, first, "the companions in ~/.sentinela/bin are absent or do not start: observers do nothing, "+
			"and guards refuse every call that mentions what they guard", "run: sentinela apply")
		return
	case age < 0:
		e.report("not-installed", Warning, first,
			fmt.Sprintf("the companions are older (%s) than this sentinela (%s), so the hooks lack what is new", installed, generator.Version()),
			"run: sentinela apply")
	}
	var seen []string
	for _, entry := range state.Entries {
		if problem := entry.Disarmed(); problem != "" {
			e.report("hooks-disabled", Error, entry.Start, problem, "delete that key")
		}
		// A command that is not to the letter ours is not run: it may hold anything.
		h, genuine := entry.Hook()
		if !genuine {
			continue
		}
		if err := e.probe(entry, h); err != nil {
			e.report("not-installed", Error, entry.Start, fmt.Sprintf("%s does not work on %s: %v", entry.Use.Name, h.Event, err),
				"run: sentinela apply")
		}
		if slices.Contains(seen, entry.Use.ID()) {
			continue
		}
		seen = append(seen, entry.Use.ID())
		if h.Guard && entry.Use.Skipped(e.getenv("SENTINELA_SKIP")) {
			e.report("hooks-disabled", Warning, entry.Start, entry.Use.Name+" is in SENTINELA_SKIP, so it guards nothing for you",
				"take it out of that variable")
		}
		if problem := entry.Use.Missing(e.Project); problem != "" && e.Scope != generator.User {
			what, mend, _ := strings.Cut(problem, ". ")
			e.report("not-installed", Warning, entry.Start, what, mend)
		}
	}
}

func (e *exam) drift(state *generator.State) {
	_, err := state.Uses()
	if fault, placed := errors.AsType[*generator.FileError](err); placed {
		e.findings = append(e.findings, Finding{Code: "drift", Severity: Error, File: fault.Name, Line: fault.Line, Column: fault.Column,
			Message: fault.Err.Error() + "\nmend the manifest; until then the settings cannot follow it"})
		return
	}
	plan, err := state.Plan(generator.Request{})
	if err != nil {
		return // for a fault in the settings, which has its own finding
	}
	at, apply := max(e.root.Member("hooks").Start, 0), "see it with sentinela diff, then run: sentinela apply --scope "+string(e.Scope)
	for _, change := range plan.Changes {
		switch {
		case change.Path == e.Settings:
			e.report("drift", Error, at, "these settings differ from "+e.Name(e.Manifest)+", so Claude Code does not run what it lists", apply)
		case change.Path == e.Manifest && change.Before == nil:
			e.report("drift", Warning, at, e.Name(e.Manifest)+" is missing; the hooks still run, and apply rebuilds it from them", apply)
		}
	}
}

// probe starts an entry's command line as the client would, with an input that has no side effects.
func (e *exam) probe(entry generator.Entry, h recipes.Hook) error {
	payload, check := entry.Use.Probe(h, e.Project)
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	shell := "/bin/sh"
	if _, err := os.Stat(shell); err != nil {
		shell = "sh"
	}
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, shell, "-c", entry.Command())
	cmd.Dir, cmd.Stdin, cmd.Stderr, cmd.WaitDelay = e.Project, strings.NewReader(payload), &stderr, time.Second
	cmd.Env = append(os.Environ(), "CLAUDE_PROJECT_DIR="+e.Project, "SENTINELA_SKIP=")
	out, err := cmd.Output()
	if err != nil || len(out) == 0 {
		return errors.New(strings.TrimSuffix("it gave no answer: "+strings.TrimSpace(stderr.String()), ": "))
	}
	return check(string(out))
}
