package transcript

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/tidwall/gjson"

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
	Error  string
}

// HookFailures reads the sessions and returns the hooks that failed or timed out, in order of appearance.
// A hook that blocked, or that the user interrupted, did not fail.
func HookFailures(sessions []Session) []HookFailure {
	t := tally{index: map[HookFailure]int{}, seen: map[string]bool{}}
	for _, session := range sessions {
		for _, path := range session.Files {
			t.read(path, session.Start != session.Root)
		}
	}
	return t.failures
}

type tally struct {
	reader   Reader
	failures []HookFailure
	index    map[HookFailure]int // by the fields that name the hook
	seen     map[string]bool     // a forked session repeats the records of the first
}

func (t *tally) read(path string, inSubfolder bool) {
	file, err := os.Open(path)
	if err != nil {
		return
	}
	defer file.Close()

	for line := range t.reader.Records(file) {
		if bytes.Contains(line, []byte(`"hook_non_blocking_error"`)) ||
			bytes.Contains(line, []byte(`"hook_cancelled"`)) {
			t.add(gjson.ParseBytes(line), inSubfolder)
		}
	}
}

func (t *tally) add(record gjson.Result, inSubfolder bool) {
	attachment := record.Get("attachment")

	var problem string
	switch kind := attachment.Get("type").Str; {
	case kind == "hook_non_blocking_error":
		problem = summary(attachment.Get("stderr").Str)
	case kind == "hook_cancelled" && attachment.Get("timedOut").Bool():
		problem = fmt.Sprintf("timed out after %g s", attachment.Get("timeoutMs").Num/1000)
	default:
		return
	}

	id := record.Get("uuid").Str
	if id != "" && t.seen[id] {
		return
	}
	t.seen[strings.Clone(id)] = true

	key := HookFailure{
		Event:       hook.EventName(attachment.Get("hookEvent").Str),
		Label:       attachment.Get("command").Str,
		InSubfolder: inSubfolder,
	}
	if _, known := t.index[key]; !known {
		t.index[key] = len(t.failures)
		t.failures = append(t.failures, key)
	}

	failure := &t.failures[t.index[key]]
	failure.Count++
	if at := record.Get("timestamp").Time(); !at.Before(failure.Last) {
		failure.Last = at
		failure.Status = int(attachment.Get("exitCode").Int())
		failure.Error = problem
	}
}

// summary picks the line of a hook's standard error that says the most.
func summary(stderr string) string {
	stderr = strings.TrimPrefix(stderr, "Failed with non-blocking status code: ")
	lines := text.Lines(text.Trim(stderr, text.MaxOutput))
	if len(lines) == 0 {
		return ""
	}

	best := lines[0]
	for _, line := range lines {
		// Python and Node put the error after a stack or a line of source.
		if name, _, found := strings.Cut(line, ":"); found && strings.HasSuffix(name, "Error") {
			best = line
		}
	}
	return text.Clip(text.Plain(best), 200)
}
