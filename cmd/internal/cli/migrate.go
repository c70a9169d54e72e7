package cli

import (
	"github.com/spf13/cobra"

	"sentinela/generator"
)

func (a *app) migrateCommand() *cobra.Command {
	return a.withRequest(generator.Request{}, &cobra.Command{
		Use:   "migrate",
		Short: "Convert hooks that were set up with sentinela 0.1.0",
		Long: "Convert hooks that were set up with sentinela 0.1.0 to one entry for each event, " +
			"and a lock to commit.\nIt says what will behave differently. " +
			"`sentinela apply` does the same, and `sentinela undo` takes it back.",
		Example: `  sentinela migrate --dry-run
  sentinela migrate --scope user`,
	})
}
