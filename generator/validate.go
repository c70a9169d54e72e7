package generator

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"sentinela/generator/edit/tomledit"
	"sentinela/generator/edit/tree"
	"sentinela/generator/handlers"
	"sentinela/generator/manifest"
	"sentinela/generator/manifest/layers"
	"sentinela/generator/migrate"
	"sentinela/internal/client/settings"
	"sentinela/internal/entry"
)

// maxShown is how many faults of one kind a plan names.
const maxShown = 20

// checkReadable returns an error if the settings file is not JSON that can be edited.
func (s *State) checkReadable() error {
	if slices.ContainsFunc(s.Faults, s.isUnreadable) {
		return s.checkEditable(nil, false)
	}
	return nil
}

func (s *State) isUnreadable(fault settings.Fault) bool {
	return fault.Code == "invalid-json" || !s.Root.Exists()
}

// checkEditable returns an error if the entries cannot be put in the settings file, or would not run there. A request
// that only removes may edit a file that the client ignores.
func (s *State) checkEditable(entries []handlers.Handler, onlyRemoves bool) error {
	hooks := s.Root.Member("hooks")
	// This holds the offsets of the containers that the entries go into, where a value of another shape is in the way.
	inTheWay := map[int]bool{hooks.Start: len(entries) > 0 && !hooks.IsObject()}
	for _, event := range hooks.Members() {
		inTheWay[event.Start] = handlers.HasEvent(entries, event.Key)
	}

	var faults []error
	hint := "sentinela doctor"
	consequence := "Claude Code skips that value, and sentinela's entries belong there."
	for _, fault := range s.Faults {
		fatal := s.isUnreadable(fault) || discardsFile(fault) && !onlyRemoves
		blocks := fault.Code == "bad-shape" && inTheWay[fault.Offset]
		if !fatal && !blocks || len(faults) == maxShown {
			continue
		}

		faults = append(faults, s.faultError(fault))
		if fault.Code == "flat-entry" || fault.Problem == settings.TrailingComma {
			hint = "sentinela doctor --fix"
		}
		if fatal {
			consequence = "Claude Code ignores this whole file until that is fixed."
		}
	}

	if faults == nil {
		return nil
	}
	return fmt.Errorf("%w\n%s Nothing was written.\nhint: %s", errors.Join(faults...), consequence, hint)
}

// discardsFile reports whether a fault is known to make the client ignore the whole settings file.
func discardsFile(fault settings.Fault) bool { return fault.Fatal && !fault.Doubtful }

// checkSettings checks text, the settings with the manifest's values in place. Checking that text and not the file lets
// apply repair a value of sentinela's that someone broke.
func (d *draft) checkSettings(text string, values *tree.Value, entries []handlers.Handler) error {
	s := d.state
	after := s
	if text != s.Text {
		after = &State{Target: s.Target}
		after.parseSettings(text)
	}

	// The error is taken from the file as it is, so that its line numbers are the ones that the user sees.
	if after.checkEditable(entries, d.request.onlyRemoves()) != nil {
		if err := s.checkEditable(entries, d.request.onlyRemoves()); err != nil {
			return err
		}
	}
	if err := d.checkValues(after.Root, values); err != nil {
		return err
	}

	// Removing one key can break the value around it, as removing the command of a statusLine does.
	for _, fault := range after.Faults {
		if discardsFile(fault) && !s.Discarded() {
			return fmt.Errorf("this change would leave %s so that Claude Code ignores all of it: %s\n"+
				"Change or delete the rest of that value there first\nNothing was written",
				s.Name(s.Settings), fault.Problem)
		}
	}
	return nil
}

// CheckValues checks values from the joined layers as if they were a whole settings file in the state's scope. It
// refuses a value that the client would not load, and warns of one that the client would misread.
func (s *State) CheckValues(joined layers.Joined, values *tree.Value) (warnings []string, err error) {
	d := draft{Plan: &Plan{Target: s.Target}, joined: joined}
	err = d.checkValues(settings.Root(values.JSON()), values)
	return d.Warnings, err
}

