package cli

import (
	"cmp"
	"iter"
	"slices"

	"sentinela/internal/engine"
	"sentinela/internal/engine/audit"
	"sentinela/internal/sys/lists"
)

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

	// The default instances are included because a log at the default path may outlive its recipe.
	instances := defaultInstances()
	for _, state := range states {
		inManifest, _ := state.Instances() // A broken manifest must not hide the logs.
		instances = slices.Concat(instances, state.Running(), inManifest)
	}

	known := lists.Map(instances, engine.Instance.ID)
	for _, source := range query.sources(a.target.Project, instances) {
		for record, err := range source.records {
			if err != nil {
				return err
			}
			record.Recipe = cmp.Or(source.recipe, record.Recipe)
			if !slices.Contains(known, record.Recipe) {
				known = append(known, record.Recipe)
			}
			if selects(query.recipes, record.Recipe) && !record.Time.Before(since) {
				visit(record)
			}
		}
	}
	return checkNames(query.recipes, known)
}

// logSource is one log to read.
type logSource struct {
	recipe  string // It is set for a recipe's own log, whose records do not name the recipe.
	records iter.Seq2[audit.Record, error]
}

// sources returns the logs that the query reads: the decision log, or else the instances' logs of prompts or actions.
func (q logQuery) sources(project string, instances []engine.Instance) (sources []logSource) {
	if !q.prompts && !q.actions {
		return []logSource{{records: audit.Decisions(project)}}
	}

	asked := map[string]bool{"prompt-audit": q.prompts, "action-log": q.actions}
	var paths []string
	for _, instance := range instances {
		if asked[instance.ID()] && !slices.Contains(paths, instance.Value("path")[0]) {
			paths = append(paths, instance.Value("path")[0])
			sources = append(sources, logSource{instance.ID(), audit.Records(project, instance.Value("path")[0])})
		}
	}
	return sources
}
