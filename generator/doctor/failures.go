package doctor

import (
	"fmt"
	"os"
	"slices"
	"time"

	"sentinela/internal/client/settings"
	"sentinela/internal/client/transcript"
)

// checkRecordedFailures reports the file's hooks that failed in the project's sessions, with one finding for each hook.
// It returns the failures that belong to none of those hooks.
func (c *fileChecker) checkRecordedFailures(failures []transcript.HookFailure) []transcript.HookFailure {
	handlers := settings.Handlers(c.Root.Member("hooks"))
	for _, h := range handlers {
		var total transcript.HookFailure
		failures = slices.DeleteFunc(failures, func(f transcript.HookFailure) bool {
			// A session that started in a subfolder did not load the project's settings, so the hook was another
			// file's.
			wasLoaded := !f.InSubfolder || c.Scope != settings.Project
			// Two hooks with one statusMessage cannot be told apart.
			isTwin := func(other settings.Handler) bool {
				return isRecordOf(f, other) && other.Line() != h.Line()
			}

			belongs := wasLoaded && isRecordOf(f, h) && !slices.ContainsFunc(handlers, isTwin)
			if belongs {
				total.Add(f)
			}
			return belongs
		})

		if total.Count > 0 {
			c.reportFailures(h, total)
		}
	}
	return failures
}

// isRecordOf reports whether a recorded failure names the handler, by its command or its statusMessage.
func isRecordOf(f transcript.HookFailure, h settings.Handler) bool {
	named := f.Label == h.Line() || f.Label == h.Member("statusMessage").Str
	return f.Event == h.EventName() && f.Label != "" && named
}

// reportFailures reports a handler's failures. If one of its scripts has changed since the last failure, the fault may
// be fixed already, so the report is only a note.
func (c *fileChecker) reportFailures(h settings.Handler, f transcript.HookFailure) {
	times := "once"
	if f.Count > 1 {
		times = fmt.Sprintf("%d times", f.Count)
	}

	problem := "this " + string(f.Event) + " hook failed " + times + " in the project's recorded sessions"
	if !f.Last.IsZero() {
		problem += ", last on " + f.Last.Local().Format(time.DateOnly)
	}
	if f.Status != 0 {
		problem += fmt.Sprintf(" with status %d", f.Status)
	}
	problem += ": " + quoted(f.Error)

	at := h.Member("command").Start
	for _, script := range c.scriptsOf(h) {
		if info, err := os.Stat(script); err == nil && !f.Last.IsZero() && info.ModTime().After(f.Last) {
			line, _ := settings.Position(c.Text, at)
			c.addNote(fmt.Sprintf("%s:%d", c.Name(c.Settings), line), problem+"; "+c.Name(script)+" has changed since")
			return
		}
	}

	c.report("hook-failed", Warning, at, problem+". Each time, Claude Code went on without it",
		"fix that error; if you have, this warning lasts until the client deletes those transcripts")
}

// scriptsOf returns the scripts that a handler's command leads to.
func (c *fileChecker) scriptsOf(handler settings.Handler) []string {
	if i := slices.IndexFunc(c.hooks, func(h *hookChecker) bool { return h.handler.Start == handler.Start }); i >= 0 {
		return c.hooks[i].Scripts
	}
	return nil
}
