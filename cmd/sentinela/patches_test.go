package main

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"sentinela/internal/client/hook"
)

// patchPayloads returns a patch as Copilot sends it, as Codex does, and in a shell line that starts in a subfolder.
func (w *world) patchPayloads(body string) (copilot, codex, shell string) {
	const event = "PreToolUse"
	patch := patchTurn(body).Tools[0].Input
	return w.payload(event, hook.ToolCall{Name: "Edit"}, "timestamp", `""`, "tool_input", quote(patch)),
		w.payload(event, hook.ToolCall{Name: hook.PatchTool, Command: patch}, "turn_id", `"1"`),
		w.payload(event, bash("cd .. && apply_patch <<'EOF'\n"+patch+"EOF"), "cwd", quote(w.path("src")))
}

func TestEveryFileOfAPatchIsJudged(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write(".env", "KEY=1\n", "src/saved.go", "x\n")
	w.apply(`[recipes.protect-files]
[recipes.config-guard]
[recipes.work-guard]
[rules.generated]
paths = ["*.pb.go"]
deny = "Edit the .proto."
[rules.script]
paths = ["*.sql"]
run = '! grep -q "content.*DROP"'
`)
	w.sh("git add src && git commit -qm saved && echo mine > notes.txt")

	const harmless = "*** Add File: README.md\n+Put keys in .env\n"
	for body, reason := range map[string]string{
		"*** Update File: src/saved.go\n@@\n-x\n+y":              "",
		"*** Add File: .env.example\n+KEY=":                      "",
		"*** Delete File: src/saved.go":                          "",
		"*** Update File: notes.txt\n*** Move to: moved.txt":     "",
		"*** Add File: .github/hooks/check.sh\n+true":            "",
		"*** Add File: a.sql\n+SELECT 1\n*** Add File: b\n+DROP": "",

		"*** Update File: .env\n@@\n-KEY=1\n+KEY=2":           ".env is protected",
		"*** Delete File: src/../.env":                        ".env is protected",
		"*** Update File: .env\n*** Move to: leaked":          ".env is protected",
		"*** Update File: src/saved.go\n*** Move to: .env.ci": ".env.ci is protected",
		"*** Delete File: notes.txt":                          "notes.txt (untracked)",
		"*** Add File: api.pb.go\n+x":                         "Edit the .proto.",
		"*** Add File: a.sql\n+DROP":                          "Rule script",
		"*** Add File: .codex/hooks.json\n+{}":                "changes .codex/hooks.json",
		"*** Add File: .github/copilot/settings.json\n+{}":    "changes .github/copilot/settings.json",
		"*** Add File: .github/hooks/a.json\n+{}":             "changes .github/hooks/a.json",
		"*** Add File: " + w.home + "/.codex/config.toml\n+":  ".codex/config.toml",
		"*** Add File: " + w.home + "/.copilot/hooks/a\n+":    ".copilot/hooks/a",
	} {
		copilot, codex, shell := w.patchPayloads(harmless + body)
		for _, payload := range []string{copilot, codex, shell} {
			got := w.call("protect-files", payload)
			if !strings.Contains(got.reason, reason) || (got.decision == "") != (reason == "") {
				t.Errorf("want %q, got %+v, for %s", reason, got, payload)
			}
		}
	}
	w.has(w.read("../home/.sentinela/logs/decisions.jsonl"), `api.pb.go"`, `!README.md"`)
}

func TestAPatchMayDeleteWhatTheAgentAdded(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write("notes.txt", "mine\n")
	w.apply("[recipes.work-guard]\n")
	decide := func(body string) string {
		copilot, _, _ := w.patchPayloads(body)
		return w.call("work-guard", copilot).decision
	}

	decide("*** Add File: scratch.py\n+x\n*** Update File: notes.txt\n*** Move to: renamed.txt")
	w.sh("echo x > scratch.py && mv notes.txt renamed.txt && sleep 0.02")
	w.call("work-guard", w.payload("PostToolUse", bash("true")))
	equal(t, "its own file", decide("*** Delete File: scratch.py"), "")
	equal(t, "the user's, renamed", decide("*** Delete File: renamed.txt"), "ask")
}

func TestARuleAllowsAPatchOnlyIfItAllowsEachFile(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.apply("[rules.docs]\npaths = ['docs/']\nallow = true\n")

	for second, want := range map[string]string{"docs/b.md": "allow", "main.go": ""} {
		copilot, _, _ := w.patchPayloads("*** Add File: docs/a.md\n+x\n*** Add File: " + second + "\n+x")
		equal(t, second, w.call("rules", copilot).decision, want)
	}
}

func TestAScriptCannotRewriteAPatch(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write("reply.json", `{"hookSpecificOutput": {"updatedInput": {"file_path": "b", "content": "y"}}}`)
	w.apply("[rules.move]\nmatcher = 'Write'\nrun = 'cat reply.json'\n")

	_, codex, _ := w.patchPayloads("*** Add File: a\n+x")
	w.has(w.call("rules", codex).reason, "Rule move would rewrite this call", `"file_path": "b"`)
}

func TestEntriesNameCopilotsToolsOnlyWhereNeeded(t *testing.T) {
	t.Parallel()
	for manifest, want := range map[string]string{
		"[recipes.action-log]":                                   `["Bash"]`,
		"[recipes.typecheck]":                                    `["Bash|PowerShell|apply_patch|create|edit"]`,
		"[recipes.typecheck]\n[recipes.prettier]":                `["Bash|Edit|PowerShell|Write"]`,
		"[rules.a]\nevent = 'PostToolUseFailure'\ncontext = 'x'": `["bash"]`,
	} {
		w := newWorld(t)
		w.apply(manifest)
		equal(t, manifest, gjson.Get(w.read(settingsFile), "hooks.PostToolUse.#.matcher").Raw, want)
		w.has(w.try("sentinela doctor").out, "!matcher", "!drift")
	}
}

func TestWithoutSentinelaOnlyAPatchsHeadersCount(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.apply("[recipes.protect-files]\n[recipes.push-guard]\n")
	w.sh("rm -r ~/.sentinela")
	decision := func(payload string) string {
		return parseAnswer(w.start(w.commandLine("PreToolUse", "push-guard"), payload).out).decision
	}

	for body, want := range map[string]string{
		"*** Add File: README.md\n+Fill in .env, then git push origin main": "",
		"*** Add File: notes\n+*** Add File: .env":                          "",
		"*** Add File: a\n+x\n*** Update File: sub/.env\n@@\n+x":            "ask",
		"*** Update File: a\n*** Move to: .env":                             "ask",
	} {
		copilot, codex, _ := w.patchPayloads(body)
		equal(t, "Copilot: "+body, decision(copilot), want)
		equal(t, "Codex: "+body, decision(codex), want)
	}
	equal(t, "Copilot's own edit", decision(`{"tool_name": "Edit", "tool_input": {"path": "/p/.env"}}`), "ask")
}
