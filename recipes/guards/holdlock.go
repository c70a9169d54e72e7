package guards

import (
	"reflect"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
)

// Losses names the guards that a changed lock drops or alters. A new session takes any lock, as the client takes any
// settings.
func (*configGuard) Losses(call *engine.Call, before, after []*engine.Check) (losses []string) {
	if startsSession(call) {
		return nil
	}

	now := map[string]engine.Runner{}
	for _, check := range after {
		now[check.ID()] = check.Runner
	}
	for _, check := range before {
		options, kept := now[check.ID()]
		switch {
		case !check.IsGuard():
		case !kept:
			losses = append(losses, "lost "+check.ID())
		case !reflect.DeepEqual(options, check.Runner):
			losses = append(losses, "changed "+check.ID())
		}
	}
	return losses
}

func startsSession(call *engine.Call) bool {
	return call.Event == hook.SessionStart && (call.Source == "startup" || call.Source == "resume")
}

func (*configGuard) Hold(call *engine.Call, path string, losses []string) hook.Reply {
	return held(call, path, losses)
}
