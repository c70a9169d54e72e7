package setup

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sentinela/generator"
	"sentinela/generator/doctor"
	"sentinela/generator/manifest/layers"
	"sentinela/generator/tidy"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/secrets"
	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/regex"
	"sentinela/recipes/checks"
)

// Kind is what an [Item] stands for.
type Kind int

// These are the kinds of item, in the order in which they are listed.
const (
	Preset Kind = iota
	Recipe
	Rule
	Swap      // A recipe takes the place of a hand-written hook.
	Agent     // The hooks serve Copilot or Codex too.
	Bootstrap // A teammate's first session installs sentinela.
	Tidy      // An allow entry of no use is removed.
	Share     // A personal allow entry moves into the team's manifest.
	Permission
	Fix
	Import
)

// Item is one thing that the user can tick: a recipe, a preset, a rule, a permission rule, or a task such as a swap.
type Item struct {
	Kind    Kind
	Name    string
	Group   string
	Summary string
	Story   string // Story is an example of the item at work.
	Details string
	WasOn   bool // WasOn reports whether the item was on when the wizard started.
	IsPart  bool // The recipe belongs to the safe preset, and is listed under it.

	choice      *bool  // The user has ticked or unticked the item. If this is nil, [Draft.Ticked] decides.
	recommended bool   // The item starts ticked, unless something else does its job.
	inForce     bool   // The item would be on with the presets that are ticked, and no other change.
	from        string // This names the layer that the item is inherited from, as in "from preset:safe".
	required    bool   // A policy does not let the item be turned off.

	instance engine.Instance // This is the recipe or rule as the manifest has it.
	values   engine.Values   // These options were suggested or entered. A nil value removes the option.
	similar  []ForeignHook   // These hooks of the user's own seem to do the recipe's job.
	swap     generator.Swap

	source    string // This is a preset's entry in the manifest's extends list.
	unmanaged bool   // The permission rule is in the settings file but not in the manifest.
	personal  bool   // The allow entry is in the local scope, while the draft is the project's.
	remark    string // This is the reason of an item whose reason never changes.
}

// Label returns the item's name for display. A permission rule or a URL may hold a credential.
func (i *Item) Label() string { return secrets.Redact(i.Name) }

// isRule reports whether the item is a rule or a permission rule, which is listed only because someone has written it.
func (i *Item) isRule() bool { return i.Kind == Rule || i.Kind == Permission }

// HasOptions reports whether [Draft.OptionsForm] has anything to ask.
func (i *Item) HasOptions() bool {
	return i.instance.Recipe != nil && len(i.instance.Recipe.Options()) > 0
}

// planned returns the item's instance with the values that were suggested or entered.
func (i *Item) planned() engine.Instance {
	instance := i.instance
	instance.Values = engine.Values{}
	maps.Copy(instance.Values, i.instance.Values)
	maps.Copy(instance.Values, i.values)
	maps.DeleteFunc(instance.Values, func(_ string, values []string) bool { return values == nil })
	return instance
}

// Options describes the options that have a value. A recipe's defaults are included, and a rule's are not.
func (i *Item) Options() (lines []string) {
	if i.instance.Recipe == nil {
		return nil
	}

	instance := i.planned()
	for _, option := range instance.Recipe.Options() {
		isRuleDefault := instance.IsRule() && instance.Values[option.Name] == nil
		if values := instance.Value(option.Name); len(values) > 0 && !isRuleDefault {
			lines = append(lines, optionLine(option, values))
		}
	}
	return lines
}

// recipeItem returns the item for a recipe. If the recipe is not among those that are on, the item carries what the
// recipe suggests for this project.
func (d *Draft) recipeItem(recipe *engine.Recipe, on []engine.Instance) *Item {
	item := &Item{
		Kind:    Recipe,
		Name:    recipe.Name,
		Group:   string(recipe.Job),
		Summary: recipe.Summary,
		Story:   recipe.Story,
		// A terminal cannot follow a Markdown link, so each is replaced by the path of its page.
		Details:  regex.Get(`\[[^]]*\]\(([^)]*)\)`).ReplaceAllString(recipe.Details, "docs/$1"),
		instance: recipe.With(nil),
	}
	if slices.Contains(partsOf(safePreset), recipe.Name) {
		item.IsPart = true
		item.Group = presetGroup
	}
	if instance, isOn := layers.Find(on, recipe.Name); isOn {
		item.instance = instance
		item.WasOn = true
		return item
	}

	isOther := func(h ForeignHook) bool { return !recipe.Resembles(h.Event, h.code) }
	item.similar = slices.DeleteFunc(slices.Clone(d.Hooks), isOther)
	// The hooks of the user scope serve every project, so this project's files suggest nothing for them.
	if d.State.Scope == settings.User || recipe.Suggest == nil {
		return item
	}

	item.remark, item.values = recipe.Suggest(d.State.Project)
	maps.DeleteFunc(item.values, func(name string, found []string) bool {
		return slices.Equal(found, item.instance.Value(name))
	})
	// The prettier recipe is not offered, since format runs prettier too.
	if recipe == checks.Format && item.remark == "" {
		item.remark, _ = checks.Prettier.Suggest(d.State.Project)
	}
	if item.remark != "" {
		missing := item.planned().Missing(d.State.Project)
		item.remark = cmp.Or(missing, item.remark)
		isChoice := !item.IsPart && recipe != checks.Prettier // A part follows its preset.
		item.recommended = isChoice && missing == "" && !d.isSetUp
	}
	return item
}

