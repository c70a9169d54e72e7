package checks

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"sentinela/internal/client/hook"
	"sentinela/internal/effects"
	"sentinela/internal/effects/shell"
	"sentinela/internal/engine"
	"sentinela/internal/engine/githooks"
	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/text"
	"sentinela/internal/sys/wordlist"
	"sentinela/internal/toolchain"
	"sentinela/internal/worktree"
)

// CommitGate is the recipe that denies a commit while a check fails, on a protected branch, or when the commit
// would skip git's hooks.
var CommitGate = &engine.Recipe{
	Name:          "commit-gate",
	Summary:       "Denies a commit until checks pass",
	Job:           engine.Checks,
	Story:         "`git commit` is denied while `npm run lint` fails, with `--no-verify` too.",
	DetectPattern: commitGateDetectPattern,
	Details: "`commands` judge what a commit, merge, cherry-pick or revert in the project's repository would hold. " +
		"Without them or `branches`, apply detects the linter and type checker and writes them into the manifest. " +
		"A line that first changes files is asked to commit on its own. It also denies `--no-verify` and the other " +
		"ways round git's hooks. A timeout or a missing program is told to the user, and lets the commit through.",
	Default: &commitGate{Timeout: 300},
	Example: &commitGate{
		Commands: engine.CommandList{"npm run lint", "prettier --check --ignore-unknown {files}"},
		Branches: engine.NameList{"main", "release/*"},
		Timeout:  900,
	},
	Suggest: func(dir string) (string, engine.Values) { return suggestCommands(toolchain.Open(dir).Gate().Static()) },
}

// commitGateDetectPattern matches a hand-written hook that already runs checks before a commit.
const commitGateDetectPattern = `^PreToolUse .*(commit[-_]gate|git\W.{0,20}commit.*` +
	`\b((es)?lint|pytest|ruff|tsc|(p?npm|yarn|make|go|cargo)( run)? test)\b)`

// commitGate holds the options of [CommitGate].
type commitGate struct {
	Commands engine.CommandList `help:"Checks to run at the project's root; {files} stands for the commit's files"`
	Branches engine.NameList    `help:"Branches that take no commits; * stands for any text, slashes included"`
	Timeout  int                `min:"1" help:"Seconds to wait for all the checks"`
	engine.Watchable
}

// Hooks declares a guard of the shell tools. With commands to run, the guard moves to the stage for slow checks.
func (o *commitGate) Hooks() []engine.Hook {
	h := engine.Guarding(engine.ShellTools)
	if len(o.Commands) > 0 {
		h.Stage = engine.Verify
		h.Timeout = engine.Seconds(o.Timeout)
	}
	return []engine.Hook{h}
}

func (*commitGate) FallbackPattern() string {
	return engine.PayloadPattern(engine.ShellTools, `git(\\.|[^"])*( |\\t)commit\b`)
}

func (*commitGate) Canary() (hook.ToolCall, bool) {
	return hook.ToolCall{Name: "Bash", Command: "git commit --no-verify -m x"}, true
}

func (o *commitGate) Validate() error { return engine.ValidateBranches(o.Branches) }

// Detect returns the commands that apply writes into the manifest. A gate that only protects branches is left so.
func (o *commitGate) Detect(dir string) engine.Values {
	if len(o.Branches) > 0 {
		return nil
	}
	return engine.Values{"commands": toolchain.Open(dir).Gate().Static()}
}

func (o *commitGate) Missing(name, dir string) string {
	if len(o.Commands)+len(o.Branches) == 0 {
		return "commit-gate has no commands to run, so it only keeps git's hooks on. " +
			"Name one: sentinela apply --set commit-gate.commands=COMMAND"
	}
	return toolchain.MissingProgram(name, o.Commands, dir)
}

// Run judges the commits that a shell command would make. The checks that need no program come first, so that a commit
// that is denied anyway does not wait for the commands.
func (o *commitGate) Run(pass *engine.Pass) (hook.Reply, error) {
	if way := githooks.Bypass(pass); way != "" {
		return engine.Deny("commit-gate: %s goes round the repository's git hooks. Leave them on, and fix what they "+
			"report. If a hook is itself broken, ask the user.", way), nil
	}

	var commits []effects.Commit
	for _, commit := range pass.Effects().Commits {
		if !pass.MayBeProjectRepo(commit.Repo) {
			continue // The gate's commands mean nothing in any other repository.
		}
		if objection := o.precheck(pass, commit); objection.Decision != "" {
			return objection, nil
		}
		if canBeChecked(commit) {
			commits = append(commits, commit)
		}
	}
	if unsure := pass.AskIfUnparsed(pass.Effects().Gaps, "commit"); unsure.Decision != "" || len(o.Commands) == 0 {
		return unsure, nil
	}

	var reply hook.Reply
	tops, byTop := lists.Group(commits, func(commit effects.Commit) string { return commit.Repo.Top })
	for _, top := range tops {
		more := o.check(pass, byTop[top])
		if more.Decision != "" {
			return more, nil
		}
		reply.Append(more)
	}
	return reply, nil
}

