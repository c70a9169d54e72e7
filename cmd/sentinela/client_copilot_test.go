package main

import (
	"testing"

	"sentinela/internal/client/hook"
)

func TestClientCopilotWithAClaudeModel(t *testing.T) {
	w := agentWorld(t, hook.Copilot)
	w.write(".env", "KEY=hidden-value\n", "src/a.txt", "KEY=shown-value\n")
	w.apply("[recipes.protect-files]\nreads = true\n[recipes.typecheck]\ncommand = 'cat b.txt >> ../checked'\n")

	search := func(paths string) turn {
		return turn{Tools: []toolUse{{"grep", `{"pattern": "KEY", "output_mode": "content", "paths": ` + paths + `}`}}}
	}
	o := w.agentSession(agentSession{Client: hook.Copilot, Model: "claude-sonnet-4.5", Turns: []turn{
		use("create", "path", w.path("b.txt"), "file_text", "one\n"),
		use("edit", "path", w.path("b.txt"), "old_str", "one", "new_str", "two"),
		use("edit", "path", w.path(".env"), "old_str", "KEY", "new_str", "x"),
		use("view", "path", w.path(".env")),
		search(`["src", ".env"]`), search(`".env"`), search(`["src"]`),
	}})
	w.has(o.Model, "would change, move or delete it", "would read it", "shown-value", "!hidden-value")
	equal(t, ".env", w.read(".env"), "KEY=hidden-value\n")
	equal(t, "what the check saw", w.read("../checked"), "one\ntwo\n")
}

func TestClientCopilotWaitsForASlowCheck(t *testing.T) {
	w := agentWorld(t, hook.Copilot)
	w.apply("[recipes.typecheck]\ncommand = 'sleep 31; echo a.txt: slow-finding; false'\n")
	w.has(w.runIn(hook.Copilot, addTurn("a.txt", "one")).Model, "slow-finding")
}

func TestClientCopilotRulesAfterCommands(t *testing.T) {
	w := agentWorld(t, hook.Copilot)
	w.apply("[rules.failed]\nevent = 'PostToolUseFailure'\nrun = 'echo status $EXIT_CODE | tee -a ../failures'\n")
	w.has(w.runIn(hook.Copilot, shellTurn("true"), shellTurn("exit 7")).Model, "status 7")
	equal(t, "failures", w.read("../failures"), "status 7\n")
}
