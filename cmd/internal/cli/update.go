package cli

import (
	"github.com/spf13/cobra"

	"sentinela/generator"
)

func (a *app) updateCommand() *cobra.Command {
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "update",
		Short: "Read the presets and git sources again, and apply what they hold now",
		Long: "Read the presets and git sources in extends again, and apply what they hold now.\n" +
			"No other command moves a pin in the lock.",
		Example: `  sentinela update --dry-run
  sentinela update`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			_, err := a.carryOut(making(generator.Request{Update: true}), dryRun)
			return err
		},
	}
	a.writingFlags(cmd, &dryRun)
	return cmd
}
