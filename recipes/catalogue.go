// Package recipes is the catalogue of the hooks that sentinela ships. The packages below it hold the recipes by job:
// guards stop a tool call, checks format and test what the agent wrote, session informs and keeps records, and rules
// is the one recipe behind all of a team's own rules.
//
// A recipe is a value of [engine.Recipe]. To add one, write it in a file of its own and list it in [Catalogue].
package recipes

import (
	"fmt"
	"slices"
	"strings"

	"sentinela/internal/engine"
	"sentinela/internal/sys/text"
	"sentinela/recipes/checks"
	"sentinela/recipes/guards"
	"sentinela/recipes/rules"
	"sentinela/recipes/session"
)

// Catalogue lists the recipes in the order in which they are shown. The recipe behind the rules must come last, because
// [All] leaves out the last one.
var Catalogue = engine.Catalogue{
	guards.PushGuard,
	guards.ProtectFiles,
	guards.ConfigGuard,
	guards.WorkGuard,
	guards.SecretGuard,
	guards.DataGuard,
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
	session.PromptAudit,
	session.ActionLog,
	session.ValeuSandeco,
	rules.Recipe,
}

// All returns the recipes that a manifest can name under [recipes]. That is every recipe but the one behind the rules.
func All() []*engine.Recipe { return slices.Clip(Catalogue[:len(Catalogue)-1]) }

// Find returns an instance, with no options set, for an [engine.Instance.ID]: a recipe's name, such as "push-guard", or
// "rules." and a rule's name. The error for an unknown recipe suggests what may have been meant.
func Find(id string) (engine.Instance, error) {
	if name, isRule := strings.CutPrefix(id, "rules."); isRule {
		// Names are shown in the terminal, and are listed with commas between them in SENTINELA_SKIP.
		if name == "" || name != text.Plain(name) || strings.Contains(name, ",") {
			return engine.Instance{}, fmt.Errorf("%q cannot name a rule; use letters, digits and dashes", name)
		}
		return engine.Instance{Recipe: rules.Recipe, Name: name, Values: engine.Values{}}, nil
	}

	recipe, err := engine.Pick("recipe", id, All(), func(recipe *engine.Recipe) string { return recipe.Name })
	return engine.Instance{Recipe: recipe, Name: id, Values: engine.Values{}}, err
}
