package setup

import (
	"slices"

	"sentinela/generator"
	"sentinela/generator/install"
	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/sys/version"
)

// Plans is the plan of the draft's scope, and what must be written after it.
type Plans struct {
	*generator.Plan
	// Local takes shared and tidied entries out of the local scope, which keeps its own backups. It is usually nil.
	Local *generator.Plan
}

// Diff returns the diff of both plans.
func (p *Plans) Diff() string {
	if p.Local == nil {
		return p.Plan.Diff()
	}
	return p.Plan.Diff() + p.Local.Diff()
}

// IsEmpty reports whether there is nothing to write or install.
func (p *Plans) IsEmpty() bool { return len(p.Changes) == 0 && !p.Installs && p.Local == nil }

// Plan returns the plans that do everything that is ticked.
func (d *Draft) Plan() (*Plans, error) {
	request := generator.Request{Import: d.willDo(Import), Settings: d.permissionEdits()}
	request.Extends, request.RemoveExtends = d.changes(Preset, presetGroup)
	for _, item := range d.Items {
		switch ticked := d.Ticked(item); {
		case item.Kind == Recipe, item.Kind == Rule:
			d.requestInstance(&request, item)
		case item.Kind == Swap && ticked:
			requestSwap(&request, item.swap)
		case item.Kind == Bootstrap && ticked:
			request.Top = d.bootstrap
		case item.Kind == Agent && ticked && !item.WasOn:
			request.Agents = append(request.Agents, hook.Client(item.Name))
		case item.Kind == Agent && !ticked && item.WasOn:
			request.RemoveAgents = append(request.RemoveAgents, hook.Client(item.Name))
		}
	}

	plan, err := d.planAfterUpkeep(request)
	if err != nil {
		return nil, err
	}
	if len(plan.Changes) == 0 && !lacksHookProgram() {
		plan.Installs = false
	}
	local, err := d.tidyLocalScope(plan)
	return &Plans{plan, local}, err
}

// planAfterUpkeep plans a request. The plan first makes the fixes, swaps and removals that are ticked, each on the
// files as the one before leaves them.
func (d *Draft) planAfterUpkeep(request generator.Request) (*generator.Plan, error) {
	steps := []struct {
		wanted bool
		plan   func(*generator.State) (*generator.Plan, error)
	}{
		{d.willDo(Fix), func(*generator.State) (*generator.Plan, error) { return d.fix.Plan, nil }},
		{d.willDo(Swap), d.removeSwappedHooks},
		{d.willDo(Tidy), d.removeEntries},
		{true, func(state *generator.State) (*generator.Plan, error) { return state.Plan(request) }},
	}

	var all *generator.Plan
	for _, step := range steps {
		if !step.wanted {
			continue
		}

		state := d.State
		var err error
		if all != nil {
			if state, err = all.After(); err != nil {
				return nil, err
			}
		}
		plan, err := step.plan(state)
		if err != nil {
			return nil, err
		}
		if all != nil {
			plan = all.Then(plan)
		}
		all = plan
	}
	return all, nil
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
