package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"sentinela/internal/engine/audit"
)

// decisionCounts sums up the logged decisions of one recipe or rule.
type decisionCounts struct {
	Recipe   string         `json:"recipe"`
	Count    int            `json:"count"`
	Verdicts map[string]int `json:"verdicts"`
	// Watched counts the verdicts that were only logged, because the check was in watch mode.
	Watched map[string]int `json:"watched"`
	Last    time.Time      `json:"last"`
}

// summaryReport is the output of `log --summary --json`.
type summaryReport struct {
	Summary []*decisionCounts `json:"summary"`
}

func newDecisionCounts(name string) *decisionCounts {
	return &decisionCounts{Recipe: name, Verdicts: map[string]int{}, Watched: map[string]int{}}
}

func (s *decisionCounts) add(record audit.Record) {
	s.Count++
	if record.Would != "" {
		s.Watched[record.Would]++
	} else {
		s.Verdicts[record.Decision]++
	}
	if record.Time.After(s.Last) {
		s.Last = record.Time
	}
}

// logSummary counts every record that matches, whatever the query's limit.
func (a *app) logSummary(query logQuery) error {
	if query.prompts || query.actions {
		return usage("--summary counts verdicts, which the logs of prompts and actions do not hold")
	}

	byName := map[string]*decisionCounts{}
	err := a.eachRecord(query, func(record audit.Record) {
		if byName[record.Recipe] == nil {
			byName[record.Recipe] = newDecisionCounts(record.Recipe)
		}
		byName[record.Recipe].add(record)
	})
	if err != nil {
		return err
	}

	rows := slices.AppendSeq([]*decisionCounts{}, maps.Values(byName))
	slices.SortFunc(rows, func(x, y *decisionCounts) int {
		return cmp.Or(y.Count-x.Count, strings.Compare(x.Recipe, y.Recipe))
	})
	if a.json {
		return printJSON(a.out, summaryReport{rows})
	}
	a.showSummary(rows)
	return nil
}

func (a *app) showSummary(rows []*decisionCounts) {
	if len(rows) == 0 {
		a.err.printf("%s\n", nothingLogged)
		return
	}

	width := len("NAME")
	for _, row := range rows {
		width = max(width, len(row.Recipe))
	}

	a.out.styled(faint, "%-*s  %-19s  %s\n", width, "NAME", "LAST", "VERDICTS")
	for _, row := range rows {
		counts := verdictCounts(row.Verdicts)
		if len(row.Watched) > 0 {
			counts = strings.TrimPrefix(counts+"; watched: "+verdictCounts(row.Watched), "; ")
		}
		a.out.printf("%-*s  %s  %s\n", width, oneLine(row.Recipe), row.Last.Local().Format(time.DateTime), counts)
	}
}

// verdictCounts formats counts as "3 deny, 1 ask", the largest first.
func verdictCounts(counts map[string]int) string {
	verdicts := slices.Sorted(maps.Keys(counts))
	slices.SortStableFunc(verdicts, func(x, y string) int { return counts[y] - counts[x] })

	for i, verdict := range verdicts {
		verdicts[i] = fmt.Sprint(counts[verdict], " ", verdict)
	}
	return strings.Join(verdicts, ", ")
}
