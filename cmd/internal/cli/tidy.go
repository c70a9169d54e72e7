package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"sentinela/generator"
	"sentinela/generator/tidy"
	"sentinela/internal/client/settings"
	"sentinela/internal/secrets"
	"sentinela/internal/sys/text"
)

func (a *app) tidyCommand() *cobra.Command {
	var share []string
	cmd := &cobra.Command{
		Use:   "tidy",
		Short: "Remove the allow entries that have piled up",
		Long: "Remove the allow entries that are duplicated, covered, dead, one-off or hold a credential.\n" +
			"It never allows more than before, and leaves deny and ask rules alone. `undo` brings the entries back.",
		Example: `  sentinela tidy --dry-run
  sentinela tidy --scope local
  sentinela tidy --share 'Bash(npm test *)'`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if share != nil {
				return a.share(share)
			}
			return a.tidy()
		},
	}
	a.writingFlags(cmd)
	cmd.Flags().StringArrayVar(&share, "share", nil,
		"only move `RULE` from your local settings, or those of --scope user, into the team's manifest")
	return cmd
}

// tidyReport is the output of tidy --json.
type tidyReport struct {
	planReport
	tidy.Report
}

func (a *app) tidy() error {
	var report tidy.Report
	plan, err := a.planAndWrite(a.target, func(state *generator.State) (_ *generator.Plan, err error) {
		if report, err = tidy.Inspect(state); err != nil {
			return nil, err
		}
		return tidy.Remove(state, report.Removable), nil
	})
	if err != nil {
		return err
	}

	if a.scope == "" {
		plan.Warnings = append(plan.Warnings, a.untidyScopes()...)
	}
	if a.json {
		return printJSON(a.out, tidyReport{a.reportOf(plan), report})
	}

	a.out.diff(plan.Diff())
	a.showTidyReport(report)
	a.err.warn(plan.Warnings...)
	if !a.dryRun || len(plan.Changes) == 0 {
		a.listWritten(plan, "")
	}
	if !a.dryRun && len(plan.Changes) > 0 {
		a.err.printf("To bring the entries back, run: sentinela undo --scope %s\n", plan.Scope)
	}
	return nil
}

// untidyScopes points to the personal scopes that have entries to remove, since that is where most of them pile up.
func (a *app) untidyScopes() (hints []string) {
	states, _ := a.readStates() // A fault in another scope is no reason to fail in this one.
	for _, state := range states {
		if state.Scope == settings.Project {
			continue
		}
		if report, _ := tidy.Inspect(state); len(report.Removable) > 0 {
			hints = append(hints, state.Name(state.Settings)+" has "+text.Count(len(report.Removable), "allow rule")+
				" to remove; run: sentinela tidy --scope "+string(state.Scope))
		}
	}
	return hints
}

func (a *app) showTidyReport(report tidy.Report) {
	// A rule is redacted before it is cut short, since a part of a credential is no longer recognised.
	shown := func(rule string) string { return text.Clip(oneLine(secrets.Redact(rule)), 100) }

	for _, entry := range report.Removable {
		a.out.printf("%-10s  %s: %s\n", entry.Kind, shown(entry.Rule), oneLine(entry.Reason))
	}
	for _, rule := range report.AnyCode {
		a.out.printf("%-10s  %s: it lets the agent run any code without a question\n", "kept", shown(rule))
	}
	for _, group := range report.Groups {
		a.out.printf("%-10s  %s: %s could replace these %d, but allows more\n", "kept",
			shown(strings.Join(group.Entries, ", ")), shown(group.Rule), len(group.Entries))
	}
}

// share moves rules from a personal scope into the project's manifest.
func (a *app) share(rules []string) error {
	if a.scope == string(settings.Project) {
		return usage("--share moves a rule into the project scope; --scope says where from, so give local or user")
	}
	from, err := generator.Locate(a.dir, settings.Scope(cmp.Or(a.scope, string(settings.Local))))
	if err != nil {
		return err
	}

	project, err := generator.Locate(a.dir, settings.Project)
	if err != nil {
		return err
	}
	if project.Settings == from.Settings {
		return usage("the home folder is no project; run this in the project that is to have the rule")
	}
	personal, err := generator.Read(from)
	if err != nil {
		return err
	}
	edit, entries, err := tidy.Share(personal, rules...)
	if err != nil {
		return err
	}

	// Each scope has its own write. The team's comes first, so that a failure in between loses no rule.
	added, err := a.planAndWrite(project, requesting(generator.Request{Settings: []generator.SettingEdit{edit}}))
	if err != nil {
		return err
	}
	removed, err := a.planAndWrite(from, func(state *generator.State) (*generator.Plan, error) {
		return tidy.Remove(state, entries), nil
	})
	if err != nil {
		return err
	}

	added.Changes = append(added.Changes, removed.Changes...)
	added.Warnings = append(added.Warnings, removed.Warnings...)
	if err := a.showPlan(added); err != nil || a.dryRun || a.json {
		return err
	}
	a.err.printf("To move the rule back, run: sentinela undo --scope %s, and then: sentinela undo\n", from.Scope)
	return nil
}
