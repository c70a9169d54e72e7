package cli

import (
	"github.com/spf13/cobra"

	"sentinela/generator"
)

func (a *app) removeCommand() *cobra.Command {
	var request generator.Request
	var sources, agents []string
	var dryRun bool

	plan := func(target generator.Target) (_ *generator.Plan, err error) {
		request.RemoveExtends, err = sourcesFrom(target, a.dir, sources)
		if err != nil {
			return nil, usageError{err}
		}

		request.RemoveAgents, err = generator.ParseAgents(agents)
		if err != nil {
			return nil, usageError{err}
		}
		return generator.Make(target, request)
	}

	cmd := &cobra.Command{
		Use:   "remove",
		Short: "Take recipes, rules or sources out of the manifest and the settings",
		Example: `  sentinela remove --recipe notify
  sentinela remove --extends preset:audit
  sentinela remove --all --dry-run`,
		Args: refuseBareNames,
		RunE: func(*cobra.Command, []string) error {
			namesSomething := len(request.Remove)+len(sources)+len(agents) > 0
			if request.RemoveAll == namesSomething { // Exactly one of the two is needed.
				return usage("say what to remove: either --recipe NAME, --extends SOURCE, --agent NAME or --all")
			}
			_, err := a.carryOut(plan, dryRun)
			return err
		},
	}
	cmd.Flags().StringSliceVar(&request.Remove, "recipe", nil,
		"remove the recipe or rule `NAME`; repeat it, or use commas")
	cmd.Flags().StringArrayVar(&sources, "extends", nil, "stop building on `SOURCE`")
	agentFlag(cmd, &agents, "stop setting up the agent `NAME`")
	cmd.Flags().BoolVar(&request.RemoveAll, "all", false, "remove all that sentinela added")
	_ = cmd.RegisterFlagCompletionFunc("recipe", completeRecipes)
	_ = cmd.RegisterFlagCompletionFunc("extends", completeSources)
	a.writingFlags(cmd, &dryRun)
	return cmd
}
