package replay

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/secrets"
	"sentinela/internal/sys/text"
)

const (
	maxExamples = 3
	maxKept     = 8000 // of an example's text, so that a credential is still whole when it is redacted
	maxShown    = 300
)

// Tally is how often one check would have spoken.
type Tally struct {
	Verdicts map[engine.Outcome]int

	examples []Example // not yet redacted
	lastCall int
}

// Example is a call on which a check would have spoken.
type Example struct {
	Time    time.Time
	Verdict engine.Outcome
	Tool    string
	Subject string // the command, the file, or else the input
	Reason  string
}

// add counts a call once, although a patch gives a result for each of its files.
func (t *Tally) add(call int, when time.Time, tool hook.ToolCall, result *engine.Result) {
	verdict := result.Outcome()
	if verdict == engine.Passed || call == t.lastCall {
		return
	}
	t.lastCall = call
	t.Verdicts[verdict]++

	subject := strings.Clone(text.Clip(cmp.Or(tool.Command, tool.Path, tool.Input), maxKept))
	t.examples = slices.DeleteFunc(t.examples, func(e Example) bool { return e.Subject == subject })
	t.examples = append(t.examples, Example{when, verdict, tool.Name, subject, text.Clip(result.Text(), maxKept)})

	slices.SortStableFunc(t.examples, func(a, b Example) int { return a.Time.Compare(b.Time) })
	t.examples = slices.Delete(t.examples, 0, max(len(t.examples)-maxExamples, 0))
}

// Examples returns the last few calls that differ, oldest first, without their credentials.
func (t *Tally) Examples() []Example {
	shown := slices.Clone(t.examples)
	for i, example := range shown {
		shown[i].Subject = text.Clip(secrets.Redact(example.Subject), maxShown)
		shown[i].Reason = text.Clip(secrets.Redact(example.Reason), maxShown)
	}
	return shown
}
