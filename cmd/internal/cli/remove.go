package cli

import (
	"github.com/spf13/cobra"

	"sentinela/generator"
)

func (a *app) removeCommand() *cobra.Command {
	var chosen selection
	var request generator.Request
	cmd := &cobra.Command{
		Use:   "remove",
		Short: "Take recipes, rules or sources out of the manifest and the settings",
		Example: `  sentinela remove --recipe notify
  sentinela remove --extends preset:audit
  sentinela remove --all --dry-run`,
		Args: refuseBareNames,
		RunE: func(*cobra.Command, []string) error {
			namesSomething := len(request.Remove)+len(chosen.sources)+len(chosen.agents) > 0
			if request.RemoveAll == namesSomething { // Exactly one of the two is needed.
				return usage("say what to remove: either --recipe NAME, --extends SOURCE, --agent NAME or --all")
			}
			named, err := a.requestOf(chosen)
			if err != nil {
				return usageError{err}
			}
			request.RemoveExtends, request.RemoveAgents = named.Extends, named.Agents
			return a.carryOut(requesting(request))
		},
	}
	recipeFlag(cmd, &request.Remove, "remove the recipe or rule `NAME`")
	chosen.sourceFlags(cmd, "stop building on `SOURCE`", "stop setting up the agent `NAME`")
	cmd.Flags().BoolVar(&request.RemoveAll, "all", false, "remove all that sentinela added")
	a.writingFlags(cmd)
	return cmd
}
