package cli

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"sentinela/generator"
	"sentinela/generator/manifest/layers"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/text"
	"sentinela/internal/worktree/checkpoint"
)

func (a *app) restoreCommand() *cobra.Command {
	var list bool
	cmd := &cobra.Command{
		Use:   "restore [ID [PATH...]]",
		Short: "Bring back work that the agent destroyed",
		Long: "Bring back work from one of work-guard's checkpoints. With no ID, it puts back what the latest " +
			"destructive call took.\nIt only adds and replaces, and takes a checkpoint first. It leaves a file that " +
			"has changed again since, unless you give its path.",
		Example: `  sentinela restore
  sentinela restore --list
  sentinela restore mjv2k9x1ab src/app.js     that file, as it was at that checkpoint`,
		ValidArgsFunction: a.completeCheckpoints,
		RunE:              func(_ *cobra.Command, args []string) error { return a.restore(list, args) },
	}

	cmd.Flags().BoolVar(&list, "list", false, "show the checkpoints, newest first")
	cmd.Flags().BoolVar(&a.dryRun, "dry-run", false, "show what would come back, and write nothing")
	a.jsonFlag(cmd)
	return cmd
}

func (a *app) project() checkpoint.Project { return checkpoint.Find(a.fromDir(".")) }

func (a *app) completeCheckpoints(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}

	var ids []string
	for _, c := range a.project().List() {
		ids = append(ids, c.ID+"\t"+text.Plain(cmp.Or(c.Call, string(c.Trigger))))
	}
	return startingWith(typed, ids), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}

type restoreReport struct {
	ID       string            `json:"id"`
	Written  bool              `json:"written"`
	Restored []checkpoint.Step `json:"restored"`
	Left     []checkpoint.Step `json:"left"`
	// Before is the checkpoint that holds what the restore replaced.
	Before string `json:"before,omitempty"`
}

func (a *app) restore(list bool, args []string) error {
	if list && len(args) > 0 {
		return usage("--list takes no ID; to see what one would bring back, use: sentinela restore --dry-run ID")
	}
	if list {
		return a.listCheckpoints()
	}

	chosen, err := a.chooseCheckpoint(args)
	if err != nil {
		return err
	}
	request := checkpoint.Request{DryRun: a.dryRun}
	for _, typed := range args[min(len(args), 1):] {
		// A link is restored as a link, so only the folders of a path are resolved.
		dir, name := filepath.Split(filepath.Clean(a.fromDir(typed)))
		request.Paths = append(request.Paths, filepath.Join(paths.Physical(dir), name))
	}

	steps, before, err := checkpoint.Restore(chosen, request)
	if err != nil {
		return err
	}

	report := restoreReport{ID: chosen.ID, Restored: []checkpoint.Step{}, Left: []checkpoint.Step{}, Before: before}
	for _, step := range steps {
		step.Path = a.shownPath(step.Path)
		if step.Problem == "" {
			report.Restored = append(report.Restored, step)
		} else {
			report.Left = append(report.Left, step)
		}
	}
	report.Written = len(report.Restored) > 0 && !a.dryRun

	if err := a.showRestore(report, chosen); err != nil || len(report.Left) == 0 {
		return err
	}
	return errFound
}

// chooseCheckpoint returns the checkpoint that is named, or else the one before the latest destructive call. A call
// that the user was told of comes before a later one that only took the agent's scratch files.
func (a *app) chooseCheckpoint(args []string) (*checkpoint.Checkpoint, error) {
	project := a.project()
	if len(args) > 0 {
		return project.Lookup(args[0])
	}

	all := project.List()
	if len(all) == 0 {
		states, _ := a.readStates() // Without them, the advice is to turn work-guard on, and apply names the fault.
		hasGuard := func(state *generator.State) bool { return layers.Has(state.Running(), "work-guard") }
		if slices.ContainsFunc(states, hasGuard) {
			return nil, errors.New("this project has no checkpoints yet. work-guard is on, and takes them while an " +
				"agent works")
		}
		return nil, errors.New("this project has no checkpoints. work-guard takes them while an agent works; " +
			"to turn it on, run: sentinela apply --recipe work-guard")
	}
	if i := slices.IndexFunc(all, (*checkpoint.Checkpoint).HoldsLosses); i >= 0 {
		return all[i], nil
	}
	if i := slices.IndexFunc(all, func(c *checkpoint.Checkpoint) bool { return c.Taken != nil }); i >= 0 {
		return all[i], nil
	}
	return nil, errors.New("no call is known to have destroyed anything here. To go back all the same, choose a " +
		"checkpoint from `sentinela restore --list`, and run: sentinela restore ID PATH")
}

