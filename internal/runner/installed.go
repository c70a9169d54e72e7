package runner

import (
	"cmp"
	"slices"

	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/entry"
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

func lockedChecks(catalogue engine.Catalogue, project string) (checks []*engine.Check) {
	for _, scope := range settings.Scopes() {
		l := loader{catalogue: catalogue, command: entry.Command{Scope: scope}}
		f := l.find(project)
		checks = append(checks, l.trusted(cmp.Or(f.lastGood, f.text)).checks...)
	}
	return checks
}
