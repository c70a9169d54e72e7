package doctor

import (
	"slices"
	"strings"

	"sentinela/generator"
	"sentinela/generator/doctor/internal/trace"
	"sentinela/generator/edit/jsonedit"
	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
)

// Fix is the plan for one settings file, and the hooks that start to run as a result.
type Fix struct {
	*generator.Plan
	Starting []string
}

// Fixes plans the fixable findings of the project that holds dir, in the given scopes or else in all.
func Fixes(dir string, scopes ...settings.Scope) ([]Fix, error) {
	states, env, err := read(dir, scopes)
	if err != nil {
		return nil, err
	}

	var fixes []Fix
	for _, state := range states {
		before := examine(state.Target, state.Text, env)
		after := before.fixed("")
		if after.lost && !before.lost { // a misspelt event was hiding an entry that would lose the file
			after = before.fixed("unknown-event")
		}
		if after.text == before.text {
			continue
		}

		plan := state.Rewrite(after.text)
		plan.Warnings = append(plan.Warnings, newlyAllowed(before.root, after.root)...)
		fixes = append(fixes, Fix{Plan: plan, Starting: newlyRunning(before, after)})
	}
	return fixes, nil
}

func newlyRunning(before, after *exam) []string {
	// Anchoring and quoting change a command that ran before.
	bare := strings.NewReplacer(
		`"$CLAUDE_PROJECT_DIR"/`, "", "${CLAUDE_PROJECT_DIR}/", "", "$CLAUDE_PROJECT_DIR/", "", `"`, "", "./", "",
	).Replace

	ran := map[string]int{}
	for _, h := range before.running() {
		ran[bare(h)]++
	}

	return slices.DeleteFunc(after.running(), func(h string) bool {
		ran[bare(h)]--
		return ran[bare(h)] >= 0
	})
}

// fixed applies one kind of edit at a time, so that no two overlap.
func (e *exam) fixed(except string) *exam {
	const order = "invalid-json unknown-event flat-entry dead-matcher unquoted-path relative-path"

	for code := range strings.FieldsSeq(order) {
		var edits []jsonedit.Edit
		for _, finding := range e.findings {
			if finding.Code == code && code != except {
				edits = append(edits, finding.edits...)
			}
		}
		if len(edits) > 0 {
			e = examine(e.Target, jsonedit.Apply(e.text, edits...), e.env)
		}
	}
	return e.withValuesFixed()
}

// running describes the handlers that the client would start.
func (e *exam) running() []string {
	if e.lost || e.root.Member("disableAllHooks").Bool() {
		return nil
	}

	var hooks []string
	for _, h := range settings.Handlers(e.root.Member("hooks")) {
		if _, known := hook.FindEvent(h.EventName()); known && !e.neverStarts(h) {
			action := h.Command() + h.Member("url").Str + h.Member("prompt").Str + h.Member("tool").Str
			hooks = append(hooks, h.Event.Key+": "+action)
		}
	}
	return hooks
}

func (e *exam) neverStarts(h settings.Handler) bool {
	return slices.ContainsFunc(e.findings, func(f Finding) bool {
		if f.Severity != Error || f.File != e.Name(e.Settings) {
			return false
		}
		if h.Start <= f.offset && f.offset < h.End() {
			return trace.IsOneOf(f.Code, "bad-shape dead-matcher unquoted-path")
		}
		return f.Code == "dead-matcher" && f.offset == h.Group.Member("matcher").Start
	})
}
