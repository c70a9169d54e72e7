package main

import (
	"testing"

	"sentinela/internal/client/hook"
)

func TestClientCodexKeepsItsTrust(t *testing.T) {
	w := agentWorld(t, hook.Codex)
	w.withRemote()
	w.write(codexFile, `{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "echo own >> ../own"}]}]}}`)
	w.runIn(hook.Codex)
	later := func(turns ...turn) outcome {
		return w.agentSession(agentSession{Client: hook.Codex, KeepsTrust: true, Turns: turns})
	}

	w.sh("sentinela apply --agent codex --recipe push-guard")
	later(shellTurn("git push origin main:master"))
	equal(t, "pushed while ours is not trusted", w.pushed(), "master")
	equal(t, "the user's own hook", w.read("../own"), "own\n")
	w.has(w.try("sentinela doctor").out, "does not trust the hooks for PreToolUse")

	w.runIn(hook.Codex)
	w.has(w.sh("sentinela apply --recipe protect-files --set push-guard.branches=live 2>&1; sentinela doctor"), "!trust")
	w.has(later(addTurn(".env", "x"), shellTurn("git push origin main:live")).Model, ".env is protected", `"live"`)
}

func TestClientCodexFindsEachProjectsLock(t *testing.T) {
	w := agentWorld(t, hook.Codex)
	w.write("it's api/.claude/sentinela.toml", "version = 2\n"+withCodex+"rules.a = { paths = ['a'], deny = 'By the api.' }",
		"it's api/deep/keep", "")
	w.apply(withCodex + "rules.b = { paths = ['b'], deny = 'By the top.' }")
	w.sh(`sentinela -C "it's api" apply
		sentinela apply --scope user --agent codex --set rules.c.paths=c --set 'rules.c.deny=By the user.'`)
	w.setenv("CLAUDE_PROJECT_DIR=" + w.home) // as when Claude Code has started Codex

	turns := []turn{addTurn("a", "x"), addTurn("b", "x"), addTurn("c", "x")}
	o := w.agentSession(agentSession{Client: hook.Codex, Dir: "it's api/deep", Turns: turns})
	w.has(o.Model, "By the api", "By the top", "By the user")
}

func TestClientCodexRewriteKeepsTheApprovalPolicy(t *testing.T) {
	w := agentWorld(t, hook.Codex)
	w.write(".codex/rules/a.rules", `prefix_rule(pattern=["touch"], decision="prompt")`)
	w.apply(withCodex + "rules.a = { commands = ['echo'], rewrite = 'touch' }")
	w.has(w.runIn(hook.Codex, shellTurn("echo made")).Model, "approval required")
	equal(t, "it ran", w.exists("made"), false)
}
