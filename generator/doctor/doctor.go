// Package doctor finds the hooks and settings that cannot work, whoever wrote them, and plans the fixes that have one
// right answer. [Inspect] reports the faults, and [Fixes] plans the edits. [Check] and [CheckLayer] are for CI: they
// judge only what a repository holds.
//
// Each settings file is checked by a fileChecker, which looks at:
//
//   - the file's syntax and shape, its matchers, and the keys outside "hooks"
//   - sentinela's own entries, which must match the manifest and answer a test call
//   - hooks that the client will not load, or that git will not share
//   - failures that the project's transcripts record
//
// Every other command hook gets a hookChecker. Package trace reads the command and its scripts, and the checker
// compares what the code does with what the client expects on that event: the paths, variables and input fields that
// the code reads, and the replies, messages and exit statuses that it gives. No hook is run except sentinela's own. A
// false report costs more than a missed one, so a check stays silent where the trace leaves room for doubt.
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
	"sentinela/internal/secrets"
)

// The severities of a [Finding].
const (
	Error   = "error"
	Warning = "warning"
)

// Finding is one fault, with its position. Fixable is set if [Fixes] can correct the fault.
type Finding struct {
	Code     string `json:"code"`
	Severity string `json:"severity"`
	File     string `json:"file"`
	Line     int    `json:"line"`
	Column   int    `json:"column"`
	// Message says what is wrong and what the client does as a result. The fix starts on its second line.
	Message string `json:"message"`
	Fixable bool   `json:"fixable"`

	offset int             // The position in the settings. For a fault in a script, the position of the hook's command.
	edits  []jsonedit.Edit // The changes to the settings that correct the fault.
}

// Note tells the user of something that is not a fault, such as a script that could not be checked.
type Note struct {
	File    string `json:"file"`
	Message string `json:"message"`
}

// Report is the result of [Inspect].
type Report struct {
	Findings []Finding `json:"findings"`
	Notes    []Note    `json:"notes,omitempty"`
}

// maxFindings is the most findings that are reported for one settings file.
const maxFindings = 500

// view is what a checker may look at beside its own file.
type view struct {
	scopes []*generator.State // The settings of the scopes, as they are on disk.
	// committedOnly is set by [Check]. What this machine has or lacks then makes no finding.
	committedOnly bool
}

// fileChecker checks the text of one settings file, and collects the results.
type fileChecker struct {
	generator.Target
	view
	text          string
	root          settings.Node
	env           map[string]string // The variables that the "env" of every scope sets.
	hooks         []*hookChecker    // The command hooks that could be traced.
	findings      []Finding
	notes         []Note
	discarded     bool     // The client ignores the whole file.
	notExecutable []string // The scripts that [Fixes] may make executable.
}

// findingIn makes a finding at an offset in a file's text.
func findingIn(file, text string, offset int, code, severity, problem, fix string) Finding {
	line, column := settings.Position(text, offset)
	message := problem + "\n" + fix
	return Finding{Code: code, Severity: severity, File: file, Line: line, Column: column, Message: message}
}

// finding makes a finding at an offset in the settings. The finding is fixable if there are edits.
func (c *fileChecker) finding(code, severity string, offset int, problem, fix string, edits []jsonedit.Edit) Finding {
	f := findingIn(c.Name(c.Settings), c.text, offset, code, severity, problem, fix)
	f.Fixable = len(edits) > 0
	f.offset = offset
	f.edits = edits
	return f
}

// repeats reports whether two findings say the same thing at the same position.
func (f Finding) repeats(other Finding) bool {
	samePlace := f.File == other.File && f.Line == other.Line && f.Column == other.Column
	return samePlace && f.Message == other.Message
}

// add records a finding, unless the file already has too many.
func (c *fileChecker) add(f Finding) {
	if len(c.findings) < maxFindings {
		c.findings = append(c.findings, f)
	}
}

// report adds a finding at an offset in the settings. It tests the limit first, because working out a line number takes
// a pass over the text.
func (c *fileChecker) report(code, severity string, offset int, problem, fix string, edits ...jsonedit.Edit) {
	if len(c.findings) < maxFindings {
		c.add(c.finding(code, severity, offset, problem, fix, edits))
	}
}

func (c *fileChecker) addNote(file, message string) {
	c.notes = append(c.notes, Note{File: file, Message: message})
}

// Inspect checks the settings of the project that holds dir, in the given scopes or else in all. It also checks the
// scripts that the hooks name, and the failures that the project's transcripts record.
func Inspect(dir string, scopes ...settings.Scope) (Report, error) {
	report := Report{Findings: []Finding{}}
	states, err := readScopes(dir)
	if err != nil {
		return report, err
	}

	failures := transcript.HookFailures(transcript.Find(settings.UserFolder(), states[0].Project))
	// All scopes share one home folder, so it is checked only with the first file that has sentinela's entries.
	homeChecked := false

	for _, state := range states {
		if !isSelected(state.Scope, scopes) {
			continue
		}

		c := checkText(state.Target, state.Text, view{scopes: states})
		c.checkFiles(state)
		c.checkOwnHooks(state)
		if len(state.Entries) > 0 && !homeChecked {
			homeChecked = true
			c.checkHome(state.Entries[0])
		}

		c.checkSubfolder(dir)
		c.checkCommittedLocal()
		failures = c.checkRecordedFailures(failures)
		report.include(c)
	}
	return report, nil
}

