package session

import (
	"sentinela/recipes/hook"
	"sentinela/recipes/internal/alert"
	"sentinela/recipes/internal/engine"
)

// Notify declares the recipe.
var Notify = &engine.Recipe{
	Name:    "notify",
	Summary: "Notifies you when the agent finishes",
	Details: "The notification names the project. It goes through notify-send, osascript or PowerShell, which " +
		"nothing waits for; under SSH or with no desktop it goes through the terminal.",
	Default: &notify{Message: "Claude has finished", Sound: true},
	Example: &notify{Message: "Your turn"},
}

type notify struct {
	Message string `help:"The notification's text"`
	Sound   bool   `help:"Play a sound"`
}

func (*notify) Hooks(engine.Format) []engine.Hook {
	return []engine.Hook{{Event: "Stop", Stage: engine.Announce}}
}

func (o *notify) Run(pass *engine.Pass) (hook.Reply, error) {
	return hook.Reply{Terminal: alert.Raise(pass.Project, o.Message, o.Sound)}, nil
}
