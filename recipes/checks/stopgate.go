package checks

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/engine/formatting"
	"sentinela/internal/engine/turn"
	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/regex"
	"sentinela/internal/sys/store"
	"sentinela/internal/sys/text"
	"sentinela/internal/sys/wordlist"
	"sentinela/internal/toolchain"
	"sentinela/internal/worktree"
)

// StopGate is the recipe that runs the project's checks when the agent ends a turn, and sends the agent back to work
// while a check fails because of its changes.
var StopGate = &engine.Recipe{
	Name:          "stop-gate",
	Summary:       "Sends the agent back until checks pass",
	Job:           engine.Checks,
	Story:         "The agent says that it is done while `npm test` fails, and is sent back to fix it.",
	DetectPattern: `^Stop .*\b(pytest|jest|vitest|eslint|(npm|pnpm|yarn|bun|make|go|cargo)( run)? (test|lint|check))\b`,
	Details: "It checks again after each repair, gives up after `retries` and then tells the user. A failure that it " +
		"has given up on is not raised again while it stays the same. It runs nothing unless the agent has " +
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
	TakeOver:   takeOverCommand,
	Suggest:    func(dir string) (string, engine.Values) { return suggestCommands(toolchain.Open(dir).Gate().All()) },
	Background: takeBaseline,
}

// stopGate holds the options of [StopGate].
type stopGate struct {
	Commands engine.CommandList `help:"Checks to run at the project's root; detected if not given"`
	Paths    engine.NameList    `help:"Files whose changes start it, as in .gitignore; any if not given"`
	Baseline bool               `help:"Run once in the background at the start, and block only on new failures"`
	Retries  int                `help:"How many times to send the agent back"`
	Timeout  int                `min:"1" help:"Seconds to wait for all the checks"`
}

const noChecks = "stop-gate found no commands to run (none in package.json, Makefile, go.mod, Cargo.toml or " +
	"pyproject.toml). Name one: sentinela apply --set stop-gate.commands=COMMAND"

