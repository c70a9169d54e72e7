package setup

import (
	"cmp"
	"fmt"
	"slices"

	"sentinela/generator"
	"sentinela/generator/doctor"
	"sentinela/generator/manifest"
	"sentinela/internal/client/settings"
	"sentinela/internal/sys/lists"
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

	// Nothing is recommended in a scope that is set up, where whatever is off was left off on purpose.
	isSetUp bool
	fix     doctor.Fix
	// local is the local scope, if this is the draft of the project scope.
	local *generator.State
	// bootstrap holds the keys that the bootstrap item writes into the manifest.
	bootstrap manifest.Top
	// allowNotes holds what tidy has to say about each allow rule that it would keep.
	allowNotes map[string]string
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

	d := &Draft{Survey: s}
	d.State, err = generator.Read(target)
	if err != nil {
		return nil, err
	}
	joined, err := d.State.Layers()
	if err != nil {
		return nil, err
	}
	d.isSetUp = s.isSetUp(d.State)

	for _, recipe := range recipes.All() {
		d.Items = append(d.Items, d.recipeItem(recipe, joined.Instances))
	}
	d.offerPresets(joined.Extends)
	d.offerSwaps()
	d.offerTidying()
	d.offerForTeam(joined)
	d.refresh(joined)
	// The rules that are listed so far are those that the scope has.
	for _, item := range d.Items {
		item.WasOn = item.WasOn || item.isRule()
	}
	if err := d.offerMaintenance(joined); err != nil {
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

// Listed returns either the items of the permission screen, or all the others. The prettier recipe is listed only where
// it is on, since format does its job too.
func (d *Draft) Listed(permissions bool) []*Item {
	return lists.Filter(d.Items, func(item *Item) bool {
		isHidden := item.instance.Recipe == checks.Prettier && !item.WasOn && !d.Ticked(item)
		return !isHidden && slices.Contains([]Kind{Tidy, Share, Permission}, item.Kind) == permissions
	})
}

// Chosen is [Draft.Listed] without the items that are not ticked.
func (d *Draft) Chosen(permissions bool) []*Item {
	return slices.DeleteFunc(d.Listed(permissions), func(item *Item) bool { return !d.Ticked(item) })
}

// Upkeep returns the fix and import items, where they are offered.
func (d *Draft) Upkeep() []*Item {
	return lists.Filter(d.Items, func(item *Item) bool { return item.Group == maintenanceGroup })
}

// ticked returns the ticked items of a kind.
func (d *Draft) ticked(kind Kind) []*Item {
	return lists.Filter(d.Items, func(item *Item) bool { return item.Kind == kind && d.Ticked(item) })
}

// changes compares the ticks in a group with what is in force. It names the items as the manifest does.
func (d *Draft) changes(kind Kind, group string) (added, removed []string) {
	for _, item := range d.Items {
		switch name := cmp.Or(item.source, item.Name); {
		case item.Kind != kind || item.Group != group || d.Ticked(item) == item.inForce:
		case item.inForce:
			removed = append(removed, name)
		default:
			added = append(added, name)
		}
	}
	return added, removed
}

// findSame returns the listed item with the same kind, group and name as item, or nil.
func (d *Draft) findSame(item *Item) *Item {
	return lists.First(d.Items, func(other *Item) bool {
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
		if item.WasOn || item.choice == nil || item.Group == maintenanceGroup {
			continue
		}

		switch same := next.findSame(item); {
		case same == nil && item.isRule():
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

// add ticks a new item, and puts it at the end of its group.
func (d *Draft) add(item *Item) {
	item.choice = new(true)
	d.Items = append(d.Items, item)
	d.sortItems()
}

// sortItems orders the items by kind, the permission rules by list, and the recipes' jobs by their first recipe in the
// catalogue. The safe preset and its parts come first.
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

	groups := permissionLists()
	for _, recipe := range recipes.All() {
		groups = append(groups, string(recipe.Job))
	}
	slices.SortStableFunc(d.Items, func(a, b *Item) int {
		return cmp.Or(rank(a)-rank(b), slices.Index(groups, a.Group)-slices.Index(groups, b.Group))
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
	question.Notes = map[string]string{}
	for _, state := range d.states {
		question.Choices = append(question.Choices, string(state.Scope))
		question.Notes[string(state.Scope)] = fmt.Sprintf("%-28s%s", purposes[state.Scope], state.Name(state.Settings))
	}

	return &Form{
		Title:     "Where should this go?",
		Questions: []*Question{question},
		save:      func() error { return d.MoveTo(settings.Scope(question.Answer)) },
	}
}
