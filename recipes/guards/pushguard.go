package guards

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sentinela/internal/client/hook"
	"sentinela/internal/effects"
	"sentinela/internal/effects/git"
	"sentinela/internal/effects/shell"
	"sentinela/internal/engine"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/shellwords"
	"sentinela/internal/sys/text"
)

// PushGuard is the recipe that keeps the agent from pushing to protected branches.
var PushGuard = &engine.Recipe{
	Name:          "push-guard",
	Summary:       "Denies pushes to protected branches",
	Job:           engine.Guards,
	Story:         "`git push origin HEAD:main` is denied. `git push origin my-fix` passes.",
	DetectPattern: `^PreToolUse .*(git\W.{0,20}push.*\b(main|master)\b|main[-_]push|push[-_](to[-_])?main)`,
	Details: "It resolves the destination as git does, from the refspecs, the configuration and any change of branch " +
		"earlier in the line. It asks the user when there is a push whose target cannot be known. It also covers " +
		"other routes, such as gh and MCP tools. In Claude Code, the agent's git also refuses such a push from " +
		"inside make, a script or any other program. While `branches` covers both " +
		"main and master, the remote's default branch is protected too, whatever its name.",
	Default:  &pushGuard{Branches: defaultBranches(), Force: true},
	Example:  &pushGuard{Branches: engine.NameList{"main", "release/*"}, Merges: true, Force: true},
	Suggest:  suggestPushGuard,
	TakeOver: takeOverBranches,
}

// pushGuard holds the options of [PushGuard].
type pushGuard struct {
	Branches engine.NameList `required:"true" help:"Branches to protect; * stands for any text, slashes included"`
	Merges   bool            `help:"Deny merging a pull request too"`
	Force    bool            `help:"Deny a forced push to any branch, unless it has a lease"`
	engine.Watchable
}

func (*pushGuard) Hooks() []engine.Hook {
	return guardHooks(engine.ShellTools, engine.PushHook())
}

// FallbackPattern matches every git push, since grep cannot tell where a push lands.
func (*pushGuard) FallbackPattern() string {
	return engine.PayloadPattern(engine.ShellTools, `git(\\.|[^"])*( |\\t)push\b`)
}

// Canary returns a push to the first protected branch.
func (g *pushGuard) Canary() (hook.ToolCall, bool) {
	refspec := shellwords.Quote("HEAD:" + engine.ExampleOf(g.Branches[0]))
	return hook.ToolCall{Name: "Bash", Command: "git push origin " + refspec}, true
}

func (g *pushGuard) Validate() error { return engine.ValidateBranches(g.Branches) }

// Run judges each push that the call would make. A denial of any of them outranks a question about another.
func (g *pushGuard) Run(pass *engine.Pass) (hook.Reply, error) {
	if pass.Event == hook.SessionStart {
		return hook.Reply{}, nil
	}

	var question hook.Reply
	for _, push := range pass.Effects().Pushes {
		switch reply := g.judge(pass, push); reply.Decision {
		case hook.Deny:
			return reply, nil
		case hook.Ask:
			question = reply
		}
	}
	return cmp.Or(question, pass.AskIfUnparsed(pass.Effects().Gaps, "push")), nil
}

// CheckPush judges the exact refs of a push that some program has started. Only the project's remotes are protected,
// so a test suite may push to repositories of its own.
func (g *pushGuard) CheckPush(pass *engine.Pass, sent engine.Push) (hook.Reply, error) {
	if !goesToProject(pass.Project, sent) {
		return hook.Reply{}, nil
	}

	push := effects.Push{Certain: true}
	push.Remote = sent.Remote
	push.DefaultBranch = cmp.Or(git.DefaultBranch(sent.Repo, sent.Remote),
		git.DefaultBranch(repo.Find(pass.Project), "origin"))
	for _, update := range sent.Updates {
		branch, isBranch := strings.CutPrefix(update.Ref, "refs/heads/")
		if isBranch {
			push.Branches = append(push.Branches, branch)
		}
		if update.Forced {
			push.Forced = append(push.Forced, branch)
		}
	}
	return g.judge(pass, push), nil
}

