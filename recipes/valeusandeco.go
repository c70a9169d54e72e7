package recipes

import "sentinela/recipes/hook"

var valeuSandeco = Recipe{
	Name:    "valeu-sandeco",
	Summary: "Shows you a message on every prompt",
	Details: "The model does not see it. It is the quickest way to check that hooks run at all.",
	Options: []Option{{Name: "message", Kind: Text, Default: []string{"Valeu Sandeco"}, Example: []string{"Bom trabalho"},
		Help: "The text to show"}},
	hooks: func(Use) []Hook { return on("UserPromptSubmit", "") },
	run: func(c *call) (hook.Reply, error) {
		if !c.FromUser() {
			return hook.Reply{}, nil
		}
		return hook.Reply{Message: c.text("message")}, nil
	},
}
