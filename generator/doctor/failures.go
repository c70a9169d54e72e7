package doctor

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"sentinela/internal/client/settings"
	"sentinela/internal/client/transcript"
)

// checkRecordedFailures reports the file's hooks that failed in the project's sessions, with one finding for each hook.
// It returns the failures that belong to none of those hooks.
func (c *fileChecker) checkRecordedFailures(failures []transcript.HookFailure) []transcript.HookFailure {
	handlers := settings.Handlers(c.root.Member("hooks"))
	for _, h := range handlers {
		var total transcript.HookFailure
		failures = slices.DeleteFunc(failures, func(f transcript.HookFailure) bool {
			// A session that started in a subfolder did not load the project's settings, so the hook was another
			// file's.
			if !isRecordOf(f, h) || f.InSubfolder && c.Scope == settings.Project {
				return false
			}

			// Two hooks with one statusMessage cannot be told apart.
			twin := func(other settings.Handler) bool {
				return isRecordOf(f, other) && transcriptLabel(other) != transcriptLabel(h)
			}
			if slices.ContainsFunc(handlers, twin) {
				return false
			}

			total.Add(f)
			return true
		})

		if total.Count > 0 {
			c.reportFailures(h, total)
		}
	}
	return failures
}

// isRecordOf reports whether a recorded failure names the handler, by its command or its statusMessage.
func isRecordOf(f transcript.HookFailure, h settings.Handler) bool {
	named := f.Label == transcriptLabel(h) || f.Label == h.Member("statusMessage").Str
	return f.Event == h.EventName() && f.Label != "" && named
}

// transcriptLabel returns the name that a transcript gives to a handler that has no statusMessage.
func transcriptLabel(h settings.Handler) string {
	words := []string{h.Command()}
	for _, arg := range h.Member("args").Elements() {
		words = append(words, arg.Str)
	}
	return strings.Join(words, " ")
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
	if script := c.scriptChangedSince(h, f.Last); script != "" {
		line, _ := settings.Position(c.text, at)
		c.addNote(fmt.Sprintf("%s:%d", c.Name(c.Settings), line), problem+"; "+c.Name(script)+" has changed since")
		return
	}

	c.report("hook-failed", Warning, at, problem+". Each time, Claude Code went on without it",
		"fix that error; if you have, this warning lasts until the client deletes those transcripts")
}

// scriptChangedSince returns one of the handler's scripts that was saved after the given time, or "".
func (c *fileChecker) scriptChangedSince(handler settings.Handler, last time.Time) string {
	for _, h := range c.hooks {
		if h.handler.Start != handler.Start || last.IsZero() {
			continue
		}

		for _, script := range h.Scripts {
			if info, err := os.Stat(script); err == nil && info.ModTime().After(last) {
				return script
			}
		}
	}
	return ""
}
