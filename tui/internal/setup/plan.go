package setup

import (
	"slices"

	"sentinela/generator"
	"sentinela/recipes"
)

// Plan returns the one plan that does all that is ticked.
func (d *Draft) Plan() (*generator.Plan, error) {
	request := d.sourceRequest()
	request.Migrate = d.does(Migrate)
	request.Import = d.does(Import)
	request.Settings = d.permissionEdits()
	for _, item := range d.Items {
		if item.Kind == Recipe || item.Kind == Rule {
			d.requestUse(&request, item)
		}
	}

	plan, err := d.planAfterFixes(request)
	if err == nil && len(plan.Changes) == 0 && !d.lacksCompanions() {
		plan.Installs = false
	}
	return plan, err
}

func (d *Draft) planAfterFixes(request generator.Request) (*generator.Plan, error) {
	if !d.does(Fix) {
		return d.State.Plan(request)
	}

	fixed, err := d.fix.After()
	if err != nil {
		return nil, err
	}
	plan, err := fixed.Plan(request)
	if err != nil {
		return nil, err
	}
	return d.fix.Then(plan), nil
}

func (d *Draft) requestUse(request *generator.Request, item *Item) {
	switch ticked := d.Ticked(item); {
	case !ticked && item.inForce:
		request.Remove = append(request.Remove, item.use.ID())
	case ticked && !item.inForce && (item.Was || item.Kind == Rule): // its values may be from a source that is going
		request.Set = append(request.Set, item.planned())
	case ticked && (!item.inForce || len(item.values) > 0):
		set, appended := item.edits()
		request.Set = append(request.Set, set)
		if len(appended.Values) > 0 {
			request.Append = append(request.Append, appended)
		}
	}
}

// edits tells the lists that only grew from the other values, so that they go on following a default or a preset.
func (i *Item) edits() (set, appended recipes.Use) {
	set = recipes.Use{Recipe: i.use.Recipe, Name: i.Name, Values: recipes.Values{}}
	appended = recipes.Use{Recipe: i.use.Recipe, Name: i.Name, Values: recipes.Values{}}

	for name, values := range i.values {
		old := i.use.Value(name)
		if len(old) > 0 && len(values) > len(old) && slices.Equal(values[:len(old)], old) {
			appended.Values[name] = values[len(old):]
		} else {
			set.Values[name] = values
		}
	}
	return set, appended
}

// lacksCompanions reports whether this machine has no hook program, or an older one.
func (d *Draft) lacksCompanions() bool {
	_, age := generator.Companions()
	return age < 0 || !d.State.Installed()
}

// IsEmpty reports whether a plan has nothing to write or install.
func IsEmpty(plan *generator.Plan) bool { return len(plan.Changes) == 0 && !plan.Installs }
