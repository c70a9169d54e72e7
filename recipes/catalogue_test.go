package recipes

import (
	"slices"
	"strings"
	"testing"

	"sentinela/internal/engine"
	"sentinela/recipes/rules"
)

func TestNamesAreUnique(t *testing.T) {
	for _, recipe := range Catalogue {
		if Catalogue.Find(recipe.Name) != recipe {
			t.Errorf("two recipes are named %q", recipe.Name)
		}
	}
}

func TestAllLeavesOutOnlyTheRules(t *testing.T) {
	for _, recipe := range Catalogue {
		if got, want := slices.Contains(All(), recipe), recipe != rules.Recipe; got != want {
			t.Errorf("%s is in All: got %v, want %v", recipe.Name, got, want)
		}
	}
}

func TestEveryRecipeHasItsTexts(t *testing.T) {
	for _, recipe := range Catalogue {
		texts := map[string]string{"Name": recipe.Name, "Summary": recipe.Summary, "Details": recipe.Details}
		if recipe != rules.Recipe { // The wizard does not list the recipe behind the rules.
			texts["Job"] = string(recipe.Job)
			texts["Story"] = recipe.Story
		}

		for field, text := range texts {
			if text == "" {
				t.Errorf("%s has no %s", recipe.Name, field)
			}
		}
	}
}

func TestEveryOptionHasHelpAndAValidExample(t *testing.T) {
	for _, recipe := range Catalogue {
		for _, option := range recipe.Options() {
			if option.Help == "" {
				t.Errorf("%s.%s has no help", recipe.Name, option.Name)
			}
			if strings.Join(option.Example, "") == "" {
				t.Errorf("%s.%s has no example", recipe.Name, option.Name)
			}
			if err := option.CheckAll(option.Example); err != nil {
				t.Errorf("the example of %s.%s: %v", recipe.Name, option.Name, err)
			}
		}
	}
}

func TestFind(t *testing.T) {
	for id, wantRecipe := range map[string]string{
		"push-guard":       "push-guard",
		"rules.no-publish": engine.RuleRecipe,
		"rules.push-guard": engine.RuleRecipe,
	} {
		instance, err := Find(id)
		if err != nil {
			t.Fatalf("Find(%q): %v", id, err)
		}
		if instance.ID() != id || instance.Recipe.Name != wantRecipe {
			t.Errorf("Find(%q) is %s, an instance of %s", id, instance.ID(), instance.Recipe.Name)
		}
		if instance.Values == nil || len(instance.Values) > 0 {
			t.Errorf("Find(%q) has the values %#v, want an empty map", id, instance.Values)
		}
	}
}

func TestFindErrors(t *testing.T) {
	for id, want := range map[string]string{
		"push-gaurd":      "push-guard",
		"":                "recipe",
		engine.RuleRecipe: "recipe",
		"rules.":          "cannot name a rule",
		"rules.a,b":       "cannot name a rule",
		"rules.a\x1bb":    "cannot name a rule",
	} {
		if _, err := Find(id); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Find(%q): got the error %v, want one with %q", id, err, want)
		}
	}
}
