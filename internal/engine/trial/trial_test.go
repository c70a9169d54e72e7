package trial_test

import (
	"testing"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/engine/enginetest"
	"sentinela/internal/engine/trial"
	"sentinela/internal/sys/scratch"
)

type refuser struct{ engine.Watchable }

func (*refuser) Hooks() []engine.Hook                 { return []engine.Hook{engine.Guarding("Bash")} }
func (*refuser) Run(*engine.Pass) (hook.Reply, error) { return engine.Deny("no"), nil }

func TestRun(t *testing.T) {
	project := scratch.New(t).Path(".")
	recipe := &engine.Recipe{Name: "refuser", Default: &refuser{}}
	enforced, watched := recipe.With(nil), recipe.With(engine.Values{"mode": {"watch"}})

	payload := enginetest.Bash(t, project, "ls").Payload
	results := trial.Run([]engine.Instance{enforced, watched}, []engine.Instance{enforced}, payload, project)
	if len(results) != 3 {
		t.Fatalf("got %+v", results)
	}
	for i, want := range []string{"skipped", "deny", "watch"} {
		scratch.Equal(t, "verdict", results[i].Verdict, want)
	}
	scratch.Equal(t, "watched reason", results[2].Reason, "if enforced, deny: no")
}

func TestPermitJudgesARewriteUnlessTheOriginalIsDenied(t *testing.T) {
	project := scratch.New(t)
	project.Write(".claude/settings.json", `{"permissions": {"allow": ["Bash(pnpm *)"], "deny": ["Bash(yarn *)"]}}`)
	rewrite := []trial.Result{{Verdict: string(engine.Rewrote), Reason: "pnpm test"}}

	for command, want := range map[string]string{"npm test": "allow", "yarn test": "deny"} {
		payload := enginetest.Bash(t, project.Path("."), command).Payload
		scratch.Equal(t, command, string(trial.Permit(payload, project.Path("."), rewrite).Decision), want)
	}
}
