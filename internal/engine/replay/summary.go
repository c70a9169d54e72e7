package replay

import "time"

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
	Examples []CallSummary  `json:"examples"`
}

// CallSummary is an example of a call to which a check would have replied. Credentials in its texts are redacted.
type CallSummary struct {
	Time    time.Time `json:"time,omitzero"`
	Verdict string    `json:"verdict"`
	Tool    string    `json:"tool"`
	Subject string    `json:"subject"` // It is the command, the file, or else the tool's input.
	Reason  string    `json:"reason"`
}
