package guards

import (
	"reflect"
	"strings"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/sys/alert"
	"sentinela/internal/sys/paths"
)

// Losses names the guards that a changed lock drops or alters, such as "lost push-guard". It finds none at the start of
// a session: a new session takes any lock, as the client takes any settings.
func (*configGuard) Losses(call *engine.Call, before, after []*engine.Check) (losses []string) {
	if call.Event == hook.SessionStart && (call.Source == "startup" || call.Source == "resume") {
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

// Hold refuses the change to a lock or a settings file at path, and notifies the user of what would have been lost.
func (*configGuard) Hold(call *engine.Call, path string, losses []string) hook.Reply {
	reply := engine.Deny("config-guard: %s %s. This session keeps its old settings; the next one will not. "+
		"Run sentinela doctor, or restart Claude Code if the change was yours.",
		paths.Display(call.Project, path), strings.Join(losses, ", "))
	reply.Terminal = alert.Raise(call.Project, reply.Reason, true)
	return reply
}
