package guards

import (
	"context"
	"time"

	"sentinela/internal/client/hook"
	"sentinela/internal/effects/loss"
	"sentinela/internal/engine"
	"sentinela/internal/sys/paths"
	"sentinela/internal/worktree"
	"sentinela/internal/worktree/checkpoint"
)

// WorkGuard declares the recipe.
var WorkGuard = &engine.Recipe{
	Name:    "work-guard",
	Summary: "Asks before work is destroyed, and can bring it back",
	Job:     engine.Guards,
	Story:   "`git reset --hard` asks you if it would lose changes. If a script loses them, you can restore them.",
	Details: "It looks at the files and the repository, so `git reset --hard` or `rm -rf` passes when nothing " +
		"would be lost. Otherwise it names what would be, and the command that saves it first. It also takes a " +
		"checkpoint at each prompt and before each call that may change files. When a call has destroyed work, you " +
		"and the model are told the command that brings it back. See [work-guard.md](work-guard.md).",
	Default:    &workGuard{Action: "ask"},
	Example:    &workGuard{Action: "deny"},
	Background: func(string) { checkpoint.Expire() },
}

type workGuard struct {
	Action string `choices:"ask deny" help:"Leave a command that plainly destroys work to the user, or refuse it"`
	engine.Watchable
}

// changingTools matches every tool that can change a file.
const changingTools = engine.ShellTools + "|" + engine.FileTools + "|" + engine.MCPTools

// workGuardTime is how long work-guard asks git about one call. The engine would deny the call soon after it.
const workGuardTime = engine.QuickDeadline - 1500*time.Millisecond

func (*workGuard) Hooks() []engine.Hook {
	return []engine.Hook{
		engine.Guarding(changingTools),
		{Event: hook.UserPromptSubmit, AnswersProbes: true},
		{Event: hook.PostToolUse, Matcher: changingTools, AnswersProbes: true},
		{Event: hook.PostToolUseFailure, Matcher: changingTools, AnswersProbes: true},
	}
}

// FallbackPattern leaves rm alone, because without a look at the files that would refuse every clean-up.
func (*workGuard) FallbackPattern() string {
	return engine.PayloadPattern(engine.ShellTools,
		`git(\\.|[^"])* (--hard|clean -|restore |checkout (--|[.])( |")|stash (drop|clear)|-D )`)
}

func (g *workGuard) Run(pass *engine.Pass) (hook.Reply, error) {
	ctx, cancel := context.WithTimeout(pass.Context, workGuardTime)
	defer cancel()

	switch {
	case pass.Event == hook.PreToolUse:
		return g.beforeCall(ctx, pass), nil
	case pass.Probe:
		return hook.Reply{}, nil
	case pass.Event == hook.UserPromptSubmit:
		_, reply := takeCheckpoint(ctx, pass, checkpoint.AtPrompt, nil)
		return reply, nil
	}
	return noticeAfterCall(ctx, pass)
}

// beforeCall takes a checkpoint, and objects if the call plainly destroys work.
func (g *workGuard) beforeCall(ctx context.Context, pass *engine.Pass) (reply hook.Reply) {
	if worktree.IsReadingTool(pass.Tool.Name) || pass.Tool.IsShell() && worktree.OnlyReads(pass.Effects()) {
		return reply
	}

	threats := loss.Find(pass.Effects())
	project := checkpoint.Open(pass.Root())
	forecast := checkpoint.Forecast{Root: project.Root, MadeByAgent: madeOutside(pass, project.Root)}

	switch {
	case pass.Probe && !threats.IsEmpty():
		// A replay asks about thousands of calls while the disk stays the same.
		forecast.State = paths.Cached("work", project.Root, func() *checkpoint.State {
			state, _ := project.Look(checkpoint.Options{Trigger: checkpoint.BeforeCall})
			return state
		})
		forecast.IsSaved = true
	case pass.Probe:
	case threats.IsEmpty() && project.Latest().IsSlow():
		// The call relies on the latest checkpoint. If that cannot be stored, there is only no notice.
		_ = savedCallOf(pass).Set(savedCall{Root: project.Root, ID: project.Latest().ID})
		reply = pass.TellOnce("a checkpoint of this project takes over half a second, so work-guard takes one only " +
			"at each prompt and before a command that plainly destroys something.")
	default:
		forecast.State, reply = takeCheckpoint(ctx, pass, checkpoint.BeforeCall, threats.Copies)
		forecast.IsSaved = forecast.State != nil
	}

	objection := g.objection(ctx, pass, &forecast, threats)
	reply.Decision, reply.Reason = objection.Decision, objection.Reason
	return reply
}

// objection first says what would be lost, and ends with the command that saves it.
func (g *workGuard) objection(
	ctx context.Context, pass *engine.Pass, forecast *checkpoint.Forecast, threats loss.Threats,
) hook.Reply {
	switch harm, remedy := harmOf(ctx, pass, forecast, threats); {
	case harm != "" && hook.Decision(g.Action) == hook.Deny:
		return engine.Deny("work-guard: this command would %s. If the work is meant to go, ask the user to run the "+
			"command. To save it first, run: %s", harm, remedy)
	case harm != "":
		return engine.Ask("work-guard: this command would %s. To save it first, run: %s", harm, remedy)
	case forecast.IsSaved: // Whatever the unread part of the line does, it can be taken back.
		return hook.Reply{}
	case threats.Discards && forecast.State == nil && !pass.Probe && !checkpoint.HoldsHome(forecast.Root):
		return engine.Ask("work-guard cannot read the repository, so it cannot tell what this command would destroy.")
	}
	return pass.AskIfUnparsed(threats.Gaps, "rm -", "-delete", "git reset", "git clean", "git checkout",
		"git restore", "stash drop", "stash clear", "branch -D")
}
