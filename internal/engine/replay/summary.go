package replay

import (
	"time"

	"sentinela/internal/client/transcript"
	"sentinela/internal/engine"
)

// Summary is what guards and rules would have made of the tool calls in a project's transcripts.
type Summary struct {
	Sessions int `json:"sessions"`
	Calls    int `json:"calls"`
	// Damaged and TooLong count the records that were skipped.
	Damaged int `json:"damaged"`
	TooLong int `json:"too_long"`

	Recipes []CheckSummary `json:"recipes"`
	// NotReplayed names the uses of which a transcript cannot show what they would say.
	NotReplayed []string `json:"not_replayed"`
	Warnings    []string `json:"warnings"`
}

// CheckSummary is how often one guard or rule would have spoken, were it enforced.
type CheckSummary struct {
	Recipe   string         `json:"recipe"`
	Watched  bool           `json:"watched"`
	Count    int            `json:"count"`
	Verdicts map[string]int `json:"verdicts"`
	Examples []CallSummary  `json:"examples"`
}

// CallSummary is one call on which it would have. Its texts are redacted.
type CallSummary struct {
	Time    time.Time `json:"time,omitzero"`
	Verdict string    `json:"verdict"`
	Tool    string    `json:"tool"`
	Subject string    `json:"subject"` // the command, the file, or else the input
	Reason  string    `json:"reason"`
}

// Run replays the calls in a project's transcripts through the instances.
func Run(instances []engine.Instance, query Query) Summary {
	checks := engine.ChecksOf(instances)
	report := run(query, transcript.Find(query.ConfigDir, query.Project), checks)

	replayed := Summary{
		Sessions:    report.Sessions,
		Calls:       report.Calls,
		Damaged:     report.Damaged,
		TooLong:     report.TooLong,
		Recipes:     []CheckSummary{},
		NotReplayed: []string{},
		Warnings:    []string{},
	}
	for _, err := range report.Unread {
		replayed.Warnings = append(replayed.Warnings, err.Error())
	}
	for _, check := range checks {
		if tally := report.Tallies[check]; tally != nil {
			replayed.Recipes = append(replayed.Recipes, summariseCheck(check, tally))
		} else {
			replayed.NotReplayed = append(replayed.NotReplayed, check.Name)
		}
	}
	return replayed
}

func summariseCheck(check *engine.Check, tally *Tally) CheckSummary {
	instance := CheckSummary{
		Recipe:   check.Name,
		Watched:  check.Watches(),
		Verdicts: map[string]int{},
		Examples: []CallSummary{},
	}
	for verdict, count := range tally.Verdicts {
		instance.Verdicts[string(verdict)] = count
		instance.Count += count
	}
	for _, e := range tally.Examples() {
		instance.Examples = append(instance.Examples, CallSummary{e.Time, string(e.Verdict), e.Tool, e.Subject, e.Reason})
	}
	return instance
}
