package cli

import "github.com/spf13/cobra"

func (a *app) applyCommand() *cobra.Command {
	var chosen selection
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "apply",
		Short: "Add to the manifest, then make the settings and the hook program match it",
		Example: `  sentinela apply --recipe push-guard,prettier
  sentinela apply --set 'push-guard.branches=main,release/*'
  sentinela apply --extends preset:safe --set 'settings.permissions.allow+=Bash(npm test *)'
  sentinela apply        after a clone, or an edit of .claude/sentinela.toml`,
		Args: refuseBareNames,
		RunE: func(*cobra.Command, []string) error {
			_, err := a.carryOut(chosen.planner(a.dir), dryRun)
			return err
		},
	}
	chosen.addFlags(cmd)
	a.writingFlags(cmd, &dryRun)
	return cmd
}
