package cli

import (
	"github.com/spf13/cobra"

	"sentinela/generator"
)

func (a *app) removeCommand() *cobra.Command {
	var request generator.Request
	var dry bool
	cmd := &cobra.Command{
		Use:   "remove",
		Short: "Take recipes or rules out of the manifest and the settings",
		Example: `  sentinela remove --recipe notify
  sentinela remove --all --dry-run`,
		Args: noNames,
		RunE: func(*cobra.Command, []string) error {
			if request.RemoveAll == (len(request.Remove) > 0) {
				return usage("say what to remove: either --recipe NAME or --all")
			}
			_, err := a.carryOut(making(request), dry)
			return err
		},
	}
	cmd.Flags().StringSliceVar(&request.Remove, "recipe", nil, "remove the recipe or rule `NAME`; repeat it, or use commas")
	cmd.Flags().BoolVar(&request.RemoveAll, "all", false, "remove every recipe and rule")
	_ = cmd.RegisterFlagCompletionFunc("recipe", completeRecipes)
	a.writingFlags(cmd, &dry)
	return cmd
}
