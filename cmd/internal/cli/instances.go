package cli

import (
	"slices"
	"strings"

	"sentinela/internal/engine"
	"sentinela/internal/sys/lists"
	"sentinela/recipes"
)

// defaultInstances returns every recipe with its default options.
func defaultInstances() []engine.Instance {
	return lists.Map(recipes.All(), func(recipe *engine.Recipe) engine.Instance { return recipe.With(engine.Values{}) })
}

// selects reports whether the values of --recipe select an ID, as they do if there are none. A name or the ID may spell
// a rule with or without "rules.", except that "rules.notify" never stands for the recipe notify.
func selects(names []string, id string) bool {
	return len(names) == 0 || slices.ContainsFunc(names, func(name string) bool {
		name = strings.TrimSpace(name)
		if name == "rules."+id {
			return recipes.Catalogue.Find(id) == nil
		}
		return name == id || "rules."+name == id
	})
}

// checkNames returns a usage error if a value of --recipe selects none of the known IDs.
func checkNames(names, known []string) error {
	for _, name := range names {
		if slices.ContainsFunc(known, func(id string) bool { return selects([]string{name}, id) }) {
			continue
		}
		// A rule is suggested by its own name, which is how people type it.
		for i, id := range known {
			known[i] = strings.TrimPrefix(id, "rules.")
		}
		slices.Sort(known)
		return usageError{engine.Unknown("recipe or rule", name, slices.Compact(known))}
	}
	return nil
}
