package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sentinela/generator"
	"sentinela/internal/engine"
	"sentinela/recipes"
	"sentinela/recipes/rules"
)

// selection holds the flags with which apply and diff add to the manifest: --recipe, --set, --extends and --agent.
type selection struct{ names, assignments, sources, agents []string }

func (s *selection) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&s.names, "recipe", nil, "turn on the recipe `NAME`; repeat it, or use commas")
	cmd.Flags().StringArrayVar(&s.assignments, "set", nil,
		"set `RECIPE.OPTION=VALUE` or settings.KEY=VALUE; += adds to a list, and so does repeating it")
	cmd.Flags().StringArrayVar(&s.sources, "extends", nil,
		"build on `SOURCE`: preset:NAME, a file, or a git URL#REF:PATH")
	agentFlag(cmd, &s.agents, "also set up the agent `NAME`, which is codex or copilot")

	_ = cmd.RegisterFlagCompletionFunc("recipe", completeRecipes)
	_ = cmd.RegisterFlagCompletionFunc("set", completeOptions)
	_ = cmd.RegisterFlagCompletionFunc("extends", completeSources)
}

func agentFlag(cmd *cobra.Command, names *[]string, help string) {
	cmd.Flags().StringSliceVar(names, "agent", nil, help)
	complete := cobra.FixedCompletions(generator.AgentNames(), cobra.ShellCompDirectiveNoFileComp)
	_ = cmd.RegisterFlagCompletionFunc("agent", complete)
}

// completeSources completes the name of a preset. If no preset matches, the shell completes file names.
func completeSources(_ *cobra.Command, _ []string, typed string) (names []string, _ cobra.ShellCompDirective) {
	for _, preset := range presets() {
		if strings.HasPrefix(preset.Name, typed) {
			names = append(names, preset.Name+"\t"+preset.Summary)
		}
	}
	return names, cobra.ShellCompDirectiveDefault
}

// refuseBareNames refuses arguments. In `sentinela apply notify` the user means a recipe, so the error shows the flag.
func refuseBareNames(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return usage("a recipe is named by a flag: %s --recipe %s", cmd.CommandPath(), strings.Join(args, ","))
	}
	return nil
}

// planner returns a planner for what the flags ask for. A relative path in --extends starts at dir.
func (s selection) planner(dir string) planner {
	return func(target generator.Target) (*generator.Plan, error) {
		request, err := s.request()
		if err == nil {
			request.Extends, err = sourcesFrom(target, dir, s.sources)
		}
		if err != nil {
			return nil, usageError{err}
		}
		return generator.Make(target, request)
	}
}

// sourcesFrom converts the values of --extends, as typed in dir, to the form that the target's manifest holds.
func sourcesFrom(target generator.Target, dir string, typed []string) (sources []string, err error) {
	for _, text := range typed {
		source, err := target.SourceFrom(dir, text)
		if err != nil {
			return nil, err
		}
		sources = append(sources, source)
	}
	return sources, nil
}

// request converts the flags other than --extends to a request for the generator.
func (s selection) request() (request generator.Request, err error) {
	for _, name := range s.names {
		if _, err := findOrAddInstance(&request.Set, strings.TrimSpace(name)); err != nil {
			return request, err
		}
	}
	for _, assignment := range s.assignments {
		if err := assign(&request, assignment); err != nil {
			return request, err
		}
	}

	request.Agents, err = generator.ParseAgents(s.agents)
	return request, err
}

// findOrAddInstance returns the instance with this ID from the list, and first adds it if the list lacks it.
func findOrAddInstance(instances *[]engine.Instance, id string) (engine.Instance, error) {
	if i := slices.IndexFunc(*instances, func(instance engine.Instance) bool { return instance.ID() == id }); i >= 0 {
		return (*instances)[i], nil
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
