package cli

import (
	"os"

	"github.com/spf13/cobra"

	"sentinela/generator"
	"sentinela/generator/install"
	"sentinela/internal/client/settings"
	"sentinela/internal/entry"
)

func (a *app) applyCommand() *cobra.Command {
	var chosen selection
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
			if os.Getenv(entry.BootstrapVariable) == "1" && !a.dryRun {
				return a.bootstrap()
			}
			return a.carryOut(a.planFor(chosen))
		},
	}
	chosen.addFlags(cmd)
	a.writingFlags(cmd)
	return cmd
}

// bootstrap installs what a fresh clone lacks: the hook program, and the copies of the entries for subfolders.
func (a *app) bootstrap() error {
	notes, err := install.Hook()
	a.err.warn(notes...)
	if err != nil {
		return err
	}
	target, err := generator.Locate(a.dir, settings.Project)
	if err != nil {
		return err
	}
	return generator.RestoreCopies(target)
}
