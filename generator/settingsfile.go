package generator

import (
	"slices"
	"strings"

	"sentinela/generator/edit/tree"
	"sentinela/generator/handlers"
	"sentinela/generator/ownership"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/textfile"
)

// planSettings puts the manifest's settings and sentinela's entries into the settings text. It refuses a result that
// the client would not load. The ledger records which values in the new text are sentinela's.
func (d *draft) planSettings(entries []handlers.Handler) (text string, ledger ownership.Ledger, err error) {
	s := d.state
	if err := s.checkReadable(); err != nil {
		return "", ledger, err
	}

	values := d.wantedSettings()
	earlier := d.earlierLedger(values)
	values = d.dropEmptyContainers(values, earlier)
	text = s.Text
	if d.request.RemoveAll {
		text = ownership.Leave(text, earlier)
		earlier.Records = nil
	}

	text, ledger = ownership.Reconcile(text, values, earlier)
	// The ledger must not remember a value that breaks the file, since a later removal would put it back.
	if s.Discarded() && len(ledger.Replaced) > len(earlier.Replaced) {
		return "", ledger, s.checkEditable(entries, false)
	}
	if err := d.checkSettings(text, values, entries); err != nil {
		return "", ledger, err
	}
	if merged := handlers.MergeInto(s.Scope, text, entries); merged != text {
		// Taking an entry out may have taken an empty list with it that the manifest asks for.
		text, ledger = ownership.Reconcile(merged, values, ledger)
	}

	// A file that held only "{}" or white space is remembered whole, so that removal restores it and does not delete
	// it.
	wasEmpty := s.settings != nil && len(s.Root.Children()) == 0
	getsFirstValues := len(earlier.Records) == 0 && len(ledger.Records) > 0
	if wasEmpty && getsFirstValues {
		ledger.Replaced[ownership.WholeFile] = s.Text
	}
	// An import by itself never changes the settings file, even if the manifest has edits that wait for an apply.
	if d.request.onlyImports() && text != s.Text {
		d.warn("the manifest also has changes that are not in %s yet; run: sentinela apply", s.Name(s.Settings))
		text = s.Text
	}
	return text, ledger, nil
}

// earlierLedger returns the ledger of the last apply. If the lock is missing, the ledger comes from a copy that may
// belong to another branch, so only the records that the settings file confirms are kept.
func (d *draft) earlierLedger(values *tree.Value) ownership.Ledger {
	if d.state.lock != nil || d.imported {
		return d.recorded.Ledger
	}
	return d.recorded.Ledger.Confirmed(tree.FromNode(d.state.Root), values)
}

// offLayer is the layer that the lock names as the source of the variable which carries the local off list.
const offLayer = "off"

// wantedSettings returns the joined [settings] of the layers. The project's hook cannot read the local lock, so the
// local off list is added to them as an environment variable.
func (d *draft) wantedSettings() *tree.Value {
	names := d.offInProject()
	if len(names) == 0 {
		return d.joined.Settings
	}

	variable := tree.NewString(strings.Join(names, ","))
	variable.Layer = offLayer
	return tree.Merge(d.joined.Settings, tree.NewTable().With([]string{"env", engine.OffVariable}, variable))
}

// dropEmptyContainers omits empty env, permissions and hooks values, which mean nothing to the client, so that removing
// the last rule restores the original file. They stay if they were imported, or if the file is being made afresh.
func (d *draft) dropEmptyContainers(values *tree.Value, earlier ownership.Ledger) *tree.Value {
	if d.state.lock == nil && len(d.state.Root.Children()) == 0 {
		return values
	}

	recorded := map[string]bool{}
	for _, record := range earlier.Records {
		recorded[record.Key] = recorded[record.Key] || !record.IsItem()
	}
	return values.Filter(func(leaf tree.Leaf) bool {
		ignoredIfEmpty := leaf.Key == "env" || tree.IsUnder(leaf.Key, "permissions") || tree.IsUnder(leaf.Key, "hooks")
		isEmptyContainer := !leaf.IsItem() && leaf.Value.IsEmpty()
		return !isEmptyContainer || !ignoredIfEmpty || recorded[leaf.Key]
	})
}

// settingsAfter returns the new bytes of the settings file, or nil to delete it. A file that is left with nothing goes
// back to what it was before sentinela first wrote to it.
func (s *State) settingsAfter(text string, ledger ownership.Ledger) []byte {
	if text == s.Text || len(ledger.Records) > 0 {
		return edited(s.settings, text)
	}
	if original, known := ledger.Replaced[ownership.WholeFile]; known && holdsNothing(text) {
		return []byte(original)
	}
	return s.merged(s.Settings, s.settings, text)
}

// merged returns the bytes for a file's new text, into which entries have been merged. If that text holds nothing, they
// are the original bytes, if a backup has them and they held nothing either. Otherwise the file is then deleted, unless
// it is a link or still has keys.
func (t Target) merged(path string, before []byte, text string) []byte {
	if !holdsNothing(text) {
		return edited(before, text)
	}
	if original := t.beforeFirstEntries(path); original != nil && holdsNothing(textfile.Decode(original)) {
		return original
	}
	if paths.IsLink(path) || len(settings.Root(text).Children()) > 0 {
		return []byte(text)
	}
	return nil
}

// holdsNothing reports whether a valid settings text has at most empty containers for hooks, as in
// {"hooks":{"Stop":[]}}.
func holdsNothing(text string) bool {
	return !slices.ContainsFunc(settings.Root(text).Children(), func(member settings.Node) bool {
		return member.Key != "hooks" || slices.ContainsFunc(member.Children(), func(event settings.Node) bool {
			return event.Str != "" || len(event.Children()) > 0
		})
	})
}
