package recipes

import (
	"fmt"
	"slices"
	"strings"

	"sentinela/internal/engine"
	"sentinela/internal/sys/shellwords"
	"sentinela/recipes/rules"
)

// Use is a recipe with options, or a rule.
type Use struct {
	Recipe *Recipe
	Name   string // the recipe's, or the rule's own
	Values Values // only those that were given
	Format int    // of its manifest; zero stands for the first that has the recipe
}

// check returns the use as the engine runs it.
func (u Use) check() *engine.Check {
	check := u.Recipe.declared.New(u.Name, max(u.Format, u.Recipe.Since, engine.Format1))
	for option, values := range u.Values {
		check.Set(option, values)
	}
	return check
}

// IsRule reports whether this is one of the team's own rules.
func (u Use) IsRule() bool { return u.Recipe.Name == engine.RuleRecipe }

// ID tells uses apart: it is a recipe's name, or "rules." and a rule's.
func (u Use) ID() string {
	if u.IsRule() {
		return "rules." + u.Name
	}
	return u.Name
}

// Value returns an option's values, or its default.
func (u Use) Value(name string) []string {
	if values, given := u.Values[name]; given {
		return values
	}

	option, err := u.Recipe.Option(name)
	if err != nil {
		panic(err)
	}
	return option.Default
}

// Check says why the use cannot work, if its options do not fit together or its own examples fail.
func (u Use) Check() error {
	check := u.check()
	err := check.Validate()
	if tester, ok := check.Runner.(engine.SelfTester); ok && err == nil {
		return tester.SelfTest()
	}
	return err
}

// Detect returns values, found in the project at dir, for options that were not given.
func (u Use) Detect(dir string) Values {
	found := Values{}
	if detector, ok := u.check().Runner.(engine.Detector); ok {
		for name, values := range detector.Detect(dir) {
			if len(values) > 0 && len(u.Values[name]) == 0 {
				found[name] = values
			}
		}
	}
	return found
}

// Missing names what the use needs and cannot find from the project at dir, or returns "".
func (u Use) Missing(dir string) string {
	if dependent, ok := u.check().Runner.(engine.Dependent); ok {
		return dependent.Missing(u.Name, dir)
	}
	return ""
}

// Advice says what the use leaves open in the project at dir that the user may think covered, or returns "".
func (u Use) Advice(dir string) string {
	check := u.check()
	if adviser, ok := check.Runner.(engine.Adviser); ok {
		return adviser.Advice(check.Format, dir)
	}
	return ""
}

// OffVariable carries the local manifest's off to the project's hooks, as a list like that of SENTINELA_SKIP.
const OffVariable = engine.OffVariable

// ChangesOnMigration says how a use of format 1 will behave in format 2, where that differs.
func (u Use) ChangesOnMigration() []string {
	if rule, isRule := u.check().Runner.(*rules.Rule); isRule && u.Format <= engine.Format1 {
		return rule.ChangesInFormat2()
	}
	return nil
}

// Skipped reports whether a value of SENTINELA_SKIP names the use.
func (u Use) Skipped(list string) bool {
	names := engine.SkipNames(list)
	if u.Recipe == nil {
		return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, u.Name) })
	}
	return names != nil && catalogue.Skips(names, u.check())
}

// Flags returns the options that differ from their defaults as shell words, each after a space.
func (u Use) Flags() string {
	var flags strings.Builder
	if u.IsRule() {
		flags.WriteString(" --name=" + shellwords.Quote(u.Name))
	}

	for _, option := range u.Recipe.Options {
		values := u.Value(option.Name)
		if slices.Equal(values, option.Default) {
			continue
		}
		if len(values) == 0 {
			values = []string{""}
		}
		for _, value := range values {
			fmt.Fprintf(&flags, " --%s=%s", option.Name, shellwords.Quote(value))
		}
	}
	return flags.String()
}
