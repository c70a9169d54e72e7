package tidy

import (
	"fmt"
	"slices"

	"sentinela/generator"
	"sentinela/generator/edit/jsonedit"
	"sentinela/generator/edit/tree"
	"sentinela/internal/client/settings"
)

// Remove plans to delete entries from the settings file, and from the manifest those that came from it. The entries
// must be from a report on the same allow list.
func Remove(s *generator.State, entries []Entry) *generator.Plan {
	list := allowList(s.Root)
	elements := list.Elements()
	unwanted := map[int]bool{}
	for _, e := range entries {
		if e.index < len(elements) && elements[e.index].Str == e.Rule {
			unwanted[elements[e.index].Start] = true
		}
	}

	edits, _ := jsonedit.Remove(list, func(element settings.Node) bool { return unwanted[element.Start] })
	return s.Rewrite(jsonedit.Apply(s.Text, edits...))
}

// Share prepares the move of personal rules into the team's manifest. It returns the edit for a request to the project
// scope, and the entries to [Remove] from the personal scope. A rule that would be of no use to the team is refused.
func Share(personal *generator.State, rules ...string) (edit generator.SettingEdit, entries []Entry, err error) {
	all := judgeEach(personal, nil, nil)
	for _, text := range rules {
		i := slices.IndexFunc(all, func(e Entry) bool { return e.Rule == text })
		switch {
		case i < 0:
			return edit, nil, fmt.Errorf("%s has no allow entry %s; give the rule exactly as it is written there, "+
				"or name another file with --scope", personal.Name(personal.Settings), text)
		case all[i].Kind == Credential, all[i].Kind == Dead:
			return edit, nil, fmt.Errorf("%s cannot be shared: %s", text, all[i].Reason)
		case !meansTheSameInProject(all[i].parsed, personal.Scope):
			return edit, nil, fmt.Errorf("%s would name other files in the project; start its path with ~/ first", text)
		case all[i].ordered:
			return edit, nil, fmt.Errorf("%s would allow more without its list's exceptions; move it by hand", text)
		}
	}

	entries = slices.DeleteFunc(all, func(e Entry) bool { return !slices.Contains(rules, e.Rule) })
	edit = generator.SettingEdit{Key: "permissions.allow", Operation: generator.Add}
	edit.JSON = tree.NewStrings(rules...).JSON()
	return edit, entries, nil
}
