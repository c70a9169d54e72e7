package doctor

import (
	"strings"
	"testing"
)

const (
	pre  = "PreToolUse Bash"
	post = "PostToolUse Write|Edit"
	deny = `{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny"}}`
)

func echo(text string) string { return "echo '" + text + "'" }

func TestInlineCommands(t *testing.T) {
	s := newScratch(t)
	s.write("ok.sh", "#!/bin/sh\ntouch ran\n", "my-tools/x", "", "venv/bin/activate", "",
		"guard.sh", "#!/bin/sh\ngrep -q rm || exit 0\nexit 2\n", "old.sh", "#!/bin/sh\ngrep -q rm && exit 1\n")

	for _, c := range []struct{ on, command, codes, says string }{
		{pre, echo(`{"action": "block"}`), "reply-ignored", `error: Claude Code does not read "action"`},
		{pre, echo(`{"allow": false}`), "reply-ignored", "permissionDecision"},
		{pre, echo(`{"decision": "deny"}`), "reply-ignored", `cannot be "deny"`},
		{pre, echo(`{"decision": "allow"}`), "reply-ignored", "warning"},
		{pre, echo(`{"permissionDecision": "deny"}`), "reply-ignored", "at the top"},
		{pre, echo(`{"hookSpecificOutput": {"permissionDecision": "deny"}}`), "reply-ignored", `no "hookEventName"`},
		{pre, echo(strings.Replace(deny, "deny", "block", 1)), "reply-ignored", `cannot be "block"`},
		{post, echo(deny), "reply-ignored", `names the event "PreToolUse"`},
		{post, echo(strings.Replace(deny, "Pre", "Post", 1)), "reply-ignored", `ignores "permissionDecision"`},
		{post, echo(`{"continue": true, "feedback": "Add a test"}`), "reply-ignored", "additionalContext"},
		{"Stop", echo(`{"hookSpecificOutput": {"hookEventName": "Stop", "decision": "block"}}`), "reply-ignored", "inside"},
		{"PermissionRequest", echo(`{"decision": "approve"}`), "reply-ignored", "behavior"},
		{pre, `echo "{"decision": "block"}"`, "reply-ignored", "not valid JSON"},
		{pre, echo(deny) + " >&2", "reply-ignored", "standard error"},
		{pre, "echo Checking; grep -q rm && " + echo(deny), "reply-ignored", `"Checking" is printed before`},
		{pre, echo(deny) + "; echo done", "reply-ignored", "printed after"},
		{"SessionStart", echo(`{"async": 1}`) + ";" + echo(`{"systemMessage": "x"}`), "reply-ignored", "before"},
		{pre, `jq -n --arg r x '{decision: "deny", reason: $r}'`, "reply-ignored", ""},
		{pre, "echo Checking >&2; echo; " + echo(deny), "", ""},
		{pre, "if grep -q rm; then " + echo(deny) + "; else echo fine; fi", "", ""},
		{pre, echo(`{"action": "allow", "message": "fine"}`), "", ""},
		{pre, echo(`{"action": "block"}`) + " >> log", "", ""},
		{pre, `r=$(jq .cwd); echo "{\"decision\": \"block\", \"reason\": $r}"`, "", ""},
		{pre, `echo '{'; echo '"decision": "block"'; echo '}'`, "", ""},
		{pre, `printf '{"decision": "%s"}\n' "$(cat)"`, "", ""},

		{pre, `grep -q rm && echo "Warning: risky" >&2; exit 0`, "message-never-seen", "systemMessage"},
		{post, `echo "Run the tests now"`, "message-never-seen", "additionalContext"},
		{pre, `grep -q rm && { echo "Not here"; exit 2; }`, "message-never-seen", "no reason is given"},
		{"Stop", `if ! npm test; then echo "The tests failed"; fi`, "message-never-seen", ""},
		{"Notification", `printf '\a' > /dev/tty`, "message-never-seen", "terminalSequence"},
		{"SessionStart", `echo "Run the tests now"`, "", ""},
		{pre, `grep -q rm && echo "Warning: risky" >&2 && exit 2`, "", ""},
		{post, `echo "Remember this edit" >> log`, "", ""},
		{post, `echo "Remember this edit" | tee -a log`, "", ""},
		{post, `echo "Formatting the file"; npx prettier --write .`, "", ""},
		{pre, `command -v jq >/dev/null || { echo "Warning: you must install jq" >&2; exit 0; }`, "", ""},

		{post, `npx tsc --noEmit 2>&1 | head -20`, "status-lost", "tsc is lost in the pipe to head"},
		{post, `npx tsc --noEmit | tail >&2 || exit 2`, "status-lost", "pipe to tail"},
		{"Stop", `npm test || exit 1`, "status-lost", "only exit 2"},
		{"Stop", `npm test`, "status-lost", "npm test >&2 || exit 2"},
		{post, `npx tsc --noEmit || true`, "status-lost", ""},
		{pre, `"$CLAUDE_PROJECT_DIR"/guard.sh || true`, "status-lost@3", "guard.sh:3:1"},
		{pre, `cat | while read l; do exit 2; done; exit 0`, "status-lost", "subshell"},
		{"PermissionRequest", `grep -q rm && exit 2`, "status-lost", "ignores exit status 2"},
		{"Stop", `npm test >&2 || exit 2`, "", ""},
		{"Stop", `make test >&2`, "", ""},
		{"Stop", `npm test > log`, "", ""},
		{"Stop", `npm test || git tag broken`, "", ""},
		{post, `npx eslint --fix . || true`, "", ""},
		{post, `bash -c 'set -o pipefail; npx tsc --noEmit | head >&2 || exit 2'`, "", ""},
		{post, `out=$(npx tsc) || { echo "$out" | head >&2; exit 2; }`, "", ""},
		{"SessionStart", `npx tsc --noEmit | head`, "", ""},
		{pre, `"$CLAUDE_PROJECT_DIR"/old.sh || exit 2`, "", ""},

		{pre, `jq -r .command | grep -q rm && exit 2`, "unknown-field", `read "tool_input.command"`},
		{post, `jq -r .tool_input.path >> log`, "unknown-field", "tool_input.file_path"},
		{pre, `jq .tool_response >> log`, "unknown-field", "PostToolUse"},
		{"PostToolUse Bash", `jq .tool_response.exit_code >> log`, "unknown-field", "PostToolUseFailure"},
		{"Stop", `jq .tool_input.file_path >> log`, "unknown-field", ""},
		{"UserPromptSubmit", `jq .user_prompt >> log`, "unknown-field", `read "prompt"`},
		{pre, `a=$(jq .tool_name); b=$(jq .cwd)`, "input-read-twice", "input=$(cat)"},
		{pre, `jq '.tool_input.command // .command, .added_next_year' >> log`, "", ""},
		{pre, `jq '.tool_input | .command' >> log; jq .command package.json; git log | jq .tool`, "", ""},
		{"PostToolUse mcp__db__get", `jq .tool_input.path >> log`, "", ""},
		{"FileChanged", `jq .event >> log`, "", ""},

		{post, `npx prettier --write "{{file_path}}"`, "unset-variable", "gets the text {{file_path}}"},
		{pre, `npx log {{ tool_input.command }}`, "unset-variable", "jq -r .tool_input.command"},
		{post, `grep 'a={{file}}' a > b; git log --format '{{.Id}}' >> log`, "", ""},
		{post, `jq -r .tool_input.file_path | xargs -I {{file}} wc {{file}} >> log`, "", ""},

		{"SessionStart", `export NODE_ENV=test`, "export-lost", "CLAUDE_ENV_FILE"},
		{"SessionStart", `. "$CLAUDE_PROJECT_DIR"/venv/bin/activate`, "export-lost", ""},
		{"SessionStart", `. "$CLAUDE_PROJECT_DIR"/venv/bin/activate && pip list`, "", ""},
		{"SessionStart", `export A=1; echo "export A=$A" >> "$CLAUDE_ENV_FILE"`, "", ""},
		{"SessionStart", `export A=1; export -p > "$CLAUDE_ENV_FILE"`, "", ""},
		{"SessionStart", `export A=1; git fetch`, "", ""},

		{pre, `node C:/Users/ana/app/.claude/hooks/x.js`, "machine-path", `"$CLAUDE_PROJECT_DIR"/.claude/hooks/x.js`},
		{pre, `node "C:\Users\ana\x.js"`, "machine-path", "error"},
		{pre, `/Users/ana/bin/check`, "machine-path", ""},
		{pre, `cat >> /home/ana/log`, "machine-path", "warning"},
		{pre, s.project + `/ok.sh`, "machine-path", `write "$CLAUDE_PROJECT_DIR"/ok.sh`},
		{pre, `grep -q /home/ana/.ssh && exit 2; cat >> ~/log`, "", ""},
		{pre, `cd my-tools && true`, "relative-path", `"$CLAUDE_PROJECT_DIR"/my-tools`},
		{pre, `cd -; cd ..`, "", ""},
	} {
		t.Run(c.command, func(t *testing.T) {
			s.TB = t
			s.write(".claude/settings.json", hookOn(c.on, c.command))
			s.expect(".", c.codes, c.says)
		})
	}
}

