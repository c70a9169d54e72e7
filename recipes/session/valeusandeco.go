package session

import (
	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
)

// ValeuSandeco declares the recipe.
var ValeuSandeco = &engine.Recipe{
	Name:    "valeu-sandeco",
	Summary: "Shows you a message on every prompt",
	Job:     engine.Informs,
	Story:   "You send a prompt, and see `Valeu Sandeco`.",
	Details: "The model does not see it. It is the quickest way to check that hooks run at all.",
	Default: &valeuSandeco{Message: "Valeu Sandeco"},
	Example: &valeuSandeco{Message: "Bom trabalho"},
}

type valeuSandeco struct {
	Message string `help:"The text to show"`
}

func (*valeuSandeco) Hooks() []engine.Hook { return engine.On(hook.UserPromptSubmit, "") }

func (o *valeuSandeco) Run(pass *engine.Pass) (hook.Reply, error) {
	if !pass.FromUser() {
		return hook.Reply{}, nil
	}
	return hook.Reply{Message: o.Message}, nil
}

func (*valeuSandeco) LimitIn(hook.Client) string {
	return engine.MessageNotShown
}
