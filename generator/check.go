package generator

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sentinela/generator/edit/tomledit"
	"sentinela/generator/edit/tree"
	"sentinela/generator/migrate"
	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
	"sentinela/internal/entry"
)

// maxShown is how many faults of one kind a plan names.
const maxShown = 20

// unreadable returns an error if the settings are not JSON that can be edited.
func (s *State) unreadable() error {
	if slices.ContainsFunc(s.Faults, s.isUnreadable) {
		return s.refusal(nil, false)
	}
	return nil
}

func (s *State) isUnreadable(fault settings.Fault) bool {
	return fault.Code == "invalid-json" || !s.Root.Exists()
}

// refusal returns an error if hooks cannot be put in the settings, or would not run there.
func (s *State) refusal(entries []wanted, onlyRemoves bool) error {
	hooks := s.Root.Member("hooks")
	inTheWay := map[int]bool{hooks.Start: len(entries) > 0 && !hooks.IsObject()}
	for _, event := range hooks.Members() {
		inTheWay[event.Start] = slices.ContainsFunc(entries, func(w wanted) bool { return w.Event == hook.EventName(event.Key) })
	}

	var faults []error
	hint := "sentinela doctor"
	consequence := "Claude Code skips that value, and sentinela's entries belong there."
	for _, fault := range s.Faults {
		fatal := s.isUnreadable(fault) || fault.Fatal && !fault.Doubtful && !onlyRemoves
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

// checkSettings judges the text that the manifest's settings lead to, so apply can repair a value of ours that broke.
func (d *draft) checkSettings(text string, values *tree.Value, entries []wanted, request Request) error {
	s := d.state
	after := s
	if text != s.Text {
		after = &State{Target: s.Target}
		after.parseSettings(text)
	}

	if after.refusal(entries, request.onlyRemoves()) != nil {
		if err := s.refusal(entries, request.onlyRemoves()); err != nil {
			return err
		}
	}
	if err := d.checkValues(after.Root, values); err != nil {
		return err
	}

	for _, fault := range after.Faults {
		if fault.Fatal && !fault.Doubtful && !s.Discarded() {
			return fmt.Errorf("this change would leave %s so that Claude Code ignores all of it: %s\n"+
				"Change or delete the rest of that value there first\nNothing was written",
				s.Name(s.Settings), fault.Problem)
		}
	}
	return nil
}

// checkValues refuses a value of the manifest's that the client would not load, and warns of one that it would misread.
func (d *draft) checkValues(root settings.Node, values *tree.Value) error {
	if len(values.Members()) == 0 {
		return nil
	}
	at := func(value *tree.Value, problem string) error {
		return d.state.errorIn(d.joined.Layer(value.Layer), value.Offset, errors.New(problem))
	}
	if handler := values.At("hooks").Find(isOurHandler); handler != nil {
		return at(handler, "this is one of sentinela's own entries; delete it here, since apply writes those")
	}

	tolerated := map[string]bool{}
	for _, name := range d.joined.Tolerate {
		tolerated[name] = true
	}

	var refusals, warnings []error
	var tolerable []string
	for _, fault := range d.state.faultsOf(root, values) {
		switch excused := fault.isTolerable() && tolerated[fault.name]; {
		case fault.refuses() && !excused:
			if len(refusals) < maxShown {
				refusals = append(refusals, at(fault.value, fault.sentence()))
			}
			if fault.isTolerable() {
				tolerable = append(tolerable, fault.name)
			}
		case len(warnings) < maxShown:
			warnings = append(warnings, at(fault.value, fault.sentence()))
		}
	}

	for _, warning := range warnings {
		d.warn("%v", warning)
	}
	if refusals == nil {
		return nil
	}
	return fmt.Errorf("%w\nNothing was written.%s", errors.Join(refusals...), tolerateHint(tolerable))
}

func tolerateHint(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return fmt.Sprintf("\nhint: if your client takes it, put at the top of the manifest: tolerate = %.200s",
		tomledit.Literal(tree.NewStrings(names[0])))
}

func isOurHandler(value *tree.Value) bool {
	command := value.At("command")
	if !command.Is(tree.String) {
		return false
	}
	_, ours := entry.Parse(command.Text)
	return ours || migrate.IsCommand(command.Text)
}

// valueFault is a diagnostic that one of the manifest's values is the cause of.
type valueFault struct {
	settings.Diagnostic
	value *tree.Value
	name  string // by which tolerate knows it: a rule's text, or else its key
}

func (f valueFault) refuses() bool { return f.Severity <= settings.Skipped }

// isTolerable is false where every version of the client would discard the file.
func (f valueFault) isTolerable() bool { return f.Severity == settings.Skipped || f.Doubtful }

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

// faultsOf checks a whole file, since a value may be sound only beside others, and keeps what concerns the values.
func (s *State) faultsOf(root settings.Node, values *tree.Value) (faults []valueFault) {
	diagnostics := settings.Check(root, s.SettingsContext())
	if len(diagnostics) == 0 {
		return nil
	}

	byID := values.ByID()
	file := tree.FromNode(root)
	items := map[*tree.Value]*tree.Value{} // the manifest's item for each of the file's
	for _, leaf := range file.Leaves() {
		items[leaf.Value] = byID[leaf.ID]
	}

	for _, diagnostic := range diagnostics {
		fault := valueFault{Diagnostic: diagnostic}
		fault.value, fault.name = follow(diagnostic.Path, file, values, items)
		if fault.value != nil {
			faults = append(faults, fault)
		}
	}
	return faults
}

// follow returns the manifest's value that stands at a path in the file, if any, and its name.
func follow(path []string, file, values *tree.Value, items map[*tree.Value]*tree.Value) (*tree.Value, string) {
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

func child(container *tree.Value, step string) *tree.Value {
	if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(container.Items()) {
		return container.Children[i]
	}
	return container.At(step)
}
