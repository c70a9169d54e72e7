package setup

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sentinela/generator"
	"sentinela/generator/doctor"
	"sentinela/recipes"
)

// The versions of the manifest.
const (
	format1 = 1
	format2 = 2
)

// Draft is the user's choices for one scope.
type Draft struct {
	*Survey
	State *generator.State
	// Items are in the order in which they are shown, each group together.
	Items []*Item

	format  int
	isSetUp bool
	mend    doctor.Mend
	rivals  map[string][]foreignHook // by recipe: the hooks that seem to do its job
}

// Open surveys the project that holds dir, and starts a draft for a scope.
func Open(dir string, scope generator.Scope) (*Draft, error) {
	found, err := survey(dir)
	if err != nil {
		return nil, err
	}
	return found.draft(scope)
}

func (s *Survey) draft(scope generator.Scope) (*Draft, error) {
	target, err := generator.Locate(s.dir, scope)
	if err != nil {
		return nil, err
	}

	d := &Draft{Survey: s, rivals: map[string][]foreignHook{}}
	if d.State, err = generator.Read(target); err != nil {
		return nil, err
	}
	if d.format, err = d.State.Format(); err != nil {
		return nil, err
	}
	on, err := d.State.Uses()
	if err != nil {
		return nil, err
	}
	d.isSetUp = s.isSetUp(d.State)

	d.offerRecipes(on)
	for _, use := range on {
		if use.IsRule() {
			item := ruleItem(use)
			item.Was = true
			d.Items = append(d.Items, item)
		}
	}
	return d, d.offerUpkeep()
}

// isSetUp reports whether someone has already chosen what a scope runs. The local scope adds to the project's.
func (s *Survey) isSetUp(state *generator.State) bool {
	hasChoices := func(state *generator.State) bool { return state.HasManifest() || len(state.Entries) > 0 }
	return hasChoices(state) || state.Scope == generator.Local && hasChoices(s.states[0])
}

const upkeep = "Upkeep"

func (d *Draft) offerUpkeep() error {
	mends, err := doctor.Mends(d.dir, d.State.Scope)
	if err != nil {
		return err
	}

	if len(mends) > 0 {
		d.mend = mends[0]
		d.Items = append(d.Items, &Item{
			Kind:    Fix,
			Name:    "fix",
			Group:   upkeep,
			Summary: fmt.Sprintf("Fixes %d of doctor's findings", len(d.fixable())),
			Story:   "A matcher written `bash` never fires. It becomes `Bash`, and the hook starts running.",
			Details: "Only what has one right answer is fixed. The preview names each hook that starts running.",
		})
	}

	if d.format == format1 {
		d.Items = append(d.Items, &Item{
			Kind:    Migrate,
			Name:    "migrate",
			Group:   upkeep,
			Summary: "Converts the manifest to version 2",
			Story:   "Three guards and ten rules become one entry in the settings, and one process for each call.",
			Details: "The newer recipes and options need it. Everyone who shares the file then needs sentinela 0.2.0.",
		})
	}
	return nil
}

func (d *Draft) fixable() (findings []doctor.Finding) {
	for _, f := range d.Findings {
		if f.Fixable && f.File == d.State.Name(d.State.Settings) {
			findings = append(findings, f)
		}
	}
	return findings
}

func (d *Draft) offerRecipes(on []recipes.Use) {
	var items []*Item
	rank := map[string]int{} // of each job, by its first recipe
	for i, recipe := range recipes.All() {
		item := recipeItem(recipe, on, d.State.Target)
		items = append(items, item)
		rank[item.Group] = cmp.Or(rank[item.Group], i+1)

		for _, h := range d.hooks {
			if recipe.Resembles(h.event, h.code) {
				d.rivals[recipe.Name] = append(d.rivals[recipe.Name], h)
			}
		}
	}

	slices.SortStableFunc(items, func(a, b *Item) int { return rank[a.Group] - rank[b.Group] })
	d.Items = append(d.Items, items...)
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

func (d *Draft) does(kind Kind) bool {
	item := d.Find(kind)
	return item != nil && d.Ticked(item)
}

// MoveTo starts again in another scope. What the user chose to add comes along; what that scope has already stays.
func (d *Draft) MoveTo(scope generator.Scope) error {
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

		twin := next.find(func(other *Item) bool {
			return other.Kind == item.Kind && other.Group == item.Group && other.Name == item.Name
		})
		switch {
		case twin == nil:
			next.add(item)
		case !twin.Was:
			twin.choice = item.choice
			twin.values = item.values
		}
	}

	*d = *next
	return nil
}

// add puts an item at the end of its group.
func (d *Draft) add(item *Item) {
	at := 0
	for i, other := range d.Items {
		if other.Kind < item.Kind || other.Kind == item.Kind && other.Group <= item.Group {
			at = i + 1
		}
	}
	d.Items = slices.Insert(d.Items, at, item)
}

// ScopeForm asks where the choices go.
func (d *Draft) ScopeForm() *Form {
	purposes := map[generator.Scope]string{
		generator.Project: "shared with your team",
		generator.Local:   "only you, in this project",
		generator.User:    "only you, in every project",
	}

	question := &Question{Label: "scope", Help: "What you have ticked so far comes along.", Answer: string(d.State.Scope)}
	for _, state := range d.states {
		note := fmt.Sprintf("%-28s%s", purposes[state.Scope], state.Name(state.Settings))
		question.Choices = append(question.Choices, Choice{Value: string(state.Scope), Note: note})
	}

	return &Form{
		Title:     "Where should this go?",
		Questions: []*Question{question},
		save:      func() error { return d.MoveTo(generator.Scope(question.Answer)) },
	}
}

// shortCommand leaves out the part of a hook's command that every hook has.
func shortCommand(command string) string {
	noise := strings.NewReplacer(`"`, "", "${CLAUDE_PROJECT_DIR}/", "", "$CLAUDE_PROJECT_DIR/", "",
		`$CLAUDE_PROJECT_DIR"/`, "")
	return recipes.Redact(strings.Join(strings.Fields(noise.Replace(command)), " "))
}
