package cli

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"sentinela/generator"
	"sentinela/generator/manifest/layers"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/engine/replay"
	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/text"
)

const replayNote = "Guards and rules judge by today's files and branches, not by those at the time of each call."

// replayReport is the output of `replay --json`.
type replayReport struct {
	replay.Summary
	Note string `json:"note"`
}

func (a *app) replayCommand() *cobra.Command {
	var since string
	var names []string
	cmd := &cobra.Command{
		Use:   "replay",
		Short: "Count what your guards and rules would have stopped in past sessions",
		Long: "Run the manifest as it is now, applied or not, over the tool calls in this project's transcripts.\n" +
			"It runs none of your commands and writes nothing.",
		Example: `  sentinela replay --since 7d
  sentinela replay --recipe work-guard --json`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return a.replay(since, names) },
	}

	cmd.Flags().StringVar(&since, "since", "", sinceHelp)
	recipeFlag(cmd, &names, "only the rule or guard `NAME`, which need not be on")
	a.scopeFlag(cmd, "all if not given")
	a.jsonFlag(cmd)
	return cmd
}

func (a *app) replay(typedSince string, names []string) error {
	since, err := parseSince(typedSince)
	if err != nil {
		return err
	}
	instances, err := a.instancesToReplay(names)
	if err != nil {
		return err
	}
	user, err := generator.Locate(a.dir, settings.User)
	if err != nil {
		return err
	}

	query := replay.Query{ConfigDir: filepath.Dir(user.Settings), Project: user.Project, Since: since}
	progress := "" // It is the line that the terminal shows.
	query.Progress = func(done, total int64) {
		line := fmt.Sprintf("Reading transcripts: %d%% of %.1f MB", 100*done/max(total, 1), float64(total)/1e6)
		if a.err.terminal && line != progress {
			progress = line
			a.err.write("\r" + line)
		}
	}
	replayed := replay.Run(instances, query)
	if progress != "" {
		a.err.write("\r" + strings.Repeat(" ", len(progress)) + "\r")
	}

	if a.json {
		return printJSON(a.out, replayReport{replayed, replayNote})
	}
	a.err.warn(replayed.Warnings...)
	a.showReplay(replayed, query)
	return nil
}

// instancesToReplay returns the instances in the manifests or, if names are given, only those. A recipe that is named
// but is not on gets its default options.
func (a *app) instancesToReplay(names []string) (instances []engine.Instance, err error) {
	states, err := a.readStates()
	if err != nil {
		return nil, err
	}
	for _, state := range states {
		inManifest, err := state.Instances()
		if err != nil {
			return nil, err
		}
		isOff := func(instance engine.Instance) bool {
			return state.Skips(turnedOffLocally(state, states), instance)
		}
		instances = append(instances, slices.DeleteFunc(inManifest, isOff)...)
	}
	if len(names) == 0 {
		return instances, nil
	}

	for _, instance := range defaultInstances() {
		if !layers.Has(instances, instance.ID()) {
			instances = append(instances, instance)
		}
	}
	isNamed := func(instance engine.Instance) bool { return selects(names, instance.ID()) }
	return lists.Filter(instances, isNamed), checkNames(names, lists.Map(instances, engine.Instance.ID))
}

func (a *app) showReplay(replayed replay.Summary, query replay.Query) {
	a.out.printf("Replayed %s from %s.\n",
		text.Count(replayed.Calls, "tool call"), text.Count(replayed.Sessions, "session"))
	if replayed.Damaged > 0 {
		a.out.printf("Skipped %s.\n", text.Count(replayed.Damaged, "damaged record"))
	}
	if replayed.TooLong > 0 {
		a.out.printf("Skipped %s too long to read.\n", text.Count(replayed.TooLong, "record"))
	}

	switch {
	case replayed.Calls == 0:
		a.out.printf("No transcript under %s has a call from this project in that time.\n",
			filepath.Join(query.ConfigDir, "projects"))
	case len(replayed.Recipes) == 0:
		a.out.printf("There is no guard or rule on tool calls to replay. " +
			"To try a guard: sentinela replay --recipe NAME\n")
	default:
		for _, instance := range replayed.Recipes {
			a.showCheckSummary(instance)
		}
		a.out.printf("\n%s\n", replayNote)
	}

	if len(replayed.NotReplayed) > 0 {
		a.out.printf("Not replayed, since a tool call does not show what they would do: %s\n",
			strings.Join(replayed.NotReplayed, ", "))
	}
}

// showCheckSummary prints the counts and the examples of one guard or rule.
func (a *app) showCheckSummary(instance replay.CheckSummary) {
	a.out.styled(bold, "\n%s", instance.Recipe)
	if instance.Watched {
		a.out.printf(" (watch)")
	}
	a.out.printf(": %s\n", cmp.Or(verdictCounts(instance.Verdicts), "never"))

	for _, example := range instance.Examples {
		a.out.styled(faint, "  %s  ", example.Time.Local().Format(time.DateTime))
		a.out.styled(verdictStyle(example.Verdict), "%-8s", example.Verdict)
		a.out.printf("%s  %s\n", oneLine(example.Tool), oneLine(example.Subject))
	}
}
