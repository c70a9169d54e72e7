package doctor

import (
	"fmt"
	"slices"
	"strings"

	"sentinela/generator"
	"sentinela/generator/edit/jsonedit"
	"sentinela/internal/client/settings"
)

// values reports what is wrong outside the hooks: permission rules, other keys, and the status line.
func (e *exam) values() {
	e.statusLine()

	reported := map[int]bool{}
	for _, finding := range e.findings {
		reported[finding.offset] = true
	}

	for _, d := range e.diagnostics() {
		// Other programs keep keys here too, so only an evident slip is worth a word.
		if reported[d.Offset] || d.Severity == settings.Unknown && d.Doubtful {
			continue
		}

		severity := Warning
		if d.Severity <= settings.Broken {
			severity = Error
		}

		count := len(e.findings)
		e.report(d.Code, severity, d.Offset, d.Problem, d.Fix)
		if len(e.findings) > count {
			e.findings[count].Fixable = d.Fixable && e.strictJSON()
		}
	}
}

func (e *exam) diagnostics() []settings.Diagnostic {
	context := e.SettingsContext()
	// A stricter rule of one's own may overrule a shared allow on purpose. The reverse is always a mistake.
	if e.Scope == settings.Local {
		for _, scope := range []settings.Scope{settings.Project, settings.User} {
			context.Beneath = append(context.Beneath, e.loadedSettings(scope))
		}
	}
	return settings.Check(e.root, context)
}

// loadedSettings returns the settings of another scope, or nothing if the client would not load them.
func (e *exam) loadedSettings(scope settings.Scope) settings.Node {
	target, err := generator.Locate(e.Project, scope)
	if err != nil {
		return settings.Node{}
	}

	state, err := generator.Read(target)
	if err != nil || state.Discarded() {
		return settings.Node{}
	}
	return state.Root
}

// strictJSON is false if the parser has blanked a comment, which an edit might then take with it.
func (e *exam) strictJSON() bool { return e.root.Raw == e.text[e.root.Index:e.root.End()] }

// withValuesFixed makes the fixes that [exam.values] offers, however many there are.
func (e *exam) withValuesFixed() *exam {
	const rounds = 3 // "Permissions", then "Deny" in it, then its rules

	for range rounds {
		edits := e.valueEdits()
		if len(edits) == 0 || !e.strictJSON() {
			break
		}
		e = examine(e.Target, jsonedit.Apply(e.text, edits...), e.env)
	}
	return e
}

// valueEdits returns the edits of one round. A key that gets its right name can bring more faults to light.
func (e *exam) valueEdits() (edits []jsonedit.Edit) {
	fixes := map[int][]string{}
	for _, d := range e.diagnostics() {
		switch {
		case !d.Fixable:
		case d.Severity == settings.Unknown:
			edits = append(edits, jsonedit.Replace(e.stringAt(d.Offset), jsonedit.String(d.Replacements[0])))
		default:
			fixes[d.Offset] = d.Replacements
		}
	}

	for _, list := range e.root.Member("permissions").Members() {
		removals, _ := jsonedit.Remove(list, func(entry settings.Node) bool {
			fix, fixable := fixes[entry.Start]
			return fixable && len(fix) == 0
		})
		edits = append(edits, removals...)

		for _, entry := range list.Elements() {
			if fix := fixes[entry.Start]; len(fix) > 0 {
				edits = append(edits, e.replaceRule(entry, fix))
			}
		}
	}
	return edits
}

func (e *exam) stringAt(offset int) settings.Node {
	key := settings.Root(e.text[offset:])
	key.Index = offset
	return key
}

// replaceRule puts rules in the place of one, each on a line of its own if that one is.
func (e *exam) replaceRule(entry settings.Node, rules []string) jsonedit.Edit {
	before := e.text[:entry.Start]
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

// newlyAllowed warns of each allow rule that a fix brings to life, since the agent then asks less.
func newlyAllowed(before, after settings.Node) (warnings []string) {
	had := map[string]bool{}
	for _, entry := range before.Member("permissions").Member("allow").Elements() {
		had[entry.Str] = true
	}

	rules := after.Member("permissions").Member("allow").Elements()
	for _, entry := range slices.DeleteFunc(rules, func(entry settings.Node) bool { return had[entry.Str] }) {
		warnings = append(warnings, fmt.Sprintf("with this, %.200q runs without a question", entry.Str))
	}
	return warnings
}
