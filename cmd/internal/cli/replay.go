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
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/engine/replay"
	"sentinela/internal/sys/text"
)

const replayNote = "Guards and rules judge by today's files and branches, not by those at the time of each call."

// replayReport is the output of `replay --json`.
type replayReport struct {
	replay.Summary
	Note string `json:"note"`
}

type replayOptions struct {
	since   string
	recipes []string
}

func (a *app) replayCommand() *cobra.Command {
	var options replayOptions
	cmd := &cobra.Command{
		Use:   "replay",
		Short: "Count what your guards and rules would have stopped in past sessions",
		Long: "Run the manifest as it is now, applied or not, over the tool calls in this project's transcripts.\n" +
			"It runs none of your commands and writes nothing.",
		Example: `  sentinela replay --since 7d
  sentinela replay --recipe work-guard --json`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return a.replay(options) },
	}

	flags := cmd.Flags()
	flags.StringVar(&options.since, "since", "", sinceHelp)
	flags.StringSliceVar(&options.recipes, "recipe", nil,
		"only the rule or guard `NAME`, which need not be on; repeat it, or use commas")
	_ = cmd.RegisterFlagCompletionFunc("recipe", completeRecipes)
	a.scopeFlag(cmd, "all if not given")
	a.jsonFlag(cmd)
	return cmd
}

func (a *app) replay(options replayOptions) error {
	since, err := parseSince(options.since)
	if err != nil {
		return err
	}
	instances, err := a.instancesToReplay(options.recipes)
	if err != nil {
		return err
	}
	user, err := generator.Locate(a.dir, settings.User)
	if err != nil {
		return err
	}

	query := replay.Query{ConfigDir: filepath.Dir(user.Settings), Project: user.Project, Since: since}
	progress := progressLine{out: a.err, percent: -1}
	if a.err.terminal {
		query.Progress = progress.show
	}
	replayed := replay.Run(instances, query)
	progress.clear()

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

	var chosen []engine.Instance
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		found := named(instances, name)
		if len(found) == 0 {
			found = named(defaultInstances(), name)
		}
		if len(found) == 0 {
			known := namesOf(slices.Concat(instances, defaultInstances()))
			return nil, usageError{engine.Unknown("recipe or rule", name, known)}
		}
		chosen = append(chosen, found...)
	}
	return chosen, nil
}

// named returns the instances that a name from the command line refers to.
func named(instances []engine.Instance, name string) []engine.Instance {
	isOther := func(instance engine.Instance) bool { return !refersTo(name, instance.ID()) }
	return slices.DeleteFunc(slices.Clone(instances), isOther)
}

// namesOf returns the instances' names, sorted and without repeats.
func namesOf(instances []engine.Instance) (names []string) {
	for _, instance := range instances {
		names = append(names, instance.Name)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// progressLine keeps one line of a terminal up to date.
type progressLine struct {
	out     *printer
	percent int64 // It is -1 until the line is first shown.
}

func (p *progressLine) show(done, total int64) {
	if percent := 100 * done / max(total, 1); percent != p.percent {
		p.percent = percent
		p.out.write(fmt.Sprintf("\rReading transcripts: %d%% of %.1f MB", percent, float64(total)/1e6))
	}
}

func (p *progressLine) clear() {
	if p.percent >= 0 {
		p.out.write("\r" + strings.Repeat(" ", 50) + "\r")
	}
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
