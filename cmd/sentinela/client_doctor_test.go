package main

import (
	"fmt"
	"strings"
	"testing"
)

// deadHooks are hooks with one fault each, in a script that says NOTICED when it works.
// Replacing wrong with right, in the script and in the settings, takes the fault out.
var deadHooks = map[string]struct{ code, event, handler, script, wrong, right string }{
	"unknown key": {
		"reply-ignored", "PreToolUse", "", `echo '{"action": "block", "reason": "NOTICED"}'`, "action", "decision",
	},
	"unknown value": {
		"reply-ignored", "PreToolUse", "", `echo '{"decision": "deny", "reason": "NOTICED"}'`, "deny", "block",
	},
	"banner": {
		"reply-ignored", "PreToolUse", "", `echo Hello; echo '{"decision": "block", "reason": "NOTICED"}'`, "Hello", "",
	},
	"no event name": {
		"reply-ignored", "PostToolUse", "", `echo '{"hookSpecificOutput": {"event": "PostToolUse", "additionalContext": "NOTICED"}}'`,
		`"event"`, `"hookEventName"`,
	},
	"stderr": {"message-never-seen", "PreToolUse", "", `echo "Warning: NOTICED" >&2; exit 0`, "exit 0", "exit 2"},
	"stdout": {"message-never-seen", "PostToolUse", "", `echo "Remember NOTICED"`, "PostToolUse", "SessionStart"},
	"reason": {"message-never-seen", "PreToolUse", "", `echo NOTICED >&1; exit 2`, "&1", "&2"},

	"exit 1":    {"exit-1", "PreToolUse", "", `echo NOTICED >&2; exit 1`, "exit 1", "exit 2"},
	"Stop":      {"status-lost", "Stop", "", `grep -q 'active":true' || tsc >&2 || exit 1`, "exit 1", "exit 2"},
	"pipe":      {"status-lost", "PostToolUse", "", `tsc | head >&2 || exit 2`, "| head", ""},
	"swallowed": {"status-lost", "PreToolUse", "", `(echo NOTICED >&2; exit 2) || true`, "|| true", ""},

	"variable": {
		"unset-variable", "PreToolUse", "", `[ "$CLAUDE_TOOL_NAME" = Bash ] || exit 0; echo NOTICED >&2; exit 2`,
		"$CLAUDE_TOOL_NAME", "Bash",
	},
	"field": {
		"unknown-field", "PreToolUse", "",
		`python3 -c 'import json, sys; sys.exit(2 if json.load(sys.stdin).get("tool") else 0)' || { echo NOTICED >&2; exit 2; }`,
		`"tool"`, `"tool_name"`,
	},
	"twice": {
		"input-read-twice", "PreToolUse", "", `a=$(cat); [ -n "$(cat)" ] || exit 0; echo NOTICED >&2; exit 2`, "a=$(cat);", "",
	},
	"path":    {"machine-path", "SessionStart", "", `sh C:/Users/ana/app/notice.sh`, "C:/Users/ana/app", `"$CLAUDE_PROJECT_DIR"`},
	"idle":    {"never-called", "SessionStart", "", `python3 "$CLAUDE_PROJECT_DIR"/idle.py`, "idle", "busy"},
	"if":      {"dead-matcher", "PreToolUse", `, "if": "Bash(ls *)|Bash(touch *)"`, `echo NOTICED >&2; exit 2`, "Bash(ls *)|", ""},
	"matcher": {"dead-matcher", "PreToolUse Shell", "", `echo NOTICED >&2; exit 2`, "Shell", "Bash"},
}

// TestClientAgreesOnDeadHooks shows that what doctor reports has no effect, and that what it then passes has.
func TestClientAgreesOnDeadHooks(t *testing.T) {
	needs(t, "CLAUDE_CLI")
	for name, c := range deadHooks {
		t.Run(name, func(t *testing.T) {
			w := clientWorld(t)
			w.program("tsc", "echo NOTICED; exit 1")
			const main = "def main():\n    print('NOTICED')\n"
			w.write("notice.sh", "echo NOTICED", "idle.py", main, "busy.py", main+"main()\n")

			event, matcher, _ := strings.Cut(c.event, " ")
			settings := onEvent(event, fmt.Sprintf(`{"matcher": %q, "hooks": [{"type": "command", "command": %s%s}]}`,
				matcher, quote(`sh "$CLAUDE_PROJECT_DIR"/hook.sh`), c.handler))

			w.write(settingsFile, settings, "hook.sh", c.script)
			w.has(w.try("sentinela doctor").out, " "+c.code+": ")
			w.has(w.run(shellTurn("touch a")).Model, "!NOTICED")

			fix := strings.NewReplacer(c.wrong, c.right).Replace
			w.write(settingsFile, fix(settings), "hook.sh", fix(c.script))
			equal(t, "findings after the fix", w.sh("sentinela doctor"), "")
			w.has(w.run(shellTurn("touch a")).Model, "NOTICED")
		})
	}
}

