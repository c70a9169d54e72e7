package recipes

import (
	"fmt"
	"strings"
	"sync"

	"sentinela/internal/engine"
	"sentinela/internal/engine/audit"
	"sentinela/internal/sys/text"
	"sentinela/recipes/checks"
	"sentinela/recipes/guards"
	"sentinela/recipes/rules"
	"sentinela/recipes/session"
)

// catalogue lists the recipes in the order in which they are shown.
var catalogue = engine.Catalogue{
	guards.PushGuard,
	guards.ProtectFiles,
	guards.ConfigGuard,
	guards.WorkGuard,
	checks.Format,
	checks.Prettier,
	checks.Pytest,
	checks.Typecheck,
	checks.StopGate,
	checks.CommitGate,
	session.Briefing,
	session.Todo,
	session.Snapshot,
	session.Notify,
	audit.PromptAudit,
	audit.ActionLog,
	session.ValeuSandeco,
	rules.Recipe,
}

// faces holds one Recipe for each of the catalogue's. Callers compare them by address.
var faces struct {
	once   sync.Once
	byName map[string]*Recipe
}

func face(declared *engine.Recipe) *Recipe {
	faces.once.Do(func() {
		faces.byName = map[string]*Recipe{}
		for _, r := range catalogue {
			faces.byName[r.Name] = &Recipe{
				Name:     r.Name,
				Summary:  r.Summary,
				Details:  r.Details,
				Options:  optionsOf(r),
				Since:    r.Since,
				declared: r,
			}
		}
	})
	return faces.byName[declared.Name]
}

// All returns the recipes, in the order in which they are shown.
func All() (all []*Recipe) {
	for _, declared := range catalogue {
		if declared != rules.Recipe {
			all = append(all, face(declared))
		}
	}
	return all
}

// Rule returns the recipe behind the manifest's [rules] tables.
func Rule() *Recipe { return face(rules.Recipe) }

// Find returns a use, without options, for a [Use.ID].
func Find(id string) (Use, error) {
	if name, isRule := strings.CutPrefix(id, "rules."); isRule {
		if name == "" || name != text.Plain(name) || strings.Contains(name, ",") {
			return Use{}, fmt.Errorf("%q cannot name a rule; use letters, digits and dashes", name)
		}
		return Use{Recipe: Rule(), Name: name, Values: Values{}}, nil
	}

	var names []string
	for _, recipe := range All() {
		if recipe.Name == id {
			return recipe.With(Values{}), nil
		}
		names = append(names, recipe.Name)
	}
	return Use{}, Unknown("recipe", id, names)
}

// Companion returns the recipe that runs when the program is started under this name, or nil.
func Companion(name string) *Recipe {
	if declared := catalogue.Find(name); declared != nil {
		return face(declared)
	}
	return nil
}
