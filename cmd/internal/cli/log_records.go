package cli

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"sentinela/generator"
	"sentinela/internal/engine"
	"sentinela/internal/engine/audit"
	"sentinela/recipes"
)

// logSource is one log to read.
type logSource struct {
	recipe  string // It is set for a recipe's own log, whose records do not name the recipe.
	records iter.Seq2[audit.Record, error]
}

// eachRecord visits the project's records that match a query, in the order of each log. It ignores the query's limit. A
// name in --recipe must be a recipe, a rule in force or a name in the log; any other is an error.
func (a *app) eachRecord(query logQuery, visit func(audit.Record)) error {
	since, err := parseSince(query.since)
	if err != nil {
		return err
	}
	states, err := a.readStates()
	if err != nil {
		return err
	}

	wanted := map[string]bool{} // It says, for each name in the log, whether the query selects it.
	for _, source := range logSources(query, states) {
		for record, err := range source.records {
			if err != nil {
				return err
			}
			if source.recipe != "" {
				record.Recipe = source.recipe
			}

			if _, seen := wanted[record.Recipe]; !seen {
				selects := func(name string) bool { return refersTo(name, record.Recipe) }
				wanted[record.Recipe] = len(query.recipes) == 0 || slices.ContainsFunc(query.recipes, selects)
			}
			if wanted[record.Recipe] && !record.Time.Before(since) {
				visit(record)
			}
		}
	}
	return checkNames(query.recipes, states, slices.Sorted(maps.Keys(wanted)))
}

// logSources returns the logs that a query reads: the decision log, or else the logs of prompts or actions.
func logSources(query logQuery, states []*generator.State) (sources []logSource) {
	project := states[0].Project
	if !query.prompts && !query.actions {
		return []logSource{{records: audit.Decisions(project)}}
	}

	asked := map[string]bool{"prompt-audit": query.prompts, "action-log": query.actions}
	var paths []string
	// The default instances are included because a log at the default path may outlive its recipe.
	for _, instance := range slices.Concat(defaultInstances(), instancesInForce(states)) {
		if asked[instance.ID()] && !slices.Contains(paths, instance.Value("path")[0]) {
			paths = append(paths, instance.Value("path")[0])
			sources = append(sources, logSource{instance.ID(), audit.Records(project, instance.Value("path")[0])})
		}
	}
	return sources
}

// defaultInstances returns every recipe with its default options.
func defaultInstances() (instances []engine.Instance) {
	for _, recipe := range recipes.All() {
		instances = append(instances, recipe.With(engine.Values{}))
	}
	return instances
}

// instancesInForce returns the instances that the entries run and those that the manifests hold. It ignores a broken
// manifest, which must not hide the logs.
func instancesInForce(states []*generator.State) (instances []engine.Instance) {
	for _, state := range states {
		for _, entry := range state.Entries {
			if entry.Instance.Recipe != nil {
				instances = append(instances, entry.Instance)
			}
		}
		inManifest, _ := state.Instances()
		instances = append(instances, inManifest...)
	}
	return instances
}

// refersTo reports whether a name that the user typed stands for id. Either may spell a rule with or without "rules.",
// except that "rules.notify" never stands for the recipe notify.
func refersTo(name, id string) bool {
	name = strings.TrimSpace(name)
	if name == id || "rules."+name == id {
		return true
	}
	_, err := recipes.Find(id)
	return name == "rules."+id && err != nil
}

// checkNames returns a usage error if a typed name is not a recipe, a rule in force or one of the logged names.
func checkNames(typed []string, states []*generator.State, logged []string) error {
	if len(typed) == 0 {
		return nil
	}

	var known []string
	for _, instance := range slices.Concat(defaultInstances(), instancesInForce(states)) {
		known = append(known, instance.ID())
	}
	known = slices.Compact(slices.Sorted(slices.Values(slices.Concat(known, logged))))

	for _, name := range typed {
		if !slices.ContainsFunc(known, func(id string) bool { return refersTo(name, id) }) {
			return usageError{engine.Unknown("recipe or rule", name, known)}
		}
	}
	return nil
}