func (o *stopGate) Hooks() []engine.Hook {
	timeout := engine.Seconds(o.Timeout)
	if o.Baseline {
		timeout *= 2 // The gate may have to wait for the baseline first.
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

// Detect returns the commands that apply writes into the manifest when the user has named none.
func (*stopGate) Detect(dir string) engine.Values {
	return engine.Values{"commands": toolchain.Open(dir).Gate().All()}
}

func (o *stopGate) Missing(name, dir string) string {
	commands := o.commands(dir)
	if len(commands) == 0 {
		return noChecks
	}
	return toolchain.MissingProgram(name, commands, dir)
}

// suggestCommands suggests a gate with the detected commands, or nothing if there are none.
func suggestCommands(commands []string) (string, engine.Values) {
	if len(commands) == 0 {
		return "", nil
	}
	return "found " + strings.Join(commands, ", "), engine.Values{"commands": commands}
}

// commands returns the configured command lines, or else those detected in dir.
func (o *stopGate) commands(dir string) []string {
	if len(o.Commands) > 0 {
		return o.Commands
	}
	return toolchain.Open(dir).Gate().All()
}

// Run checks the work at Stop and SubagentStop. The other events only record where the turn began and who edited what.
func (o *stopGate) Run(pass *engine.Pass) (reply hook.Reply, err error) {
	switch pass.Event {
	case hook.PostToolUse:
		turn.EditedFiles(pass) // The call records which agent made the edits.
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

// check runs the commands if the agent has finished and has changed something. It denies the stop if a command fails in
// a new way, until the retries are used up.
func (o *stopGate) check(pass *engine.Pass) (hook.Reply, error) {
	t := turn.Load(pass)
	if over, err := t.IsOver(pass); !over {
		return hook.Reply{}, err
	}
	if err := formatting.Await(pass); err != nil {
		return hook.Reply{}, err
	}

	root := paths.Physical(pass.Root())
	now := worktree.Take(root)
	changed, due := o.changesToCheck(pass, t, now)
	if !due {
		return hook.Reply{}, nil
	}
	commands := o.commands(root)
	if len(commands) == 0 {
		return pass.TellOnce(noChecks), nil
	}

	if len(o.Paths) == 0 && isOnlyProse(changed.All()) {
		// The project's linter may read prose, and so may any command that the user has chosen.
		commands = lists.Without(commands, toolchain.Open(root).Gate().OfCode())
	}

	// What the agent's earlier turns have shown is more recent than the baseline, and replaces it.
	known := knownFailures{}
	stored := engine.SessionValue[knownFailures](pass, "known failures "+pass.Agent+pass.Root())
	maps.Copy(known, o.awaitBaseline(pass))
	maps.Copy(known, stored.Get())

	g := newGate(pass, o.Timeout, root, "this turn", func() []string { return changed.Edited })
	runs := g.run(commands)
	if pass.Context.Err() != nil {
		return hook.Reply{}, nil // Another check has already sent the agent back.
	}

	regressions := g.regressions(known, runs)
	reply := *g.reply
	if len(regressions) == 0 {
		err := errors.Join(pass.ResetRetries(), stored.Set(known))
		if len(runs) == len(commands) {
			err = errors.Join(err, lastCheckedTree(pass).Set(now))
		}
		return reply, err
	}

	if retry, err := pass.MayRetry(o.Retries); err != nil || !retry {
		reply.Append(o.giveUp(known, regressions))
		return reply, errors.Join(err, stored.Set(known))
	}
	_ = stored.Set(known) // The agent must be sent back even if the home folder cannot be written.
	reply.Decision = hook.Deny
	reply.Reason = describeFailures("stop-gate: fix this before you finish.", regressions)
	return reply, nil
}

// isOnlyProse reports whether there are files, and all are documents that no test is likely to read.
func isOnlyProse(files []string) bool {
	return len(files) > 0 && !slices.ContainsFunc(files, func(path string) bool {
		isTestData := strings.Contains(path, "testdata") || strings.Contains(path, "fixtures")
		return isTestData || !wordlist.Has(".md .markdown .rst .adoc", strings.ToLower(filepath.Ext(path)))
	})
}

// lastCheckedTree holds the working tree as it was when the gate last ran every command and found no regression.
func lastCheckedTree(pass *engine.Pass) store.Value[worktree.Snapshot] {
	return engine.SessionValue[worktree.Snapshot](pass, "tree checked "+pass.Agent+pass.Root())
}

// changesToCheck returns the agent's changes that the paths option selects, and whether the commands are due to run.
func (o *stopGate) changesToCheck(pass *engine.Pass, t turn.Turn, now worktree.Snapshot) (worktree.Changes, bool) {
	if checked := lastCheckedTree(pass).Get(); checked.Top == now.Top && len(now.Since(checked).All()) == 0 {
		return worktree.Changes{}, false
	}

	changed := t.OwnChanges(pass, now)
	if len(o.Paths) == 0 {
		// If the start of the turn was missed, a clean tree proves nothing: the agent may have committed its work.
		return changed, len(changed.All()) > 0 || t.StartWasMissed()
	}

	concerned := paths.Patterns{Root: paths.Physical(pass.Root()), Lines: o.Paths}
	changed.Edited = slices.DeleteFunc(changed.Edited, func(path string) bool { return !concerned.Match(path) })
	return changed, len(changed.Edited) > 0 || slices.ContainsFunc(changed.CheckedOut, concerned.Match)
}

// giveUp records the regressions as known, so that later turns are not blamed for them, and tells the user.
func (o *stopGate) giveUp(known knownFailures, regressions []gateRun) hook.Reply {
	var lines []string
	for _, r := range regressions {
		known[r.line] = failureOf(r.Result)
		lines = append(lines, "`"+r.line+"`")
	}
	return engine.Tell("stop-gate gave up after %s: %s still fails.", text.Count(o.Retries, "repair"),
		strings.Join(lines, " still fails, and "))
}

// LimitIn says what the recipe cannot do in another client, or returns "".
func (o *stopGate) LimitIn(client hook.Client) string {
	const copilotRetries = 8

	if client == hook.Copilot && o.Retries > copilotRetries {
		return "the client lets the agent go after 8 returns in a row"
	}
	return ""
}

// takeOverCommand gives a gate the hook's own command, if that is one plain command and so does nothing else.
func takeOverCommand(old engine.OldHook) (values engine.Values, lossless bool) {
	if old.Script != "" || !regex.Get(`^\w[\w ./:=-]*$`).MatchString(old.Command) {
		return nil, false
	}
	return engine.Values{"commands": {old.Command}}, true
}
