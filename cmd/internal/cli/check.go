package cli

import (
	"github.com/spf13/cobra"

	"sentinela/generator/doctor"
)

func (a *app) checkCommand() *cobra.Command {
	var strict bool
	cmd := &cobra.Command{
		Use:   "check [FILE]",
		Short: "Fail unless the committed policy is in force, for CI or a git hook",
		Example: `  sentinela check
  sentinela check --strict --format github
  sentinela check team.toml      check a layer in its own repository`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, files []string) error {
			if len(files) == 0 {
				return a.showReport(doctor.Check(a.dir, strict))
			}
			return a.showReport(doctor.CheckLayer(a.dir, files[0]))
		},
	}

	cmd.Flags().BoolVar(&strict, "strict", false, "also fail on permissions and hooks that no manifest asks for")
	a.formatFlags(cmd)
	return cmd
}
