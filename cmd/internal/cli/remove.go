package cli

import (
	"github.com/spf13/cobra"

	"sentinela/generator"
)

func (a *app) removeCommand() *cobra.Command {
	var chosen selection
	var all bool
	cmd := &cobra.Command{
		Use:   "remove",
		Short: "Take recipes, rules or sources out of the manifest and the settings",
		Example: `  sentinela remove --recipe notify
  sentinela remove --extends preset:audit
  sentinela remove --all --dry-run`,
		Args: refuseBareNames,
		RunE: func(*cobra.Command, []string) (err error) {
			namesSomething := len(chosen.names)+len(chosen.sources)+len(chosen.agents) > 0
			if all == namesSomething { // Exactly one of the two is needed.
				return usage("say what to remove: either --recipe NAME, --extends SOURCE, --agent NAME or --all")
			}
			request := generator.Request{Remove: chosen.names, RemoveAll: all}
			request.RemoveExtends, request.RemoveAgents, err = chosen.sourcesAndAgents(a.target, a.dir)
			if err != nil {
				return usageError{err}
			}
			return a.carryOut(requesting(request))
		},
	}
	recipeFlag(cmd, &chosen.names, "remove the recipe or rule `NAME`")
	chosen.sourceFlags(cmd, "stop building on `SOURCE`", "stop setting up the agent `NAME`")
	cmd.Flags().BoolVar(&all, "all", false, "remove all that sentinela added")
	a.writingFlags(cmd)
	return cmd
}
