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
		name := record.Recipe
		if byName[name] == nil {
			byName[name] = &decisionCounts{Recipe: name, Verdicts: map[string]int{}, Watched: map[string]int{}}
		}
		byName[name].add(record)
	})
	if err != nil {
		return err
	}

	summary := slices.SortedFunc(maps.Values(byName), func(x, y *decisionCounts) int {
		return cmp.Or(y.Count-x.Count, strings.Compare(x.Recipe, y.Recipe))
	})
	if a.json || len(summary) == 0 {
		return showList(a, "summary", summary, query.nothingLogged(), nil)
	}

	rows := [][]string{{"NAME", "LAST", "VERDICTS"}}
	for _, row := range summary {
		counts := verdictCounts(row.Verdicts)
		if len(row.Watched) > 0 {
			counts = strings.TrimPrefix(counts+"; watched: "+verdictCounts(row.Watched), "; ")
		}
		rows = append(rows, []string{oneLine(row.Recipe), row.Last.Local().Format(time.DateTime), counts})
	}
	a.out.table(rows, "  ", "")
	return nil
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
