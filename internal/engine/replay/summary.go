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

// Summary is what the guards and rules would have done with the tool calls in a project's transcripts.
type Summary struct {
	Sessions int `json:"sessions"` // Only sessions that have a call are counted.
	Calls    int `json:"calls"`
	// Damaged and TooLong count the records that were skipped.
	Damaged int `json:"damaged"`
	TooLong int `json:"too_long"`

	Recipes []CheckSummary `json:"recipes"`
	// NotReplayed names the instances whose answers a transcript cannot show.
	NotReplayed []string `json:"not_replayed"`
	// Warnings has a line for each transcript that could not be read to its end.
	Warnings []string `json:"warnings"`
}

// CheckSummary counts the calls to which one guard or rule would have replied, if it were enforced.
type CheckSummary struct {
	Recipe   string         `json:"recipe"`
	Watched  bool           `json:"watched"`
	Count    int            `json:"count"`
	Verdicts map[string]int `json:"verdicts"`
	Examples []CallSummary  `json:"examples"` // They are the latest calls that differ, oldest first.
}

// CallSummary is an example of a call to which a check would have replied. Credentials in its texts are redacted.
type CallSummary struct {
	Time    time.Time `json:"time,omitzero"`
	Verdict string    `json:"verdict"`
	Tool    string    `json:"tool"`
	Subject string    `json:"subject"` // It is the command, the file, or else the tool's input.
	Reason  string    `json:"reason"`
}

// add counts the check's reply to a call, and keeps the call if it is among the latest.
func (c *CheckSummary) add(when time.Time, tool hook.ToolCall, result *engine.Result) {
	verdict := string(result.Outcome())
	c.Verdicts[verdict]++
	c.Count++

	// The clone lets go of the record that the subject was cut from, which may take megabytes.
	subject := strings.Clone(text.Clip(cmp.Or(tool.Command, tool.Path, tool.Input), maxKept))
	reason := text.Clip(result.Text(), maxKept)
	c.Examples = slices.DeleteFunc(c.Examples, func(e CallSummary) bool { return e.Subject == subject })
	c.Examples = append(c.Examples, CallSummary{when, verdict, tool.Name, subject, reason})

	slices.SortStableFunc(c.Examples, func(a, b CallSummary) int { return a.Time.Compare(b.Time) })
	c.Examples = slices.Delete(c.Examples, 0, max(len(c.Examples)-maxExamples, 0))
}

// redact hides the credentials in the examples. That is costly, so it is done last, for the few that are left.
func (s *Summary) redact() {
	for _, check := range s.Recipes {
		for i, example := range check.Examples {
			check.Examples[i].Subject = text.Clip(secrets.Redact(example.Subject), maxShown)
			check.Examples[i].Reason = text.Clip(secrets.Redact(example.Reason), maxShown)
		}
	}
}
