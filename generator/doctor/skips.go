package doctor

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"sentinela/generator"
	"sentinela/internal/client/hook"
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

	uses, firstWithHooks := usesOfAllScopes(e.Project)
	e.unknownNames(inFile.Str, inFile.Start, uses)
	if firstWithHooks == e.Settings && os.Getenv(skipVariable) != inFile.Str {
		e.unknownNames(os.Getenv(skipVariable), state.Entries[0].Start, uses)
	}
}

// usesOfAllScopes returns every recipe, on or not, and the rules that are on.
func usesOfAllScopes(project string) (uses []recipes.Use, firstWithHooks string) {
	for _, recipe := range recipes.All() {
		uses = append(uses, recipe.With(nil))
	}

	targets, _ := generator.Targets(project) // the examination has read them
	for _, target := range targets {
		state, err := generator.Read(target)
		if err != nil {
			continue
		}
		for _, entry := range state.Entries {
			firstWithHooks = cmp.Or(firstWithHooks, target.Settings)
			if entry.Use.Recipe != nil && entry.Use.IsRule() {
				uses = append(uses, entry.Use)
			}
		}
	}
	return uses, firstWithHooks
}

func (e *exam) unknownNames(list string, at int, uses []recipes.Use) {
	for name := range strings.SplitSeq(list, ",") {
		name = strings.TrimSpace(name)
		if name == "" || slices.ContainsFunc(uses, func(use recipes.Use) bool { return use.Skipped(name) }) {
			continue
		}

		var known []string
		for _, use := range uses {
			known = append(known, use.ID(), use.Name)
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
