package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"sentinela/generator"
	"sentinela/recipes"
)

// selection is the --recipe and --set flags.
type selection struct{ names, settings []string }

func (s *selection) flags(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&s.names, "recipe", nil, "turn on the recipe `NAME`; repeat it, or use commas")
	cmd.Flags().StringArrayVar(&s.settings, "set", nil, "set an option, as `RECIPE.OPTION=VALUE`; repeat it to build a list")
	_ = cmd.RegisterFlagCompletionFunc("recipe", completeRecipes)
	_ = cmd.RegisterFlagCompletionFunc("set", completeOptions)
}

// noNames refuses a bare name, which is likely to be a recipe's.
func noNames(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return usage("a recipe is named by a flag: %s --recipe %s", cmd.CommandPath(), strings.Join(args, ","))
	}
	return nil
}

func (s selection) request() (request generator.Request, err error) {
	find := func(id string) (recipes.Use, error) {
		for _, use := range request.Set {
			if use.ID() == id {
				return use, nil
			}
		}
		use, err := recipes.Find(id)
		if err == nil {
			request.Set = append(request.Set, use)
		}
		return use, err
	}
	for _, name := range s.names {
		if _, err := find(strings.TrimSpace(name)); err != nil {
			return request, usageError{err}
		}
	}
	for _, setting := range s.settings {
		key, typed, found := strings.Cut(asTableRow(setting), "=")
		dot := strings.LastIndexByte(key, '.')
		if !found || dot < 0 {
			return request, usage("--set takes RECIPE.OPTION=VALUE, such as push-guard.branches=main; %q is not that", setting)
		}
		use, err := find(key[:dot])
		if err != nil {
			return request, usageError{err}
		}
		option, err := use.Recipe.Option(key[dot+1:])
		if err != nil {
			return request, usageError{err}
		}
		values, err := option.Parse(typed)
		if err != nil {
			return request, usage("%s: %w", key, err)
		}
		if earlier := use.Values[option.Name]; option.IsList() && earlier != nil {
			values = append(earlier, values...)
		}
		use.Values[option.Name] = values
	}
	return request, nil
}

// asTableRow respells rules.NAME.input.FIELD=VALUE as rules.NAME.input=FIELD=VALUE.
func asTableRow(setting string) string {
	key, value, found := strings.Cut(setting, "=")
	for _, option := range recipes.Rule().Options {
		rule, field, inTable := strings.Cut(key, "."+option.Name+".")
		if found && inTable && option.Kind == recipes.Table && strings.HasPrefix(rule, "rules.") {
			return rule + "." + option.Name + "=" + field + "=" + value
		}
	}
	return setting
}

// planner makes a plan for the target in hand.
type planner func(generator.Target) (*generator.Plan, error)

func making(request generator.Request) planner {
	return func(target generator.Target) (*generator.Plan, error) { return generator.Make(target, request) }
}

// carryOut plans, writes unless dry is set, and shows the plan. If another writer gets in between, it plans again:
// nobody has seen the first plan yet.
func (a *app) carryOut(makePlan planner, dry bool) (*generator.Plan, error) {
	const attempts = 100
	target, err := a.target()
	if err != nil {
		return nil, err
	}
	for attempt := 1; ; attempt++ {
		plan, err := makePlan(target)
		var notes []string
		if err == nil && !dry {
			notes, err = plan.Apply()
		}
		if errors.Is(err, generator.ErrChanged) && attempt < attempts {
			continue
		} else if err != nil {
			return nil, err
		}
		plan.Warnings = append(notes, plan.Warnings...)
		return plan, a.show(plan, dry)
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

func (a *app) show(plan *generator.Plan, dry bool) error {
	if !dry {
		plan.Warnings = append(plan.Warnings, plan.Ignored()...)
	}
	if a.json {
		return printJSON(a.out, planReport{
			Changed:  len(plan.Changes) > 0,
			Written:  len(plan.Changes) > 0 && !dry,
			Files:    changedFiles(plan),
			Diff:     plan.Diff(),
			Warnings: append([]string{}, plan.Warnings...),
		})
	}

	a.out.diff(plan.Diff())
	a.err.warn(plan.Warnings...)
	if !dry {
		a.summarise(plan)
	}
	return nil
}

func (a *app) summarise(plan *generator.Plan) {
	a.err.warn(plan.Missing()...)
	for _, change := range plan.Changes {
		verb := "Wrote"
		if change.After == nil {
			verb = "Deleted"
		}
		a.err.printf("%s %s\n", verb, plan.Name(change.Path))
	}
	if len(plan.Changes) == 0 {
		a.err.printf("Nothing to change in %s\n", plan.Name(plan.Settings))
	}
	if len(plan.Uses) == 0 {
		return
	}

	var names []string
	for _, use := range plan.Uses {
		names = append(names, use.ID())
	}
	a.err.printf("Hooks: %s\n", strings.Join(names, ", "))
	if plan.Installs {
		a.err.printf("Their companions are in ~/.sentinela/bin\n")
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
