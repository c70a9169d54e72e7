package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"sentinela/recipes"
)

type logQuery struct {
	prompts, actions bool
	recipes          []string
	since            string
	limit            int
}

type logReport struct {
	Records []recipes.Record `json:"records"`
}

func (a *app) logCommand() *cobra.Command {
	var query logQuery
	cmd := &cobra.Command{
		Use:   "log",
		Short: "Show what the hooks denied, asked about or failed at in this project",
		Example: `  sentinela log --recipe push-guard --since 2h
  sentinela log --actions --json`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return a.log(query) },
	}
	cmd.Flags().BoolVar(&query.prompts, "prompts", false, "show prompt-audit's log instead")
	cmd.Flags().BoolVar(&query.actions, "actions", false, "show action-log's log instead")
	cmd.Flags().StringSliceVar(&query.recipes, "recipe", nil, "only the recipe or rule `NAME`; repeat it, or use commas")
	cmd.Flags().StringVar(&query.since, "since", "", "only after `WHEN`: 30m, 2h, 7d, a date such as 2026-01-31, or RFC 3339")
	cmd.Flags().IntVarP(&query.limit, "limit", "n", 50, "show the last `N` records; 0 for all")
	_ = cmd.RegisterFlagCompletionFunc("recipe", completeRecipes)
	a.jsonFlag(cmd)
	return cmd
}

func parseSince(text string) (time.Time, error) {
	if days, err := strconv.Atoi(strings.TrimSuffix(text, "d")); err == nil && strings.HasSuffix(text, "d") {
		return time.Now().AddDate(0, 0, -days), nil
	}
	if age, err := time.ParseDuration(text); err == nil {
		return time.Now().Add(-age), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly, time.DateTime} {
		if when, err := time.ParseInLocation(layout, text, time.Local); err == nil || text == "" {
			return when, nil
		}
	}
	return time.Time{}, usage("--since takes 30m, 2h, 7d, a date such as 2026-01-31, or RFC 3339; %q is none of them", text)
}

func (a *app) log(query logQuery) error {
	since, err := parseSince(query.since)
	if err != nil {
		return err
	}
	records, err := a.records(query)
	if err != nil {
		return err
	}
	records = slices.DeleteFunc(records, func(r recipes.Record) bool {
		return r.Time.Before(since) || len(query.recipes) > 0 && !slices.Contains(query.recipes, r.Recipe)
	})
	slices.SortStableFunc(records, func(x, y recipes.Record) int { return x.Time.Compare(y.Time) })
	if query.limit > 0 {
		records = records[max(0, len(records)-query.limit):]
	}
	if a.json {
		return printJSON(a.out, logReport{append([]recipes.Record{}, records...)})
	}
	if len(records) == 0 {
		a.err.printf("Nothing is logged for this project that matches.\n")
	}
	for _, r := range records {
		a.out.styled(faint, "%s  ", r.Time.Local().Format(time.DateTime))
		switch subject := oneLine(cmp.Or(r.Command, r.Path, r.Event)); {
		case r.Decision != "":
			a.out.styled(verdictStyle(r.Decision), "%-6s", r.Decision)
			a.out.printf("%s  %s\n%s\n", r.Recipe, subject, indented(r.Reason, "    "))
		case r.Tool != "":
			a.out.printf("exit %-4s %s  %s\n", strings.Replace(string(r.ExitCode), "null", "?", 1), r.Tool, subject)
		default:
			a.out.printf("%s\n", oneLine(*cmp.Or(r.Prompt, new(fmt.Sprintf("(%d characters)", r.Length)))))
		}
	}
	return nil
}

func (a *app) records(query logQuery) (records []recipes.Record, err error) {
	states, err := a.states()
	if err != nil {
		return nil, err
	}
	project := states[0].Project
	if !query.prompts && !query.actions {
		return recipes.Decisions(project)
	}
	for name, wanted := range map[string]bool{"prompt-audit": query.prompts, "action-log": query.actions} {
		use, _ := recipes.Find(name)
		uses := map[string]recipes.Use{use.Value("path")[0]: use} // the default log may outlive its recipe
		for _, state := range states {
			for _, entry := range state.Entries {
				if entry.Use.Recipe == use.Recipe {
					uses[entry.Use.Value("path")[0]] = entry.Use
				}
			}
		}
		for _, use := range uses {
			if !wanted {
				break
			}
			found, err := use.Log(project)
			if err != nil {
				return nil, err
			}
			for _, record := range found {
				record.Recipe = name
				records = append(records, record)
			}
		}
	}
	return records, nil
}
