package checks

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/engine/turn"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/store"
	"sentinela/internal/sys/text"
	"sentinela/internal/toolchain"
	"sentinela/internal/toolchain/script"
	"sentinela/internal/worktree"
)

// StopGate declares the recipe.
var StopGate = &engine.Recipe{
	Name:          "stop-gate",
	Summary:       "Sends the agent back until checks pass",
	Job:           engine.Checks,
	Story:         "The agent says that it is done while `npm test` fails, and is sent back to fix it.",
	DetectPattern: `^Stop .*\b(pytest|jest|vitest|eslint|(npm|pnpm|yarn|bun|make|go|cargo)( run)? (test|lint|check))\b`,
	Details: "It checks again after each repair, gives up after `retries` and then tells the user. A failure that it " +
		"has given up on is not charged again while it stays the same. It runs nothing unless the agent has " +
		"finished and has changed something. A timeout or a missing program is told to the user, not to the model. " +
		"Without `commands`, apply detects them and writes them into the manifest.",
	Default: &stopGate{Retries: 3, Timeout: 300},
	Example: &stopGate{
		Commands: engine.CommandList{"npm run lint", "npm test"},
		Paths:    engine.NameList{"src/", "package.json"},
		Baseline: true,
		Retries:  5,
		Timeout:  900,
	},
	Suggest:    suggestStopGate,
	Background: takeBaseline,
}

type stopGate struct {
	Commands engine.CommandList `help:"Checks to run at the project's root; detected if not given"`
	Paths    engine.NameList    `help:"Files whose changes start it, as in .gitignore; any if not given"`
	Baseline bool               `help:"Run once in the background at the start, and charge only what is new"`
	Retries  int                `help:"How many times to send the agent back"`
	Timeout  int                `min:"1" help:"Seconds to wait for all the checks"`
}

const noChecks = "stop-gate found no commands to run (none in package.json, Makefile, go.mod, Cargo.toml or " +
	"pyproject.toml). Name one: sentinela apply --set stop-gate.commands=COMMAND"

func (o *stopGate) Hooks() []engine.Hook {
	timeout := engine.Seconds(o.Timeout)
	if o.Baseline {
		timeout *= 2 // it may have to wait for the baseline first
	}

	hooks := []engine.Hook{
		{Event: hook.Stop, Stage: engine.Verify, Timeout: timeout},
		{Event: hook.UserPromptSubmit, Stage: engine.Verify},
		{Event: hook.SubagentStop, Stage: engine.Verify, Timeout: timeout},
		{Event: hook.PostToolUse, Matcher: engine.FileTools},
	}
	if o.Baseline {
		hooks = append(hooks, engine.Hook{Event: hook.SessionStart})
	}
	return hooks
}

func (*stopGate) Detect(dir string) engine.Values {
	return engine.Values{"commands": toolchain.Open(dir).Gate().All()}
}

func (o *stopGate) Missing(name, dir string) string {
	commands := o.commands(dir)
	if len(commands) == 0 {
		return noChecks
	}
	return script.MissingProgram(name, commands, dir)
}

func suggestStopGate(dir string) (string, engine.Values) {
	return suggestCommands(toolchain.Open(dir).Gate().All())
}

func suggestCommands(commands []string) (string, engine.Values) {
	if len(commands) == 0 {
		return "", nil
	}
	return "found " + strings.Join(commands, ", "), engine.Values{"commands": commands}
}

func (o *stopGate) commands(dir string) []string {
	if len(o.Commands) > 0 {
		return o.Commands
	}
	return toolchain.Open(dir).Gate().All()
}

func (o *stopGate) Run(pass *engine.Pass) (reply hook.Reply, err error) {
	switch pass.Event {
	case hook.PostToolUse:
		editedFiles(pass) // which records whose they are
		return hook.Reply{}, nil
	case hook.SessionStart:
		return hook.Reply{}, o.startBaseline(pass)
	case hook.UserPromptSubmit:
		if !pass.FromUser() {
			return hook.Reply{}, nil
		}
		err := errors.Join(pass.ResetRetries(), turn.Begin(pass), turn.ExpectGate(pass), o.startBaseline(pass))
		return hook.Reply{}, err
	case hook.Stop:
		decided := turn.AnnounceGate(pass)
		defer func() { decided(reply.Decision == hook.Deny) }()
	}
	return o.check(pass)
}

