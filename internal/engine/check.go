package engine

import (
	"reflect"
	"strings"
)

// Check is a recipe with its options, or one of the team's rules.
type Check struct {
	Recipe *Recipe
	Name   string // the recipe's, or the rule's own
	Format Format
	// Scope keeps the check's state apart from that of a namesake in another settings file.
	Scope  string
	Runner Runner

	hooks []Hook // kept from the first call that it sees, since replay shows it millions
}

// New returns a check with the recipe's default options.
func (r *Recipe) New(name string, format Format) *Check {
	defaults := reflect.ValueOf(r.Default).Elem()
	options := reflect.New(defaults.Type())
	options.Elem().Set(defaults)
	return &Check{Recipe: r, Name: name, Format: format, Runner: options.Interface().(Runner)}
}

// Set gives an option its values. It reports false if this version has no such option, or no such value for it.
func (c *Check) Set(option string, values []string) bool {
	fields := c.Recipe.optionFields()
	for i := range fields {
		if fields[i].key == option {
			return fields[i].set(c.Runner, values)
		}
	}
	return false
}

// IsRule reports whether this is one of the team's own rules.
func (c *Check) IsRule() bool { return c.Recipe.Name == RuleRecipe }

// ID tells checks apart: it is a recipe's name, or "rules." and a rule's.
func (c *Check) ID() string {
	if c.IsRule() {
		return "rules." + c.Name
	}
	return c.Name
}

// Hooks lists the events on which the check runs.
func (c *Check) Hooks() []Hook {
	if c.Watches() {
		return disarmed(c.Runner.Hooks(c.Format))
	}
	return c.Runner.Hooks(c.Format)
}

// Validate says why the check cannot work, if its options do not fit together.
func (c *Check) Validate() error {
	if validator, ok := c.Runner.(Validator); ok {
		return validator.Validate(c.Format)
	}
	return nil
}

// Mentions returns the expression for the calls that are refused where the check cannot run, or "".
func (c *Check) Mentions() string {
	if guard, ok := c.Runner.(Guard); ok && !c.Watches() {
		return forFormat(c.Format, guard.Mentions(c.Format))
	}
	return ""
}

// SkipVariable turns checks off for one person.
const SkipVariable = "SENTINELA_SKIP"

// OffVariable is like [SkipVariable], but sentinela sets it, from the local manifest's off, and it reaches only the
// project's checks. Being a variable of its own, it leaves the user's value of the other alone, wherever that is set.
const OffVariable = "SENTINELA_OFF"

// SkipNames splits a value of [SkipVariable].
func SkipNames(list string) (names []string) {
	for name := range strings.SplitSeq(list, ",") {
		name = strings.TrimSpace(name)
		if name != "" {
			names = append(names, name)
		}
	}
	return names
}

// Skips reports whether one of the names from [SkipVariable] is the check's.
// A rule answers to its bare name too, unless that is a recipe's.
func (c Catalogue) Skips(names []string, check *Check) bool {
	for _, name := range names {
		if strings.EqualFold(name, check.ID()) {
			return true
		}
		if strings.EqualFold(name, check.Name) {
			namesake := c.Find(strings.ToLower(name))
			if namesake == nil || namesake == check.Recipe || namesake.Since > check.Format {
				return true
			}
		}
	}
	return false
}
