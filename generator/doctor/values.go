package doctor

import (
	"slices"
	"strings"

	"sentinela/generator/edit/jsonedit"
	"sentinela/internal/client/permission/rule"
	"sentinela/internal/client/settings"
	"sentinela/internal/secrets"
	"sentinela/internal/sys/lists"
)

// checkValues reports what is wrong outside the hooks: permission rules, other keys, and the status line.
func (c *fileChecker) checkValues() {
	command := c.Root.Member("statusLine").Member("command")
	if problem, fix := c.firstMissing(true, command.Str); problem != "" {
		c.report("missing-program", Error, command.Start, problem+", so the status line stays empty", fix)
	}
	c.checkAllowList()

	context := c.SettingsContext()
	// Only the local file is compared with the others. A stricter rule of one's own may overrule a shared allow rule on
	// purpose, but a local allow rule that a shared rule overrules is always a mistake.
	for _, other := range c.scopes {
		if c.Scope == settings.Local && other.Scope != settings.Local && !other.Discarded() {
			context.OtherFiles = append(context.OtherFiles, other.Root)
		}
	}

	// If the parser has blanked a comment, an edit might delete that comment.
	isStrictJSON := c.Root.Raw == c.Text[c.Root.Index:c.Root.End()]
	earlier := c.findings
	for _, d := range settings.Check(c.Root, context) {
		switch {
		case slices.ContainsFunc(earlier, func(f Finding) bool { return f.offset == d.Offset }):
		// Other programs keep keys here too, so an unknown key is reported only if it is an evident typo.
		case d.Severity == settings.Unknown && d.Doubtful:
		case d.Fixable && isStrictJSON:
			c.report(d.Code, severityOf(d), d.Offset, d.Problem, d.Fix, c.replaceString(d.Offset, d.Replacements))
		default:
			c.report(d.Code, severityOf(d), d.Offset, d.Problem, d.Fix)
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

// checkAllowList reports the allow rules that hold a credential, since the client saves a command whole when the user
// chooses not to be asked about it again. It also names the rules under which the agent can run any code. Those may be
// meant, so they are no fault.
func (c *fileChecker) checkAllowList() {
	severity := Warning
	if c.Scope == settings.Project {
		severity = Error
	}

	var wide []string
	for _, entry := range c.Root.Member("permissions").Member("allow").Elements() {
		if found, ok := secrets.InValue("", entry.Str); ok && found.Confidence >= secrets.Likely {
			c.report("credential", severity, entry.Start,
				"the allow rule "+quoted(entry.Str)+" holds "+string(found.Kind),
				"remove the rule with `sentinela tidy --scope "+string(c.Scope)+"`, and rotate the credential")
		}
		if r, loaded := rule.Parse(entry.Str, rule.Allow); loaded && r.CoversAnyCode() {
			wide = append(wide, entry.Str)
		}
	}
	if wide != nil {
		c.addNote(c.Name(c.Settings), "any code runs without a question, and past the deny rules, through "+
			strings.Join(wide, ", "))
	}
}

// replaceString makes the edit that replaces the key or the list element at an offset with any number of strings. If
// the old element is on a line of its own, so is each new one. With no strings, one comma goes too.
func (c *fileChecker) replaceString(offset int, texts []string) jsonedit.Edit {
	const blanks = " \t\r\n"

	before := strings.TrimRight(c.Text[:offset], blanks)
	space := c.Text[len(before):offset]
	if !strings.Contains(space, "\n") {
		space = " "
	}

	encoded := lists.Map(texts, jsonedit.String)
	edit := jsonedit.Replace(c.valueAt(offset), strings.Join(encoded, ","+space))

	if len(texts) == 0 && strings.HasSuffix(before, ",") {
		edit.From = len(before) - 1
	} else if len(texts) == 0 {
		edit.To = len(c.Text) - len(strings.TrimLeft(c.Text[edit.To:], blanks+","))
	}
	return edit
}
