package setup

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sentinela/generator"
	"sentinela/generator/doctor"
	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/secrets"
	"sentinela/recipes"
)

// Draft is the user's choices for one scope.
type Draft struct {
	*Survey
	State *generator.State
	// Items are in the order in which they are shown, each group together.
	Items []*Item

	isSetUp bool
	fix     doctor.Fix
	rivals  map[string][]foreignHook // by recipe: the hooks that seem to do its job
}

// Open surveys the project that holds dir, and starts a draft for a scope.
func Open(dir string, scope settings.Scope) (*Draft, error) {
	found, err := survey(dir)
	if err != nil {
		return nil, err
	}
	return found.draft(scope)
}

func (s *Survey) draft(scope settings.Scope) (*Draft, error) {
	target, err := generator.Locate(s.dir, scope)
	if err != nil {
		return nil, err
	}

	d := &Draft{Survey: s, rivals: map[string][]foreignHook{}}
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
	d.offerSources(resolved.Extends)
	d.offerRules(resolved)
	d.offerPermissions(resolved)
	for _, item := range d.Items {
		item.Was = item.Was || item.Kind == Rule || item.Kind == Permission
	}
	d.follow(resolved)
	return d, d.offerUpkeep(resolved)
}

// isSetUp reports whether someone has already chosen what a scope runs. The local scope adds to the project's.
func (s *Survey) isSetUp(state *generator.State) bool {
	hasChoices := func(state *generator.State) bool { return state.HasManifest() || len(state.Entries) > 0 }
	return hasChoices(state) || state.Scope == settings.Local && hasChoices(s.states[0])
}

func (d *Draft) offerRecipes(on []engine.Instance) {
	var items []*Item
	rank := map[string]int{} // of each job, by its first recipe
	for i, recipe := range recipes.All() {
		item := recipeItem(recipe, on, d.State.Target)
		items = append(items, item)
		rank[item.Group] = cmp.Or(rank[item.Group], i+1)

		for _, h := range d.hooks {
			if recipe.Resembles(hook.EventName(h.event), h.code) {
				d.rivals[recipe.Name] = append(d.rivals[recipe.Name], h)
			}
		}
	}

	slices.SortStableFunc(items, func(a, b *Item) int { return rank[a.Group] - rank[b.Group] })
	d.Items = append(d.Items, items...)
}

// offerRules lists the rules that are not in the list yet.
func (d *Draft) offerRules(resolved *generator.Resolved) {
	for _, instance := range resolved.Instances {
		if instance.IsRule() && d.twinOf(ruleItem(instance)) == nil {
			d.Items = append(d.Items, ruleItem(instance))
		}
	}
}

// Listed returns either the permission rules, or all the other items.
func (d *Draft) Listed(permissions bool) []*Item {
	isOther := func(item *Item) bool { return (item.Kind == Permission) != permissions }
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

// twinOf returns the listed item that stands for the same thing as another, or nil.
func (d *Draft) twinOf(item *Item) *Item {
	return d.find(func(other *Item) bool {
		return other.Kind == item.Kind && other.Group == item.Group && other.Name == item.Name
	})
}

func (d *Draft) does(kind Kind) bool {
	item := d.Find(kind)
	return item != nil && d.Ticked(item)
}

// MoveTo starts again in another scope. What the user chose to add comes along; what that scope has already stays.
func (d *Draft) MoveTo(scope settings.Scope) error {
	if scope == d.State.Scope {
		return nil
	}
	next, err := d.draft(scope)
	if err != nil {
		return err
	}

	for _, item := range d.Items {
		if item.Was || item.choice == unsaid || item.Group == upkeep {
			continue
		}

		switch twin := next.twinOf(item); {
		case twin == nil:
			next.Items = append(next.Items, item)
		case !twin.Was:
			twin.choice = item.choice
			twin.values = item.values
		}
	}

	if err := next.followSources(); err != nil {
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

func (d *Draft) sortItems() {
	lists := permissionLists()
	slices.SortStableFunc(d.Items, func(a, b *Item) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), slices.Index(lists, a.Group)-slices.Index(lists, b.Group))
	})
}

// ScopeForm asks where the choices go.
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

// shortCommand leaves out the part of a hook's command that every hook has.
func shortCommand(command string) string {
	noise := strings.NewReplacer(`"`, "", "${CLAUDE_PROJECT_DIR}/", "", "$CLAUDE_PROJECT_DIR/", "",
		`$CLAUDE_PROJECT_DIR"/`, "")
	return secrets.Redact(strings.Join(strings.Fields(noise.Replace(command)), " "))
}
