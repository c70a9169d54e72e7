package engine

import "strings"

// Catalogue lists the recipes that this program has, including [RuleRecipe].
type Catalogue []*Recipe

// Find returns the recipe with this name, or nil.
func (c Catalogue) Find(name string) *Recipe {
	for _, recipe := range c {
		if recipe.Name == name {
			return recipe
		}
	}
	return nil
}

// SkipVariable is the environment variable in which one person lists, between commas, the checks to turn off.
const SkipVariable = "SENTINELA_SKIP"

// OffVariable is like [SkipVariable], but sentinela sets it from the local manifest's `off` list, and it applies only
// to the project's checks. It is a separate variable so that it never overrides the user's own SkipVariable.
const OffVariable = "SENTINELA_OFF"

// Skips reports whether list, which is a value of [SkipVariable], names the check with this ID. Case is ignored. A rule
// is also known by its name without "rules.", unless a recipe has that name: "notify" does not skip rules.notify.
func (c Catalogue) Skips(list, id string) bool {
	id = strings.ToLower(id)
	for name := range strings.SplitSeq(strings.ToLower(list), ",") {
		name = strings.TrimSpace(name)
		mayBeRule := name == RuleRecipe || c.Find(name) == nil
		if name == id || mayBeRule && "rules."+name == id {
			return true
		}
	}
	return false
}
