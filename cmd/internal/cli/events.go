package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"sentinela/internal/client/hook"
)

func (a *app) eventsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "events",
		Short:   "List Claude Code's hook events, and what a hook can do on each",
		Example: "  sentinela events\n  sentinela events --json",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return a.events() },
	}
	a.jsonFlag(cmd)
	return cmd
}

func (a *app) events() error {
	if a.json {
		return printJSON(a.out, map[string][]hook.Event{"events": hook.Events()})
	}
	group := ""
	for _, event := range hook.Events() {
		if event.Group != group {
			a.out.styled(bold, "%s\n", event.Group)
			group = event.Group
		}
		var powers []string
		for i, has := range []bool{event.Blocks, event.Context, event.Message} {
			if has {
				powers = append(powers, []string{"block", "context", "message"}[i])
			}
		}
		a.out.printf("  %-22s%s\n", event.Name, event.Fires)
		a.out.styled(faint, "  %22smatches: %s; can: %s\n", "", cmp.Or(event.MatchesOn, "-"),
			cmp.Or(strings.Join(powers, ", "), "only observe"))
	}
	return nil
}
