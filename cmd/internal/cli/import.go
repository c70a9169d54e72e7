package cli

import (
	"github.com/spf13/cobra"

	"sentinela/generator"
)

func (a *app) importCommand() *cobra.Command {
	return a.withRequest(generator.Request{Import: true}, &cobra.Command{
		Use:   "import",
		Short: "Write the existing settings into the manifest",
		Long: "Write the existing settings into the manifest's [settings]. The settings file does not change.\n" +
			"From then on, deleting a line of the manifest deletes that setting, but `remove --all` leaves it.",
		Example: `  sentinela import --dry-run
  sentinela import --scope user`,
	})
}
