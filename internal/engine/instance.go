package engine

import (
	"sentinela/internal/client/hook"
	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/regex"
)

// Instance is a recipe with the options that a manifest gives it, or one of the team's rules. Its options are text, as
// the manifest, the flags and the wizard handle them; [Instance.Check] turns it into the typed form that runs.
type Instance struct {
	Recipe *Recipe
	// Name is the recipe's name, or the rule's own.
	Name string
	// Values holds only the options that were given.
	Values Values
}

// With returns an instance of the recipe with these options.
func (r *Recipe) With(values Values) Instance {
	return Instance{Recipe: r, Name: r.Name, Values: values}
}

// OldHook is a hand-written hook that a recipe may replace.
type OldHook struct {
	Matcher, Command string
	Script           string // It is the code of the scripts that the command names, without comment lines.
}

// Resembles reports whether a hand-written hook on an event seems to do the recipe's job. Code is the hook's command,
// followed by the script that the command names.
func (r *Recipe) Resembles(event hook.EventName, code string) bool {
	return r.DetectPattern != "" && regex.Get("(?is)"+r.DetectPattern).MatchString(string(event)+" "+code)
}

// Check returns the instance as the engine runs it.
func (i Instance) Check() *Check {
	check := i.Recipe.New(i.Name)
	for option, values := range i.Values {
		check.Set(option, values)
	}
	return check
}

// IsRule reports whether this is one of the team's own rules.
func (i Instance) IsRule() bool { return i.Recipe.Name == RuleRecipe }

// ID tells instances apart. It is a recipe's name, or "rules." followed by a rule's name.
func (i Instance) ID() string { return i.Recipe.idOf(i.Name) }

// idOf returns the ID of the recipe's instance or check that has this name.
func (r *Recipe) idOf(name string) string {
	if r.Name == RuleRecipe {
		return "rules." + name
	}
	return name
}

// Value returns the values that an option was given, or else its default. The recipe must have that option.
func (i Instance) Value(name string) []string {
	if values, given := i.Values[name]; given {
		return values
	}

	option, err := i.Recipe.Option(name)
	if err != nil {
		panic(err)
	}
	return option.Default
}

// Events lists the events on which the instance runs.
func (i Instance) Events() []hook.EventName {
	return lists.Unique(lists.Map(i.Check().Hooks(), func(h Hook) hook.EventName { return h.Event }))
}

// Validate returns an error if the instance's options do not fit together, or if its own examples fail.
func (i Instance) Validate() error {
	check := i.Check()
	err := check.Validate()
	if tester, ok := check.Runner.(SelfTester); ok && err == nil {
		return tester.SelfTest()
	}
	return err
}

// Detect returns values, found in the project at dir, for options that were not given.
func (i Instance) Detect(dir string) Values {
	found := Values{}
	if detector, ok := i.Check().Runner.(Detector); ok {
		for name, values := range detector.Detect(dir) {
			if len(values) > 0 && len(i.Values[name]) == 0 {
				found[name] = values
			}
		}
	}
	return found
}

// Missing names a program that the instance needs and cannot find from the project at dir, or returns "".
func (i Instance) Missing(dir string) string {
	if dependent, ok := i.Check().Runner.(Dependent); ok {
		return dependent.Missing(i.Name, dir)
	}
	return ""
}

// Advice describes a gap in the project at dir that the user may think the instance covers, or returns "".
func (i Instance) Advice(dir string) string {
	if adviser, ok := i.Check().Runner.(Adviser); ok {
		return adviser.Advice(dir)
	}
	return ""
}

// LimitIn says what the instance cannot do in a client, or returns "".
func (i Instance) LimitIn(client hook.Client) string {
	if limited, ok := i.Check().Runner.(Limited); ok && client != hook.Claude {
		return limited.LimitIn(client)
	}
	return ""
}

// Canary returns a call that the instance must object to, if it can make one up. An instance in watch mode has none.
func (i Instance) Canary() (call hook.ToolCall, made bool) {
	check := i.Check()
	if testable, ok := check.Runner.(Testable); ok && !check.Watches() {
		return testable.Canary()
	}
	return hook.ToolCall{}, false
}
