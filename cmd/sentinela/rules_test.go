package main

import (
	"strings"
	"testing"

	"sentinela/recipes/hook"
)

func TestRulesThatCannotWorkAreRefused(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for rule, reason := range map[string]string{
		"commands = ['x']":                                               "needs an action",
		"commands = ['x']; deny = 'a'; ask = 'b'":                        "one action",
		"commands = ['x']; denny = 'a'":                                  `did you mean "deny"`,
		"commands = ['x | y']; deny = 'a'":                               "plain words",
		"commands = ['x']; matcher = 'Write'; deny = 'a'":                "leaves out",
		"event = 'pretooluse'; deny = 'a'":                               `did you mean "PreToolUse"`,
		"event = 'SessionStart'; deny = 'a'":                             "cannot block",
		"event = 'PostToolUse'; paths = ['x']; ask = 'a'":                "before a tool runs",
		"event = 'SessionEnd'; context = 'a'":                            "never sees",
		"event = 'ConfigChange'; message = 'a'":                          "shows no message",
		"event = 'WorktreeCreate'; run = 'true'":                         "--worktree",
		"event = 'Stop'; deny = 'a'":                                     "no bound",
		"event = 'Stop'; context = 'a'":                                  "no bound",
		"event = 'Stop'; commands = ['x']; run = 'true'":                 "no command to match",
		"event = 'FileChanged'; run = 'true'":                            "watches only",
		"event = 'PreToolUse'; prompt = 'x'; deny = 'a'":                 "no prompt",
		"prompt = '('; deny = 'a'":                                       "missing closing )",
		"matcher = 'bash'; deny = 'a'":                                   "case-sensitive",
		"paths = ['x']; rewrite = 'y'":                                   "needs commands",
		"commands = ['npm *']; deny = 'a'":                               "not globs",
		"paths = ['x']; matcher = 'WebFetch'; deny = 'a'":                "leaves out",
		"commands\u00a0= ['x']":                                          "U+00A0",
		"allow = true":                                                   "allow everything",
		"commands = ['x']; deny = '" + strings.Repeat("a", 40_000) + "'": "limit",
	} {
		w.write(manifestFile, "[rules.r]\n"+strings.ReplaceAll(rule, "; ", "\n"))
		r := w.try("sentinela apply")
		w.has(r.err, reason)
		equal(t, "refused, with nothing written", r.code == 1 && !w.exists(settingsFile), true)
	}
}

func TestAllowNeedsEveryCommandToMatch(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.apply("[rules.r]\ncommands = ['npm test', 'git\u00a0status']\nallow = true")
	w.verdicts("rules", "allow", "npm test\nnpm test -- -u 2>&1 && git status")
	w.verdicts("rules", "", `
		npm test; rm x
		npm test $(rm x)
		npm test > x
		NODE_OPTIONS=x npm test
		./npm test
		sudo npm test
		npm testing
		# npm test`)
}

func TestRewriteReplacesOnlyThePrefix(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for _, c := range [][4]string{
		{"npm i", "pnpm add", `echo "npm i" && CI=1 sudo npm  i 'a b'; (npm i)`, `echo "npm i" && CI=1 sudo pnpm add 'a b'; (pnpm add)`},
		{"npm i", "pnpm add", "npm init", ""},
		{"git commit -n", "git commit", "git commit -n -m x", "git commit -m x"},
		{"ls", "ls -l", "ls -l x; ls -la", "ls -l x; ls -l -la"},
		{"pytest", "uv run pytest", "uv run pytest -q; pytest", "uv run pytest -q; uv run pytest"},
		{"python", "python3", ".venv/bin/python a.py", ""},
	} {
		w.apply("[rules.r]\ncommands = " + quote(c[0]) + "\nrewrite = " + quote(c[1]))
		got := w.call("rules", w.payload("PreToolUse", bash(c[2])))
		equal(t, c[2], got.command, c[3])
		equal(t, "the permission prompt stays", got.decision, "")
	}
	w.has(w.call("rules", w.payload("PreToolUse", bash(`sh -c "python x"`))).reason, "use `python3`")
	equal(t, "PowerShell", w.call("rules", w.payload("PreToolUse", hook.ToolCall{Name: "PowerShell", Command: "cd x; python a"})).command, "cd x; python3 a")
}

func TestRunRuleReadsAScriptsJSON(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.apply("[rules.r]\nrun = 'echo noise >&2; cat reply'")
	for reply, want := range map[string]answer{
		`{"decision": "block", "reason": "no"}`:                          {decision: "deny", reason: "Rule r: no\nNo part of the command ran."},
		`{"terminalSequence": "\u0007"}`:                                 {terminal: "\a"},
		`{"hookSpecificOutput": {"permissionDecision": "ask"}}`:          {decision: "ask"},
		`{"permissionDecision": "allow", "systemMessage": "checked"}`:    {message: "checked"},
		`{"reason": "3 failed"}`:                                         {context: "{\"reason\": \"3 failed\"}\nnoise"},
		`{"hookSpecificOutput": {"updatedInput": {"command": "ls -l"}}}`: {command: "ls -l"},
		`{"coverage": 80}`:                                               {context: "{\"coverage\": 80}\nnoise"},
	} {
		w.write("reply", reply)
		equal(t, reply, w.call("rules", w.payload("PreToolUse", bash("ls"))), want)
	}
	w.apply(`rules.r = { event = "Stop", run = """echo '{"continue": false, "stopReason": "enough"}'""" }`)
	halt := w.start(w.commandLine("Stop", "rules"), w.payload("Stop", noTool)).out
	equal(t, "a halt at Stop", halt, `{"continue":false,"stopReason":"enough"}`+"\n")
}

func TestRunRule(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.apply(`
[rules.reads]
event = "PostToolUse"
paths = ["*.go"]
run = 'basename "$PWD"; grep -o PostToolUse'
[rules.slow]
run = "sleep 600"
timeout = 1
[rules.gate]
event = "Stop"
run = "echo not yet; false"
retries = 2
`)
	equal(t, "root and payload", w.call("rules", w.payload("PostToolUse", w.edit("sub/a.go"))).context, "project\nPostToolUse")
	equal(t, "another file", w.call("rules", w.payload("PostToolUse", w.edit("a.txt"))), answer{})
	w.has(w.call("rules", w.payload("PreToolUse", bash("ls"))).reason, "blocked", "timed out")
	for _, want := range []string{"block", "block", ""} {
		equal(t, "at Stop", w.call("rules", w.payload("Stop", noTool, "stop_hook_active", "true")).decision, want)
	}
}
