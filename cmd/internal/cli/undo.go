package cli

import (
	"github.com/spf13/cobra"

	"sentinela/generator"
)

func (a *app) undoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "undo",
		Short: "Take back the last change that sentinela made to the settings",
		Long: "Put back what the last write in this project and scope replaced. " +
			"Repeat it to go further back, through the last 20 writes.",
		Example: `  sentinela undo --dry-run
  sentinela undo --scope user`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			undo := func(state *generator.State) (*generator.Plan, error) { return generator.Undo(state.Target) }
			if err := a.carryOut(undo); err != nil || a.dryRun {
				return err
			}
			state, err := generator.Read(a.target)
			if err == nil {
				// A manifest that was edited by hand still holds what was undone, and now differs from the settings.
				a.warnOfProblems(state)
			}
			return err
		},
	}
	a.writingFlags(cmd)
	return cmd
}
