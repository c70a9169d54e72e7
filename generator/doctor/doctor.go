// Package doctor finds hooks that cannot work, whoever wrote them, and plans the mends that have one right answer.
// Start with [Examine]. It runs no hook but sentinela's own.
package doctor

import (
	"cmp"
	"fmt"
	"os"
	"slices"

	"sentinela/generator"
	"sentinela/generator/internal/jsonedit"
	"sentinela/recipes/hook/settings"
)

// The severities.
const (
	Error   = "error"
	Warning = "warning"
)

// Finding is one fault.
type Finding struct {
	Code     string `json:"code"`
	Severity string `json:"severity"`
	File     string `json:"file"`
	Line     int    `json:"line"`
	Column   int    `json:"column"`
	// Message says what is wrong and what the client does as a result and, from its second line, the mend.
	Message string `json:"message"`
	Fixable bool   `json:"fixable"`

	offset int
	edits  []jsonedit.Edit
}

const maxFindings = 500 // per file

// exam is the examination of one settings text.
type exam struct {
	generator.Target
	text     string
	root     settings.Node
	env      map[string]string // from the "env" of every scope
	findings []Finding
	lost     bool // the client ignores the whole file
}

func (e *exam) report(code, severity string, offset int, problem, mend string, edits ...jsonedit.Edit) {
	if len(e.findings) == maxFindings {
		return
	}
	line, column := settings.Position(e.text, offset)
	e.findings = append(e.findings, Finding{code, severity, e.Name(e.Settings), line, column, problem + "\n" + mend, len(edits) > 0,
		offset, edits})
}

// Examine checks the settings of the project that holds dir, in the given scopes or else in all.
func Examine(dir string, scopes ...generator.Scope) ([]Finding, error) {
	states, env, err := read(dir, scopes)
	findings := []Finding{}
	homeChecked := false
	for _, state := range states {
		e := examine(state.Target, state.Text, env)
		e.ownHooks(state)
		if len(state.Entries) > 0 && !homeChecked {
			homeChecked = true
			e.home(state.Entries[0])
		}
		slices.SortStableFunc(e.findings, func(a, b Finding) int { return a.offset - b.offset })
		findings = append(findings, e.findings...)
	}
	return findings, err
}

func read(dir string, scopes []generator.Scope) (states []*generator.State, env map[string]string, err error) {
	targets, err := generator.Targets(dir)
	if err != nil {
		return nil, nil, err
	}
	env = map[string]string{}
	for _, target := range targets {
		state, err := generator.Read(target)
		if err != nil {
			return nil, nil, err
		}
		for _, variable := range state.Root.Member("env").Members() {
			if _, set := env[variable.Key]; !set || target.Scope == generator.Local {
				env[variable.Key] = variable.String()
			}
		}
		if len(scopes) == 0 || slices.Contains(scopes, target.Scope) {
			states = append(states, state)
		}
	}
	return states, env, nil
}

func examine(target generator.Target, text string, env map[string]string) *exam {
	e := &exam{Target: target, text: text, env: env}
	root, faults := settings.Parse(text)
	e.root = root
	for _, fault := range slices.Concat(faults, settings.Faults(root), settings.Duplicates(root)) {
		e.fault(fault)
	}
	if off := root.Member("disableAllHooks"); off.Bool() {
		e.report("hooks-disabled", Error, off.Start, "disableAllHooks is on, so Claude Code runs no hook from any settings file",
			"delete the key, or set it to false")
	}
	e.misplaced()
	if hooks := root.Member("hooks"); !hooks.Member("hooks").IsArray() { // else it is a group, whose keys are not events
		for _, event := range hooks.Members() {
			e.event(event)
		}
	}
	e.values()
	return e
}

func (e *exam) fault(f settings.Fault) {
	severity, effect := Error, ": Claude Code skips this entry and loads the rest"
	switch {
	case f.Code == "duplicate-key":
		severity, effect = Warning, ""
	case f.Doubtful:
		severity, effect = Warning, ": Claude Code 2.1.358 ignores the whole file, though another version may accept this value"
	case f.Fatal:
		e.lost, effect = true, ": Claude Code ignores the whole file, permissions included"
	}
	var edits []jsonedit.Edit
	if f.Problem == settings.TrailingComma {
		edits = []jsonedit.Edit{{From: f.Offset, To: f.Offset + 1}}
	} else if f.Code == "flat-entry" {
		edits = e.nest(f.Offset)
	}
	e.report(f.Code, severity, f.Offset, f.Problem+effect, f.Mend, edits...)
}

func (e *exam) getenv(name string) string { return cmp.Or(e.env[name], os.Getenv(name)) }

func quoted(s string) string { return fmt.Sprintf("%.200q", s) }
