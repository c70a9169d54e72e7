package engine

import (
	"reflect"
	"slices"

	"sentinela/internal/client/settings"
)

// Check is an [Instance] in the form that runs: its Runner is the recipe's struct, with the options filled in.
type Check struct {
	Recipe *Recipe
	Name   string // It is the recipe's name, or the rule's own.
	// Scope keeps the check's state apart from that of a check with the same name in another settings file.
	Scope  settings.Scope
	Runner Runner

	hooks []Hook // They are cached on first use, because replay shows a check millions of calls.
}

// New returns a check with the recipe's default options.
func (r *Recipe) New(name string) *Check {
	defaults := reflect.ValueOf(r.Default).Elem()
	options := reflect.New(defaults.Type())
	options.Elem().Set(defaults)
	return &Check{Recipe: r, Name: name, Runner: options.Interface().(Runner)}
}

// Set gives an option its values. It reports false if this version has no such option, or no such value for it.
func (c *Check) Set(option string, values []string) bool {
	known := c.Recipe.Options()
	for i := range known { // An Option is large, and a lock of many rules comes here thousands of times.
		if known[i].Name == option {
			return known[i].set(c.Runner, values)
		}
	}
	return false
}

// IsRule reports whether this is one of the team's own rules.
func (c *Check) IsRule() bool { return c.Recipe.Name == RuleRecipe }

// ID tells checks apart. It is a recipe's name, or "rules." followed by a rule's name.
func (c *Check) ID() string { return c.Recipe.idOf(c.Name) }

// Hooks lists the events on which the check runs. In watch mode none of them is a guard, so a failure blocks nothing.
func (c *Check) Hooks() []Hook {
	hooks := c.Runner.Hooks()
	if c.Watches() {
		hooks = slices.Clone(hooks)
		for i, h := range hooks {
			hooks[i].Guard = false
			hooks[i].AnswersProbes = h.AnswersProbes || h.Guard
		}
	}
	return hooks
}

// Validate returns an error if the check's options do not fit together.
func (c *Check) Validate() error {
	if validator, ok := c.Runner.(Validator); ok {
		return validator.Validate()
	}
	return nil
}

// FallbackPattern returns the expression for the calls that are refused where the check cannot run, or "".
func (c *Check) FallbackPattern() string {
	if guard, ok := c.Runner.(Guard); ok && !c.Watches() {
		return guard.FallbackPattern()
	}
	return ""
}

// IsGuard reports whether the check can stop a tool call, and so must stop the call when the check fails.
func (c *Check) IsGuard() bool {
	return slices.ContainsFunc(c.Hooks(), func(h Hook) bool { return h.Guard })
}

// Watchable, embedded in the options of a guard or a rule, gives it the key "mode". The engine does the rest: a check
// in watch mode runs as usual, but its reply goes to the log and not to the client.
type Watchable struct {
	Mode string `choices:"enforce watch" unset:"enforce" help:"With watch, it only logs what it would do"`
}

func (w *Watchable) watches() bool { return w.Mode == "watch" }

// Watches reports whether the check only logs what it would do.
func (c *Check) Watches() bool {
	watchable, ok := c.Runner.(interface{ watches() bool })
	return ok && watchable.watches()
}

// IfEnforced returns the result as it would be if the check were not in watch mode. That is r itself unless a reply was
// withheld.
func (r *Result) IfEnforced() *Result {
	if r.withheld == nil {
		return r
	}
	return &Result{Check: r.Check, Hook: r.Hook, Reply: *r.withheld, Notes: r.Notes}
}
