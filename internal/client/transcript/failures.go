package transcript

import (
	"strings"
	"time"

	"sentinela/internal/client/hook"
	"sentinela/internal/sys/jsonl"
	"sentinela/internal/sys/text"
)

// HookFailure sums up the recorded failures of one hook.
type HookFailure struct {
	Event hook.EventName
	// Label is how the client names the handler: by its statusMessage, or else its command and arguments.
	Label string
	// InSubfolder is set for sessions started below the project's root, which do not load its settings.json.
	InSubfolder bool

	Count int
	Last  time.Time
	// Status is the last exit status. It is 0 after a timeout, and for a reply that the client rejected.
	Status int
	Error  string // One line about the last failure.
}

// Add counts more failures of the hook, and keeps the details of the latest.
func (f *HookFailure) Add(more HookFailure) {
	count := f.Count + more.Count
	if !more.Last.Before(f.Last) {
		*f = more
	}
	f.Count = count
}

// HookFailures reads the sessions and returns the hooks that failed or timed out, in order of appearance.
// A hook that blocked, or that the user interrupted, did not fail. A file that cannot be read has no failures.
func HookFailures(sessions []Session) (failures []HookFailure) {
	seen := map[string]bool{} // A forked session repeats the records of its parent.
	for _, session := range sessions {
		for _, path := range session.Files {
			for line := range jsonl.FileLines(path, MaxRecord) {
				if failure, id, found := decodeFailure(line); found && !seen[id] {
					seen[strings.Clone(id)] = id != "" // The clone lets the rest of the line be freed.
					failure.InSubfolder = session.Start != session.Root
					failures = addFailure(failures, failure)
				}
			}
		}
	}
	return failures
}

// addFailure counts a failure with the others of its hook.
func addFailure(failures []HookFailure, failure HookFailure) []HookFailure {
	for i, known := range failures {
		if known.Event == failure.Event && known.Label == failure.Label && known.InSubfolder == failure.InSubfolder {
			failures[i].Add(failure)
			return failures
		}
	}
	return append(failures, failure)
}

// errorLine picks the line of a hook's standard error that best explains the failure.
func errorLine(stderr string) string {
	stderr = strings.TrimPrefix(stderr, "Failed with non-blocking status code: ")
	best := ""
	for i, line := range text.Lines(text.Trim(stderr, text.MaxOutput)) {
		// The first line is usually best, but Python and Node put "TypeError: ..." after a stack or a line of source.
		if name, _, found := strings.Cut(line, ":"); i == 0 || found && strings.HasSuffix(name, "Error") {
			best = line
		}
	}
	return text.Clip(text.Plain(best), 200)
}
