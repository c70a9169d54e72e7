package session

import (
	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
)

// ValeuSandeco is the recipe that shows the user a message at each prompt. It is the smallest recipe, and a good model
// for a new one.
var ValeuSandeco = &engine.Recipe{
	Name:    "valeu-sandeco",
	Summary: "Proves that hooks run, by showing a message on every prompt",
	Job:     engine.Informs,
	Story:   "You send a prompt, and see `Valeu Sandeco`.",
	Details: "The model does not see it. It is the quickest way to check that hooks run at all.",
	Default: &valeuSandeco{Message: "Valeu Sandeco"},
	Example: &valeuSandeco{Message: "Bom trabalho"},
}

// valeuSandeco holds the options of [ValeuSandeco].
type valeuSandeco struct {
	Message string `help:"The text to show"`
}

func (*valeuSandeco) Hooks() []engine.Hook { return engine.On(hook.UserPromptSubmit, "") }

// Run shows the message, unless the client has sent the prompt by itself.
func (o *valeuSandeco) Run(pass *engine.Pass) (hook.Reply, error) {
	if !pass.FromUser() {
		return hook.Reply{}, nil
	}
	return hook.Reply{Message: o.Message}, nil
}

func (*valeuSandeco) LimitIn(hook.Client) string {
	return engine.MessageNotShown
}
