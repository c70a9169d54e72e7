package generator

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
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
	for _, fault := range d.faultsOf(root, values) {
		switch excused := fault.isTolerable() && tolerated[fault.name]; {
		case fault.refuses() && !excused:
			if len(refusals) < maxShown {
				refusals = append(refusals, at(fault.value, fault.sentence()))
			}
			if fault.isTolerable() && hint == "" {
				hint = fmt.Sprintf("\nhint: if your client takes it, put at the top of the manifest: tolerate = %.200s",
					tomledit.Literal(tree.NewStrings(fault.name)))
			}
		case shown < maxShown:
			shown++
			d.warn("%v", at(fault.value, fault.sentence()))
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

// valueFault is a diagnostic of the settings that one of the manifest's values causes.
type valueFault struct {
	settings.Diagnostic
	value *tree.Value
	name  string // It is how tolerate names the value: a permission rule's text, or else the key.
}

// refuses reports whether the client would not load the value, so that apply refuses it.
func (f valueFault) refuses() bool { return f.Severity <= settings.Skipped }

// isTolerable reports whether tolerate can excuse the fault. It cannot if every version of the client would discard the
// file.
func (f valueFault) isTolerable() bool { return f.Severity == settings.Skipped || f.Doubtful }

// sentence says what is wrong, what the client does about it, and how to fix it.
func (f valueFault) sentence() string {
	problem := f.Problem
	switch {
	case f.Severity == settings.Discarded:
		problem += ", or Claude Code ignores the whole settings file"
	case f.Severity == settings.Skipped && f.Code != "skipped-rule":
		problem += ", so Claude Code skips it"
	}
	return strings.TrimSuffix(problem+"; "+f.Fix, "; ")
}

// faultsOf returns the faults that the given values cause in the settings at root. It checks the whole file, since a
// value may be valid only beside others.
func (t Target) faultsOf(root settings.Node, values *tree.Value) (faults []valueFault) {
	diagnostics := settings.Check(root, t.SettingsContext())
	if len(diagnostics) == 0 {
		return nil
	}

	byID := values.ByID()
	file := tree.FromNode(root)
	items := map[*tree.Value]*tree.Value{} // It maps each list item of the file to the manifest's.
	for _, leaf := range file.Leaves() {
		items[leaf.Value] = byID[leaf.ID]
	}

	for _, diagnostic := range diagnostics {
		fault := valueFault{Diagnostic: diagnostic}
		fault.value, fault.name = manifestValueAt(diagnostic.Path, file, values, items)
		if fault.value != nil {
			faults = append(faults, fault)
		}
	}
	return faults
}

// manifestValueAt returns the manifest's value that stands at a path in the file, if any, and its name for tolerate. An
// index in the path, as in permissions.deny.3, counts the file's items and not the manifest's, so items translates it.
func manifestValueAt(path []string, file, values *tree.Value, items map[*tree.Value]*tree.Value) (*tree.Value, string) {
	keys := 0
	for keys < len(path) && !file.At(path[:keys]...).Is(tree.List) {
		keys++
	}
	key := tree.Join("", path[:keys]...)
	if keys == len(path) {
		return values.At(path...), key
	}

	value := items[child(file.At(path[:keys]...), path[keys])]
	if value.Is(tree.String) {
		return value, value.Text
	}
	for _, step := range path[keys+1:] {
		if inner := child(value, step); inner != nil {
			value = inner
		}
	}
	return value, key
}

// child returns the item or the member that one step of a path names.
func child(container *tree.Value, step string) *tree.Value {
	if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(container.Items()) {
		return container.Children[i]
	}
	return container.At(step)
}
