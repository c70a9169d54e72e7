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

// logSource is one log. The records of a recipe's own log do not name the recipe.
type logSource struct {
	recipe  string
	records iter.Seq2[audit.Record, error]
}

// eachRecord visits the project's records that match a query, in the order of each log and whatever the query's limit.
// A name in --recipe that is neither a recipe, a rule in force nor in the log is an error.
func (a *app) eachRecord(query logQuery, visit func(audit.Record)) error {
	since, err := parseSince(query.since)
	if err != nil {
		return err
	}
	states, err := a.states()
	if err != nil {
		return err
	}

	wanted := map[string]bool{} // for each name in the log
	for _, source := range logSources(query, states) {
		for record, err := range source.records {
			if err != nil {
				return err
			}
			if source.recipe != "" {
				record.Recipe = source.recipe
			}

			if _, seen := wanted[record.Recipe]; !seen {
				wanted[record.Recipe] = len(query.recipes) == 0 || anyNames(query.recipes, record.Recipe)
			}
			if wanted[record.Recipe] && !record.Time.Before(since) {
				visit(record)
			}
		}
	}
	return checkNames(query.recipes, states, slices.Sorted(maps.Keys(wanted)))
}

func logSources(query logQuery, states []*generator.State) (sources []logSource) {
	project := states[0].Project
	if !query.prompts && !query.actions {
		return []logSource{{records: audit.Decisions(project)}}
	}

	var paths []string
	for _, instance := range slices.Concat(defaultInstances(), instancesInForce(states)) { // the default log may outlive its recipe
		asked := query.prompts && instance.ID() == "prompt-audit" || query.actions && instance.ID() == "action-log"
		if asked && !slices.Contains(paths, instance.Value("path")[0]) {
			paths = append(paths, instance.Value("path")[0])
			sources = append(sources, logSource{instance.ID(), audit.Records(project, instance.Value("path")[0])})
		}
	}
	return sources
}

func defaultInstances() (instances []engine.Instance) {
	for _, recipe := range recipes.All() {
		instances = append(instances, recipe.With(engine.Values{}))
	}
	return instances
}

// usesInForce returns what the entries run and what the manifests hold. A broken manifest does not hide the logs.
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

// anyNames reports whether one of the names that the user typed stands for id. A rule goes with or without "rules.",
// except that rules.notify is not the recipe notify.
func anyNames(typed []string, id string) bool {
	return slices.ContainsFunc(typed, func(name string) bool {
		name = strings.TrimSpace(name)
		if name == id || "rules."+name == id {
			return true
		}
		_, err := recipes.Find(id)
		return name == "rules."+id && err != nil
	})
}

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
		if !slices.ContainsFunc(known, func(id string) bool { return anyNames([]string{name}, id) }) {
			return usageError{engine.Unknown("recipe or rule", name, known)}
		}
	}
	return nil
}
