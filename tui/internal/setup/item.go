package setup

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"sentinela/generator"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
)

// Kind is what an [Item] stands for.
type Kind int

// The kinds of item, in the order in which they are listed.
const (
	Recipe Kind = iota
	Preset
	Rule
	Permission
	Fix
	Import
)

// Item is one thing that can be ticked.
type Item struct {
	Kind    Kind
	Name    string
	Group   string
	Summary string
	Story   string // an example
	Details string
	// Was is set if it is on now.
	Was bool

	choice  choice
	inForce bool   // it would be on with the presets that are ticked, and no other change
	from    string // the layer that it is inherited from, in words

	instance  engine.Instance // as the manifest has it
	values    engine.Values   // those that were suggested or entered
	suggested string          // why the project may want it

	source    string // of a preset
	unmanaged bool   // a permission rule that only the settings file has
}

// choice is what the user has said of an item.
type choice int

const (
	unsaid choice = iota
	wanted
	unwanted
)

// HasOptions reports whether [Draft.OptionsForm] has anything to ask.
func (i *Item) HasOptions() bool {
	return i.instance.Recipe != nil && len(i.instance.Recipe.Options()) > 0
}

// planned returns the use with the values that were suggested or entered.
func (i *Item) planned() engine.Instance {
	instance := i.instance
	instance.Values = engine.Values{}
	maps.Copy(instance.Values, i.instance.Values)
	maps.Copy(instance.Values, i.values)
	maps.DeleteFunc(instance.Values, func(_ string, values []string) bool { return values == nil })
	return instance
}

// Options describes the options that have a value, defaults included.
func (i *Item) Options() (lines []string) {
	if i.instance.Recipe == nil {
		return nil
	}

	instance := i.planned()
	for _, option := range instance.Recipe.Options() {
		if values := instance.Value(option.Name); len(values) > 0 && (!instance.IsRule() || instance.Values[option.Name] != nil) {
			lines = append(lines, optionLine(option, values))
		}
	}
	return lines
}

func recipeItem(recipe *engine.Recipe, on []engine.Instance, target generator.Target) *Item {
	item := &Item{
		Kind:     Recipe,
		Name:     recipe.Name,
		Group:    cmp.Or(string(recipe.Job), "Other"),
		Summary:  recipe.Summary,
		Story:    recipe.Story,
		Details:  regexp.MustCompile(`\[[^]]*\]\(([^)]*)\)`).ReplaceAllString(recipe.Details, "docs/$1"), // its links
		instance: recipe.With(nil),
		values:   engine.Values{},
	}

	if i := indexOf(on, recipe.Name); i >= 0 {
		item.instance = on[i]
		item.Was = true
		return item
	}
	if target.Scope == settings.User || recipe.Suggest == nil { // The hooks of the user scope serve every project.
		return item
	}

	var values engine.Values
	item.suggested, values = recipe.Suggest(target.Project)
	for _, option := range recipe.Options() {
		if found, given := values[option.Name]; given && !slices.Equal(found, option.Default) {
			item.values[option.Name] = found
		}
	}
	return item
}

func ruleItem(instance engine.Instance) *Item {
	return &Item{Kind: Rule, Name: instance.Name, Group: "Rules", Summary: instance.Recipe.Summary, instance: instance}
}

// isChanged reports whether the user has asked for something other than what is on now.
func (i *Item) isChanged() bool {
	return i.choice == wanted && (!i.Was || len(i.values) > 0) || i.choice == unwanted && i.Was
}

// Ticked reports whether the item will be on, or be done.
func (d *Draft) Ticked(item *Item) bool {
	switch {
	case d.requiredBy(item) != "":
		return true
	case item.choice != unsaid:
		return item.choice == wanted
	case item.Kind == Fix:
		return d.State.Discarded() // nothing else can be written until then
	}
	return item.inForce || d.recommends(item)
}

// Toggle ticks or unticks an item, or says why it cannot.
func (d *Draft) Toggle(item *Item) error {
	if reason := d.requiredBy(item); reason != "" {
		return fmt.Errorf("%s stays ticked: %s", item.Name, reason)
	}

	earlier := item.choice
	if d.Ticked(item) {
		item.choice = unwanted
	} else {
		item.choice = wanted
	}
	if item.Kind != Preset {
		return nil
	}

	err := d.followSources()
	if err != nil {
		item.choice = earlier
	}
	return err
}

// recommends reports whether an item starts ticked. In a project that is set up, what is off was left off.
func (d *Draft) recommends(item *Item) bool {
	if item.Kind != Recipe || d.isSetUp {
		return false
	}
	return (item.instance.Recipe.Job == engine.Guards || item.suggested != "") && d.doneElsewhere(item) == ""
}

// doneElsewhere says what does a recipe's job already, or returns "".
func (d *Draft) doneElsewhere(item *Item) string {
	for _, state := range d.states {
		if state.Settings != d.State.Settings && indexOf(running(state), item.Name) >= 0 {
			return fmt.Sprintf("already on in the %s scope", state.Scope)
		}
	}

	var fixed settings.Scope
	if d.does(Fix) {
		fixed = d.State.Scope
	}
	for _, h := range d.rivals[item.Name] {
		if h.works(fixed) {
			return "your hook does this: " + shortCommand(h.command)
		}
	}
	return ""
}

// Reason says why an item is ticked, or why it is or is not offered. It is "" if there is nothing to say.
func (d *Draft) Reason(item *Item) string {
	ticked := d.Ticked(item)
	switch {
	case item.unmanaged && !ticked:
		return "will be removed, by way of import"
	case item.Was && !ticked:
		return "will be removed"
	case item.Was && len(item.values) > 0:
		return "on, with new options"
	case item.inForce && !ticked && item.from != "":
		return "left out, though " + item.from
	case item.from != "":
		return item.from
	case item.Kind == Rule:
		return strings.Join(item.Options(), "; ")
	case item.Was || item.Kind != Recipe:
		return d.requiredBy(item)
	}

	reason := cmp.Or(d.doneElsewhere(item), item.suggested)
	if reason == "" && item.instance.Recipe.Job == engine.Guards {
		reason = "suits every project"
	}
	return reason
}
