package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestClientRuleActions(t *testing.T) {
	w := clientWorld(t)
	w.apply(`
[rules.deny]
commands = ["npm install"]
deny = "This repository uses pnpm."
[rules.ask]
paths = ["migrations/"]
ask = "Migrations need a person."
[rules.rewrite]
commands = ["pip install"]
rewrite = "touch"
[rules.context]
event = "PostToolUse"
paths = ["*.sql"]
context = "SQL needs an index."
[rules.message]
prompt = "(?i)deploy"
message = "It is Friday."
[rules.secret]
prompt = "password"
deny = "No passwords here."
[rules.once-more]
event = "Stop"
context = "Check the changelog."
retries = 1
`)
	o := w.session(session{Prompts: []string{"Deploy it", "my password is swordfish"}, Turns: []turn{
		shellTurn("true && npm install"), w.writeTurn("migrations/1.txt", "x"), shellTurn("cd . && pip install rewritten"), w.writeTurn("a.sql", "x"),
	}})
	w.has(o.Model, "uses pnpm", "need a person", "needs an index", "Check the changelog", "!Friday", "!swordfish")
	w.has(o.User, "It is Friday", "No passwords")
	equal(t, "asked", w.exists("migrations"), false)
	equal(t, "rewritten", w.exists("rewritten"), true)
	equal(t, "requests", o.Requests, 6)
}

func TestClientAllowSkipsThePrompt(t *testing.T) {
	needs(t, "CLAUDE_CLI")
	for _, event := range []string{"PreToolUse", "PermissionRequest"} {
		t.Run(event, func(t *testing.T) {
			w := clientWorld(t)
			w.program("build", `touch "$1"`)
			w.program("other", "")
			w.apply("[rules.build]\ncommands = ['build']\nallow = true\nevent = '" + event + "'\n")
			w.session(session{Args: []string{"--permission-mode", "default"}, Turns: []turn{shellTurn("build alone"), shellTurn("other && build mixed")}})
			equal(t, "alone, and mixed", fmt.Sprint(w.exists("alone"), w.exists("mixed")), "true false")
		})
	}
}

func TestClientRunsTutorialScripts(t *testing.T) {
	w := clientWorld(t)
	w.write("scripts/check_protected.py", "import sys\nif 'locked' in sys.argv[1]:\n    print('That file is locked')\n    sys.exit(1)\n", "sub/x", "")
	w.apply(`
[rules.protect]
matcher = "Write|Edit"
run = 'python3 scripts/check_protected.py "$FILE_PATH"'
[rules.tests]
event = "PostToolUse"
matcher = "Write"
run = 'echo "2 tests broke in $(basename "$FILE_PATH") by $TOOL_NAME"'
[rules.status]
event = "PostToolUseFailure"
run = 'echo "status was $EXIT_CODE"'
`)
	o := w.run(shellTurn("cd sub"), w.writeTurn("locked.txt", "x"), w.writeTurn("$(touch injected).txt", "x"), shellTurn("exit 7"))
	w.has(o.Model, "That file is locked", "2 tests broke in $(touch injected).txt by Write", "status was 7")
	equal(t, "locked, or injected", w.exists("locked.txt") || w.exists("injected"), false)
}

func TestClientRulesBlockOtherEvents(t *testing.T) {
	w := clientWorld(t)
	var manifest strings.Builder
	for _, event := range []string{"PreCompact", "UserPromptExpansion", "PostToolBatch"} {
		fmt.Fprintf(&manifest, "[rules.%s]\nevent = %[1]q\ndeny = 'refused %[1]s'\n", event)
	}
	w.apply(manifest.String() + "[rules.bye]\nevent = 'SessionEnd'\nrun = 'touch ended'\n[rules.hi]\nevent = 'SessionStart'\nrun = 'echo hello model'\n")
	w.write(".claude/commands/greet.md", "---\ndescription: Greets\n---\nthe expanded command")
	o := w.session(session{Prompts: []string{"go", "/compact", "/greet"}, Turns: []turn{shellTurn("true"), shellTurn("touch second")}})
	w.has(o.Model, "hello model", "!the expanded command")
	w.has(o.User, "refused PreCompact")
	equal(t, "second batch, and end", fmt.Sprint(w.exists("second"), w.exists("ended")), "false true")
}

// TestClientAgreesOnLostFiles checks each verdict of doctor on a whole file: a variable that it sets reaches a command,
// or does not.
func TestClientAgreesOnLostFiles(t *testing.T) {
	needs(t, "CLAUDE_CLI")
	for name, c := range doctorCases {
		if !strings.HasPrefix(c.settings, "{") || c.codes == "" && !strings.HasPrefix(name, "loads") ||
			!slices.Contains([]string{"", "invalid-json", "flat-entry", "bad-shape", "unknown-event", "duplicate-key"}, c.codes) {
			continue
		}
		t.Run(name, func(t *testing.T) {
			w := clientWorld(t)
			w.write(settingsFile, `{"env": {"CANARY": "sings"}, `+c.settings[1:])
			lost := strings.Contains(w.try("sentinela doctor").out, "ignores the whole file")
			equal(t, "the client loses the file", !strings.Contains(w.run(shellTurn("echo $CANARY")).Model, "sings"), lost)
		})
	}
}

func TestClientRunsWhatDoctorFixed(t *testing.T) {
	w := clientWorld(t)
	w.write("deny.sh", "echo fixed guard >&2; exit 2", "sub/x", "",
		settingsFile, `{"hooks": {"PreToolUse": [{"matcher": "write", "command": "sh deny.sh"},]}}`)
	w.sh("sentinela doctor --fix")
	w.has(w.run(shellTurn("cd sub"), w.writeTurn("a.txt", "x")).Model, "fixed guard")
}
