package recipes

import (
	"time"

	"sentinela/internal/client/transcript"
	"sentinela/internal/engine"
	"sentinela/internal/engine/replay"
)

// ReplayQuery says which past calls to replay.
type ReplayQuery struct {
	ConfigDir string // the client's folder, such as ~/.claude
	Project   string
	Since     time.Time
	// Progress, if set, is told now and then how many bytes of how many have been read.
	Progress func(done, total int64)
}

// Replayed is what guards and rules would have made of the tool calls in a project's transcripts.
type Replayed struct {
	Sessions int `json:"sessions"`
	Calls    int `json:"calls"`
	// Damaged and TooLong count the records that were skipped.
	Damaged int `json:"damaged"`
	TooLong int `json:"too_long"`

	Recipes []ReplayedUse `json:"recipes"`
	// NotReplayed names the uses of which a transcript cannot show what they would say.
	NotReplayed []string `json:"not_replayed"`
	Warnings    []string `json:"warnings"`
}

// ReplayedUse is how often one guard or rule would have spoken, were it enforced.
type ReplayedUse struct {
	Recipe   string         `json:"recipe"`
	Watched  bool           `json:"watched"`
	Count    int            `json:"count"`
	Verdicts map[string]int `json:"verdicts"`
	Examples []ReplayedCall `json:"examples"`
}

// ReplayedCall is one call on which it would have. Its texts are redacted.
type ReplayedCall struct {
	Time    time.Time `json:"time,omitzero"`
	Verdict string    `json:"verdict"`
	Tool    string    `json:"tool"`
	Subject string    `json:"subject"` // the command, the file, or else the input
	Reason  string    `json:"reason"`
}

// Replay runs the uses over past calls. It starts none of the user's programs, and writes nothing.
func Replay(uses []Use, query ReplayQuery) Replayed {
	checks := make([]*engine.Check, len(uses))
	for i, use := range uses {
		checks[i] = use.check()
	}

	sessions := transcript.Find(query.ConfigDir, query.Project)
	report := replay.Run(replay.Query{Sessions: sessions, Since: query.Since, Progress: query.Progress}, checks)

	replayed := Replayed{
		Sessions:    report.Sessions,
		Calls:       report.Calls,
		Damaged:     report.Damaged,
		TooLong:     report.TooLong,
		Recipes:     []ReplayedUse{},
		NotReplayed: []string{},
		Warnings:    []string{},
	}
	for _, err := range report.Unread {
		replayed.Warnings = append(replayed.Warnings, err.Error())
	}
	for _, check := range checks {
		if tally := report.Tallies[check]; tally != nil {
			replayed.Recipes = append(replayed.Recipes, replayedUse(check, tally))
		} else {
			replayed.NotReplayed = append(replayed.NotReplayed, check.Name)
		}
	}
	return replayed
}

func replayedUse(check *engine.Check, tally *replay.Tally) ReplayedUse {
	use := ReplayedUse{
		Recipe:   check.Name,
		Watched:  check.Watches(),
		Verdicts: map[string]int{},
		Examples: []ReplayedCall{},
	}
	for verdict, count := range tally.Verdicts {
		use.Verdicts[string(verdict)] = count
		use.Count += count
	}
	for _, e := range tally.Examples() {
		use.Examples = append(use.Examples, ReplayedCall{e.Time, string(e.Verdict), e.Tool, e.Subject, e.Reason})
	}
	return use
}
