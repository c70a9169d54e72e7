// Package doctor finds hooks that cannot work, whoever wrote them, and plans the fixes that have one right answer.
// Start with [Inspect]. It runs no hook but sentinela's own.
package doctor

import (
	"cmp"
	"fmt"
	"os"
	"slices"

	"sentinela/generator"
	"sentinela/generator/edit/jsonedit"
	"sentinela/internal/client/settings"
	"sentinela/internal/client/transcript"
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
	// Message says what is wrong and what the client does as a result and, from its second line, the fix.
	Message string `json:"message"`
	Fixable bool   `json:"fixable"`

	offset int
	edits  []jsonedit.Edit
}

// Note is something that doctor passed over, and that is no fault.
type Note struct {
	File    string `json:"file"`
	Message string `json:"message"`
}

// Report is the result of [Inspect].
type Report struct {
	Findings []Finding `json:"findings"`
	Notes    []Note    `json:"notes,omitempty"`
}

const maxFindings = 500 // per file

// exam is the examination of one settings text.
type exam struct {
	generator.Target
	text     string
	root     settings.Node
	env      map[string]string // from the "env" of every scope
	hooks    []*hookExam
	findings []Finding
	notes    []Note
	lost     bool // the client ignores the whole file
}

// findingIn makes a finding at an offset in a file's text.
func findingIn(file, text string, offset int, code, severity, problem, fix string) Finding {
	line, column := settings.Position(text, offset)
	message := problem + "\n" + fix
	return Finding{Code: code, Severity: severity, File: file, Line: line, Column: column, Message: message}
}

func (e *exam) newFinding(code, severity string, offset int, problem, fix string, edits []jsonedit.Edit) Finding {
	f := findingIn(e.Name(e.Settings), e.text, offset, code, severity, problem, fix)
	f.Fixable = len(edits) > 0
	f.offset = offset
	f.edits = edits
	return f
}

func (f Finding) repeats(other Finding) bool {
	return f.File == other.File && f.Line == other.Line && f.Column == other.Column && f.Message == other.Message
}

func (e *exam) add(f Finding) {
	if len(e.findings) < maxFindings {
		e.findings = append(e.findings, f)
	}
}

// report adds a finding at an offset in the settings.
func (e *exam) report(code, severity string, offset int, problem, fix string, edits ...jsonedit.Edit) {
	if len(e.findings) < maxFindings {
		e.add(e.newFinding(code, severity, offset, problem, fix, edits))
	}
}

func (e *exam) note(file, message string) {
	e.notes = append(e.notes, Note{File: file, Message: message})
}

// Inspect checks the settings of the project that holds dir, in the given scopes or else in all,
// with the scripts that their hooks name and the failures that the project's transcripts record.
func Inspect(dir string, scopes ...settings.Scope) (Report, error) {
	report := Report{Findings: []Finding{}}
	states, env, err := read(dir, nil)
	if err != nil {
		return report, err
	}

	failures := transcript.HookFailures(transcript.Find(settings.UserFolder(), states[0].Project))
	homeChecked := false

	for _, state := range states {
		if len(scopes) > 0 && !slices.Contains(scopes, state.Scope) {
			continue
		}

		e := examine(state.Target, state.Text, env)
		e.ownHooks(state)
		if len(state.Entries) > 0 && !homeChecked {
			homeChecked = true
			e.home(state.Entries[0])
		}

		e.subfolder(dir)
		e.strayFiles(states)
		e.ignoredFiles()
		failures = e.recordedFailures(failures)
		report.include(e)
	}
	return report, nil
}

// include adds one file's results, hook by hook. A script that several scopes use is reported once.
func (r *Report) include(e *exam) {
	slices.SortStableFunc(e.findings, func(a, b Finding) int {
		return cmp.Or(a.offset-b.offset, cmp.Compare(a.File, b.File), a.Line-b.Line)
	})

	earlier := r.Findings
	for _, f := range e.findings {
		if !slices.ContainsFunc(earlier, f.repeats) {
			r.Findings = append(r.Findings, f)
		}
	}
	for _, note := range e.notes {
		if !slices.Contains(r.Notes, note) {
			r.Notes = append(r.Notes, note)
		}
	}
}

func read(dir string, scopes []settings.Scope) (states []*generator.State, env map[string]string, err error) {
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
		state.Offline = true
		for _, variable := range state.Root.Member("env").Members() {
			if _, set := env[variable.Key]; !set || target.Scope == settings.Local {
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
		e.report("hooks-disabled", Error, off.Start,
			"disableAllHooks is on, so Claude Code runs no hook from any settings file",
			"delete the key, or set it to false")
	}
	e.misplaced()

	// With a list under "hooks" it is a group, whose keys are not events.
	if hooks := root.Member("hooks"); !hooks.Member("hooks").IsArray() {
		for _, event := range hooks.Members() {
			e.event(event)
		}
	}

	for _, h := range e.hooks {
		h.judge()
	}

	e.values()
	return e
}

func (e *exam) fault(f settings.Fault) {
	severity := Error
	effect := ": Claude Code skips this entry and loads the rest"
	switch {
	case f.Code == "duplicate-key":
		severity = Warning
		effect = ""
	case f.Doubtful:
		severity = Warning
		effect = ": Claude Code 2.1.358 ignores the whole file, though another version may accept this value"
	case f.Fatal:
		e.lost = true
		effect = ": Claude Code ignores the whole file, permissions included"
	}

	var edits []jsonedit.Edit
	if f.Problem == settings.TrailingComma {
		edits = []jsonedit.Edit{{From: f.Offset, To: f.Offset + 1}}
	} else if f.Code == "flat-entry" {
		edits = e.nest(f.Offset)
	}
	e.report(f.Code, severity, f.Offset, f.Problem+effect, f.Fix, edits...)
}

func (e *exam) getenv(name string) string { return cmp.Or(e.env[name], os.Getenv(name)) }

func quoted(s string) string { return fmt.Sprintf("%.200q", s) }
