package guards

import (
	"fmt"
	"strings"

	"sentinela/internal/client/hook"
	"sentinela/internal/effects"
	"sentinela/internal/effects/loss"
	"sentinela/internal/engine"
	"sentinela/internal/sys/text"
)

// WorkGuard declares the recipe.
var WorkGuard = &engine.Recipe{
	Name:    "work-guard",
	Summary: "Asks before a command destroys work that git cannot give back",
	Job:     engine.Guards,
	Story:   "`git reset --hard` asks you if it would lose uncommitted changes, and passes if not.",
	Details: "It looks at the files and the repository, so `git reset --hard` or `rm -rf` passes when nothing " +
		"would be lost. Otherwise it names what would be, and the command that saves it first. It is silent about " +
		"ignored files, temporary files and untracked files that the agent created. " +
		"See [work-guard.md](work-guard.md).",
	Default: &workGuard{Action: "ask"},
	Example: &workGuard{Action: "deny"},
}

type workGuard struct {
	Action string `choices:"ask deny" help:"Leave the command to the user, or refuse it"`
	engine.Watchable
}

func (*workGuard) Hooks() []engine.Hook {
	return []engine.Hook{engine.Guarding(engine.ShellTools + "|" + engine.OtherClientsEdits)}
}

// FallbackPattern leaves rm alone: without the state, that would refuse every clean-up.
func (*workGuard) FallbackPattern() string {
	return engine.PayloadPattern(engine.ShellTools,
		`git(\\.|[^"])* (--hard|clean -|restore |checkout (--|[.])( |")|stash (drop|clear)|-D )`)
}

func (g *workGuard) Run(pass *engine.Pass) (hook.Reply, error) {
	report, err := loss.Find(pass.Context, pass.Effects(), loss.Scope{
		Project: pass.Project,
		Dir:     pass.Cwd,
		Agent:   agentOf(pass),
	})

	switch {
	case err != nil:
		return engine.Ask("work-guard cannot tell whether this command would lose work: %s.",
			text.Clip(text.Plain(err.Error()), 300)), nil
	case len(report.Losses) == 0:
		return pass.AskIfUnparsed(report.Gaps, "rm -", "-delete", "git reset", "git clean", "git checkout",
			"git restore", "stash drop", "stash clear", "branch -D"), nil
	}

	verb := "would destroy"
	if report.Unsure {
		verb = "names targets that only running it would tell, and may destroy"
	}
	reason := fmt.Sprintf("work-guard: this command %s work that is saved nowhere else: %s. To save it first, run: %s",
		verb, describeLosses(pass, report), text.Plain(report.Save))

	decision := hook.Decision(g.Action)
	if decision == hook.Deny {
		reason += "\nIf the work is meant to go, ask the user to run the command."
	}
	return hook.Reply{Decision: decision, Reason: reason}, nil
}

func describeLosses(pass *engine.Pass, report loss.Report) string {
	const mostNamed = 8

	var parts []string
	for _, lost := range report.Losses[:min(len(report.Losses), mostNamed)] {
		parts = append(parts, text.Clip(describeLoss(pass, lost), 200))
	}

	switch rest := len(report.Losses) - len(parts); {
	case report.More:
		parts = append(parts, "and perhaps many more")
	case rest > 0:
		parts = append(parts, fmt.Sprintf("and %d more", rest))
	}
	return strings.Join(parts, ", ")
}

func describeLoss(pass *engine.Pass, lost loss.Loss) string {
	switch lost.Kind {
	case loss.Repository:
		return "the repository itself (" + shown(pass, lost.Name) + ")"
	case loss.Commits:
		return text.Count(lost.Count, "commit") + " on " + effects.Readable(lost.Name)
	case loss.Stash:
		return effects.Readable(lost.Name)
	case loss.Modified:
		return shown(pass, lost.Name) + " (uncommitted changes)"
	case loss.Untracked:
		return shown(pass, lost.Name) + " (untracked)"
	}
	return shown(pass, lost.Name) + " (in no repository)"
}

func (*workGuard) LimitIn(hook.Client) string {
	return "it takes a file for the agent's own only if a call named it when it was new"
}
