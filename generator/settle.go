package generator

import (
	"slices"
	"strings"

	"sentinela/generator/edit/tree"
	"sentinela/generator/ownership"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/sys/textfile"
)

// settled is the settings file as a plan leaves it.
type settled struct {
	bytes  []byte
	root   settings.Node
	ledger ownership.Ledger
}

// settle puts the manifest's settings and our entries into the settings file.
func (d *draft) settle(entries []wanted, request Request) (settled, error) {
	s := d.state
	if err := s.unreadable(); err != nil {
		return settled{}, err
	}

	values := d.wantedSettings()
	earlier := d.earlierLedger(values)
	values = d.withoutIdleEmpties(values, earlier)
	text := s.Text
	if request.RemoveAll {
		text = ownership.Leave(text, earlier)
		earlier.Records = nil
	}

	text, ledger := ownership.Reconcile(text, values, earlier)
	if s.Discarded() && len(ledger.Replaced) > len(earlier.Replaced) { // it would be put back one day
		return settled{}, s.refusal(entries, false)
	}
	if err := d.checkSettings(text, values, entries, request); err != nil {
		return settled{}, err
	}
	if merged := merge(text, entries); merged != text {
		text, ledger = ownership.Reconcile(merged, values, ledger) // taking an entry out may take an empty list with it
	}

	if s.settings != nil && len(s.Root.Children()) == 0 && len(earlier.Records) == 0 && len(ledger.Records) > 0 {
		ledger.Replaced[ownership.WholeFile] = s.Text
	}
	if request.onlyImports() && text != s.Text {
		d.warn("the manifest also has changes that are not in %s yet; run: sentinela apply", s.Name(s.Settings))
		return settled{s.settings, s.Root, ledger}, nil
	}
	return settled{s.settingsAfter(text, ledger), settings.Root(text), ledger}, nil
}

// earlierLedger distrusts a ledger that comes from a copy of a missing lock, which may be of another branch.
func (d *draft) earlierLedger(values *tree.Value) ownership.Ledger {
	if d.state.lock != nil || d.imported {
		return d.recorded.Ledger
	}
	return d.recorded.Ledger.Confirmed(tree.FromNode(d.state.Root), values)
}

// offLayer is the name under which the lock shows the variable that a local off sets.
const offLayer = "off"

// wantedSettings returns the layers' settings. In the local scope they also carry off to the project's entry, which
// reads no lock but its own.
func (d *draft) wantedSettings() *tree.Value {
	names := d.offInProject()
	if len(names) == 0 {
		return d.joined.Settings
	}

	variable := tree.NewString(strings.Join(names, ",")).Named(engine.OffVariable)
	variable.Layer = offLayer
	return tree.Merge(d.joined.Settings, tree.NewTable(tree.NewTable(variable).Named("env")))
}

// withoutIdleEmpties drops an empty list of rules and its like, which mean nothing to the client, so that deleting the
// last line of one gives the file back. They are kept where they were imported, and where the file is made afresh.
func (d *draft) withoutIdleEmpties(values *tree.Value, earlier ownership.Ledger) *tree.Value {
	if d.state.lock == nil && len(d.state.Root.Children()) == 0 {
		return values
	}

	recorded := map[string]bool{}
	for _, record := range earlier.Records {
		recorded[record.Key] = recorded[record.Key] || !record.IsItem()
	}
	return values.Filter(func(leaf tree.Leaf) bool {
		isIdle := leaf.Key == "env" || tree.IsUnder(leaf.Key, "permissions") || tree.IsUnder(leaf.Key, "hooks")
		return leaf.IsItem() || !leaf.Value.IsEmpty() || !isIdle || recorded[leaf.Key]
	})
}

// settingsAfter returns the settings' new bytes. A file left with nothing goes back to what it was before us.
func (s *State) settingsAfter(text string, ledger ownership.Ledger) []byte {
	if text == s.Text || len(ledger.Records) > 0 || !holdsNothing(text) {
		return edited(s.settings, s.Text, text)
	}
	if original, known := ledger.Replaced[ownership.WholeFile]; known {
		return []byte(original)
	}
	if original := s.original(s.Settings); original != nil && holdsNothing(textfile.Decode(original)) {
		return original
	}
	if isLink(s.Settings) || len(settings.Root(text).Children()) > 0 {
		return []byte(text)
	}
	return nil
}

// holdsNothing reports whether a valid settings text has no more than empty containers for hooks.
func holdsNothing(text string) bool {
	return !slices.ContainsFunc(settings.Root(text).Children(), func(member settings.Node) bool {
		return member.Key != "hooks" || slices.ContainsFunc(member.Children(), func(event settings.Node) bool {
			return event.Str != "" || len(event.Children()) > 0
		})
	})
}
