package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sentinela/generator"
	"sentinela/generator/manifest"
	"sentinela/generator/manifest/layers"
	"sentinela/internal/engine"
	"sentinela/recipes"
	"sentinela/recipes/rules"
)

// selection holds the flags that say what to add to the manifest or take out: --recipe, --set, --extends and --agent.
type selection struct{ names, assignments, sources, agents []string }

// addFlags adds the flags of apply and diff.
func (s *selection) addFlags(cmd *cobra.Command) {
	recipeFlag(cmd, &s.names, "turn on the recipe `NAME`")
	cmd.Flags().StringArrayVar(&s.assignments, "set", nil,
		"set `RECIPE.OPTION=VALUE` or settings.KEY=VALUE; += adds to a list, and so does repeating it")
	_ = cmd.RegisterFlagCompletionFunc("set", completeOptions)
	s.sourceFlags(cmd, "build on `SOURCE`: preset:NAME, a file, or a git URL#REF:PATH",
		"also set up the agent `NAME`, which is codex or copilot")
}

func recipeFlag(cmd *cobra.Command, names *[]string, help string) {
	cmd.Flags().StringSliceVar(names, "recipe", nil, help+"; repeat it, or use commas")
	_ = cmd.RegisterFlagCompletionFunc("recipe", completeRecipes)
}

// sourceFlags adds --extends and --agent.
func (s *selection) sourceFlags(cmd *cobra.Command, extendsHelp, agentHelp string) {
	cmd.Flags().StringArrayVar(&s.sources, "extends", nil, extendsHelp)
	_ = cmd.RegisterFlagCompletionFunc("extends", completeSources)
	cmd.Flags().StringSliceVar(&s.agents, "agent", nil, agentHelp)
	completeWith(cmd, "agent", manifest.AgentNames()...)
}

// refuseBareNames refuses arguments. In `sentinela apply notify` the user means a recipe, so the error shows the flag.
func refuseBareNames(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return usage("a recipe is named by a flag: %s --recipe %s", cmd.CommandPath(), strings.Join(args, ","))
	}
	return nil
}

// planFor returns the planner of what the flags of apply and diff ask for.
func (a *app) planFor(chosen selection) planner {
	return func(state *generator.State) (*generator.Plan, error) {
		request, err := a.requestOf(chosen)
		if err != nil {
			return nil, usageError{err}
		}
		return state.Plan(request)
	}
}

// requestOf returns the request that adds what the flags name. A relative path in --extends starts at the folder of -C.
func (a *app) requestOf(chosen selection) (request generator.Request, err error) {
	for _, name := range chosen.names {
		if _, err := findOrAddInstance(&request.Set, strings.TrimSpace(name)); err != nil {
			return request, err
		}
	}
	for _, assignment := range chosen.assignments {
		if err := assign(&request, assignment); err != nil {
			return request, err
		}
	}
	for _, typed := range chosen.sources {
		source, err := a.target.SourceFrom(a.dir, typed)
		if err != nil {
			return request, err
		}
		request.Extends = append(request.Extends, source)
	}
	for _, name := range chosen.agents {
		agent, err := manifest.ParseAgent(name)
		if err != nil {
			return request, err
		}
		request.Agents = append(request.Agents, agent)
	}
	return request, nil
}

// findOrAddInstance returns the instance with this ID from the list, and first adds it if the list lacks it.
func findOrAddInstance(instances *[]engine.Instance, id string) (engine.Instance, error) {
	if instance, found := layers.Find(*instances, id); found {
		return instance, nil
	}

	instance, err := recipes.Find(id)
	if err == nil {
		*instances = append(*instances, instance)
	}
	return instance, err
}

// assign adds one value of --set to the request. The value is KEY=VALUE, KEY+=VALUE or KEY-=VALUE.
func assign(request *generator.Request, assignment string) error {
	key, typed, found := strings.Cut(asTableRow(assignment), "=")
	if !found || !strings.Contains(key, ".") {
		return fmt.Errorf("--set takes RECIPE.OPTION=VALUE or settings.KEY=VALUE, such as push-guard.branches=main; "+
			"%q is not that", assignment)
	}

	operation := generator.Assign
	for _, other := range []generator.Operation{generator.Add, generator.Subtract} {
		if rest, ends := strings.CutSuffix(key+"=", string(other)); ends {
			key = rest
			operation = other
		}
	}

	if setting, isSetting := strings.CutPrefix(key, "settings."); isSetting {
		return assignSetting(request, setting, operation, typed)
	}
	return assignOption(request, key, operation, typed)
}

// assignSetting adds an edit of settings.KEY. If a list is assigned twice with "=", the second value adds to the first.
func assignSetting(request *generator.Request, key string, operation generator.Operation, typed string) error {
	edit, err := generator.ParseSetting(key, operation, typed)
	if err != nil {
		return fmt.Errorf("settings.%s: %w", key, err)
	}

	repeats := slices.ContainsFunc(request.Settings, func(e generator.SettingEdit) bool {
		return e.Key == key && e.IsList()
	})
	if repeats && operation == generator.Assign && edit.IsList() {
		edit.Operation = generator.Add
	}
	request.Settings = append(request.Settings, edit)
	return nil
}

// assignOption sets an option, or adds to its list. Key is "RECIPE.OPTION" or "rules.NAME.OPTION".
func assignOption(request *generator.Request, key string, operation generator.Operation, typed string) error {
	instances := &request.Set
	if operation == generator.Add {
		instances = &request.Append
	}

	dot := strings.LastIndexByte(key, '.')
	instance, err := findOrAddInstance(instances, key[:dot])
	if err != nil {
		return err
	}
	option, err := instance.Recipe.Option(key[dot+1:])
	if err != nil {
		return err
	}

	values, err := option.Parse(typed)
	switch {
	case operation == generator.Subtract:
		return fmt.Errorf("%s: -= is for settings; give an option the whole list that it should have, with =", key)
	case operation == generator.Add && !option.IsList():
		return fmt.Errorf("%s is not a list; set it with =", key)
	case err != nil:
		return fmt.Errorf("%s: %w", key, err)
	}

	if earlier := instance.Values[option.Name]; option.IsList() && earlier != nil {
		values = append(earlier, values...)
	}
	instance.Values[option.Name] = values
	return nil
}

// asTableRow rewrites rules.NAME.input.FIELD=VALUE as rules.NAME.input=FIELD=VALUE, which is the form of a table's row.
// It returns any other assignment as it is.
func asTableRow(assignment string) string {
	key, value, found := strings.Cut(assignment, "=")
	if !found {
		return assignment
	}

	for _, option := range rules.Recipe.Options() {
		rule, field, inTable := strings.Cut(key, "."+option.Name+".")
		if inTable && option.Kind == engine.Table && strings.HasPrefix(rule, "rules.") {
			return rule + "." + option.Name + "=" + field + "=" + value
		}
	}
	return assignment
}
