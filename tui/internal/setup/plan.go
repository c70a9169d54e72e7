package setup

import (
	"slices"

	"sentinela/generator"
	"sentinela/generator/install"
	"sentinela/internal/engine"
	"sentinela/internal/sys/version"
)

// Plan returns the one plan that does all that is ticked.
func (d *Draft) Plan() (*generator.Plan, error) {
	request := d.sourceRequest()
	request.Import = d.does(Import)
	request.Settings = d.permissionEdits()
	for _, item := range d.Items {
		if item.Kind == Recipe || item.Kind == Rule {
			d.requestInstance(&request, item)
		}
	}

	plan, err := d.planAfterFixes(request)
	if err == nil && len(plan.Changes) == 0 && !lacksHookProgram() {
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

func (d *Draft) requestInstance(request *generator.Request, item *Item) {
	switch ticked := d.Ticked(item); {
	case !ticked && item.inForce:
		request.Remove = append(request.Remove, item.instance.ID())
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
func (i *Item) edits() (set, appended engine.Instance) {
	set = engine.Instance{Recipe: i.instance.Recipe, Name: i.Name, Values: engine.Values{}}
	appended = engine.Instance{Recipe: i.instance.Recipe, Name: i.Name, Values: engine.Values{}}

	for name, values := range i.values {
		old := i.instance.Value(name)
		if len(old) > 0 && len(values) > len(old) && slices.Equal(values[:len(old)], old) {
			appended.Values[name] = values[len(old):]
		} else {
			set.Values[name] = values
		}
	}
	return set, appended
}

// lacksHookProgram reports whether this machine has no hook program, or an older one.
func lacksHookProgram() bool {
	return version.Compare(install.InstalledVersion(), version.Current) < 0
}

// IsEmpty reports whether a plan has nothing to write or install.
func IsEmpty(plan *generator.Plan) bool { return len(plan.Changes) == 0 && !plan.Installs }
