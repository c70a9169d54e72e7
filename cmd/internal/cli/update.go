package cli

import (
	"github.com/spf13/cobra"

	"sentinela/generator"
)

func (a *app) updateCommand() *cobra.Command {
	return a.withRequest(generator.Request{Update: true}, &cobra.Command{
		Use:   "update",
		Short: "Take up newer versions of presets and shared policies",
		Long: "Read the presets and git sources in extends again, and apply what they hold now.\n" +
			"No other command moves a pin in the lock.\n" +
			"A source that is on a tag stays there, and a newer tag is named.",
		Example: `  sentinela update --dry-run
  sentinela update`,
	})
}
