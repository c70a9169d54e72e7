// Package setup is the wizard without its screens: what it finds in a project, what it offers, and the plan that the
// user's choices make. It writes nothing.
//
// [Open] takes a [Survey] of the project's files in every scope, and returns a [Draft] for one scope. A draft is a list
// of [Item] values, which [Draft.Toggle] ticks and unticks. Anything more than a tick is asked through a [Form], which
// is plain data, so that the full-screen wizard and the one for screen readers share it. Finally [Draft.Plan] turns the
// choices into one request to the generator, and [Draft.Describe] puts the resulting plan into words.
package setup

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/pretty"

	"sentinela/generator"
	"sentinela/generator/doctor"
	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
	"sentinela/internal/secrets"
)

// Survey is what a project has now, in every scope.
type Survey struct {
	Facts    []Fact           // They say what was found, apart from doctor's findings.
	Hooks    []ForeignHook    // These are the user's own hooks, in every scope.
	Findings []doctor.Finding // Errors come before warnings.

	dir    string
	states []*generator.State // There is one for each scope, starting with the project scope.
}

// ForeignHook is a hook handler that sentinela does not manage.
type ForeignHook struct {
	Event   hook.EventName
	Command string // It is shortened for display.
	code    string // This is the command followed by the text of the scripts that it names.
	scope   settings.Scope
	Errors  []doctor.Finding // Doctor found these in the handler, its matcher or its scripts.
}

// takeSurvey reads the project that holds dir, and its settings in every scope.
func takeSurvey(dir string) (*Survey, error) {
	targets, err := generator.Targets(dir)
	if err != nil {
		return nil, err
	}
	report, err := doctor.Inspect(dir)
	if err != nil {
		return nil, err
	}

	s := &Survey{Findings: report.Findings, dir: dir}
	slices.SortStableFunc(s.Findings, func(a, b doctor.Finding) int { return strings.Compare(a.Severity, b.Severity) })
	for _, target := range targets {
		state, err := generator.Read(target)
		if err != nil {
			return nil, err
		}

		s.states = append(s.states, state)
		for _, handler := range settings.Handlers(state.Root.Member("hooks")) {
			if _, ours := generator.Recognise(handler); !ours {
				s.Hooks = append(s.Hooks, s.readHook(state, handler))
			}
		}
	}
	s.Facts = s.factsOf(targets[0].Project)
	return s, nil
}

// readHook reads a handler and the scripts that it runs, and collects doctor's errors about them.
func (s *Survey) readHook(state *generator.State, handler settings.Handler) ForeignHook {
	command := commandOf(handler)
	h := ForeignHook{Event: handler.EventName(), Command: shorten(command), code: command, scope: state.Scope}

	var scripts []string
	for path, code := range generator.ScriptsOf(handler, state.Project) {
		h.code += "\n" + code
		scripts = append(scripts, state.Name(path))
	}

	for _, f := range s.Findings {
		inSettings := isIn(f, state, handler.Node) || isIn(f, state, handler.Group.Member("matcher"))
		if f.Severity == doctor.Error && (inSettings || slices.Contains(scripts, f.File)) {
			h.Errors = append(h.Errors, f)
		}
	}
	return h
}

// isIn reports whether a finding lies within a value of a scope's settings file.
func isIn(f doctor.Finding, state *generator.State, value settings.Node) bool {
	isPast := func(offset int) bool {
		line, column := settings.Position(state.Text, offset)
		return cmp.Or(f.Line-line, f.Column-column) >= 0
	}
	return f.File == state.Name(state.Settings) && isPast(value.Start) && !isPast(value.End())
}

// commandOf returns a handler's command line or, for a handler that runs no command, its JSON.
func commandOf(handler settings.Handler) string {
	return cmp.Or(handler.Line(), string(pretty.Ugly([]byte(handler.Raw))))
}

// shorten returns a hook's command for display. It drops quotes and $CLAUDE_PROJECT_DIR, and hides credentials.
func shorten(command string) string {
	noise := strings.NewReplacer(`"`, "", "${CLAUDE_PROJECT_DIR}/", "", "$CLAUDE_PROJECT_DIR/", "",
		`$CLAUDE_PROJECT_DIR"/`, "")
	return secrets.Redact(strings.Join(strings.Fields(noise.Replace(command)), " "))
}
