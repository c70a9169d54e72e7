package setup

import (
	"fmt"
	"slices"

	"sentinela/generator"
	"sentinela/generator/tidy"
	"sentinela/internal/client/settings"
	"sentinela/internal/secrets"
	"sentinela/internal/sys/lists"
)

const shareGroup = "Share"

// offerTidying adds an item for each allow entry that tidy would remove. The project's draft also offers those of the
// local scope, where most of them pile up, and the personal entries that could be shared. None starts ticked.
// A file with a fault has nothing to offer, and doctor's findings say why.
func (d *Draft) offerTidying() {
	report, _ := tidy.Inspect(d.State)
	d.offerRemovals(report, d.State)

	d.allowNotes = map[string]string{}
	for _, entry := range report.Kept {
		d.allowNotes[entry.Rule] = ""
	}
	for _, group := range report.Groups {
		for _, rule := range group.Entries {
			d.allowNotes[rule] = fmt.Sprintf("%s would replace %d, and allow more", group.Rule, len(group.Entries))
		}
	}
	for _, rule := range report.AnyCode {
		d.allowNotes[rule] = "lets the agent run any code"
	}

	i := slices.IndexFunc(d.states, func(state *generator.State) bool { return state.Scope == settings.Local })
	if i < 0 || d.State.Scope != settings.Project {
		return
	}
	d.local = d.states[i]
	report, _ = tidy.Inspect(d.local)
	d.offerRemovals(report, d.local)
	for _, entry := range report.Kept {
		item := &Item{Kind: Share, Name: entry.Rule, Group: shareGroup, personal: true}
		item.Summary = "Moves it from your own settings to the team's"
		item.remark = "move it to the team's settings"
		if slices.Contains(report.AnyCode, entry.Rule) {
			item.remark = "lets the agent run any code"
		}
		d.Items = append(d.Items, item)
	}
}

// offerRemovals adds one item for each rule that a report would remove from a scope, however many copies of it go.
func (d *Draft) offerRemovals(report tidy.Report, state *generator.State) {
	rules, copies := lists.Group(report.Removable, func(entry tidy.Entry) string { return entry.Rule })
	for _, rule := range rules {
		d.Items = append(d.Items, &Item{
			Kind:     Tidy,
			Name:     rule,
			Group:    "Remove",
			Summary:  "Takes this allow entry out of " + state.Name(state.Settings),
			remark:   secrets.Redact(copies[rule][0].Reason),
			personal: state != d.State,
		})
	}
}

// TickRemovals ticks every allow entry that tidy would remove.
func (d *Draft) TickRemovals() {
	for _, item := range d.Items {
		if item.Kind == Tidy {
			item.choice = new(true)
		}
	}
}

// removeEntries plans to take the ticked and the shared entries out of a state, which is the draft's scope or the local
// one. It inspects the state again, since a fix may have moved the entries.
func (d *Draft) removeEntries(state *generator.State) (*generator.Plan, error) {
	personal := state.Scope != d.State.Scope
	ticked := map[string]bool{}
	for _, item := range d.ticked(Tidy) {
		ticked[item.Name] = ticked[item.Name] || item.personal == personal
	}

	report, err := tidy.Inspect(state)
	entries := slices.DeleteFunc(report.Removable, func(entry tidy.Entry) bool { return !ticked[entry.Rule] })
	if personal && err == nil {
		var shared []tidy.Entry
		rules, _ := d.changes(Share, shareGroup)
		_, shared, err = tidy.Share(state, rules...)
		entries = append(entries, shared...)
	}
	return tidy.Remove(state, entries), err
}

// tidyLocalScope plans the removals from the local scope that follow the project's plan, or returns nil.
func (d *Draft) tidyLocalScope(plan *generator.Plan) (*generator.Plan, error) {
	if !slices.ContainsFunc(d.Items, func(item *Item) bool { return item.personal && d.Ticked(item) }) {
		return nil, nil
	}

	// The local files are read through the project's plan, which may write them too.
	through := *plan
	through.Target = d.local.Target
	local, err := through.After()
	if err != nil {
		return nil, err
	}
	return d.removeEntries(local)
}
