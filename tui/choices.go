package tui

import (
	"slices"
	"strconv"
	"strings"

	"sentinela/generator"
	"sentinela/recipes"
)

// choice is a recipe or rule on offer, and what the user has entered for it.
type choice struct {
	recipes.Use
	on      bool
	why     string // the project suggests it
	answers []*answer
}

// answer is one option as its field holds it.
type answer struct {
	recipes.Option
	text, initial string
	yes           bool
}

func typed(option recipes.Option, values []string) string {
	if option.Kind == recipes.Commands {
		return strings.Join(values, "\n")
	}
	return strings.Join(values, ", ")
}

func (a *answer) parse(text string) (values []string, err error) {
	if a.Kind != recipes.Commands {
		return a.Parse(strings.TrimSpace(text))
	}
	values = []string{}
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			values = append(values, line)
		}
	}
	return values, a.CheckAll(values)
}

// load reads the chosen scope. Coming back to the same one keeps what was entered.
func (w *wizard) load() error {
	if w.state != nil && w.state.Scope == w.scope {
		return nil
	}
	target, err := generator.Locate(w.dir, w.scope)
	if err != nil {
		return err
	}
	if w.state, err = generator.Read(target); err != nil {
		return err
	}
	on, err := w.state.Uses()
	if err != nil {
		return err
	}
	if !w.state.Root.Exists() { // broken JSON is better heard of before any choices are made
		if _, err := w.state.Plan(generator.Request{}); err != nil {
			return err
		}
	}
	w.choices, w.ticked = nil, nil
	for _, recipe := range recipes.All() {
		c := &choice{Use: recipe.With(nil)}
		var suggested recipes.Values
		if i := slices.IndexFunc(on, func(use recipes.Use) bool { return use.Recipe == recipe }); i >= 0 {
			c.Use, c.on = on[i], true
		} else if w.scope != generator.User {
			c.why, suggested = recipe.Suggest(target.Project)
		}
		for _, option := range recipe.Options {
			if option.Name == recipes.ModeOption { // it is for rolling a guard out, not for choosing one
				continue
			}
			initial := typed(option, c.Value(option.Name))
			a := &answer{Option: option, text: initial, initial: initial, yes: initial == "true"}
			if values, found := suggested[option.Name]; found {
				a.text = typed(option, values)
			}
			c.answers = append(c.answers, a)
		}
		w.choices = append(w.choices, c)
	}
	for _, use := range on {
		if use.IsRule() {
			w.choices = append(w.choices, &choice{Use: use, on: true})
		}
	}
	w.ticked = slices.DeleteFunc(slices.Clone(w.choices), func(c *choice) bool { return !c.on })
	return nil
}

func (w *wizard) configurable() []*choice {
	return slices.DeleteFunc(slices.Clone(w.ticked), func(c *choice) bool { return len(c.answers) == 0 })
}

func (w *wizard) makePlan() {
	var request generator.Request
	for _, c := range w.choices {
		switch ticked := slices.Contains(w.ticked, c); {
		case c.on && !ticked:
			request.Remove = append(request.Remove, c.ID())
		case ticked:
			request.Set = append(request.Set, recipes.Use{Recipe: c.Recipe, Name: c.Name, Values: c.changes()})
		}
	}
	state, err := generator.Read(w.state.Target)
	if w.planErr = err; err == nil {
		w.plan, w.planErr = state.Plan(request)
	}
}

func (c *choice) changes() recipes.Values {
	values := recipes.Values{}
	for _, a := range c.answers {
		if a.Kind == recipes.Switch {
			a.text = strconv.FormatBool(a.yes)
		}
		if parsed, err := a.parse(a.text); err == nil && a.text != a.initial {
			values[a.Name] = parsed
		}
	}
	return values
}
