package cli

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"sentinela/internal/engine/audit"
)

const sinceHelp = "only after `WHEN`: 30m, 2h, 7d, a date such as 2026-01-31, or RFC 3339"

// logQuery holds the flags of log.
type logQuery struct {
	summary          bool
	prompts, actions bool
	recipes          []string
	since            string
	limit            int
}

// nothingLogged returns the message for a query that finds no record.
func (q logQuery) nothingLogged() string {
	if len(q.recipes) > 0 || q.since != "" {
		return "Nothing is logged for this project that matches."
	}
	return "Nothing is logged for this project yet."
}

func (a *app) logCommand() *cobra.Command {
	var query logQuery
	cmd := &cobra.Command{
		Use:   "log",
		Short: "Show what was blocked or asked about in this project, and why",
		Example: `  sentinela log --recipe push-guard --since 2h
  sentinela log --summary --since 7d
  sentinela log --actions --json`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return a.log(query) },
	}

	flags := cmd.Flags()
	flags.BoolVar(&query.summary, "summary", false, "count the verdicts of each recipe and rule, watched ones too")
	flags.BoolVar(&query.prompts, "prompts", false, "show the prompts that prompt-audit has recorded")
	flags.BoolVar(&query.actions, "actions", false, "show the commands and edits that action-log has recorded")
	recipeFlag(cmd, &query.recipes, "only the recipe or rule `NAME`")
	flags.StringVar(&query.since, "since", "", sinceHelp)
	flags.IntVarP(&query.limit, "limit", "n", 50, "show the last `N` records; 0 for all")
	a.jsonFlag(cmd)
	return cmd
}

// parseSince reads the value of --since. Empty text gives the zero time, which is before any record.
func parseSince(text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}

	if count, inDays := strings.CutSuffix(text, "d"); inDays {
		if days, err := strconv.Atoi(count); err == nil {
			return time.Now().AddDate(0, 0, -days), nil
		}
	}
	if age, err := time.ParseDuration(text); err == nil {
		return time.Now().Add(-age), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly, time.DateTime} {
		if when, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			return when, nil
		}
	}
	return time.Time{}, usage(
		"--since takes 30m, 2h, 7d, a date such as 2026-01-31, or RFC 3339; %q is none of them", text)
}

func (a *app) log(query logQuery) error {
	if query.summary {
		return a.logSummary(query)
	}

	var records []audit.Record
	err := a.eachRecord(query, func(record audit.Record) {
		records = append(records, record)
		// A log can be large, so no more than twice the limit is held in memory.
		if query.limit > 0 && len(records)/2 >= query.limit {
			records = latest(records, query.limit)
		}
	})
	if err != nil {
		return err
	}
	return showList(a, "records", latest(records, query.limit), query.nothingLogged(), a.printRecord)
}

// latest sorts records by time and keeps the last limit of them, or all if limit is not positive.
func latest(records []audit.Record, limit int) []audit.Record {
	slices.SortStableFunc(records, func(x, y audit.Record) int { return x.Time.Compare(y.Time) })
	if limit <= 0 || len(records) <= limit {
		return records
	}
	return slices.Delete(records, 0, len(records)-limit)
}

// printRecord prints a record of any log. Its fields show its kind: a watched verdict, a decision, an action, a prompt,
// or a prompt of which only the length was logged.
func (a *app) printRecord(r audit.Record) {
	a.out.styled(faint, "%s  ", r.Time.Local().Format(time.DateTime))
	subject := oneLine(cmp.Or(r.Command, r.Path, string(r.Event)))

	switch {
	case r.Would != "":
		a.out.styled(faint, "%-6s", r.Decision)
		a.out.printf("%s  %s\n%s\n", r.Recipe, subject, indented("if enforced, "+r.Would+": "+r.Reason, "    "))
	case r.Decision != "":
		a.out.styled(verdictStyle(r.Decision), "%-6s", r.Decision)
		a.out.printf("%s  %s\n%s\n", r.Recipe, subject, indented(r.Reason, "    "))
	case r.Tool != "":
		a.out.printf("exit %-4s %s  %s\n", strings.Replace(string(r.ExitCode), "null", "?", 1), r.Tool, subject)
	case r.Prompt != nil:
		a.out.printf("%s\n", oneLine(*r.Prompt))
	default:
		a.out.printf("(%d characters)\n", r.Length)
	}
}
