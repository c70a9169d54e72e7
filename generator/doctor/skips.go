package doctor

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"sentinela/generator"
	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/recipes"
)

const skipVariable = "SENTINELA_SKIP"

// unknownSkips reports the names in SENTINELA_SKIP that turn nothing off: those that the file sets, and those from the
// shell, which go to the first file that has hooks of ours.
func (e *exam) unknownSkips(state *generator.State) {
	inFile := e.root.Member("env").Member(skipVariable)
	if inFile.Str == "" && os.Getenv(skipVariable) == "" {
		return
	}

	instances, firstWithHooks := instancesOfAllScopes(e.Project)
	e.unknownNames(inFile.Str, inFile.Start, instances)
	if firstWithHooks == e.Settings && os.Getenv(skipVariable) != inFile.Str {
		e.unknownNames(os.Getenv(skipVariable), state.Entries[0].Start, instances)
	}
}

// usesOfAllScopes returns every recipe, on or not, and the rules that are on.
func instancesOfAllScopes(project string) (instances []engine.Instance, firstWithHooks string) {
	for _, recipe := range recipes.All() {
		instances = append(instances, recipe.With(nil))
	}

	targets, _ := generator.Targets(project) // the examination has read them
	for _, target := range targets {
		state, err := generator.Read(target)
		if err != nil {
			continue
		}
		for _, entry := range state.Entries {
			firstWithHooks = cmp.Or(firstWithHooks, target.Settings)
			if entry.Instance.Recipe != nil && entry.Instance.IsRule() {
				instances = append(instances, entry.Instance)
			}
		}
	}
	return instances, firstWithHooks
}

func (e *exam) unknownNames(list string, at int, instances []engine.Instance) {
	for name := range strings.SplitSeq(list, ",") {
		name = strings.TrimSpace(name)
		if name == "" || slices.ContainsFunc(instances, func(instance engine.Instance) bool { return recipes.Catalogue.Skips(name, instance.ID()) }) {
			continue
		}

		var known []string
		for _, instance := range instances {
			known = append(known, instance.ID(), instance.Name)
		}
		fix := "take it out; `sentinela list` shows the names"
		if near := hook.Nearest(name, known); near != "" {
			fix = "write " + quoted(near)
		}
		problem := skipVariable + " names " + quoted(name) +
			", which is no recipe and no rule of this project, so it skips nothing"
		e.report("unknown-skip", Warning, at, problem, fix)
	}
}
