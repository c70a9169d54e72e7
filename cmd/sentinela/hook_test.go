package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"sentinela/recipes"
)

func everyRecipe() (manifest string) {
	for _, recipe := range recipes.All() {
		manifest += "[recipes." + recipe.Name + "]\n"
	}
	return manifest
}

func TestEveryRecipeSurvivesEveryInput(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.apply(everyRecipe() + "[rules.no]\ncommands = ['npm i']\ndeny = 'no'\n[rules.say]\nevent = 'PostToolUse'\npaths = ['*.go']\ncontext = 'hi'\n")
	unreadable := []string{"", "{", `{"hook_event_name": "PreTool`, "null", "[]", "7", "{}", "\x00\xff", strings.Repeat("[", 100_000),
		`{"hook_event_name": 5}`, `{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": ["git", "push"]}}`,
		`{"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": "x"}`, `{"hook_event_name": "PreToolUse", "cwd": {}, "tool_name": "Read"}`}
	inputs := append([]string{}, unreadable...)
	captured, _ := filepath.Glob("testdata/payloads/*.json")
	equal(t, "captured payloads", len(captured), 65)
	for _, path := range captured {
		data, err := os.ReadFile(path)
		w.check(err)
		inputs = append(inputs, string(data)) // whose cwd does not exist here
	}
	for _, field := range []string{"prompt", "tool_calls", "transcript_path", "stop_hook_active", "source", "tool_response"} {
		for _, event := range []string{"UserPromptSubmit", "PostToolBatch", "PreCompact", "Stop", "SessionStart"} {
			input, _ := sjson.SetRaw(w.payload(event, noTool), field, `[1, {"a": null}]`)
			inputs = append(inputs, input)
		}
	}
	for event, entries := range gjson.Get(w.read(settingsFile), "hooks").Map() {
		line := strings.Replace(entries.Get("0.hooks.0.command").Str, " || true", "", 1) // which would hide a crash
		for i, input := range inputs {
			if i >= len(unreadable) && gjson.Get(input, "hook_event_name").Str != event {
				continue
			}

			r := w.start(line, input)
			if r.code != 0 || r.err != "" || r.out != "" && !json.Valid([]byte(r.out)) || strings.Contains(r.out, "internal error") {
				t.Errorf("%s, given %.200q, answered %+v", event, input, r)
			}
			got := parseAnswer(r.out)
			if event == "PreToolUse" && i < len(unreadable) {
				w.has(got.decision+" "+got.reason, "deny ", "could not check this call", "the hook's input")
			} else {
				equal(t, event+" on "+input, got.decision, "")
			}
		}
	}
}

func TestHookStartedInADeletedFolder(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.apply(everyRecipe())
	payload := `{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "git push origin main"}}`
	r := w.start("mkdir gone; cd gone; rmdir ../gone; unset CLAUDE_PROJECT_DIR PWD; exec ~/.sentinela/bin/hook project,push-guard", payload)
	equal(t, "decision", parseAnswer(r.out).decision, "deny")
}

func TestGuardGivesUpOnInputThatNeverEnds(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.apply("[recipes.push-guard]")
	cmd := w.command(filepath.Join(w.home, ".sentinela/bin/hook"), "project,push-guard")
	_, err := cmd.StdinPipe()
	w.check(err)
	out, err := cmd.Output()
	w.check(err)
	w.has(string(out), `"deny"`, "no answer after")
}

func TestSkip(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.apply(`
			[recipes.push-guard]
			[rules.no-git]
			commands = ["git"]
			deny = "No git."
			[rules.push-guard]
			commands = ["git push"]
			deny = "No pushes."`)
	push := w.payload("PreToolUse", bash("git push origin main"))

	for skip, want := range map[string][]string{
		"notify, no-git":          {"protected branch", "!No git", "No pushes"},
		"push-guard,rules.no-git": {"!protected branch", "!No git", "No pushes"},
		"rules.push-guard":        {"protected branch", "No git", "!No pushes"},
	} {
		w.setenv("SENTINELA_SKIP=" + skip)
		var replies []string
		for _, command := range gjson.Get(w.read(settingsFile), "hooks.PreToolUse.#.hooks.0.command").Array() {
			replies = append(replies, w.start(command.Str, push).out)
		}
		w.has(strings.Join(replies, "\n"), want...)
		w.has(w.try("sentinela doctor").out, "!unknown-skip")
	}

	w.setenv("SENTINELA_SKIP=no-gti")
	w.has(w.try("sentinela doctor").out, `warning unknown-skip: SENTINELA_SKIP names "no-gti"`, `write "no-git"`)
}

func TestAbsentGuardsAskOnlyAboutWhatTheyGuard(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.apply(everyRecipe() + "[rules.pnpm]\ncommands = ['npm i']\ndeny = 'no'\n[rules.script]\nrun = 'false'\n")
	w.sh("rm -r ~/.sentinela")
	for _, c := range []struct {
		guard, payload string
		asks           bool
	}{
		{"push-guard", w.payload("PreToolUse", bash(`echo "a"; git push`)), true},
		{"push-guard", w.payload("PreToolUse", bash("pushd x"), "transcript_path", `"/push/x"`), false},
		{"push-guard", w.payload("PreToolUse", bash(`git -C "a b" push`)), true},
		{"push-guard", w.payload("PreToolUse", bash(`grep "items.push(" a.js`)), false},
		{"protect-files", w.payload("PreToolUse", w.edit(".env")), true},
		{"protect-files", w.payload("PreToolUse", bash("rm\t.env")), true},
		{"protect-files", w.payload("PreToolUse", bash("grep process.env a.js")), false},
		{"protect-files", w.payload("PreToolUse", w.edit("a.js"), "tool_input.content", `"process.env"`), false},
		{"config-guard", w.payload("PreToolUse", w.edit(settingsFile)), true},
		{"config-guard", w.payload("PreToolUse", bash("go install ./cmd/sentinela && sentinela apply")), false},
		{"rules", w.payload("PreToolUse", bash("cd x\nnpm i y")), true},
		{"rules", w.payload("PreToolUse", bash("pnpm i && npm run build")), false},
		{"rules", w.payload("PreToolUse", bash("ls")), false},
	} {
		equal(t, c.guard+" on "+c.payload, w.call(c.guard, c.payload).decision == "ask", c.asks)
	}
}

func TestUsersTextStaysText(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const text = "-it's \"$(touch ran)\" `touch ran`; \\n {{flags}}\n\x1b[2J\a é || true"
	w.setenv("TEXT=" + text)
	w.sh(`sentinela apply --set "valeu-sandeco.message=$TEXT" --set "notify.message=$TEXT" --set "rules.r.deny=$TEXT" --set rules.r.commands=ls`)
	w.sh("sentinela diff --exit-code && sentinela doctor && rm .claude/sentinela.toml && sentinela apply && sentinela diff --exit-code")
	equal(t, "message", w.call("valeu", w.payload("UserPromptSubmit", noTool)).message, text)
	w.has(w.call("rules", w.payload("PreToolUse", bash("ls"))).reason, text)
	sequence := w.call("notify", w.payload("Stop", noTool)).terminal
	equal(t, "escapes, bells and fields", [3]int{strings.Count(sequence, "\x1b"), strings.Count(sequence, "\a"), strings.Count(sequence, ";")}, [3]int{1, 2, 3})
	w.has(w.sh("sentinela log; sentinela try --prompt x"), "!\x1b", "!\a", `\x1b[2J`)
	equal(t, "the text ran", w.exists("ran"), false)
}
