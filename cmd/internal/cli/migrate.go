package cli

import (
	"github.com/spf13/cobra"

	"sentinela/generator"
)

func (a *app) migrateCommand() *cobra.Command {
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "migrate",
		Short: "Convert a version 1 manifest to version 2",
		Long: "Convert a version 1 manifest to version 2: one entry for each event, and a lock to commit.\n" +
			"Everyone on the team then needs sentinela 0.2.0 or later. `sentinela undo` takes it back.",
		Example: `  sentinela migrate --dry-run
  sentinela migrate --scope user`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			_, err := a.carryOut(making(generator.Request{Migrate: true}), dryRun)
			return err
		},
	}
	a.writingFlags(cmd, &dryRun)
	return cmd
}
