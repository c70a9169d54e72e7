package guards

import (
	"reflect"
	"slices"
	"strings"

	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/lock"
	"sentinela/internal/sys/alert"
	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/paths"
)

// Losses names the guards that a changed lock drops or alters, such as "lost push-guard".
func (*configGuard) Losses(_ *engine.Call, before, after []*engine.Check) (losses []string) {
	now := lists.Index(after, (*engine.Check).ID)
	for _, check := range before {
		later, kept := now[check.ID()]
		switch {
		case !check.IsGuard():
		case !kept:
			losses = append(losses, "lost "+check.ID())
		case !reflect.DeepEqual(later.Runner, check.Runner):
			losses = append(losses, "changed "+check.ID())
		}
	}
	return losses
}

// Hold refuses the change to a lock or a settings file at path. It notifies the user of what would have been lost, and
// of how to end the hold.
func (*configGuard) Hold(call *engine.Call, path string, losses []string) hook.Reply {
	advice := "This session keeps its old settings. If the change was yours, start a new session."
	if scope, managed := scopeWithLock(call.Project, path); managed {
		advice = "The earlier protection is kept. " + howToEndHold(scope)
	}

	name := paths.Display(call.Project, path)
	reply := engine.Deny("config-guard: %s %s. %s", name, strings.Join(losses, ", "), advice)
	reply.Terminal = alert.Raise(call.Project, reply.Reason, true)
	return reply
}

func howToEndHold(scope settings.Scope) string {
	return "To put back what the manifest has, and accept the rest, run: sentinela apply --scope " + string(scope)
}

// scopeWithLock returns the scope whose lock or settings file is at path, if sentinela manages that scope.
func scopeWithLock(project, path string) (settings.Scope, bool) {
	for _, scope := range settings.Scopes() {
		lockPath := lock.Path(scope, project)
		files := []string{paths.Physical(lockPath), paths.Physical(scope.Path(project))}
		if slices.Contains(files, paths.Physical(path)) && lock.MemoryOf(lockPath).LastGood() != "" {
			return scope, true
		}
	}
	return "", false
}