func (o *stopGate) check(pass *engine.Pass) (hook.Reply, error) {
	t := turn.Load(pass)
	if over, err := t.IsOver(pass); !over {
		return hook.Reply{}, err
	}
	if err := AwaitFormatters(pass); err != nil {
		return hook.Reply{}, err
	}

	root := paths.Physical(pass.Root())
	now := worktree.Take(root)
	changed, due := o.changed(pass, t, now)
	if !due {
		return hook.Reply{}, nil
	}
	commands := o.commands(root)
	if len(commands) == 0 {
		return pass.TellOnce(noChecks), nil
	}

	known := loadKnown(pass, o.awaitBaseline(pass))
	g := gate{commands: commands, root: root, timeout: engine.Seconds(o.Timeout), subject: "this turn"}
	runs, reply := runGate(pass, g, func() []string { return filesUnder(root, changed.Edited) })
	if pass.Context.Err() != nil {
		return hook.Reply{}, nil // another check has sent the agent back
	}

	charges := known.charge(pass, runs, &reply)
	if len(charges) == 0 {
		err := errors.Join(pass.ResetRetries(), known.save(pass))
		if len(runs) == len(commands) {
			err = errors.Join(err, checkedNote(pass).Set(now))
		}
		return reply, err
	}

	if retry, err := pass.MayRetry(o.Retries); err != nil || !retry {
		tell(&reply, o.giveUp(known, charges))
		return reply, errors.Join(err, known.save(pass))
	}
	_ = known.save(pass) // a home that cannot be written must not cost the refusal
	reply.Decision = hook.Deny
	reply.Reason = describe(charges, root, changed.Edited)
	return reply, nil
}

// checkedNote holds the tree as it was when the gate last found nothing to charge.
func checkedNote(pass *engine.Pass) store.Value[worktree.Snapshot] {
	return engine.SessionValue[worktree.Snapshot](pass, "tree checked "+pass.Agent+pass.Root())
}

// changed returns the agent's changes that concern the gate, and whether they call for a run.
func (o *stopGate) changed(pass *engine.Pass, t turn.Turn, now worktree.Snapshot) (changed worktree.Changes, due bool) {
	if checked := checkedNote(pass).Get(); checked.Top == now.Top && len(now.Since(checked).All()) == 0 {
		return worktree.Changes{}, false
	}

	changed = t.OwnChanges(pass, now)
	if len(o.Paths) == 0 {
		return changed, len(changed.All()) > 0 || t.StartWasMissed() // it may have committed since
	}

	concerned := paths.Patterns{Root: paths.Physical(pass.Root()), Lines: o.Paths}
	changed.Edited = slices.DeleteFunc(changed.Edited, func(path string) bool { return !concerned.Match(path) })
	return changed, len(changed.Edited) > 0 || slices.ContainsFunc(changed.CheckedOut, concerned.Match)
}

func filesUnder(root string, files []string) []string {
	return slices.DeleteFunc(existing(slices.Clone(files)), func(path string) bool { return !paths.Inside(root, path) })
}

func (o *stopGate) giveUp(known knownFailures, charges []charge) hook.Reply {
	var lines []string
	for _, c := range charges {
		known[c.line] = failureOf(c.Result)
		lines = append(lines, "`"+c.line+"`")
	}
	return engine.Tell("stop-gate gave up after %s: %s still fails.", text.Count(o.Retries, "repair"),
		strings.Join(lines, " still fails, and "))
}

func describe(charges []charge, root string, edited []string) string {
	room := 2 * text.MaxOutput / len(charges)
	reports := []string{"stop-gate: fix this before you finish."}

	for _, c := range charges {
		report := fmt.Sprintf("`%s` is still failing (exit %d)", c.line, c.Code)
		switch {
		case c.added != nil:
			report += ". It was failing before your work too, and only this is new:\n" +
				text.Trim(strings.Join(c.added, "\n"), room)
		case !c.compared && !namesAny(c.Output, root, edited):
			report += ":\n" + text.Trim(c.Output, room) + "\nIt names no file that you changed, so it was possibly " +
				"there before this turn. If your changes did not cause it, leave it, and tell the user."
		default:
			report += ":\n" + text.Trim(c.Output, room)
		}
		reports = append(reports, report)
	}
	return strings.Join(reports, "\n\n")
}

func (o *stopGate) LimitIn(client hook.Client) string {
	const copilotRetries = 8

	if client == hook.Copilot && o.Retries > copilotRetries {
		return "the client lets the agent go after 8 returns in a row"
	}
	return ""
}
