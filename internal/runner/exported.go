package runner

import (
	"encoding/json"
	"os"
	"slices"

	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/lock"
	"sentinela/internal/sys/store"
)

// An export (a plugin or a managed drop-in) often holds the same checks as the project, and the client runs both
// entries. To keep a formatter or a notification from running twice, the export records its checks in the session's
// state, and the other scopes leave those checks out. They rely on that record and not on the settings, because only a
// hook that has run is known to be loaded.

// withoutExported returns the checks that this scope must run itself. For an export, that is all of them, and it
// records them.
func withoutExported(call *engine.Call, scope settings.Scope, checks []*engine.Check) []*engine.Check {
	if call.Probe || call.Session == "" {
		return checks
	}

	// The name includes the client's process, because another process may resume the session without the export.
	record := store.SessionValue[[]string](call.Session, "checks of the exports in "+os.Getenv("CLAUDE_PID"))
	exported := record.Get()

	isRecorded := func(check *engine.Check) bool {
		return len(exported) > 0 && mustRunOnce(check) && slices.Contains(exported, fingerprintOf(check))
	}
	if !lock.IsExported(scope) {
		return slices.DeleteFunc(checks, isRecorded)
	}

	for _, check := range checks {
		if mustRunOnce(check) && !isRecorded(check) {
			exported = append(exported, fingerprintOf(check))
			_ = record.Set(exported) // At worst, the check runs twice.
		}
	}
	return checks
}

// mustRunOnce reports whether a check does more than judge, so that the user would notice a second run.
func mustRunOnce(check *engine.Check) bool {
	if check.Recipe.Job == engine.Guards {
		return false
	}
	isSlow := slices.ContainsFunc(check.Hooks(), func(h engine.Hook) bool { return h.Stage > engine.Judge })
	return isSlow || !check.IsRule() && !check.IsGuard()
}

// fingerprintOf returns a hash that is equal for checks with the same ID and the same options.
func fingerprintOf(check *engine.Check) string {
	options, _ := json.Marshal(check.Runner) // The options were read from JSON, so they encode.
	return store.Key(check.ID() + string(options))
}
