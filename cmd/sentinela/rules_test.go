package main

import (
	"strings"
	"testing"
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
		"allow = true":                                                   "allow everything",
		"commands = ['x']; deny = '" + strings.Repeat("a", 40_000) + "'": "limit",
	} {
		w.write(".claude/sentinela.toml", "[rules.r]\n"+strings.ReplaceAll(rule, "; ", "\n"))
		r := w.try("sentinela apply")
		w.has(r.err, reason)
		equal(t, "refused, with nothing written", r.code == 1 && !w.exists(".claude/settings.json"), true)
	}
}

func TestAllowNeedsEveryCommandToMatch(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.apply("[rules.r]\ncommands = ['npm test', 'git status']\nallow = true")
	w.verdicts("name=r", "allow", "npm test\nnpm test -- -u 2>&1 && git status")
	w.verdicts("name=r", "", `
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
	w.apply("[rules.r]\ncommands = ['npm i', 'npm install']\nrewrite = 'pnpm add'")
	for command, want := range map[string]string{
		"npm install x": "pnpm add x",
		`echo "npm i" && CI=1 sudo npm  i 'a b'; (npm i)`: `echo "npm i" && CI=1 sudo pnpm add 'a b'; (pnpm add)`,
		"npm init": "",
	} {
		got := w.call("name=r", w.payload("PreToolUse", bash(command)))
		equal(t, command, got.command, want)
		equal(t, "the permission prompt stays", got.decision, "")
	}
	w.has(w.call("name=r", w.payload("PreToolUse", bash(`sh -c "npm i"`))).reason, "use `pnpm add`")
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
	equal(t, "root and payload", w.call("reads", w.payload("PostToolUse", w.edit("sub/a.go"))).context, "project\nPostToolUse")
	equal(t, "another file", w.call("reads", w.payload("PostToolUse", w.edit("a.txt"))), answer{})
	w.has(w.call("slow", w.payload("PreToolUse", bash("ls"))).reason, "blocked", "timed out")
	for _, want := range []string{"block", "block", ""} {
		equal(t, "at Stop", w.call("gate", w.payload("Stop", noTool, "stop_hook_active", "true")).decision, want)
	}
}
