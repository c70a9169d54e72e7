package runner

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/entry"
	"sentinela/internal/lock"
)

// skippedGuards names the guards, of any scope, that a value of [engine.SkipVariable] would turn off.
func skippedGuards(catalogue engine.Catalogue, project, list string) (ids []string) {
	for _, check := range lockedChecks(catalogue, project) {
		if check.IsGuard() && catalogue.Skips(list, check.ID()) && !slices.Contains(ids, check.ID()) {
			ids = append(ids, check.ID())
		}
	}
	return ids
}

// lockedChecks returns the checks that are in force in the project, local and user scopes.
func lockedChecks(catalogue engine.Catalogue, project string) (checks []*engine.Check) {
	for _, scope := range settings.Scopes() {
		l := loader{catalogue: catalogue, command: entry.Command{Scope: scope}}
		state := l.find(project)
		checks = append(checks, l.parseTrusted(cmp.Or(state.lastGood, state.text)).checks...)
	}
	return checks
}

// withoutSkipped leaves out the checks that this user has turned off. An administrator's cannot be turned off, and
// neither can those that a layer requires.
func (s *server) withoutSkipped(loaded setup) []*engine.Check {
	list := os.Getenv(engine.SkipVariable)
	if s.scope == settings.Project {
		list += "," + os.Getenv(engine.OffVariable)
	}
	if strings.Trim(list, ",") == "" || lock.IsManaged(s.scope) {
		return loaded.checks
	}
	return slices.DeleteFunc(loaded.checks, func(check *engine.Check) bool {
		return s.catalogue.Skips(list, check.ID()) && !slices.Contains(loaded.required, check)
	})
}
