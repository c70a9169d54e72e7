package setup

import (
	"slices"

	"sentinela/generator"
	"sentinela/generator/install"
	"sentinela/internal/engine"
	"sentinela/internal/sys/version"
)

// Plan returns a single plan that does everything that is ticked.
func (d *Draft) Plan() (*generator.Plan, error) {
	request := d.presetRequest()
	request.Import = d.willDo(Import)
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

// planAfterFixes plans a request. If the fix item is ticked, the plan makes doctor's fixes first.
func (d *Draft) planAfterFixes(request generator.Request) (*generator.Plan, error) {
	if !d.willDo(Fix) {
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

// requestInstance adds to the request whatever makes a recipe or rule agree with its tick and its options.
func (d *Draft) requestInstance(request *generator.Request, item *Item) {
	ticked := d.Ticked(item)
	// Such an item may have its values from a preset that is being removed, so all of them are written out.
	needsAllValues := !item.inForce && (item.WasOn || item.Kind == Rule)

	switch {
	case !ticked && item.inForce:
		request.Remove = append(request.Remove, item.instance.ID())
	case ticked && needsAllValues:
		request.Set = append(request.Set, item.planned())
	case ticked && (!item.inForce || len(item.values) > 0):
		set, appended := item.edits()
		request.Set = append(request.Set, set)
		if len(appended.Values) > 0 {
			request.Append = append(request.Append, appended)
		}
	}
}

// edits divides the item's new values into those to set and those to append. A list that only grew is appended to, so
// that it keeps following its default or its preset.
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