// LimitIn names what is lost in a client whose hooks cannot change the agent's PATH.
func (*pushGuard) LimitIn(hook.Client) string {
	return "it does not see a push from inside another program, such as make"
}

// judge denies a push that is certain to reach a protected branch or, with the option force, to overwrite any branch.
// It asks about a push that only may do so.
func (g *pushGuard) judge(pass *engine.Pass, push effects.Push) hook.Reply {
	switch {
	case push.Merge && g.Merges:
		return engine.Deny("push-guard: this would merge a pull request. Leave it open, and ask the user to merge it.")
	case push.Merge && push.Bypass: // As gh pr merge --admin does. That is denied even without the option merges.
		return engine.Deny("push-guard: this would merge a pull request past its required reviews and checks. " +
			"Wait for those, or ask the user.")
	case push.Merge:
		return hook.Reply{}
	}

	remote := remoteName(push.Remote)
	landing := cmp.Or(text.Clip(strings.Join(push.Branches, ", "), 300), "no branch")
	pass.Explain("the push to %s lands on %s", remote, effects.Readable(landing))

	protected := g.protectedBranches(push.DefaultBranch)
	reached := slices.DeleteFunc(slices.Clone(push.Branches), func(branch string) bool {
		return !engine.MayBeAnyBranch(protected, branch)
	})
	if len(reached) > 0 && isFirstPushOfOtherRepository(pass.Project, push) {
		pass.Explain("it is the first push of another repository")
		return hook.Reply{}
	}

	// A branch's name may be partly unknown, as in `git push origin "$(pick-branch)"`.
	known := slices.IndexFunc(reached, shell.Known)
	isForced := g.Force && len(push.Forced) > 0
	switch {
	case len(reached) == 0 && !isForced:
		return hook.Reply{}
	case !push.Certain: // The push may not happen at all, so the user is asked.
	case known >= 0 && namesOtherProject(pass.Project, push):
		return engine.Ask("push-guard: this writes to the branch %q of %s, which is not a remote of this project.",
			reached[known], remote)
	case known >= 0:
		return engine.Deny("push-guard: this would push to the protected branch %q on %s. Push to another branch "+
			"instead (git switch -c NAME && git push -u origin HEAD) and open a pull request.", reached[known], remote)
	case isForced:
		return engine.Deny("push-guard: this would force-push to %q on %s, over whatever others have pushed. "+
			"Use --force-with-lease --force-if-includes, without --force or a \"+\".",
			effects.Readable(push.Forced[0]), remote)
	}
	return engine.Ask("push-guard cannot tell where this push lands without running the command. Protected: %s.",
		strings.Join(protected, ", "))
}

// protectedBranches returns the patterns of the protected branches. A list that covers both main and master is meant to
// protect the main line, so the remote's default branch is added to it, whatever its name.
func (g *pushGuard) protectedBranches(defaultBranch string) []string {
	meansMainLine := engine.MayBeAnyBranch(g.Branches, "main") && engine.MayBeAnyBranch(g.Branches, "master")
	if !meansMainLine || defaultBranch == "" || engine.MayBeAnyBranch(g.Branches, defaultBranch) {
		return g.Branches
	}
	return append(slices.Clip(g.Branches), defaultBranch)
}

// Advice tells the user if origin's default branch is not protected, and gives the command that protects it.
func (g *pushGuard) Advice(dir string) string {
	branch := git.DefaultBranch(repo.Find(dir), "origin")
	if branch == "" || engine.MayBeAnyBranch(g.protectedBranches(branch), branch) {
		return ""
	}

	branches := shellwords.Quote(strings.Join(append(slices.Clip(g.Branches), branch), ","))
	return fmt.Sprintf("push-guard does not protect %s, which is origin's default branch. To protect it, run: "+
		"sentinela apply --set push-guard.branches=%s", text.Plain(branch), text.Plain(branches))
}

// remoteName returns a remote's name or URL in a form that is safe to show.
func remoteName(remote string) string {
	if _, host, found := strings.Cut(remote, "@"); found {
		remote = host // The part before the @ may be a token from the environment, which the model must not see.
	}
	return effects.Readable(cmp.Or(remote, "the remote"))
}
