package setup

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"sentinela/generator"
	"sentinela/generator/doctor"
	"sentinela/generator/manifest"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/recipes"
	"sentinela/recipes/checks"
)

// Draft holds the user's choices for one scope, until [Draft.Plan] turns them into a plan.
type Draft struct {
	*Survey
	// State is what the scope's files hold now.
	State *generator.State
	// Items are in the order in which they are shown, each group together.
	Items []*Item

	isSetUp bool
	fix     doctor.Fix
	// local is the local scope, if this is the draft of the project scope.
	local *generator.State
	// swaps holds the swap that each item of that kind stands for.
	swaps map[*Item]generator.Swap
	// bootstrap holds the keys that the bootstrap item writes into the manifest.
	bootstrap manifest.Top
	// allowNotes holds what tidy has to say about each allow rule that it would keep.
	allowNotes map[string]string
	// similarHooks holds, by recipe name, the user's own hooks that seem to do that recipe's job.
	similarHooks map[string][]ForeignHook
}

// Open surveys the project that holds dir, and starts a draft for a scope.
func Open(dir string, scope settings.Scope) (*Draft, error) {
	found, err := takeSurvey(dir)
	if err != nil {
		return nil, err
	}
	return found.newDraft(scope)
}

// newDraft lists the items of a scope, with no choices made yet.
func (s *Survey) newDraft(scope settings.Scope) (*Draft, error) {
	target, err := generator.Locate(s.dir, scope)
	if err != nil {
		return nil, err
	}

	d := &Draft{Survey: s, similarHooks: map[string][]ForeignHook{}}
	d.State, err = generator.Read(target)
	if err != nil {
		return nil, err
	}
	resolved, err := d.State.Resolve()
	if err != nil {
		return nil, err
	}
	d.isSetUp = s.isSetUp(d.State)

	d.offerRecipes(resolved.Instances)
	d.offerPresets(resolved.Extends)
	d.offerSwaps()
	d.offerTidying()
	if err := errors.Join(d.offerForTeam(), d.refresh(d.State)); err != nil {
		return nil, err
	}
	// Unlike recipes, rules and permission rules are listed only because the scope has them.
	for _, item := range d.Items {
		item.WasOn = item.WasOn || item.Kind == Rule || item.Kind == Permission
	}
	if err := d.offerMaintenance(resolved); err != nil {
		return nil, err
	}

	// This ticks the parts of a recommended preset. If that cannot be planned, the preview says why.
	_ = d.refreshFromPresets()
	return d, nil
}

// isSetUp reports whether someone has already chosen what a scope runs. The local scope adds to the project scope, so
// it counts as set up if that one is.
func (s *Survey) isSetUp(state *generator.State) bool {
	hasChoices := func(state *generator.State) bool { return state.HasManifest() || len(state.Entries) > 0 }
	return hasChoices(state) || state.Scope == settings.Local && hasChoices(s.states[0])
}

// offerRecipes adds an item for every recipe, grouped by job, given the instances that the manifest turns on.
func (d *Draft) offerRecipes(on []engine.Instance) {
	var items []*Item
	rank := map[string]int{} // Groups are ordered by their first recipe in the catalogue.
	for i, recipe := range recipes.All() {
		item := recipeItem(recipe, on, d.State.Target)
		items = append(items, item)
		rank[item.Group] = cmp.Or(rank[item.Group], i+1)

		for _, h := range d.Hooks {
			if recipe.Resembles(h.Event, h.code) {
				d.similarHooks[recipe.Name] = append(d.similarHooks[recipe.Name], h)
			}
		}
	}

	slices.SortStableFunc(items, func(a, b *Item) int { return rank[a.Group] - rank[b.Group] })
	d.Items = append(d.Items, items...)
}

// offerRules adds an item for each of the manifest's rules that has none yet.
func (d *Draft) offerRules(resolved *generator.Resolved) {
	for _, instance := range resolved.Instances {
		if instance.IsRule() && d.findSame(ruleItem(instance)) == nil {
			d.Items = append(d.Items, ruleItem(instance))
		}
	}
}