// canBeChecked reports whether a commit's content can be known beforehand. That of a pull has yet to be fetched.
func canBeChecked(commit effects.Commit) bool {
	return wordlist.Has("commit merge cherry-pick revert", commit.Subcommand) || !commit.Replays()
}

// precheck returns the objections to a commit that can be made without running a command: its branch is protected, its
// repository is unknown, or the same command line changes files first.
func (o *commitGate) precheck(pass *engine.Pass, commit effects.Commit) hook.Reply {
	pass.Explain("the commit lands on %s", effects.Readable(cmp.Or(commit.Branch, "no branch")))
	protected := commit.Branch != "" && engine.MayBeAnyBranch(o.Branches, commit.Branch)

	switch {
	case protected && shell.Known(commit.Branch):
		return engine.Deny("commit-gate: %q takes no commits. Create a branch first (git switch -c NAME), "+
			"and commit there.", commit.Branch)
	case protected:
		return engine.Ask("commit-gate cannot tell which branch this commit lands on. These take no commits: %s.",
			strings.Join(o.Branches, ", "))
	case len(o.Commands) == 0 || !canBeChecked(commit):
		return hook.Reply{}
	}

	if cause := o.earlierChange(commit); cause != "" {
		return engine.Deny("commit-gate: %s may change files before the commit, so the checks would judge stale ones. "+
			"Run that part first, and then the commit on its own; git add may stay with it.", cause)
	}
	if !shell.Known(commit.Repo.Top) {
		return engine.Ask("commit-gate cannot tell which repository this commit is made in.")
	}
	return hook.Reply{}
}

// earlierChange describes the part of the command line that may change files before the commit, such as the sed in `sed
// -i s/a/b/ x.go && git commit -am x`. It returns "" if there is none.
func (o *commitGate) earlierChange(commit effects.Commit) string {
	for _, command := range commit.Before {
		line := strings.Join(append([]string{command.Name}, command.Args...), " ")
		if worktree.MayEdit(command) && !slices.Contains(o.Commands, line) {
			return "`" + text.Clip(effects.Readable(line), 100) + "`"
		}
	}

	if written := worktree.WrittenBefore(commit); len(written) > 0 {
		return "the change to " + effects.Readable(paths.Display(commit.Repo.Top, written[0]))
	}
	return ""
}

// check runs the gate's commands for the commits that one command line makes in one working tree.
func (o *commitGate) check(pass *engine.Pass, commits []effects.Commit) hook.Reply {
	if pass.Probe {
		pass.WouldRun(strings.Join(o.Commands, "; "))
		return hook.Reply{}
	}

	top := commits[0].Repo.Top
	files := sync.OnceValue(func() (all []string) {
		for _, commit := range commits {
			held, known := worktree.FilesOfCommit(commit)
			if !known {
				held = append(held, worktree.Take(top).Since(worktree.Snapshot{}).Edited...)
			}
			all = append(all, held...)
		}
		return all
	})

	// A formatter among the commands may change a file without staging it again.
	staged := worktree.Watch(worktree.Staged(top))
	g := newGate(pass, o.Timeout, paths.Physical(pass.RootFor(top)), "this commit", files)
	runs := g.run(o.Commands)
	behind := worktree.ChangedSinceStaged(commits[0], staged.Differing())

	last := commits[len(commits)-1]
	trial := commitTrial{gate: g, Trial: worktree.NewTrial(last), commit: last}
	if failed, note := trial.failures(runs); len(failed) > 0 {
		g.reply.Decision = hook.Deny
		g.reply.Reason = describeFailures("commit-gate: fix this, and then commit again.", failed) + note
	} else if len(behind) > 0 {
		g.reply.Decision = hook.Deny
		g.reply.Reason = "commit-gate: the checks pass on these files as they are now, but older versions are " +
			"staged:\n" + text.Listing(behind, len(behind), 1000) + "Stage them again, and then commit."
	}
	return *g.reply
}
