package main

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

const codexFile = ".codex/hooks.json"

// said runs commands that may fail, and returns both of their streams.
func (w *world) said(script string) string { return w.try("set +e; exec 2>&1; " + script).out }

func TestCodexFileGoesThroughThePlan(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.has(w.said("sentinela diff --agent codex --recipe push-guard"), codexFile, `+agents = ["claude", "codex"]`)
	equal(t, "a preview wrote", w.exists(".codex"), false)

	w.has(w.said("sentinela apply --agent Codex --recipe push-guard,pytest,snapshot"),
		"Wrote "+codexFile, "under /hooks", "workdir", "snapshot: it saves nothing", "lock, "+codexFile+" and")
	written := w.read(codexFile)
	equal(t, "events", gjson.Get(written, "hooks.@keys").Raw, `["SessionStart","UserPromptSubmit","PreToolUse","PostToolUse"]`)
	equal(t, "Codex's trust was written", w.exists("../home/.codex"), false)
	w.has(w.said("sentinela apply"), "Nothing to change", "!Codex")
	w.has(w.said("sentinela doctor"), "workdir", "!drift")

	w.sh("rm .claude/sentinela.toml; sentinela apply --recipe protect-files,briefing --set pytest.timeout=900")
	equal(t, "after a rebuilt manifest and more recipes", w.read(codexFile), written)

	w.write(codexFile, strings.Replace(written, `"onFailure"`, `"x"`, 1))
	equal(t, "the drift check", w.try("sentinela diff --exit-code").code, 1)
	w.has(w.said("sentinela doctor"), codexFile, "so Codex does not run what it lists")
	w.write(codexFile, written)

	w.sh("sentinela remove --agent codex")
	equal(t, ".codex is left", w.exists(".codex"), false)
	w.has(w.read(manifestFile), "!agents")
	w.sh("sentinela undo")
	equal(t, "after undo", w.read(codexFile), written)

	w.sh("sentinela remove --all")
	equal(t, "what is left", w.sh("ls -A"), ".git\n")
}

func TestCodexFileStaysTheUsers(t *testing.T) {
	t.Parallel()
	const own = `{"matcher": "Bash", "hooks": [{"type": "command", "command": "mine é"}]}`

	for _, original := range []string{
		"", "{}", `{"hooks": {}}`, "{\n  \"description\": \"x\"\n}\n",
		"{\r\n\t\"hooks\": {\r\n\t\t\"PreToolUse\": [\r\n\t\t\t" + own + "\r\n\t\t]\r\n\t}\r\n}",
	} {
		w := newWorld(t)
		w.write(codexFile, original)
		w.has(w.said("sentinela apply --agent codex --recipe push-guard"), "Wrote "+codexFile, "!your own")
		last := gjson.Get(w.read(codexFile), "hooks.PreToolUse.@reverse.0.hooks.0.command").Str
		w.has(last, ".sentinela/bin/hook")

		w.sh("sentinela remove --all")
		equal(t, "after removal", w.read(codexFile), original)
	}

	w := newWorld(t)
	w.sh("sentinela apply --agent codex --recipe push-guard")
	withOwn, _ := sjson.SetRaw(w.read(codexFile), "hooks.PreToolUse.-1", own)
	w.write(codexFile, withOwn)
	w.has(w.said("sentinela apply --recipe data-guard"), "!"+codexFile+" change", "!skips a new")
	w.has(w.said("sentinela remove --agent codex"), "your own hooks for PreToolUse in "+codexFile+" change place")
}

func TestCodexFileThatCannotWork(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh("sentinela apply --recipe push-guard")

	for text, reason := range map[string]string{
		`{"$schema": "x"}`:              `because of the key "$schema"`,
		"\uFEFF{}":                      "byte-order mark",
		utf16("{}"):                     "plain UTF-8",
		`{"hooks": {},}`:                "comma",
		`[]`:                            "object",
		`{"hooks": []}`:                 "must be an object",
		`{"hooks": {"PreToolUse": {}}}`: "must be a list",
	} {
		w.write(codexFile, text)
		w.sh("sentinela diff --exit-code") // it is no concern of ours until Codex is asked for
		w.has(w.said("sentinela apply --agent codex"), codexFile+":1:", reason, "Nothing was written")
		equal(t, "the file", w.read(codexFile), text)
	}
}

func TestAgentsThatAreRefused(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.has(w.said("sentinela apply --agent codx"), `"codx"`, "codex")
	w.has(w.said("sentinela apply --agent codex --scope local"), "no local hooks file")
	w.has(w.said("sentinela remove --agent claude"), "remove --all")

	for manifest, reason := range map[string]string{
		"version = 2\nagents = ['cursor']": `sentinela.toml:2:11: unknown agent "cursor"`,
		"version = 2\nagents = []":         "must be a list of names",
	} {
		w.write(manifestFile, manifest)
		w.has(w.said("sentinela apply"), reason)
	}
}

func TestLimitsAreToldOnlyOfClientsInUse(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write(manifestFile, "[recipes.snapshot]\n[recipes.pytest]\n[recipes.stop-gate]\ncommands = ['true']\n")
	w.has(w.said("sentinela diff; sentinela doctor"), "!Copilot", "!Codex")

	w.write(".github/copilot-instructions.md", "")
	w.has(w.said("sentinela apply"), "in Copilot CLI, snapshot: it saves nothing", "!pytest:", "!stop-gate:")

	w.has(w.said("sentinela apply --agent codex --set settings.model=opus --set rules.a.event=PreCompact --set rules.a.run=true"),
		"in Codex CLI, [settings] does not apply", "in Copilot CLI, [settings]", "rules.a: it does not run")
	w.has(w.said("sentinela apply --scope user --agent copilot --recipe todo"), "nothing of the user scope applies")
}