// Listed returns either the items of the permission screen, or all the others. The prettier recipe is listed only where
// it is on, since format does its job too.
func (d *Draft) Listed(permissions bool) []*Item {
	return slices.DeleteFunc(slices.Clone(d.Items), func(item *Item) bool {
		if item.instance.Recipe == checks.Prettier && !item.WasOn && !d.Ticked(item) {
			return true
		}
		return slices.Contains([]Kind{Tidy, Share, Permission}, item.Kind) != permissions
	})
}

// ticked returns the ticked items of a kind.
func (d *Draft) ticked(kind Kind) []*Item {
	isOther := func(item *Item) bool { return item.Kind != kind || !d.Ticked(item) }
	return slices.DeleteFunc(slices.Clone(d.Items), isOther)
}

// Find returns the first item of a kind, or nil.
func (d *Draft) Find(kind Kind) *Item {
	return d.find(func(item *Item) bool { return item.Kind == kind })
}

func (d *Draft) find(wanted func(*Item) bool) *Item {
	if i := slices.IndexFunc(d.Items, wanted); i >= 0 {
		return d.Items[i]
	}
	return nil
}

// findSame returns the listed item with the same kind, group and name as item, or nil.
func (d *Draft) findSame(item *Item) *Item {
	return d.find(func(other *Item) bool {
		return other.Kind == item.Kind && other.Group == item.Group && other.Name == item.Name
	})
}

// willDo reports whether an item of a kind is offered and ticked.
func (d *Draft) willDo(kind Kind) bool { return len(d.ticked(kind)) > 0 }

// MoveTo restarts the draft in another scope. The user's choices about new items carry over, and whatever that scope
// already has stays on. After an error the draft is unchanged.
func (d *Draft) MoveTo(scope settings.Scope) error {
	if scope == d.State.Scope {
		return nil
	}
	next, err := d.newDraft(scope)
	if err != nil {
		return err
	}

	for _, item := range d.Items {
		if item.WasOn || item.choice == untouched || item.Group == maintenanceGroup {
			continue
		}

		switch same := next.findSame(item); {
		case same == nil && (item.Kind == Rule || item.Kind == Permission):
			next.Items = append(next.Items, item)
		case same != nil && !same.WasOn:
			same.choice = item.choice
			same.values = item.values
		}
	}

	if err := next.refreshFromPresets(); err != nil {
		return err
	}
	*d = *next
	return nil
}

// add puts an item at the end of its group.
func (d *Draft) add(item *Item) {
	d.Items = append(d.Items, item)
	d.sortItems()
}

// sortItems orders the items by kind, and the permission rules by list. The safe preset and its parts come first.
func (d *Draft) sortItems() {
	rank := func(item *Item) int {
		switch {
		case item.source == safePreset:
			return -2
		case item.IsPart:
			return -1
		}
		return int(item.Kind)
	}

	lists := permissionLists()
	slices.SortStableFunc(d.Items, func(a, b *Item) int {
		return cmp.Or(rank(a)-rank(b), slices.Index(lists, a.Group)-slices.Index(lists, b.Group))
	})
}

// ScopeForm asks which scope the choices are written to.
func (d *Draft) ScopeForm() *Form {
	purposes := map[settings.Scope]string{
		settings.Project: "shared with your team",
		settings.Local:   "only you, in this project",
		settings.User:    "only you, in every project",
	}

	question := &Question{Label: "scope", Help: "What you have added comes along.", Answer: string(d.State.Scope)}
	for _, state := range d.states {
		note := fmt.Sprintf("%-28s%s", purposes[state.Scope], state.Name(state.Settings))
		question.Choices = append(question.Choices, Choice{Value: string(state.Scope), Note: note})
	}

	return &Form{
		Title:     "Where should this go?",
		Questions: []*Question{question},
		save:      func() error { return d.MoveTo(settings.Scope(question.Answer)) },
	}
}
