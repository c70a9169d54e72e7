package cli

import (
	"github.com/spf13/cobra"

	"sentinela/generator"
)

func (a *app) undoCommand() *cobra.Command {
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "undo",
		Short: "Take back the last change that sentinela made to the settings",
		Long: "Put back what the last write in this project and scope replaced. " +
			"Repeat it to go further back, through the last 20 writes.",
		Example: `  sentinela undo --dry-run
  sentinela undo --scope user`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			plan, err := a.carryOut(generator.Undo, dryRun)
			if err != nil || dryRun {
				return err
			}
			state, err := generator.Read(plan.Target)
			if err == nil {
				// A manifest that was edited by hand still holds what was undone, and now differs from the settings.
				a.warnOfProblems(state)
			}
			return err
		},
	}
	a.writingFlags(cmd, &dryRun)
	return cmd
}
