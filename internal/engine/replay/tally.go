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
	maxKept     = 8000 // This much of an example is kept, so that a credential is still whole when it is redacted.
	maxShown    = 300  // This much is left of an example after the redaction.
)

// tally collects the replies of one check.
type tally struct {
	verdicts map[string]int
	count    int
	examples []CallSummary // They are the latest calls that differ, oldest first, and are not yet redacted.
	lastCall int           // It is the number of the call that was counted last.
}

// add counts the check's result for the call with this number. A patch gives a result for each of its files, but
// counts once.
func (t *tally) add(call int, when time.Time, tool hook.ToolCall, result *engine.Result) {
	verdict := result.Outcome()
	if verdict == engine.Passed || call == t.lastCall {
		return
	}
	t.lastCall = call
	t.verdicts[string(verdict)]++
	t.count++

	// The clone lets go of the record that the subject was cut from, which may take megabytes.
	subject := strings.Clone(text.Clip(cmp.Or(tool.Command, tool.Path, tool.Input), maxKept))
	reason := text.Clip(result.Text(), maxKept)
	t.examples = slices.DeleteFunc(t.examples, func(e CallSummary) bool { return e.Subject == subject })
	t.examples = append(t.examples, CallSummary{when, string(verdict), tool.Name, subject, reason})

	slices.SortStableFunc(t.examples, func(a, b CallSummary) int { return a.Time.Compare(b.Time) })
	t.examples = slices.Delete(t.examples, 0, max(len(t.examples)-maxExamples, 0))
}

// summarise returns the counts and the examples. Redaction is costly, so it is done here, for the few that are left.
func (t *tally) summarise(check *engine.Check) CheckSummary {
	examples := []CallSummary{}
	for _, example := range t.examples {
		example.Subject = text.Clip(secrets.Redact(example.Subject), maxShown)
		example.Reason = text.Clip(secrets.Redact(example.Reason), maxShown)
		examples = append(examples, example)
	}
	return CheckSummary{
		Recipe:   check.Name,
		Watched:  check.Watches(),
		Count:    t.count,
		Verdicts: t.verdicts,
		Examples: examples,
	}
}
