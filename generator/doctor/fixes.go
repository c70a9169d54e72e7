package doctor

import (
	"os"
	"slices"
	"strings"

	"sentinela/generator"
	"sentinela/generator/edit/jsonedit"
	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/wordlist"
)

// Fix is the plan that corrects one settings file. Starting lists the hooks that did not run before the fix and will
// run after it, each as "Event: command".
type Fix struct {
	*generator.Plan
	Starting []string
	// Executable lists the scripts that get the permission to be executed.
	Executable []string
}

// Apply writes the plan, and lets whoever may read one of the scripts execute it.
func (f Fix) Apply() (notes []string, err error) {
	notes, err = f.Plan.Apply()
	for _, script := range f.Executable {
		var info os.FileInfo
		if err == nil {
			info, err = os.Stat(script)
		}
		if err == nil {
			err = os.Chmod(script, info.Mode()|info.Mode()&0o444>>2)
		}
	}
	return notes, err
}

// offerExecutable makes the latest finding fixable, if the script that it is about belongs to the scope. A link that
// came with a repository must not lead the fix to a file outside it.
func (c *fileChecker) offerExecutable(script string) {
	actual := paths.Physical(script)
	isOwnFile := paths.Inside(c.SettingsContext().Dir, actual) && paths.IsFile(actual)
	if !isOwnFile || slices.Contains(c.notExecutable, actual) {
		return
	}

	c.notExecutable = append(c.notExecutable, actual)
	c.findings[len(c.findings)-1].Fixable = true
}

// Fixes plans the correction of the fixable findings of the project that holds dir, in the given scopes or else in all.
// It writes nothing, and leaves out the files that need no change.
func Fixes(dir string, scopes ...settings.Scope) ([]Fix, error) {
	checkers, err := checkScopes(dir, scopes)

	var fixes []Fix
	for _, before := range checkers {
		after := before.withFixes()
		// A misspelt event can hide an entry for which the client would discard the file. Then the name stays.
		if after.Discarded() && !before.Discarded() {
			before.keepsEventNames = true
			after = before.checkText(before.State, before.Text).withFixes()
		}

		if after.Text == before.Text && after.notExecutable == nil {
			continue
		}
		plan := before.Rewrite(after.Text)
		fixes = append(fixes, Fix{Plan: plan, Starting: newlyRunning(before, after), Executable: after.notExecutable})
	}
	return fixes, err
}

// newlyRunning lists the hooks that the client starts after a fix and did not start before it.
func newlyRunning(before, after *fileChecker) []string {
	// A fix may quote or anchor the path of a hook that ran before, so commands are compared without those parts.
	bare := strings.NewReplacer(
		`"$CLAUDE_PROJECT_DIR"/`, "", "${CLAUDE_PROJECT_DIR}/", "", "$CLAUDE_PROJECT_DIR/", "", `"`, "", "./", "",
	).Replace

	ran := map[string]int{}
	for _, h := range before.runningHooks() {
		ran[bare(h)]++
	}

	return slices.DeleteFunc(after.runningHooks(), func(h string) bool {
		ran[bare(h)]--
		return ran[bare(h)] >= 0
	})
}

// withFixes returns the check of the text after all fixes. That takes several rounds: an edit waits while it overlaps
// another, and "Permissions" must be corrected before the "Deny" in it comes to light.
func (c *fileChecker) withFixes() *fileChecker {
	const maxRounds = 10

	for round := 0; round < maxRounds && len(c.edits) > 0; round++ {
		slices.SortStableFunc(c.edits, func(a, b jsonedit.Edit) int { return a.From - b.From })
		apart := c.edits[:1]
		for _, edit := range c.edits[1:] {
			if last := apart[len(apart)-1]; edit.From >= last.To && edit != last {
				apart = append(apart, edit)
			}
		}
		c = c.checkText(c.State, jsonedit.Apply(c.Text, apart...))
	}
	return c
}

// runningHooks describes the handlers that the client would start, each as "Event: command".
func (c *fileChecker) runningHooks() []string {
	if c.Discarded() || c.Root.Member("disableAllHooks").Bool() {
		return nil
	}

	var hooks []string
	for _, h := range settings.Handlers(c.Root.Member("hooks")) {
		if _, known := hook.FindEvent(h.EventName()); known && !c.neverStarts(h) {
			hooks = append(hooks, h.Event.Key+": "+actionOf(h))
		}
	}
	return hooks
}

// actionOf returns what a handler of any type does: its command, URL, prompt or tool.
func actionOf(h settings.Handler) string {
	return h.Command() + h.Member("url").Str + h.Member("prompt").Str + h.Member("tool").Str
}

// neverStarts reports whether an error in a handler, or in its group's matcher, keeps it from running.
func (c *fileChecker) neverStarts(h settings.Handler) bool {
	return slices.ContainsFunc(c.findings, func(f Finding) bool {
		if f.Severity != Error || f.File != c.Name(c.Settings) {
			return false
		}
		if h.Start <= f.offset && f.offset < h.End() {
			return wordlist.Has("bad-shape dead-matcher unquoted-path", f.Code)
		}
		return f.Code == "dead-matcher" && f.offset == h.Group.Member("matcher").Start
	})
}
