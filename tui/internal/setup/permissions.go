package setup

import (
	"errors"
	"slices"
	"strings"

	"sentinela/generator"
	"sentinela/generator/edit/tree"
	"sentinela/generator/manifest/layers"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
)

// permissionRule is one of Claude Code's permission rules, such as "Bash(npm test *)", with the list that it is in.
type permissionRule struct{ list, text string }

func permissionLists() []string { return []string{"deny", "ask", "allow"} }

// permissionsOf returns the manifest's rules, each with the name of the layer that gives it.
func permissionsOf(joined layers.Joined) map[permissionRule]string {
	from := map[permissionRule]string{}
	for _, list := range joined.Settings.At("permissions").Members() {
		for _, item := range list.Items() {
			from[permissionRule{list.Key, item.Text}] = item.Layer
		}
	}
	return from
}

// offerPermissions adds an item for each permission rule of the settings file or the manifest that has none yet.
func (d *Draft) offerPermissions(joined layers.Joined) {
	managed := permissionsOf(joined)
	listed := map[permissionRule]bool{}
	for _, item := range d.Listed(true) {
		listed[permissionRule{item.Group, item.Name}] = true
		// A rule that tidy would remove is listed only there, unless a copy of it stays.
		if _, stays := d.allowNotes[item.Name]; item.Kind == Tidy && !item.personal && !stays {
			listed[permissionRule{"allow", item.Name}] = true
		}
	}

	for _, list := range permissionLists() {
		inFile := tree.FromNode(d.State.Root.Member("permissions").Member(list))
		for _, element := range slices.Concat(inFile.Items(), joined.Settings.At("permissions", list).Items()) {
			rule := permissionRule{list, element.Text}
			if listed[rule] || !element.Is(tree.String) || rule.text == "" {
				continue
			}
			listed[rule] = true

			item := permissionItem(rule)
			_, isManaged := managed[rule]
			item.unmanaged = !isManaged
			if list == "allow" {
				item.remark = d.allowNotes[rule.text]
			}
			if verdict := d.lintPermission(rule); verdict.Word == "error" {
				item.Summary = "Does not work: " + verdict.Text
			}
			d.Items = append(d.Items, item)
		}
	}
}

func permissionItem(rule permissionRule) *Item {
	item := &Item{Kind: Permission, Name: rule.text, Group: rule.list}
	isNegated := strings.HasPrefix(rule.text, "Read(!") || strings.HasPrefix(rule.text, "Edit(!")
	switch {
	case isNegated && rule.list != "allow":
		item.Summary = "An exception to the rules above it"
	case rule.list == "deny":
		item.Summary = "Claude Code refuses this, whatever else allows it"
	case rule.list == "ask":
		item.Summary = "Claude Code asks you first, unless a rule denies it"
	default:
		item.Summary = "Runs without asking, unless a rule denies or asks"
	}
	return item
}

// permissionEdits returns the edits that make the manifest's permission lists agree with the ticks.
func (d *Draft) permissionEdits() (edits []generator.SettingEdit) {
	edit := func(list string, operation generator.Operation, rules []string) {
		if key := "permissions." + list; len(rules) > 0 {
			encoded := tree.NewStrings(rules...).JSON()
			edits = append(edits, generator.SettingEdit{Key: key, Operation: operation, JSON: encoded})
		}
	}

	for _, list := range permissionLists() {
		added, removed := d.changes(Permission, list)
		edit(list, generator.Subtract, removed)
		edit(list, generator.Add, added)
	}
	shared, _ := d.changes(Share, shareGroup)
	edit("allow", generator.Add, shared)
	return edits
}

// PermissionForm asks for a new permission rule, and checks it as it is typed.
func (d *Draft) PermissionForm() *Form {
	list := &Question{
		Label:   "list",
		Help:    "`deny` wins over `ask`, and `ask` over `allow`.",
		Choices: permissionLists(),
		Answer:  "deny",
	}
	text := &Question{
		Label:       "rule",
		Help:        "A tool, and what it may touch: `Bash(npm test *)` or `Read(./secrets/**)`.",
		Placeholder: "such as Bash(terraform apply *)",
	}
	rule := func(answer string) permissionRule { return permissionRule{list.Answer, strings.TrimSpace(answer)} }
	text.check = func(answer string) error {
		if verdict := d.tryPermission(rule(answer)); verdict.Word == "error" {
			return errors.New(verdict.Text)
		}
		return engine.Option{Kind: engine.Text}.Check(answer)
	}

	return &Form{
		Title:     "A new permission rule",
		Questions: []*Question{list, text},
		Try:       func() Verdict { return d.tryPermission(rule(text.Answer)) },
		save: func() error {
			d.add(permissionItem(rule(text.Answer)))
			return nil
		},
	}
}

// tryPermission returns the verdict that the form shows while a rule is typed.
func (d *Draft) tryPermission(rule permissionRule) Verdict {
	switch {
	case rule.text == "":
		return Verdict{Text: "Type a rule, and see here whether Claude Code reads it as you mean it."}
	case d.findSame(permissionItem(rule)) != nil:
		return Verdict{"error", "the " + rule.list + " list has it already"}
	}
	return d.lintPermission(rule)
}

// lintPermission runs the checks of package settings on a file that holds only this rule. The verdict is an error for a
// rule that would do nothing, and a warning for one that may not mean what the user intends.
func (d *Draft) lintPermission(rule permissionRule) Verdict {
	file := tree.NewTable().With([]string{"permissions", rule.list}, tree.NewStrings(rule.text))

	verdict := Verdict{"sound", permissionItem(rule).Summary + "."}
	for _, found := range settings.Check(settings.Root(file.JSON()), d.State.SettingsContext()) {
		verdict = Verdict{"warning", found.Problem + "; " + found.Fix}
		if found.Severity <= settings.Broken {
			return Verdict{"error", verdict.Text}
		}
	}
	return verdict
}
