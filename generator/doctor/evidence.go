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

// recordedFailures reports the installed hooks that failed in the project's sessions.
// It returns the failures that belong to none of them.
func (e *exam) recordedFailures(failures []transcript.HookFailure) []transcript.HookFailure {
	handlers := settings.Handlers(e.root.Member("hooks"))
	for _, h := range handlers {
		var total transcript.HookFailure
		failures = slices.DeleteFunc(failures, func(f transcript.HookFailure) bool {
			if !isRecordOf(f, h) || f.InSubfolder && e.Scope == settings.Project {
				return false
			}

			// Two hooks with one statusMessage cannot be told apart.
			twin := func(other settings.Handler) bool { return isRecordOf(f, other) && label(other) != label(h) }
			if slices.ContainsFunc(handlers, twin) {
				return false
			}

			count := total.Count + f.Count
			if !f.Last.Before(total.Last) {
				total = f
			}
			total.Count = count
			return true
		})

		if total.Count > 0 {
			e.reportFailures(h, total)
		}
	}
	return failures
}

func isRecordOf(f transcript.HookFailure, h settings.Handler) bool {
	return f.Event == h.EventName() && f.Label != "" && (f.Label == label(h) || f.Label == h.Member("statusMessage").Str)
}

// label is how a transcript names a handler that has no statusMessage.
func label(h settings.Handler) string {
	words := []string{h.Command()}
	for _, arg := range h.Member("args").Elements() {
		words = append(words, arg.Str)
	}
	return strings.Join(words, " ")
}

func (e *exam) reportFailures(h settings.Handler, f transcript.HookFailure) {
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
	if script := e.changedSince(h, f.Last); script != "" {
		line, _ := settings.Position(e.text, at)
		e.note(fmt.Sprintf("%s:%d", e.Name(e.Settings), line), problem+"; "+e.Name(script)+" has changed since")
		return
	}

	e.report("hook-failed", Warning, at, problem+". Each time, Claude Code went on without it",
		"fix that error; if you have, this warning lasts until the client deletes those transcripts")
}

// changedSince returns a script of a handler that was saved after a time, or "".
func (e *exam) changedSince(handler settings.Handler, last time.Time) string {
	for _, h := range e.hooks {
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
