// Package guards holds the recipes that stop a tool call. Each is a function from its options and the call's effects
// to a reply.
package guards

import (
	"cmp"
	"slices"
	"strings"

	"sentinela/recipes/hook"
	"sentinela/recipes/internal/effects"
	"sentinela/recipes/internal/effects/shell"
	"sentinela/recipes/internal/engine"
	"sentinela/recipes/internal/text"
)

// PushGuard declares the recipe.
var PushGuard = &engine.Recipe{
	Name:    "push-guard",
	Summary: "Denies pushes to protected branches",
	Job:     engine.Guards,
	Story:   "`git push origin HEAD:main` is denied. `git push origin my-fix` passes.",
	Signs:   `^PreToolUse .*git\W.{0,20}push.*\b(main|master)\b`,
	Details: "It resolves the destination as git does, from the refspecs, the configuration and any change of branch " +
		"earlier in the line. It asks the user when there is a push whose target cannot be known, and never when " +
		"there is no push.",
	Default: &pushGuard{Branches: defaultBranches()},
	Example: &pushGuard{Branches: engine.NameList{"main", "release/*"}},
	Suggest: suggestPushGuard,
}

type pushGuard struct {
	Branches engine.NameList `required:"true" help:"Branches to protect; * stands for any text, slashes included"`
	engine.Watchable
}

func (*pushGuard) Hooks(engine.Format) []engine.Hook {
	return []engine.Hook{engine.Guarding(engine.ShellTools)}
}

func (*pushGuard) Mentions(engine.Format) string {
	return engine.Mentions(engine.ShellTools, `git(\\.|[^"])*( |\\t)push\b`)
}

func (g *pushGuard) Canary() (hook.ToolCall, bool) {
	refspec := shell.Quote("HEAD:" + engine.Instance(g.Branches[0]))
	return hook.ToolCall{Name: "Bash", Command: "git push origin " + refspec}, true
}

func (g *pushGuard) Validate(engine.Format) error { return engine.ValidateBranches(g.Branches) }

func (g *pushGuard) Run(pass *engine.Pass) (hook.Reply, error) {
	unsure := false
	for _, push := range pass.Effects().Pushes {
		remote := remoteName(push.Remote)
		landing := cmp.Or(text.Clip(strings.Join(push.Branches, ", "), 300), "no branch")
		pass.Explain("the push to %s lands on %s", remote, effects.Readable(landing))

		for _, branch := range push.Branches {
			if !g.mayProtect(branch) {
				continue
			}
			if shell.Known(branch) && push.Certain {
				return engine.Deny("push-guard: this would push to the protected branch %q on %s. Push to another branch "+
					"instead (git switch -c NAME && git push -u origin HEAD) and open a pull request.", branch, remote), nil
			}
			unsure = true
		}
	}

	if unsure {
		return engine.Ask("push-guard cannot tell where this push lands without running the command. Protected: %s.",
			strings.Join(g.Branches, ", ")), nil
	}
	return pass.AskIfUnparsed(pass.Effects().Gaps, "push"), nil
}

func remoteName(remote string) string {
	if _, host, found := strings.Cut(remote, "@"); found {
		remote = host // what comes before may be a token from the environment, which the model must not be given
	}
	return effects.Readable(cmp.Or(remote, "the remote"))
}

func (g *pushGuard) mayProtect(branch string) bool {
	return slices.ContainsFunc(g.Branches, func(pattern string) bool { return engine.MayBeBranch(pattern, branch) })
}
