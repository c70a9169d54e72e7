package doctor

import (
	"slices"
	"strings"

	"sentinela/generator/edit/jsonedit"
	"sentinela/internal/client/permission/rule"
	"sentinela/internal/client/settings"
	"sentinela/internal/secrets"
)

// checkValues reports what is wrong outside the hooks: permission rules, other keys, and the status line.
func (c *fileChecker) checkValues() {
	c.checkStatusLine()
	c.checkCredentials()
	c.noteAnyCode()

	earlier := c.findings
	for _, d := range c.diagnostics() {
		reported := slices.ContainsFunc(earlier, func(f Finding) bool { return f.offset == d.Offset })
		// Other programs keep keys here too, so an unknown key is reported only if it is an evident typo.
		if reported || d.Severity == settings.Unknown && d.Doubtful {
			continue
		}

		// These findings carry no edits, because withValuesFixed makes them.
		count := len(c.findings)
		c.report(d.Code, severityOf(d), d.Offset, d.Problem, d.Fix)
		if len(c.findings) > count {
			c.findings[count].Fixable = d.Fixable && c.isStrictJSON()
		}
	}
}

// severityOf makes an error of a value that the client does not load, and of a protection that is lost.
func severityOf(d settings.Diagnostic) string {
	if d.Severity <= settings.Broken {
		return Error
	}
	return Warning
}

// checkCredentials reports the allow rules that hold a credential. The client saves a command whole when the user
// chooses not to be asked about it again.
func (c *fileChecker) checkCredentials() {
	severity := Warning
	if c.Scope == settings.Project {
		severity = Error
	}

	for _, entry := range c.root.Member("permissions").Member("allow").Elements() {
		if found, ok := secrets.InValue("", entry.Str); ok && found.Confidence >= secrets.Likely {
			c.report("credential", severity, entry.Start,
				"the allow rule "+quoted(entry.Str)+" holds "+string(found.Kind),
				"remove the rule with `sentinela tidy --scope "+string(c.Scope)+"`, and rotate the credential")
		}
	}
}

// noteAnyCode names the allow rules under which the agent can run any code. They may be meant, so they are no fault.
func (c *fileChecker) noteAnyCode() {
	var wide []string
	for _, entry := range c.root.Member("permissions").Member("allow").Elements() {
		if r, loaded := rule.Parse(entry.Str, rule.Allow); loaded && r.CoversAnyCode() {
			wide = append(wide, entry.Str)
		}
	}
	if wide != nil {
		c.addNote(c.Name(c.Settings), "any code runs without a question, and past the deny rules, through "+
			strings.Join(wide, ", "))
	}
}

// diagnostics returns the faults that package settings finds in the file's values.
func (c *fileChecker) diagnostics() []settings.Diagnostic {
	context := c.SettingsContext()
	// Only the local file is compared with the others. A stricter rule of one's own may overrule a shared allow rule on
	// purpose, but a local allow rule that a shared rule overrules is always a mistake.
	for _, other := range c.scopes {
		if c.Scope == settings.Local && other.Scope != settings.Local && !other.Discarded() {
			context.OtherFiles = append(context.OtherFiles, other.Root)
		}
	}
	return settings.Check(c.root, context)
}

// isStrictJSON reports whether the parser took the text as it is. If the parser has blanked a comment, an edit might
// delete that comment.
func (c *fileChecker) isStrictJSON() bool { return c.root.Raw == c.text[c.root.Index:c.root.End()] }

// withValuesFixed returns the check of the text after all the fixes that [fileChecker.checkValues] offers, even those
// beyond the limit on findings.
func (c *fileChecker) withValuesFixed() *fileChecker {
	// One round may correct "Permissions", the next the "Deny" in it, and the last the rules in that list.
	const rounds = 3

	for range rounds {
		edits := c.valueEdits()
		if len(edits) == 0 || !c.isStrictJSON() {
			break
		}
		c = checkText(c.Target, jsonedit.Apply(c.text, edits...), c.view)
	}
	return c
}

// valueEdits returns the edits of one round. A key that gets its right name can bring more faults to light.
func (c *fileChecker) valueEdits() (edits []jsonedit.Edit) {
	// The replacements of each faulty permission rule, by offset. A rule with none is deleted.
	fixes := map[int][]string{}
	for _, d := range c.diagnostics() {
		switch {
		case !d.Fixable:
		case d.Severity == settings.Unknown:
			edits = append(edits, jsonedit.Replace(c.stringAt(d.Offset), jsonedit.String(d.Replacements[0])))
		default:
			fixes[d.Offset] = d.Replacements
		}
	}

	for _, list := range c.root.Member("permissions").Members() {
		removals, _ := jsonedit.Remove(list, func(entry settings.Node) bool {
			fix, fixable := fixes[entry.Start]
			return fixable && len(fix) == 0
		})
		edits = append(edits, removals...)

		for _, entry := range list.Elements() {
			if fix := fixes[entry.Start]; len(fix) > 0 {
				edits = append(edits, c.replaceRule(entry, fix))
			}
		}
	}
	return edits
}

// stringAt returns the JSON string that starts at an offset, so that a key can be replaced like a value.
func (c *fileChecker) stringAt(offset int) settings.Node {
	key := settings.Root(c.text[offset:])
	key.Index = offset
	return key
}

// replaceRule makes the edit that replaces one permission rule with several. If the old rule is on a line of its own,
// so is each new rule.
func (c *fileChecker) replaceRule(entry settings.Node, rules []string) jsonedit.Edit {
	before := c.text[:entry.Start]
	space := before[len(strings.TrimRight(before, " \t\r\n")):]
	if !strings.Contains(space, "\n") {
		space = " "
	}

	var encoded []string
	for _, rule := range rules {
		encoded = append(encoded, jsonedit.String(rule))
	}
	return jsonedit.Replace(entry, strings.Join(encoded, ","+space))
}
