package transcript

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"time"

	"sentinela/internal/client/hook"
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
// A hook that blocked, or that the user interrupted, did not fail.
func HookFailures(sessions []Session) []HookFailure {
	tally := failureTally{seen: map[string]bool{}}
	for _, session := range sessions {
		for _, path := range session.Files {
			tally.read(path, session.Start != session.Root)
		}
	}
	return tally.failures
}

// failureTally counts failures by hook, across transcripts.
type failureTally struct {
	reader   Reader
	failures []HookFailure
	seen     map[string]bool // The ids of the records counted, since a forked session repeats its parent's.
}

// read counts the failures in one transcript. A file that cannot be opened has none.
func (t *failureTally) read(path string, inSubfolder bool) {
	file, err := os.Open(path)
	if err != nil {
		return
	}
	defer file.Close()

	for line := range t.reader.Records(file) {
		if !bytes.Contains(line, []byte(`"`+hookError+`"`)) && !bytes.Contains(line, []byte(`"`+hookCancelled+`"`)) {
			continue
		}
		record := Decode(line)
		if failure, found := record.hookFailure(); found && !t.seen[record.ID] {
			t.seen[strings.Clone(record.ID)] = record.ID != "" // The clone lets the rest of the line be freed.
			failure.InSubfolder = inSubfolder
			t.add(failure)
		}
	}
}

// add counts a failure with the others of its hook.
func (t *failureTally) add(failure HookFailure) {
	i := slices.IndexFunc(t.failures, func(known HookFailure) bool {
		return known.Event == failure.Event && known.Label == failure.Label && known.InSubfolder == failure.InSubfolder
	})
	if i < 0 {
		t.failures = append(t.failures, failure)
		return
	}
	t.failures[i].Add(failure)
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
