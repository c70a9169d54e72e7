package recipes

import (
	"fmt"
	"strings"
)

// All returns the recipes, in the order in which they are shown.
func All() []*Recipe {
	return []*Recipe{
		&pushGuard,
		&protectFiles,
		&configGuard,
		&prettier,
		&pytest,
		&typecheck,
		&stopGate,
		&briefing,
		&todo,
		&snapshot,
		&notify,
		&promptAudit,
		&actionLog,
		&valeuSandeco,
	}
}

// Rule returns the recipe behind the manifest's [rules] tables.
func Rule() *Recipe { return &rule }

// Find returns a use, without options, for a [Use.ID].
func Find(id string) (Use, error) {
	if name, isRule := strings.CutPrefix(id, "rules."); isRule {
		if name == "" || name != plain(name) || strings.Contains(name, ",") {
			return Use{}, fmt.Errorf("%q cannot name a rule; use letters, digits and dashes", name)
		}
		return Use{Rule(), name, Values{}}, nil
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
	for _, recipe := range append(All(), Rule()) {
		if recipe.Name == name {
			return recipe
		}
	}
	return nil
}
