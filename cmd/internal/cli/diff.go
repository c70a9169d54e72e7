package cli

import "github.com/spf13/cobra"

func (a *app) diffCommand() *cobra.Command {
	var chosen selection
	var exitCode bool
	cmd := &cobra.Command{
		Use:   "diff",
		Short: "Show what apply would change, and write nothing",
		Example: `  sentinela diff --recipe notify
  sentinela diff --exit-code     fail if the settings differ from the manifest`,
		Args: refuseBareNames,
		RunE: func(*cobra.Command, []string) error {
			a.dryRun = true
			plan, err := a.planAndWrite(a.target, a.planFor(chosen))
			if err == nil {
				err = a.showPlan(plan)
			}
			if err == nil && exitCode && len(plan.SharedChanges()) > 0 {
				return errFound
			}
			return err
		},
	}
	chosen.addFlags(cmd)
	a.writingFlags(cmd)
	_ = cmd.Flags().MarkHidden("dry-run") // The flag is accepted so that any apply line also works with diff.
	cmd.Flags().BoolVar(&exitCode, "exit-code", false, "exit 1 if there is a difference")
	return cmd
}
