package cli

import (
	"os"

	"github.com/spf13/cobra"

	"sentinela/generator/install"
	"sentinela/internal/entry"
)

func (a *app) applyCommand() *cobra.Command {
	var chosen selection
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "apply",
		Short: "Turn recipes on, and make the settings match the manifest",
		Example: `  sentinela apply --recipe push-guard,prettier
  sentinela apply --set 'push-guard.branches=main,release/*'
  sentinela apply --extends preset:safe --set 'settings.permissions.allow+=Bash(npm test *)'
  sentinela apply        after a clone, or an edit of .claude/sentinela.toml`,
		Args: refuseBareNames,
		RunE: func(*cobra.Command, []string) error {
			// Nobody watches a bootstrap, so it must not change the project's files, nor approve them as they stand.
			if os.Getenv(entry.BootstrapVariable) == "1" && !dryRun {
				notes, err := install.Hook()
				a.err.warn(notes...)
				return err
			}

			_, err := a.carryOut(chosen.planner(a.dir), dryRun)
			return err
		},
	}
	chosen.addFlags(cmd)
	a.writingFlags(cmd, &dryRun)
	return cmd
}
