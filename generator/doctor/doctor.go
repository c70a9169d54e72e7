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
	"sentinela/generator/doctor/internal/trace"
	"sentinela/generator/edit/jsonedit"
	"sentinela/internal/client/settings"
	"sentinela/internal/client/transcript"
	"sentinela/internal/secrets"
	"sentinela/internal/sys/lists"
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

	offset int // The position in the settings. For a fault in a script, the position of the hook's command.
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
	// keepsEventNames is set by [Fixes] where a misspelt event must not be corrected.
	keepsEventNames bool
}

// fileChecker checks one settings file, and collects the results.
type fileChecker struct {
	generator.State // While [Fixes] is at work, its Text, Root and Faults are those after the edits so far.
	view
	env           map[string]string // The variables that the "env" of every scope sets.
	hooks         []*hookChecker    // The command hooks that could be traced.
	findings      []Finding
	notes         []Note
	edits         []jsonedit.Edit // The changes to the settings that correct faults. Some of them may overlap.
	notExecutable []string        // The scripts that [Fixes] may make executable.
}

// repeats reports whether two findings say the same thing at the same position.
func (f Finding) repeats(other Finding) bool {
	samePlace := f.File == other.File && f.Line == other.Line && f.Column == other.Column
	return samePlace && f.Message == other.Message
}

// report adds a finding at an offset in the settings. The finding is fixable if there are edits.
func (c *fileChecker) report(code, severity string, offset int, problem, fix string, edits ...jsonedit.Edit) {
	c.reportIn(c.placeIn(c.Settings, c.Text, offset), offset, code, severity, problem, fix, edits...)
}

// placeIn returns a place in any file, under the name that messages give to that file.
func (c *fileChecker) placeIn(file, content string, offset int) trace.Place {
	return trace.Place{File: c.Name(file), Content: content, Offset: offset}
}

// reportIn adds a finding in any file, to be listed as if it were at the offset order in the settings. Past the limit
// on findings, only the edits are kept.
func (c *fileChecker) reportIn(at trace.Place, order int, code, severity, problem, fix string, edits ...jsonedit.Edit) {
	c.edits = append(c.edits, edits...)
	if len(c.findings) >= maxFindings {
		return
	}

	f := Finding{Code: code, Severity: severity, File: at.File, Message: problem + "\n" + fix, offset: order}
	f.Line, f.Column = settings.Position(at.Content, at.Offset)
	f.Fixable = len(edits) > 0
	if !slices.ContainsFunc(c.findings, f.repeats) {
		c.findings = append(c.findings, f)
	}
}

func (c *fileChecker) addNote(file, message string) {
	c.notes = append(c.notes, Note{File: file, Message: message})
}

// Inspect checks the settings of the project that holds dir, in the given scopes or else in all. It also checks the
// scripts that the hooks name, and the failures that the project's transcripts record.
func Inspect(dir string, scopes ...settings.Scope) (Report, error) {
	checkers, err := checkScopes(dir, scopes)
	if len(checkers) == 0 {
		return reportOf(), err
	}

	failures := transcript.HookFailures(transcript.Find(settings.UserFolder(), checkers[0].scopes[0].Project))
	for _, c := range checkers {
		c.checkFiles()
		c.checkSkipList(c.skipVariable().Str, c.skipVariable().Start)
		c.checkSubfolder(dir)
		c.checkCommittedLocal()
		failures = c.checkRecordedFailures(failures)
	}

	// The machine is checked once, with the first file that has sentinela's entries.
	if i := slices.IndexFunc(checkers, func(c *fileChecker) bool { return len(c.Entries) > 0 }); i >= 0 {
		checkers[i].checkMachine()
	}
	return reportOf(checkers...), nil
}

// checkFiles runs the checks that [Inspect] and [Check] share, which look beyond the settings.
func (c *fileChecker) checkFiles() {
	c.checkDrift()
	c.checkOwnHooks()
	for _, update := range c.PresetUpdates() {
		c.addNote(c.Name(c.Lock), update)
	}
	c.checkLetterCase()
	c.checkGitIgnored()

	// The local settings are in the same folder as the project's, whose check covers it.
	if c.Scope != settings.Local {
		c.checkStrayFiles()
		c.noteUnstartedGuards()
	}
}

// reportOf gathers the results of each file, in the order of its hooks. A fault in a script that several scopes run is
// reported once.
func reportOf(checkers ...*fileChecker) Report {
	report := Report{Findings: []Finding{}}
	for _, c := range checkers {
		slices.SortStableFunc(c.findings, func(a, b Finding) int {
			return cmp.Or(a.offset-b.offset, cmp.Compare(a.File, b.File), a.Line-b.Line)
		})
		for _, f := range c.findings {
			f.Message = secrets.Redact(f.Message)
			if !slices.ContainsFunc(report.Findings, f.repeats) {
				report.Findings = append(report.Findings, f)
			}
		}
		report.Notes = lists.Unique(append(report.Notes, c.notes...))
	}
	return report
}

// checkScopes runs [view.checkText] on the settings of the scopes that are asked for. An empty list asks for all.
func checkScopes(dir string, asked []settings.Scope) (checkers []*fileChecker, err error) {
	targets, err := generator.Targets(dir)
	if err != nil {
		return nil, err
	}
	all, err := readView(targets...)
	if err != nil {
		return nil, err
	}

	for _, state := range all.scopes {
		if len(asked) == 0 || slices.Contains(asked, state.Scope) {
			checkers = append(checkers, all.checkText(*state, state.Text))
		}
	}
	return checkers, nil
}

// readView reads the files of the targets, for states that fetch nothing.
func readView(targets ...generator.Target) (v view, err error) {
	for _, target := range targets {
		state, err := generator.Read(target)
		if err != nil {
			return v, err
		}
		state.Offline = true
		v.scopes = append(v.scopes, state)
	}
	return v, nil
}

// checkText runs the checks that need only the settings and the scripts that they name. The text stands in for the
// state's file, so that [Fixes] can check it again after each round of edits.
func (v view) checkText(state generator.State, text string) *fileChecker {
	c := &fileChecker{State: state, view: v, env: map[string]string{}}
	// The scopes come as project, local, user. The local value wins, and otherwise the first.
	for _, scope := range c.scopes {
		for _, variable := range scope.Root.Member("env").Members() {
			if _, set := c.env[variable.Key]; !set || scope.Scope == settings.Local {
				c.env[variable.Key] = variable.String()
			}
		}
	}

	c.Text = text
	c.Root, c.Faults = settings.Parse(text)
	c.Faults = slices.Concat(c.Faults, settings.Faults(c.Root), settings.Duplicates(c.Root))
	for _, fault := range c.Faults {
		c.reportFault(fault)
	}
	c.checkHooks()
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
