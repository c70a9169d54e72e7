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
	for _, scope := range settings.Scopes() {
		l := loader{catalogue: catalogue, command: entry.Command{Scope: scope}}
		state := l.find(project)
		for _, check := range l.parseTrusted(cmp.Or(state.lastGood, state.text)).checks {
			if check.IsGuard() && catalogue.Skips(list, check.ID()) && !slices.Contains(ids, check.ID()) {
				ids = append(ids, check.ID())
			}
		}
	}
	return ids
}

// withoutSkipped leaves out the checks that this user has turned off. An administrator's cannot be turned off, and
// neither can those that a layer requires.
func (l loader) withoutSkipped(loaded setup) []*engine.Check {
	list := os.Getenv(engine.SkipVariable)
	if l.command.Scope == settings.Project {
		list += "," + os.Getenv(engine.OffVariable)
	}
	if strings.Trim(list, ",") == "" || lock.IsManaged(l.command.Scope) {
		return loaded.checks
	}
	return slices.DeleteFunc(loaded.checks, func(check *engine.Check) bool {
		return l.catalogue.Skips(list, check.ID()) && !slices.Contains(loaded.required, check)
	})
}
