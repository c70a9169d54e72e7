package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sentinela/generator"
	"sentinela/generator/manifest"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/sys/shellwords"
	"sentinela/internal/sys/version"
	"sentinela/tui"
)

// wizardCommand returns the root command, which starts the wizard when no other command is given.
func (a *app) wizardCommand() *cobra.Command {
	var accessible bool
	cmd := &cobra.Command{
		Use:     "sentinela",
		Short:   "Manage a team's Claude Code settings.json as code",
		Long:    "Manage a team's Claude Code settings.json as code. With no command, it starts the wizard.",
		Version: version.Current,
		Example: `  sentinela                                      see what suits this project, preview it, write it
  sentinela apply --recipe push-guard,prettier   the same from a script
  sentinela import                               start from the settings that you have
  sentinela doctor                               find hooks and permission rules that cannot work`,
		RunE: func(*cobra.Command, []string) error { return a.wizard(accessible) },
	}

	a.scopeFlag(cmd, "the wizard starts on it")
	cmd.Flags().BoolVar(&accessible, "accessible", false, "ask numbered questions, for a screen reader")
	return cmd
}

// wizard runs the wizard, and writes the plan that the user has confirmed. Unlike carryOut, it never plans again,
// because only the plan that was previewed may be written.
func (a *app) wizard(accessible bool) error {
	if !isTerminal(a.in) || !a.out.terminal {
		return usage("the wizard needs a terminal; in a script, use: sentinela apply --recipe NAME " +
			"(`sentinela list` shows the names)")
	}

	run := tui.Run
	if accessible || os.Getenv("ACCESSIBLE") != "" || os.Getenv("TERM") == "dumb" {
		run = tui.RunAccessible
	}
	plans, err := run(a.in, a.out.w, a.dir, a.target.Scope)
	switch {
	case err != nil:
		return err
	case plans == nil:
		a.err.printf("Cancelled. Nothing was written.\n")
		return nil
	case plans.IsEmpty():
		a.err.warn(slices.Concat(plans.Warnings, plans.Missing())...)
		a.listWritten(plans.Plan, "")
		return nil
	}

	plan := plans.Plan
	notes, err := plan.Apply()
	if err != nil {
		return err
	}
	a.err.warn(slices.Concat(notes, plan.Warnings, plan.Ignored(), plan.Missing())...)
	if len(plan.Changes) > 0 || plan.Installs {
		a.showNextSteps(plan)
	}
	if plans.Local == nil {
		return nil
	}

	if _, err := plans.Local.Apply(); err != nil {
		return fmt.Errorf("your own allow entries stay as they were: %w", err)
	}
	a.err.printf("\nTidied %s. To take that back:\n", plan.Name(plans.Local.Settings))
	a.err.styled(cyan, "  sentinela undo --scope local\n")
	return nil
}

// showNextSteps says what the wizard wrote and what to do next. It is ordinary output and not a screen of the wizard,
// so that its commands stay in the terminal to be copied.
func (a *app) showNextSteps(plan *generator.Plan) {
	step := func(heading, command string) {
		a.err.printf("\n%s\n", heading)
		a.err.styled(cyan, "  %s\n", command)
	}

	a.err.styled(green, "Done.")
	if len(plan.Changes) == 0 {
		a.err.printf(" The hooks' program is now in ~/.sentinela/bin. There is nothing to commit.\n")
	} else {
		a.err.printf(" Claude Code takes the change up within seconds.\n")
		a.listWritten(plan, "  ")
	}

	switch shared := plan.ToCommit(); {
	case len(plan.Changes) == 0:
	case plan.Scope != settings.Project:
		a.err.printf("\nThis is yours alone, so there is nothing to commit.\n")
	case len(shared) > 0:
		step("To share it with your team, commit these files:", "git add "+strings.Join(shared, " "))
		a.err.printf("%s", whatTeammatesSee(plan))
	default:
		a.err.printf("\nIf those files were committed, commit this change too.\n")
	}

	step("One thing to try:", somethingToTry(plan.Instances))
	if len(plan.Changes) > 0 {
		step("To take it back:", "sentinela undo"+plan.ScopeFlag())
	}
}

// whatTeammatesSee says what the committed hooks mean for someone who has not installed sentinela.
func whatTeammatesSee(plan *generator.Plan) string {
	const notice = "\nA teammate without sentinela is told to install it when a session starts.\n"
	isGuard := func(instance engine.Instance) bool { return instance.Check().IsGuard() }
	switch {
	case len(plan.Instances) == 0:
		return ""
	case plan.Top.Bootstrap != "":
		return "\nA teammate's first session sets sentinela up by itself, with:\n  " + plan.Top.Bootstrap + "\n"
	case !slices.ContainsFunc(plan.Instances, isGuard), plan.Top.WithoutSentinela == manifest.Warn:
		return notice + "Until then, these hooks are off for them.\n"
	case plan.Top.WithoutSentinela == manifest.Block:
		return notice + "Until then, Claude Code refuses whatever a guard would have checked.\n"
	}
	return notice + "Until then, Claude Code asks them before anything that a guard would check.\n"
}

// somethingToTry returns a command that shows the new hooks at work. It prefers a call that the user's newest rule
// objects to, then one that a guard objects to, and otherwise suggests doctor.
func somethingToTry(instances []engine.Instance) string {
	isRecipe := func(instance engine.Instance) bool { return !instance.IsRule() }
	rules := slices.DeleteFunc(slices.Clone(instances), isRecipe)
	slices.Reverse(rules) // The manifest has the newest rule last.

	for _, instance := range slices.Concat(rules, instances) {
		switch call, made := instance.Canary(); {
		case made && call.Command != "":
			return "sentinela try --bash " + shellwords.Quote(call.Command)
		case made:
			return "sentinela try --edit " + shellwords.Quote(call.Path)
		}
	}
	return "sentinela doctor"
}
