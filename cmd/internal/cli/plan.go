package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"sentinela/generator"
	"sentinela/internal/engine"
	"sentinela/internal/sys/lists"
)

// planner makes a plan from a scope's files as they are now. It may be called more than once.
type planner func(*generator.State) (*generator.Plan, error)

// requesting returns the planner of a request that does not depend on the files.
func requesting(request generator.Request) planner {
	return func(state *generator.State) (*generator.Plan, error) { return state.Plan(request) }
}

// writingFlags adds the flags that every command which writes has: --dry-run, --full, --scope and --json.
func (a *app) writingFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.dryRun, "dry-run", false, "show the diff and write nothing")
	cmd.Flags().BoolVar(&a.fullDiff, "full", false, "also show the diff of the lock")
	a.scopeFlag(cmd, "project if not given")
	a.jsonFlag(cmd)
}

// withRequest completes a command that takes no arguments and always carries out the same request.
func (a *app) withRequest(request generator.Request, cmd *cobra.Command) *cobra.Command {
	cmd.Args = cobra.NoArgs
	cmd.RunE = func(*cobra.Command, []string) error { return a.carryOut(requesting(request)) }
	a.writingFlags(cmd)
	return cmd
}

// carryOut makes a plan for the chosen scope, writes it unless this is a dry run, and shows it.
func (a *app) carryOut(makePlan planner) error {
	plan, err := a.planAndWrite(a.target, makePlan)
	if err != nil {
		return err
	}
	return a.showPlan(plan)
}

// planAndWrite makes a plan, and writes it unless this is a dry run. If another process changes the files between the
// planning and the writing, it plans again. That is safe because the user has not seen the first plan.
func (a *app) planAndWrite(target generator.Target, makePlan planner) (*generator.Plan, error) {
	const attempts = 100
	if !a.dryRun {
		// An earlier write that was interrupted is finished first, so that the plan starts from consistent files.
		notes, err := generator.Finish(target)
		if err != nil {
			return nil, err
		}
		a.err.warn(notes...)
	}

	for attempt := 1; ; attempt++ {
		state, err := generator.Read(target)
		if err != nil {
			return nil, err
		}
		plan, err := makePlan(state)
		if err == nil && !a.dryRun {
			var notes []string
			notes, err = plan.Apply()
			plan.Warnings = append(notes, plan.Warnings...)
		}
		if !errors.Is(err, generator.ErrChanged) || attempt == attempts {
			return plan, err
		}
	}
}

// planReport is the output of --json for every command that writes.
type planReport struct {
	Changed  bool     `json:"changed"`
	Written  bool     `json:"written"`
	Files    []string `json:"files"`
	Diff     string   `json:"diff"`
	Warnings []string `json:"warnings"`

	Summary []generator.SummaryLine `json:"summary"`
}

func (a *app) reportOf(plan *generator.Plan) planReport {
	report := planReport{
		Changed:  len(plan.Changes) > 0,
		Written:  len(plan.Changes) > 0 && !a.dryRun,
		Files:    []string{},
		Diff:     plan.Diff(),
		Warnings: append([]string{}, plan.Warnings...),
		Summary:  append([]generator.SummaryLine{}, plan.Summary()...),
	}
	for _, change := range plan.Changes {
		report.Files = append(report.Files, plan.Name(change.Path))
	}
	return report
}

// showPlan prints a plan's summary, diff and warnings and, unless this is a dry run, what was written.
func (a *app) showPlan(plan *generator.Plan) error {
	if !a.dryRun {
		plan.Warnings = append(plan.Warnings, plan.Ignored()...)
	}
	if a.json {
		return printJSON(a.out, a.reportOf(plan))
	}

	diff := plan.ShortDiff()
	if a.fullDiff {
		diff = plan.Diff()
	}
	a.out.summary(plan.Summary())
	if diff != "" {
		a.out.write("\n")
	}
	a.out.diff(diff)
	a.err.warn(plan.Warnings...)
	if !a.dryRun {
		a.showWritten(plan)
	}
	return nil
}

// listWritten prints a line for each file that was written or deleted, after margin, or says that there was none.
func (a *app) listWritten(plan *generator.Plan, margin string) {
	if len(plan.Changes) == 0 {
		a.err.printf("Nothing to change in %s\n", plan.Name(plan.Settings))
	}
	for _, change := range plan.Changes {
		verb := "Wrote"
		if change.After == nil {
			verb = "Deleted"
		}
		a.err.printf("%s%s %s\n", margin, verb, plan.Name(change.Path))
	}
}

// showWritten tells the user, after a write, which files changed, which hooks are on and what to commit.
func (a *app) showWritten(plan *generator.Plan) {
	a.err.warn(plan.Missing()...)
	a.listWritten(plan, "")
	if !plan.HasContent {
		return
	}

	if len(plan.Instances) > 0 {
		a.err.printf("Hooks: %s\n", strings.Join(lists.Map(plan.Instances, engine.Instance.ID), ", "))
	}
	if plan.Installs {
		a.err.printf("The program that runs them is in ~/.sentinela/bin\n")
	}

	switch toCommit := plan.ToCommit(); {
	case len(plan.SharedChanges()) == 0:
	case len(toCommit) > 0:
		a.err.printf("To share them, commit %s\n", joinWithAnd(toCommit))
	default:
		a.err.printf("They are yours alone, so there is nothing to commit\n")
	}
}

// joinWithAnd joins one or more names as a sentence does: "a, b and c".
func joinWithAnd(names []string) string {
	last := len(names) - 1
	if last == 0 {
		return names[0]
	}
	return strings.Join(names[:last], ", ") + " and " + names[last]
}
