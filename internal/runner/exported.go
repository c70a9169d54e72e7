package runner

import (
	"encoding/json"
	"os"
	"slices"
	"strings"

	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/lock"
	"sentinela/internal/sys/store"
)

// An export often holds the very checks that the project has, and the client runs both entries at once. So the export
// notes what it runs, and the other scopes leave those checks to it. They go by that note and not by the settings,
// since only a hook that has run is known to be loaded.

// withoutExported returns the checks that this scope is to run itself.
func withoutExported(call *engine.Call, scope settings.Scope, checks []*engine.Check) []*engine.Check {
	if call.Probe || call.Session == "" {
		return checks
	}

	// A session may be resumed without the export, by another process of the client.
	note := store.SessionNote(call.Session, "checks of the exports in "+os.Getenv("CLAUDE_PID"))
	noted := note.Get()

	if lock.IsExported(scope) {
		all := noted
		for _, check := range checks {
			if runsOnce(check) && !strings.Contains(all, identity(check)) {
				all += identity(check)
			}
		}
		if all != noted {
			_ = note.Set(all) // at worst the checks run twice
		}
		return checks
	}

	return slices.DeleteFunc(checks, func(check *engine.Check) bool {
		return noted != "" && runsOnce(check) && strings.Contains(noted, identity(check))
	})
}

// runsOnce reports whether a check does more than judge, so that a second run would be felt.
func runsOnce(check *engine.Check) bool {
	if check.Recipe.Job == engine.Guards {
		return false
	}
	return slices.ContainsFunc(check.Hooks(), func(h engine.Hook) bool { return h.Stage > engine.Judge }) ||
		!check.IsRule() && !check.IsGuard()
}

// identity is a line that is the same for checks of one name with the same options.
func identity(check *engine.Check) string {
	options, _ := json.Marshal(check.Runner) // they were read from JSON
	return store.Key(check.ID()+string(options)) + "\n"
}
