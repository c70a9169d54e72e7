package guards

import (
	"reflect"
	"slices"

	"sentinela/internal/engine"
)

// Losses names the guards that a changed lock drops or alters, if config-guard was on before the change.
// It is then for the hook to go on with the earlier lock, as the client does with held settings.
func Losses(call *engine.Call, before, after []*engine.Check) (losses []string) {
	configGuard := slices.IndexFunc(before, func(check *engine.Check) bool { return check.Recipe == ConfigGuard })
	if configGuard < 0 || before[configGuard].Watches() || startsSession(call) {
		return nil
	}

	now := map[string]engine.Runner{}
	for _, check := range after {
		now[check.ID()] = check.Runner
	}
	for _, check := range before {
		options, kept := now[check.ID()]
		switch {
		case !slices.ContainsFunc(check.Hooks(), func(h engine.Hook) bool { return h.Guard }):
		case !kept:
			losses = append(losses, "lost "+check.ID())
		case !reflect.DeepEqual(options, check.Runner):
			losses = append(losses, "changed "+check.ID())
		}
	}
	return losses
}

func startsSession(call *engine.Call) bool {
	return call.Event == "SessionStart" && (call.Source == "startup" || call.Source == "resume")
}

// HeldLock notifies the user that the session keeps the earlier lock, and returns that as config-guard's result.
func HeldLock(call *engine.Call, path string, losses []string) *engine.Result {
	return &engine.Result{Check: ConfigGuard.New(configGuardName, engine.Format2), Reply: held(call, path, losses)}
}
