package setup

import (
	"sentinela/generator"
	"sentinela/recipes"
)

// Plan returns the one plan that does all that is ticked.
func (d *Draft) Plan() (*generator.Plan, error) {
	plan := d.State.Rewrite(d.State.Text)
	if d.does(Fix) {
		plan = d.mend.Plan
	}

	state, err := plan.After()
	if err != nil {
		return nil, err
	}
	next, err := state.Plan(d.request())
	if err != nil {
		return nil, err
	}

	plan = plan.Then(next)
	if len(plan.Changes) == 0 && !d.lacksCompanions() {
		plan.Installs = false
	}
	return plan, nil
}

func (d *Draft) request() generator.Request {
	request := generator.Request{Migrate: d.does(Migrate)}
	for _, item := range d.Items {
		if item.Kind != Recipe && item.Kind != Rule {
			continue
		}

		switch ticked := d.Ticked(item); {
		case ticked && !item.isUnchanged():
			request.Set = append(request.Set, recipes.Use{Recipe: item.use.Recipe, Name: item.Name, Values: item.values})
		case !ticked && item.Was:
			request.Remove = append(request.Remove, item.use.ID())
		}
	}
	return request
}

// lacksCompanions reports whether this machine has no hook program, or an older one.
func (d *Draft) lacksCompanions() bool {
	_, age := generator.Companions()
	return age < 0 || !d.State.Installed()
}

// IsEmpty reports whether a plan has nothing to write or install.
func IsEmpty(plan *generator.Plan) bool { return len(plan.Changes) == 0 && !plan.Installs }