func TestClientAgreesOnGuardsThatStopNothing(t *testing.T) {
	w := clientWorld(t)
	w.write(settingsFile, withHandler(`"type": "command", "command": "exit 2", "async": true`))
	w.has(w.try("sentinela doctor").out, "does not wait")
	w.run(shellTurn("touch ran"))
	equal(t, "the tool ran", w.exists("ran"), true)

	w.write(settingsFile, onEvent("PermissionRequest", `{"hooks": [{"type": "command", "command": "echo NOTICED >&2; exit 2"}]}`))
	w.has(w.try("sentinela doctor").out, "ignores exit status 2")
	asked := session{Args: []string{"--permission-mode", "default"}, Turns: []turn{shellTurn("touch asked")}}
	w.has(w.session(asked).Model, "!NOTICED")
}

func TestClientAgreesOnLostExports(t *testing.T) {
	w := clientWorld(t)
	w.write(settingsFile, onEvent("SessionStart", `{"hooks": [{"type": "command", "command": "export A=NOTICED"}]}`))
	w.has(w.try("sentinela doctor").out, " export-lost: ")
	w.has(w.run(shellTurn("printenv A")).Model, "!NOTICED")

	fixed := quote(`echo "export A=NOTICED" >> "$CLAUDE_ENV_FILE"`)
	w.write(settingsFile, onEvent("SessionStart", `{"hooks": [{"type": "command", "command": `+fixed+`}]}`))
	equal(t, "findings after the fix", w.sh("sentinela doctor"), "")
	w.has(w.run(shellTurn("printenv A")).Model, "NOTICED")
}

func TestClientAgreesOnUnloadedSettings(t *testing.T) {
	w := clientWorld(t)
	hooks := onEvent("SessionStart", `{"hooks": [{"type": "command", "command": "echo NOTICED"}]}`)

	w.write(".claude/hooks.json", hooks, ".claude/hooks/hooks.json", hooks, "web/x", "")
	equal(t, "files reported", strings.Count(w.try("sentinela doctor").out, "settings-not-loaded"), 2)
	w.has(w.run().Model, "!NOTICED")

	w.write(settingsFile, hooks)
	w.has(w.sh("cd web; sentinela doctor"), "subfolder web")
	w.has(w.session(session{Dir: w.path("web")}).Model, "!NOTICED")

	equal(t, "findings at the root", w.sh("sentinela doctor"), "")
	w.has(w.run().Model, "NOTICED")
}

func TestClientRecordsFailuresForDoctor(t *testing.T) {
	w := clientWorld(t)
	w.program("flaky", `echo "no $1 today" >&2; exit 3`)
	w.write(settingsFile, onEvent("PreToolUse", `{"hooks": [
		{"type": "command", "command": "flaky disk"},
		{"type": "command", "command": "flaky", "args": ["network"]},
		{"type": "command", "command": "flaky luck", "statusMessage": "Checking"},
		{"type": "command", "command": "sleep 9", "timeout": 1},
		{"type": "command", "command": "true"}]}`))
	w.sh("git add -A; git commit -qm hooks; git worktree add -q ../linked")
	equal(t, "findings before any session", w.sh("sentinela doctor"), "")

	w.run(shellTurn("true"))
	w.session(session{Dir: w.path("../linked"), Turns: []turn{shellTurn("true")}})

	out := w.sh("sentinela doctor")
	equal(t, "hooks that failed twice", strings.Count(out, "hook failed 2 times"), 4)
	w.has(out, `status 3: "no disk today"`, "no network today", "no luck today", "timed out after 1 s")
}