// checkFiles runs the checks that [Inspect] and [Check] share, which need nothing but files.
func (c *fileChecker) checkFiles(state *generator.State) {
	c.checkDrift(state)
	c.checkInstances(state)
	for _, update := range state.PresetUpdates() {
		c.addNote(c.Name(c.Lock), update)
	}
	c.checkStrayFiles()
	c.checkLetterCase()
	c.checkGitIgnored()
	c.noteUnstartedGuards()
}

// isSelected reports whether the caller asked for a scope. An empty list asks for all scopes.
func isSelected(scope settings.Scope, asked []settings.Scope) bool {
	return len(asked) == 0 || slices.Contains(asked, scope)
}

// include adds one file's results in the order of its hooks. A fault in a script that several scopes run is reported
// once.
func (r *Report) include(c *fileChecker) {
	slices.SortStableFunc(c.findings, func(a, b Finding) int {
		return cmp.Or(a.offset-b.offset, cmp.Compare(a.File, b.File), a.Line-b.Line)
	})

	earlier := r.Findings
	for _, f := range c.findings {
		f.Message = secrets.Redact(f.Message)
		if !slices.ContainsFunc(earlier, f.repeats) {
			r.Findings = append(r.Findings, f)
		}
	}
	for _, note := range c.notes {
		if !slices.Contains(r.Notes, note) {
			r.Notes = append(r.Notes, note)
		}
	}
}

// readScopes reads the settings of every scope.
func readScopes(dir string) (states []*generator.State, err error) {
	targets, err := generator.Targets(dir)
	if err != nil {
		return nil, err
	}

	for _, target := range targets {
		state, err := readOffline(target)
		if err != nil {
			return nil, err
		}
		states = append(states, state)
	}
	return states, nil
}

// readOffline reads a scope's files for a state that fetches nothing.
func readOffline(target generator.Target) (*generator.State, error) {
	state, err := generator.Read(target)
	if err == nil {
		state.Offline = true
	}
	return state, err
}

// checkText runs the checks that need only the settings and the scripts that they name. The text stands in for the
// target's file, so that [Fixes] can check it again after each edit.
func checkText(target generator.Target, text string, v view) *fileChecker {
	c := &fileChecker{Target: target, view: v, text: text, env: map[string]string{}}
	// The scopes come as project, local, user. The local value wins, and otherwise the first.
	for _, state := range c.scopes {
		for _, variable := range state.Root.Member("env").Members() {
			if _, set := c.env[variable.Key]; !set || state.Scope == settings.Local {
				c.env[variable.Key] = variable.String()
			}
		}
	}

	root, faults := settings.Parse(text)
	c.root = root
	for _, fault := range slices.Concat(faults, settings.Faults(root), settings.Duplicates(root)) {
		c.reportFault(fault)
	}

	if off := root.Member("disableAllHooks"); off.Bool() {
		c.report("hooks-disabled", Error, off.Start,
			"disableAllHooks is on, so Claude Code runs no hook from any settings file",
			"delete the key, or set it to false")
	}
	c.checkMisplaced()

	// In {"hooks": {"hooks": [...]}} the outer object is a misplaced group, whose keys are not events.
	if hooks := root.Member("hooks"); !hooks.Member("hooks").IsArray() {
		for _, event := range hooks.Members() {
			c.checkEvent(event)
		}
	}

	// The commands are judged last, because a check needs to know which scripts several events share.
	for _, h := range c.hooks {
		h.checkAll()
	}

	c.checkValues()
	return c
}

// reportFault reports a fault that package settings found, and adds what the client does about it.
func (c *fileChecker) reportFault(f settings.Fault) {
	severity := Error
	effect := ": Claude Code skips this entry and loads the rest"
	switch {
	// The client loads the file, and takes the later of the two values.
	case f.Code == "duplicate-key":
		severity = Warning
		effect = ""
	case f.Doubtful:
		severity = Warning
		effect = ": Claude Code 2.1.358 ignores the whole file, though another version may accept this value"
	case f.Fatal:
		c.discarded = true
		effect = ": Claude Code ignores the whole file, permissions included"
	}

	var edits []jsonedit.Edit
	if f.Problem == settings.TrailingComma {
		edits = []jsonedit.Edit{{From: f.Offset, To: f.Offset + 1}}
	} else if f.Code == "flat-entry" {
		edits = c.nestingEdits(f.Offset)
	}
	c.report(f.Code, severity, f.Offset, f.Problem+effect, f.Fix, edits...)
}

// getenv returns the value that a hook would see: the one from the settings, or else this process's.
func (c *fileChecker) getenv(name string) string { return cmp.Or(c.env[name], os.Getenv(name)) }

// quoted puts text in quotes for a message, without its credentials and cut to 200 characters.
func quoted(s string) string { return fmt.Sprintf("%.200q", secrets.Redact(s)) }
