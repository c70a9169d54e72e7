package runner

import (
	"cmp"
	"slices"

	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/entry"
	"sentinela/internal/lock"
	"sentinela/internal/sys/shellwords"
	"sentinela/internal/sys/text"
	"sentinela/recipes/guards"
)

// skippedGuards names the guards, of any scope and format, that a value of [engine.SkipVariable] would turn off.
func skippedGuards(catalogue engine.Catalogue, project, list string) (ids []string) {
	names := engine.SkipNames(list)
	for _, check := range append(lockedChecks(catalogue, project), format1Checks(catalogue, project)...) {
		if isGuard(check) && catalogue.Skips(names, check) && !slices.Contains(ids, check.ID()) {
			ids = append(ids, check.ID())
		}
	}
	return ids
}

func isGuard(check *engine.Check) bool {
	return slices.ContainsFunc(check.Hooks(), func(h engine.Hook) bool { return h.Guard })
}

func lockedChecks(catalogue engine.Catalogue, project string) (checks []*engine.Check) {
	for _, scope := range []lock.Scope{lock.Project, lock.Local, lock.User} {
		l := loader{catalogue: catalogue, command: entry.Command{Scope: scope}}
		f := l.find(project)
		checks = append(checks, l.trusted(cmp.Or(f.lastGood, f.text)).checks...)
	}
	return checks
}

func format1Checks(catalogue engine.Catalogue, project string) (checks []*engine.Check) {
	for _, path := range guards.SettingsFiles(project) {
		root, _ := settings.Parse(text.ReadFile(path))
		for _, handler := range settings.Handlers(root.Member("hooks")) {
			command, ours := entry.Parse(handler.Command())
			if !ours || command.Kind != entry.Companion {
				continue
			}

			if recipe := catalogue.Find(command.Names[0]); recipe != nil {
				args, _ := shellwords.Split(command.Flags)
				check, _ := checkOfFlags(recipe, args)
				checks = append(checks, check)
			}
		}
	}
	return checks
}
