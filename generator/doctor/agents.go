package doctor

import (
	"strings"

	"sentinela/generator"
)

// otherClients reports on the hooks in Copilot and Codex, given the plan that makes the files match the manifest.
func (e *exam) otherClients(plan *generator.Plan, apply string) {
	report := func(code, severity, problem, fix string) {
		e.add(findingIn(e.Name(e.CodexHooks()), "", 0, code, severity, problem, fix))
	}

	for _, change := range plan.Changes {
		if change.Path == e.CodexHooks() {
			report("drift", Error,
				"these hooks differ from "+e.Name(e.Manifest)+", so Codex does not run what it lists", apply)
		}
	}
	if problem, fix, found := strings.Cut(e.Untrusted(), ". "); found {
		report("hooks-disabled", Warning, problem, fix)
	}
	for _, limit := range plan.Limits() {
		e.note(e.Name(e.Manifest), limit)
	}
}