func TestHandlerFields(t *testing.T) {
	s := newScratch(t)
	for _, c := range []struct{ on, command, field, codes, says string }{
		{pre, "exit 2", `"async": true`, "status-lost", "does not wait"},
		{pre, "exit 2", `"async": true, "asyncRewake": true`, "", ""},
		{post, "exit 2", `"async": true`, "", ""},
		{pre, "npm test || exit 1", `"onFailure": "block"`, "", ""},
		{pre, "node", `"args": ["-e", "process.exit(1)"]`, "exit-1", ""},

		{pre, "true", `"if": "Bash(git push *)|Bash(git commit *)"`, "dead-matcher", "each pattern a handler"},
		{pre, "true", `"if": "Bash(git push *), Bash(rm *)"`, "dead-matcher", "joins several"},
		{pre, "true", `"if": "Bash(git push *|git commit *)"`, "dead-matcher", "no alternatives"},
		{pre, "true", `"if": "Bash(git push *"`, "dead-matcher", "parenthesis"},
		{pre, "true", `"if": "Bash(^git)"`, "dead-matcher", "no regular expression"},
		{pre, "true", `"if": "Edit(*.ts)"`, "dead-matcher", "leaves out"},
		{post, "true", `"if": "Write|Edit"`, "dead-matcher", "joins several"},
		{post, "true", `"if": "Edit(*.{js,ts})"`, "dead-matcher", "no alternatives"},
		{post, "true", `"if": "Edit(${CLAUDE_PROJECT_DIR}/src/**)"`, "dead-matcher", "no variable"},
		{post, "true", `"if": "Write(src/**/*.ts)"`, "", ""},
		{pre, "true", `"if": "Bash(grep \"a|b\" *)"`, "", ""},
		{pre, "true", `"if": "Bash"`, "", ""},

		{"PostToolUse ApplyPatch", "true", `"timeout": 5`, "dead-matcher", `write "Write|Edit"`},
		{"PreToolUse Bash|ApplyPatch", "true", `"timeout": 5`, "dead-matcher", "ApplyPatch"},
		{"SubagentStop Task", "true", `"timeout": 5`, "dead-matcher", "agent type"},
		{"PostToolUse Edit|Write|ApplyPatch", "true", `"timeout": 5`, "", ""},
		{"PostToolUse apply_patch", "true", `"timeout": 5`, "", ""},
		{"PreToolUse Bash|Shell", "true", `"timeout": 5`, "", ""},
	} {
		t.Run(c.on+c.field, func(t *testing.T) {
			s.TB = t
			s.write(".claude/settings.json", hookOn(c.on, c.command, c.field))
			s.expect(".", c.codes, c.says)
		})
	}
}