func (a *app) shownPath(path string) string {
	return paths.Display(paths.Physical(a.fromDir(".")), path)
}

func (a *app) showRestore(report restoreReport, chosen *checkpoint.Checkpoint) error {
	const maxShown = 40
	if a.json {
		return printJSON(a.out, report)
	}

	verb := "Would restore"
	if report.Written {
		verb = "Restored"
	}
	for _, item := range report.Restored[:min(len(report.Restored), maxShown)] {
		a.out.printf("%s %s\n", verb, stepName(item))
	}
	if rest := len(report.Restored) - maxShown; rest > 0 {
		a.out.printf("%s %s\n", verb, text.Count(rest, "more file"))
	}
	for _, item := range report.Left {
		a.err.warn("left " + stepName(item) + " as it is: " + item.Problem)
	}

	when := chosen.Time.Local().Format(time.DateTime)
	switch {
	case len(report.Restored)+len(report.Left) == 0:
		a.err.printf("Nothing to restore: all that checkpoint %s, of %s, would give back is there.\n", chosen.ID, when)
	case report.Written && report.Before != "":
		a.err.printf("That is from checkpoint %s, of %s. What was there just now is in checkpoint %s.\n",
			chosen.ID, when, report.Before)
	}
	return nil
}

// stepName names the file or the ref of a step, whose path has been made fit to show.
func stepName(step checkpoint.Step) string {
	switch {
	case step.Ref == "":
		return oneLine(step.Path)
	case step.Path == ".":
		return checkpoint.ShortName(step.Ref)
	}
	return checkpoint.ShortName(step.Ref) + " in " + oneLine(step.Path)
}

type listedCheckpoint struct {
	ID      string             `json:"id"`
	Time    time.Time          `json:"time"`
	Trigger checkpoint.Trigger `json:"trigger"`
	Call    string             `json:"call"`
	Took    []string           `json:"took"`

	summary string
}

func (a *app) listCheckpoints() error {
	project := a.project()
	var listed []listedCheckpoint
	for _, c := range project.List() {
		taken, _ := project.TakenBy(c) // A restore says so if the list is damaged.
		item := listedCheckpoint{ID: c.ID, Time: c.Time, Trigger: c.Trigger, Call: c.Call, Took: []string{}}
		item.summary = taken.Describe(a.shownPath)
		for _, top := range taken.Repositories {
			item.Took = append(item.Took, a.shownPath(filepath.Join(top, ".git")))
		}
		for _, ref := range taken.Refs {
			item.Took = append(item.Took, ref.Name)
		}
		for _, file := range taken.Files {
			item.Took = append(item.Took, a.shownPath(file.Path))
		}
		listed = append(listed, item)
	}

	const none = "This project has no checkpoints. work-guard takes them while an agent works."
	return showList(a, "checkpoints", listed, none, func(item listedCheckpoint) {
		a.out.styled(bold, "%s", item.ID)
		a.out.styled(faint, "  %s  ", item.Time.Local().Format(time.DateTime))
		a.out.printf("%s\n", text.Clip(oneLine(cmp.Or(item.Call, "(a prompt)")), 100))
		if item.summary != "" {
			a.out.styled(yellow, "    took %s\n", item.summary)
		}
	})
}
