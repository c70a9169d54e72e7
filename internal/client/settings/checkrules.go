package settings

import (
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"sentinela/internal/client/permission/rule"
)

// checkRules finds the permission rules that the client skips, that never match, or that another rule overrides.
func checkRules(root Node, context Context) (found []Diagnostic) {
	permissions := root.Member("permissions")
	file := context.RuleFile()
	stricter := StricterRules(root, context)

	for _, list := range rule.Lists() {
		entries := permissions.Member(string(list)).Elements()
		present := map[string]bool{}
		for _, entry := range entries {
			present[entry.Str] = true
		}

		added := map[string]bool{}
		for _, entry := range entries {
			r, _ := rule.Parse(entry.Str, list)
			if entry.Type != gjson.String {
				found = append(found, diagnose(entry, Skipped, "skipped-rule",
					fmt.Sprintf("Claude Code skips this %s rule: it is not a string", list), `write "Tool(pattern)"`))
			} else if flaw := rule.Check(entry.Str, list, file); flaw != nil {
				d := flawedRule(entry, list, flaw, present)
				d.Replacements = unseen(d.Replacements, added) // Write(x) and MultiEdit(x) both become Edit(x).
				found = append(found, d)
			} else if list == rule.Allow && !r.IsException() {
				found = append(found, shadowedRule(entry, r, stricter)...)
			}
		}
		found = append(found, overriddenExceptions(entries, list)...)
	}
	return found
}

// unseen returns the rules that are not in seen, and adds them to it.
func unseen(rules []string, seen map[string]bool) (fresh []string) {
	for _, text := range rules {
		if !seen[text] {
			fresh = append(fresh, text)
		}
		seen[text] = true
	}
	return fresh
}

// RuleFile describes the settings file to package rule.
func (c Context) RuleFile() rule.File {
	return rule.File{Source: c.Dir, OfProject: c.Scope.inProject()}
}

// StricterRules returns the deny and ask rules that win over a file's allow rules, whichever file they are in.
func StricterRules(root Node, context Context) *rule.Set {
	file := context.RuleFile()
	var stricter rule.Set
	for _, r := range stricterRules(root, file) {
		stricter.Add(r)
	}
	for _, other := range context.OtherFiles {
		for _, r := range stricterRules(other, file) {
			// A pattern such as /src/** may start from a different folder in the other file.
			if !r.IsPath() || r.Path().Anchor != rule.Source {
				stricter.Add(r)
			}
		}
	}
	return &stricter
}

// stricterRules lists the sound deny and ask rules of one file. It leaves out a path rule that is followed by an
// exception, which may narrow it.
func stricterRules(root Node, file rule.File) (rules []rule.Rule) {
	for _, list := range []rule.List{rule.Ask, rule.Deny} {
		narrowed := map[string]bool{}
		for _, entry := range slices.Backward(root.Member("permissions").Member(string(list)).Elements()) {
			r, _ := rule.Parse(entry.Str, list)
			narrowed[r.Tool] = narrowed[r.Tool] || r.IsException()
			if rule.Check(entry.Str, list, file) == nil && (!r.IsPath() || !narrowed[r.Tool]) {
				rules = append(rules, r)
			}
		}
	}
	return rules
}

// flawedRule turns a rule's flaw into a diagnostic. The fix leaves out rules that are already present in the list.
func flawedRule(entry Node, list rule.List, flaw *rule.Flaw, present map[string]bool) Diagnostic {
	d := diagnose(entry, Misleading, "dead-rule", "", flaw.Advice)
	for _, fix := range flaw.Fix {
		if !present[fix] {
			d.Replacements = append(d.Replacements, fix)
		}
	}

	d.Fixable = flaw.Fix != nil
	redundant := d.Fixable && d.Replacements == nil
	if redundant {
		d.Fix = "delete it, since the list also has " + quoteAll(flaw.Fix, " and ")
	} else if d.Fixable {
		d.Fix = "write " + quoteAll(d.Replacements, " and ")
		// Mending an allow rule would grant what is not granted today, which only the user may decide.
		d.Fixable = list != rule.Allow
	}

	subject := fmt.Sprintf("the %s rule %.200q", list, entry.Str)
	switch flaw.Effect {
	case rule.Skipped:
		d.Code = "skipped-rule"
		d.Severity = Skipped
		d.Problem = "Claude Code skips " + subject + ": " + flaw.Reason
	case rule.Dead:
		d.Problem = subject + " never matches as meant: " + flaw.Reason
		// A deny or ask rule that never matches is a protection that the user only believes to have.
		if list != rule.Allow && !redundant {
			d.Severity = Broken
		}
	case rule.Suspect:
		d.Problem = subject + " may not match as meant: " + flaw.Reason
	case rule.Comment:
		d.Problem = subject + " is commented out, but " + flaw.Reason
	}
	return d
}

// shadowedRule reports an allow rule that never applies because a deny or ask rule covers it.
func shadowedRule(entry Node, allowed rule.Rule, stricter *rule.Set) []Diagnostic {
	winner, shadowed := stricter.Covering(allowed)
	if !shadowed {
		return nil
	}

	problem := fmt.Sprintf("the allow rule %.200q never applies: the %s rule %.200q covers it, and %[2]s comes first",
		allowed.Text, winner.List, winner.Text)
	return []Diagnostic{diagnose(entry, Misleading, "shadowed-rule", problem, "delete it, or narrow the other rule")}
}

// overriddenExceptions finds the exceptions that a later rule of the same list cancels, as in Read(!.env.example)
// followed by Read(.env*).
func overriddenExceptions(entries []Node, list rule.List) (found []Diagnostic) {
	var later rule.Set
	for _, entry := range slices.Backward(entries) {
		r, loaded := rule.Parse(entry.Str, list)
		if !loaded || !r.IsPath() {
			continue
		}

		if !r.IsException() {
			later.Add(r)
		} else if winner, overruled := later.Covering(r); overruled {
			problem := fmt.Sprintf("the exception %.200q has no effect: %.200q comes after it", r.Text, winner.Text)
			found = append(found, diagnose(entry, Misleading, "shadowed-rule", problem, "move it below that rule"))
		}
	}
	return found
}
