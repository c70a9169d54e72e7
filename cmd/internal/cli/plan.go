package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"sentinela/generator"
)

// planner makes a plan for a target from the files as they are now. It may be called more than once.
type planner func(generator.Target) (*generator.Plan, error)

// writingFlags adds the flags that every command which writes has: --dry-run, --full, --scope and --json.
func (a *app) writingFlags(cmd *cobra.Command, dryRun *bool) {
	cmd.Flags().BoolVar(dryRun, "dry-run", false, "show the diff and write nothing")
	cmd.Flags().BoolVar(&a.fullDiff, "full", false, "also show the diff of the lock")
	a.scopeFlag(cmd, "project if not given")
	a.jsonFlag(cmd)
}

// withRequest completes a command that takes no arguments and always carries out the same request.
func (a *app) withRequest(request generator.Request, cmd *cobra.Command) *cobra.Command {
	var dryRun bool
	plan := func(target generator.Target) (*generator.Plan, error) { return generator.Make(target, request) }

	cmd.Args = cobra.NoArgs
	cmd.RunE = func(*cobra.Command, []string) error {
		_, err := a.carryOut(plan, dryRun)
		return err
	}
	a.writingFlags(cmd, &dryRun)
	return cmd
}

// carryOut makes a plan for the chosen scope, writes it unless dryRun is set, and shows it.
func (a *app) carryOut(makePlan planner, dryRun bool) (*generator.Plan, error) {
	target, err := a.target()
	if err != nil {
		return nil, err
	}
	plan, err := a.planAndWrite(target, makePlan, dryRun)
	if err != nil {
		return nil, err
	}
	return plan, a.showPlan(plan, dryRun)
}

// planAndWrite makes a plan, and writes it unless dryRun is set. If another process changes the files between the
// planning and the writing, it plans again. That is safe because the user has not seen the first plan.
func (a *app) planAndWrite(target generator.Target, makePlan planner, dryRun bool) (*generator.Plan, error) {
	const attempts = 100
	if !dryRun {
		// An earlier write that was interrupted is finished first, so that the plan starts from consistent files.
		notes, err := generator.Finish(target)
		if err != nil {
			return nil, err
		}
		a.err.warn(notes...)
	}

	for attempt := 1; ; attempt++ {
		plan, err := makePlan(target)
		var notes []string
		if err == nil && !dryRun {
			notes, err = plan.Apply()
		}

		if errors.Is(err, generator.ErrChanged) && attempt < attempts {
			continue
		}
		if err != nil {
			return nil, err
		}

		plan.Warnings = append(notes, plan.Warnings...)
		return plan, nil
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

func reportOf(plan *generator.Plan, dryRun bool) planReport {
	return planReport{
		Changed:  len(plan.Changes) > 0,
		Written:  len(plan.Changes) > 0 && !dryRun,
		Files:    changedFiles(plan),
		Diff:     plan.Diff(),
		Warnings: append([]string{}, plan.Warnings...),
		Summary:  append([]generator.SummaryLine{}, plan.Summary()...),
	}
}

// changedFiles returns the names of the files that a plan changes, as the user sees them.
func changedFiles(plan *generator.Plan) []string {
	names := []string{}
	for _, change := range plan.Changes {
		names = append(names, plan.Name(change.Path))
	}
	return names
}

// showPlan prints a plan's summary, diff and warnings and, unless this is a dry run, what was written.
func (a *app) showPlan(plan *generator.Plan, dryRun bool) error {
	if !dryRun {
		plan.Warnings = append(plan.Warnings, plan.Ignored()...)
	}
	if a.json {
		return printJSON(a.out, reportOf(plan, dryRun))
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
	if !dryRun {
		a.showWritten(plan)
	}
	return nil
}

// listWritten prints a line for each file that was written or deleted, after margin.
func (a *app) listWritten(plan *generator.Plan, changes []generator.Change, margin string) {
	for _, change := range changes {
		verb := "Wrote"
		if change.After == nil {
			verb = "Deleted"
		}
		a.err.printf("%s%s %s\n", margin, verb, plan.Name(change.Path))
	}
}

// nameWritten lists the files that were written or deleted, or says that there was nothing to change.
func (a *app) nameWritten(plan *generator.Plan, changes []generator.Change) {
	a.listWritten(plan, changes, "")
	if len(changes) == 0 {
		a.err.printf("Nothing to change in %s\n", plan.Name(plan.Settings))
	}
}

// showWritten tells the user, after a write, which files changed, which hooks are on and what to commit.
func (a *app) showWritten(plan *generator.Plan) {
	a.err.warn(plan.Missing()...)
	a.nameWritten(plan, plan.Changes)
	if !plan.HasContent() {
		return
	}

	var names []string
	for _, instance := range plan.Instances {
		names = append(names, instance.ID())
	}
	if names != nil {
		a.err.printf("Hooks: %s\n", strings.Join(names, ", "))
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