func ruleItem(instance engine.Instance) *Item {
	return &Item{Kind: Rule, Name: instance.Name, Group: "Rules", Summary: instance.Recipe.Summary, instance: instance}
}

// Ticked reports whether the item will be on or, for a maintenance task, will be done.
func (d *Draft) Ticked(item *Item) bool {
	switch {
	case d.whyRequired(item) != "":
		return true
	case item.choice != nil:
		return *item.choice
	}
	return item.inForce || item.recommended && d.doneElsewhere(item) == ""
}

// Toggle ticks or unticks an item, or returns an error that says why it cannot. Toggling a preset also updates the
// items that the preset brings.
func (d *Draft) Toggle(item *Item) error {
	if reason := d.whyRequired(item); reason != "" {
		return fmt.Errorf("%s stays ticked: %s", item.Name, reason)
	}

	if item.Kind == Share {
		if _, _, err := tidy.Share(d.local, item.Name); err != nil {
			return err
		}
	}

	earlier := item.choice
	item.choice = new(!d.Ticked(item))
	if item.Kind != Preset {
		return nil
	}

	err := d.refreshFromPresets()
	if err != nil {
		item.choice = earlier
	}
	return err
}

// whyRequired says why an item must stay ticked, or returns "".
func (d *Draft) whyRequired(item *Item) string {
	switch {
	case item.required:
		return "required by the policy"
	case item.Kind == Recipe && d.isSwappedIn(item.Name):
		return "it replaces a hook of yours"
	case item.Kind != Import:
		return ""
	}

	// A permission rule that the manifest lacks has to be imported before it can be removed.
	isLeftOut := func(other *Item) bool { return other.unmanaged && !d.Ticked(other) }
	if rule := lists.First(d.Items, isLeftOut); rule != nil {
		return "only the settings file has " + rule.Label()
	}
	return ""
}

// doneElsewhere says what already does a recipe's job, in another scope or among the user's own hooks, or returns "".
// A hook does not count if it will still have an error after the fixes.
func (d *Draft) doneElsewhere(item *Item) string {
	for _, state := range d.states {
		if state.Settings != d.State.Settings && layers.Has(state.Running(), item.Name) {
			return fmt.Sprintf("already on in the %s scope", state.Scope)
		}
	}

	for _, h := range item.similar {
		isFixed := h.scope == d.State.Scope && d.willDo(Fix)
		remains := func(f doctor.Finding) bool { return !f.Fixable || !isFixed }
		if !slices.ContainsFunc(h.Errors, remains) {
			return "your hook does this: " + h.Command
		}
	}
	return ""
}

// Reason says why an item is ticked, or why it is or is not offered. It is "" if there is nothing to say.
func (d *Draft) Reason(item *Item) string {
	ticked := d.Ticked(item)
	switch required := d.whyRequired(item); {
	case required != "":
		return required
	case item.unmanaged && !ticked:
		return "will be removed, by way of import"
	case item.WasOn && !ticked:
		return "will be removed"
	case item.WasOn && len(item.values) > 0:
		return "on, with new options"
	case item.inForce && !ticked && item.from != "":
		return "left out, though " + item.from
	case item.IsPart && item.from == "from "+safePreset:
		return "" // The list shows it under that preset.
	case item.from != "":
		return item.from
	case item.Kind == Rule:
		return strings.Join(item.Options(), "; ")
	case item.WasOn || item.Kind != Recipe:
		return item.remark
	}
	return cmp.Or(d.doneElsewhere(item), item.remark)
}
