package engine

import "strings"

// Catalogue is the recipes that this program has, the rule's included.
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

// SkipVariable turns checks off for one person.
const SkipVariable = "SENTINELA_SKIP"

// OffVariable is like [SkipVariable], but sentinela sets it, from the local manifest's off, and it reaches only the
// project's checks. Being a variable of its own, it leaves the user's value of the other alone, wherever that is set.
const OffVariable = "SENTINELA_OFF"

// Skips reports whether list, which is a value of [SkipVariable], names a recipe or a rule.
// A rule is also known by its name without "rules.", unless a recipe has that name.
func (c Catalogue) Skips(list, id string) bool {
	bareName, isRule := strings.CutPrefix(id, "rules.")
	for name := range strings.SplitSeq(list, ",") {
		name = strings.TrimSpace(name)
		if strings.EqualFold(name, id) {
			return true
		}
		if isRule && strings.EqualFold(name, bareName) && !c.isRecipeName(name) {
			return true
		}
	}
	return false
}

func (c Catalogue) isRecipeName(name string) bool {
	name = strings.ToLower(name)
	return name != RuleRecipe && c.Find(name) != nil
}
