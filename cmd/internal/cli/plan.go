package cli

import (
	"errors"
	"strings"

	"sentinela/generator"
)

// planner makes a plan for the target in hand.
type planner func(generator.Target) (*generator.Plan, error)

func making(request generator.Request) planner {
	return func(target generator.Target) (*generator.Plan, error) { return generator.Make(target, request) }
}

// carryOut plans, writes unless dryRun is set, and shows the plan. If another writer gets in between, it plans again:
// nobody has seen the first plan yet.
func (a *app) carryOut(makePlan planner, dryRun bool) (*generator.Plan, error) {
	const attempts = 100
	target, err := a.target()
	if err != nil {
		return nil, err
	}

	if !dryRun {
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
		return plan, a.show(plan, dryRun)
	}
}

type planReport struct {
	Changed  bool     `json:"changed"`
	Written  bool     `json:"written"`
	Files    []string `json:"files"`
	Diff     string   `json:"diff"`
	Warnings []string `json:"warnings"`
}

func changedFiles(plan *generator.Plan) []string {
	names := []string{}
	for _, change := range plan.Changes {
		names = append(names, plan.Name(change.Path))
	}
	return names
}

func (a *app) show(plan *generator.Plan, dryRun bool) error {
	if !dryRun {
		plan.Warnings = append(plan.Warnings, plan.Ignored()...)
	}
	if a.json {
		return printJSON(a.out, planReport{
			Changed:  len(plan.Changes) > 0,
			Written:  len(plan.Changes) > 0 && !dryRun,
			Files:    changedFiles(plan),
			Diff:     plan.Diff(),
			Warnings: append([]string{}, plan.Warnings...),
		})
	}

	a.out.diff(plan.Diff())
	a.err.warn(plan.Warnings...)
	if !dryRun {
		a.summarise(plan)
	}
	return nil
}

func (a *app) nameWritten(plan *generator.Plan, changes []generator.Change) {
	for _, change := range changes {
		verb := "Wrote"
		if change.After == nil {
			verb = "Deleted"
		}
		a.err.printf("%s %s\n", verb, plan.Name(change.Path))
	}
	if len(changes) == 0 {
		a.err.printf("Nothing to change in %s\n", plan.Name(plan.Settings))
	}
}

func (a *app) summarise(plan *generator.Plan) {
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
	case len(plan.Changes) == 0:
	case len(toCommit) > 0:
		a.err.printf("To share them, commit %s\n", inWords(toCommit))
	default:
		a.err.printf("They are yours alone, so there is nothing to commit\n")
	}
}

// inWords joins names as a sentence does.
func inWords(names []string) string {
	last := len(names) - 1
	if last == 0 {
		return names[0]
	}
	return strings.Join(names[:last], ", ") + " and " + names[last]
}
