package settings

import (
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"sentinela/internal/client/permission/rule"
	"sentinela/internal/sys/lists"
)

// checkRules finds the permission rules that the client skips, that never match, or that another rule overrides.
func (c *checker) checkRules() {
	stricter := StricterRules(c.root, c.Context)
	for _, list := range rule.Lists() {
		entries := c.root.Member("permissions").Member(string(list)).Elements()
		// A rule maps to true if the list has it, and to false if only a fix adds it.
		present := lists.Set(lists.Map(entries, Node.String))

		for _, entry := range entries {
			r, _ := rule.Parse(entry.Str, list)
			switch flaw := rule.Check(entry.Str, list, c.RuleFile()); {
			case entry.Type != gjson.String:
				c.report(entry, Skipped, "skipped-rule",
					fmt.Sprintf("Claude Code skips this %s rule: it is not a string", list), `write "Tool(pattern)"`)
			case flaw != nil:
				c.reportFlaw(entry, list, flaw, present)
			case list == rule.Allow && !r.IsException():
				c.checkShadowed(entry, r, stricter)
			}
		}
		c.checkExceptions(entries, list)
	}
}

// RuleFile describes the settings file to package rule.
func (c Context) RuleFile() rule.File {
	return rule.File{Source: c.Dir, OfProject: c.Scope.inProject()}
}

// StricterRules returns the sound deny and ask rules that win over a file's allow rules, whichever file they are in.
func StricterRules(root Node, context Context) *rule.Set {
	var stricter rule.Set
	for i, file := range append([]Node{root}, context.OtherFiles...) {
		for _, list := range []rule.List{rule.Ask, rule.Deny} {
			narrowed := map[string]bool{} // The tools with a later exception, which may narrow a path rule.
			for _, entry := range slices.Backward(file.Member("permissions").Member(string(list)).Elements()) {
				r, _ := rule.Parse(entry.Str, list)
				narrowed[r.Tool] = narrowed[r.Tool] || r.IsException()
				// A pattern such as /src/** may start from a different folder in another file.
				isUncertain := r.IsPath() && (narrowed[r.Tool] || i > 0 && r.Path().Anchor == rule.Source)
				if !isUncertain && rule.Check(entry.Str, list, context.RuleFile()) == nil {
					stricter.Add(r)
				}
			}
		}
	}
	return &stricter
}

// reportFlaw reports a rule's flaw. The fix leaves out the rules that are present in the list, or in an earlier fix:
// Write(x) and MultiEdit(x) both become Edit(x).
func (c *checker) reportFlaw(entry Node, list rule.List, flaw *rule.Flaw, present map[string]bool) {
	d := c.report(entry, Misleading, "dead-rule", "", flaw.Advice)
	missing := slices.DeleteFunc(slices.Clone(flaw.Fix), func(fix string) bool { return present[fix] })
	for _, fix := range missing {
		if _, added := present[fix]; !added {
			d.Replacements = append(d.Replacements, fix)
			present[fix] = false
		}
	}

	redundant := flaw.Fix != nil && len(missing) == 0
	if redundant {
		d.Fix = "delete it, since the list also has " + quoteAll(flaw.Fix, " and ")
	} else if flaw.Fix != nil {
		d.Fix = "write " + quoteAll(missing, " and ")
	}
	// Mending an allow rule would grant what is not granted today, which only the user may decide.
	d.Fixable = redundant || flaw.Fix != nil && list != rule.Allow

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
}

// checkShadowed reports an allow rule that never applies because a deny or ask rule covers it.
func (c *checker) checkShadowed(entry Node, allowed rule.Rule, stricter *rule.Set) {
	const problem = "the allow rule %.200q never applies: the %s rule %.200q covers it, and %[2]s comes first"
	if winner, shadowed := stricter.Covering(allowed); shadowed {
		c.report(entry, Misleading, "shadowed-rule", fmt.Sprintf(problem, allowed.Text, winner.List, winner.Text),
			"delete it, or narrow the other rule")
	}
}

// checkExceptions finds the exceptions that a later rule of the same list cancels, as in Read(!.env.example) followed
// by Read(.env*).
func (c *checker) checkExceptions(entries []Node, list rule.List) {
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
			c.report(entry, Misleading, "shadowed-rule", problem, "move it below that rule")
		}
	}
}