// checkValues is [State.CheckValues] for values that stand among others in the settings at root.
func (d *draft) checkValues(root settings.Node, values *tree.Value) error {
	if len(values.Members()) == 0 {
		return nil
	}
	at := func(value *tree.Value, problem string) error {
		return d.joined.Layer(value.Layer).Errorf(value.Offset, "%s", problem)
	}
	if handler := values.At("hooks").Find(isOurHandler); handler != nil {
		return at(handler, "this is one of sentinela's own entries; delete it here, since apply writes those")
	}

	tolerated := d.joined.Names(manifest.TolerateKey)
	var refusals []error
	hint := ""
	shown := 0
	for _, fault := range FaultsOf(root, values, d.SettingsContext()) {
		switch excused := fault.isTolerable() && tolerated[fault.name]; {
		case fault.refuses() && !excused:
			if len(refusals) < maxShown {
				refusals = append(refusals, at(fault.Value, fault.sentence()))
			}
			if fault.isTolerable() && hint == "" {
				hint = fmt.Sprintf("\nhint: if your client takes it, put at the top of the manifest: tolerate = %.200s",
					tomledit.Literal(tree.NewStrings(fault.name)))
			}
		case shown < maxShown:
			shown++
			d.warn("%v", at(fault.Value, fault.sentence()))
		}
	}

	if refusals == nil {
		return nil
	}
	return fmt.Errorf("%w\nNothing was written.%s", errors.Join(refusals...), hint)
}

// isOurHandler reports whether a value is a handler that this or an earlier release of sentinela wrote.
func isOurHandler(value *tree.Value) bool {
	command := value.At("command")
	if !command.Is(tree.String) {
		return false
	}
	_, ours := entry.Parse(command.Text)
	return ours || migrate.IsCommand(command.Text)
}

// ValueFault is a diagnostic of the settings that one of the manifest's values causes.
type ValueFault struct {
	settings.Diagnostic
	Value *tree.Value
	name  string // It is how tolerate names the value: a permission rule's text, or else the key.
}

// refuses reports whether the client would not load the value, so that apply refuses it.
func (f ValueFault) refuses() bool { return f.Severity <= settings.Skipped }

// isTolerable reports whether tolerate can excuse the fault. It cannot if every version of the client would discard the
// file.
func (f ValueFault) isTolerable() bool { return f.Severity == settings.Skipped || f.Doubtful }

// sentence says what is wrong, what the client does about it, and how to fix it.
func (f ValueFault) sentence() string {
	problem := f.Problem
	switch {
	case f.Severity == settings.Discarded:
		problem += ", or Claude Code ignores the whole settings file"
	case f.Severity == settings.Skipped && f.Code != "skipped-rule":
		problem += ", so Claude Code skips it"
	}
	return strings.TrimSuffix(problem+"; "+f.Fix, "; ")
}

// FaultsOf returns the faults that the given values cause in the settings at root. It checks the whole file, since a
// value may be valid only beside others.
func FaultsOf(root settings.Node, values *tree.Value, context settings.Context) (faults []ValueFault) {
	diagnostics := settings.Check(root, context)
	if len(diagnostics) == 0 {
		return nil
	}

	owned := ownedValues{}
	owned.add(tree.FromNode(root), values, "", false)
	for _, diagnostic := range diagnostics {
		if fault, isOwned := owned[diagnostic.Offset]; isOwned {
			fault.Diagnostic = diagnostic
			faults = append(faults, fault)
		}
	}
	return faults
}

// ownedValues holds the manifest's values and their names, by the offsets at which they stand in the settings.
type ownedValues map[int]ValueFault

// add records a value of the manifest and all that it holds. What lies in an item of a list has the name of that list.
func (o ownedValues) add(inFile, own *tree.Value, name string, isInItem bool) {
	if own == nil {
		return
	}
	o[inFile.Offset] = ValueFault{Value: own, name: name}

	for _, member := range inFile.Members() {
		if isInItem {
			o.add(member, own.At(member.Key), name, true)
		} else {
			o.add(member, own.At(member.Key), tree.Join(name, member.Key), false)
		}
	}

	// The file may have more items than the manifest, and in another order.
	counterparts := map[tree.ItemID]*tree.Value{}
	for i, id := range tree.ItemIDs(own.Items()) {
		counterparts[id] = own.Children[i]
	}
	for i, id := range tree.ItemIDs(inFile.Items()) {
		if item := inFile.Children[i]; item.Is(tree.String) && !isInItem {
			o.add(item, counterparts[id], item.Text, true)
		} else {
			o.add(item, counterparts[id], name, true)
		}
	}
}
