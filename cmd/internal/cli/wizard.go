package cli

import (
	"github.com/spf13/cobra"

	"sentinela/generator"
	"sentinela/tui"
)

func (a *app) wizardCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "sentinela",
		Short:   "Turn a team's rules into Claude Code hooks",
		Long:    "Turn a team's rules into Claude Code hooks. With no command, it starts the wizard.",
		Version: generator.Version(),
		Example: `  sentinela                                      pick recipes, see the diff, confirm
  sentinela apply --recipe push-guard,prettier   the same from a script
  sentinela doctor                               find hooks that cannot work`,
		RunE: func(*cobra.Command, []string) error { return a.wizard() },
	}
	a.scopeFlag(cmd, "the wizard starts on it")
	return cmd
}

func (a *app) wizard() error {
	if !isTerminal(a.in) || !a.out.terminal {
		return usage("the wizard needs a terminal; in a script, use: sentinela apply --recipe NAME (`sentinela list` shows the names)")
	}
	target, err := a.target()
	if err != nil {
		return err
	}
	plan, err := tui.Run(a.in, a.out.w, a.dir, target.Scope)
	if err != nil {
		return err
	}
	if plan == nil {
		a.err.printf("Cancelled. Nothing was written.\n")
		return nil
	}
	notes, err := plan.Apply()
	if err != nil {
		return err
	}
	a.err.warn(notes...)
	a.err.warn(plan.Warnings...)
	a.err.warn(plan.Ignored()...)
	a.summarise(plan)
	return nil
}
