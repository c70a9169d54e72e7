package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

const soundGroup = `{"matcher": "Bash", "hooks": [{"type": "command", "command": "true"}]}`

func onEvent(event, group string) string { return `{"hooks": {"` + event + `": [` + group + `]}}` }

func withHandler(fields string) string {
	return onEvent("PreToolUse", `{"matcher": "Bash", "hooks": [{`+fields+`}]}`)
}

func withCommand(command string) string {
	return withHandler(`"type": "command", "command": ` + quote(command))
}

func withMatcher(matcher string) string {
	return onEvent("PreToolUse", strings.Replace(soundGroup, `"Bash"`, quote(matcher), 1))
}

// doctorCases are settings files, the codes that each must get, and a part of what doctor must say.
var doctorCases = map[string]struct{ settings, codes, says string }{
	"comment":              {"{\"a\": 1 // why\n}", "invalid-json", "1:9: error invalid-json: comment"},
	"trailing comma":       {`{"a": [1,]}`, "invalid-json", "trailing comma"},
	"conflict":             {"{\n<<<<<<< HEAD\n}", "invalid-json", "2:1: error invalid-json: merge conflict"},
	"truncated":            {`{"a": [`, "invalid-json", "ends early"},
	"curly quotes":         {`{"é": “b”}`, "invalid-json", "1:7: error invalid-json: “ used as a quote"},
	"top-level list":       {`[]`, "bad-shape", "not an object"},
	"duplicate":            {`{"hooks": {"Stop": [], "Stop": []}}`, "duplicate-key", "1:12: warning"},
	"flat guard":           {onEvent("PreToolUse", `{"matcher": "Bash", "command": "true"}`), "flat-entry", "whole file"},
	"flat permission":      {onEvent("PermissionRequest", `{"command": "true"}`), "flat-entry", "whole file"},
	"flat skill":           {onEvent("PreSkillShellCommand", `{"command": "true"}`), "flat-entry", "whole file"},
	"flat observer":        {onEvent("Stop", `{"command": "true"}`), "flat-entry", "skips this entry"},
	"no type":              {withHandler(`"command": "true"`), "bad-shape", "whole file"},
	"no type, observer":    {onEvent("Stop", `{"hooks": [{"command": "true"}]}`), "bad-shape", "skips this entry"},
	"unknown type":         {withHandler(`"type": "script", "command": "true"`), "bad-shape", "whole file"},
	"no command":           {withHandler(`"type": "command"`), "bad-shape", `no "command"`},
	"timeout 0":            {withHandler(`"type": "command", "command": "true", "timeout": 0`), "bad-shape", "whole file"},
	"onFailure":            {withHandler(`"type": "command", "command": "true", "onFailure": "allow"`), "bad-shape", "whole file"},
	"relative url":         {withHandler(`"type": "http", "url": "x"`), "bad-shape", "whole file"},
	"matcher list":         {onEvent("PreToolUse", `{"matcher": ["Bash"], "hooks": []}`), "bad-shape", "whole file"},
	"event is a group":     {`{"hooks": {"PreToolUse": ` + soundGroup + `}}`, "bad-shape", "whole file"},
	"observer is a text":   {`{"hooks": {"Stop": "beep"}}`, "bad-shape", "skips this entry"},
	"hooks is a list":      {`{"hooks": [` + soundGroup + `]}`, "bad-shape", "whole file"},
	"no event":             {`{"hooks": ` + soundGroup + `}`, "bad-shape", "whole file"},
	"guard at the top":     {`{"PreToolUse": [` + soundGroup + `]}`, "bad-shape", "out of place"},
	"parked guard":         {`{"hooks": {"_disabled": {"PreToolUse": [` + soundGroup + `]}}}`, "bad-shape", "out of place"},
	"guard named deeply":   {`{"a": {"b": {"c": {"d": {"PreToolUse": ["x"]}}}}}`, "bad-shape", "out of place"},
	"parked groups":        {`{"mine": [` + soundGroup + `]}`, "bad-shape", "out of place"},
	"guard in a group":     {onEvent("Stop", `{"hooks": [], "PreToolUse": [`+soundGroup+`]}`), "bad-shape", "out of place"},
	"observer at the top":  {`{"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}`, "bad-shape", "out of place"},
	"capital Hooks":        {strings.Replace(onEvent("Stop", soundGroup), "hooks", "Hooks", 1), "bad-shape", "out of place"},
	"hooks in hooks":       {`{"hooks": ` + onEvent("Stop", soundGroup) + `}`, "bad-shape", "out of place"},
	"matcher in a handler": {onEvent("PostToolUse", `{"hooks": [{"type": "command", "command": "true", "matcher": "Edit"}]}`), "bad-shape", "every call"},
	"model":                {`{"model": 5}`, "bad-shape", "whole file"},
	"allow":                {`{"permissions": {"allow": "Bash"}}`, "bad-shape", "whole file"},
	"mode":                 {`{"permissions": {"defaultMode": "allowEdits"}}`, "bad-shape", "warning"},
	"misspelt event":       {onEvent("PreTooUse", soundGroup), "unknown-event", `error unknown-event: "PreTooUse"`},
	"new event":            {onEvent("PreCommit", soundGroup), "unknown-event", "warning unknown-event"},
	"all at once": {onEvent("pretooluse", `{"matcher": "Bash", "command": "false || exit 1", "blocking": true}`),
		"bad-shape exit-1 flat-entry unknown-event", `write "PreToolUse"`},

	"loads: parked observer": {`{"mine": {"Stop": [` + soundGroup + `]}, "x": {"event": "PreToolUse"}, "PreToolUse": []}`, "", ""},
	"loads: empty":           {`{"hooks": {"//": "note", "Stop": null, "PreToolUse": [{"hooks": [], "why": 1}]}}`, "", ""},
	"loads: too deep to see": {`{"a": {"b": {"c": {"d": {"e": {"PreToolUse": ["x"]}}}}}}`, "", ""},
	"loads: null":            {`{"hooks": null}`, "", ""},

	"lower case":          {withMatcher("Write|bash"), "dead-matcher", `"Write|Bash"`},
	"permission rule":     {withMatcher("Bash(git push*)"), "dead-matcher", `"if"`},
	"broken regex":        {withMatcher("Edit["), "dead-matcher", "regular expression"},
	"server":              {withMatcher("mcp__memory"), "dead-matcher", "mcp__memory__.*"},
	"source":              {onEvent("SessionStart", soundGroup), "dead-matcher", "startup"},
	"if on Stop":          {onEvent("Stop", `{"hooks": [{"type": "command", "command": "true", "if": "Bash(x)"}]}`), "dead-matcher", "never runs"},
	"misspelt tool":       {withMatcher("Wrte"), "dead-matcher", `write "Write"`},
	"expression":          {withMatcher(`tool == "Bash"`), "dead-matcher", "only the tool's name"},
	"file pattern":        {withMatcher(`.*\.py$`), "dead-matcher", "only the tool's name"},
	"tool and file":       {withMatcher("Edit:*.py"), "dead-matcher", "only the tool's name"},
	"anchored lower case": {withMatcher("^bash$"), "dead-matcher", "case-sensitive"},
	"if without a tool":   {withHandler(`"type": "command", "command": "true", "if": "git push"`), "dead-matcher", "Bash(git push *)"},
	"if, sound":           {withHandler(`"type": "command", "command": "true", "if": "Bash(git push *)"`), "", ""},
	"server pattern":      {withMatcher("mcp__.*__write.*|^Task.+"), "", ""},
	"lookahead":           {withMatcher("^(?!Read).*|Edit(or)?"), "", ""},
	"other tools":         {withMatcher("Edit|MultiEdit|run_in_terminal|mcp__a__b"), "", ""},

	"variable":           {withCommand(`cat "$FILE_PATH" | grep prettier`), "unset-variable", "run = 'cat \"$FILE_PATH\" | grep prettier'\n  the recipe prettier"},
	"variable, nested":   {withCommand(`bash -c 'echo $CLAUDE_TOOL_INPUT'`), "unset-variable", "$CLAUDE_TOOL_INPUT"},
	"variable, set":      {withCommand(`FILE_PATH=$(cat); read -r TOOL_NAME; echo "$FILE_PATH $TOOL_NAME ${PROMPT:-x}" '$EXIT_CODE' "$MY_TOKEN"`), "", ""},
	"variable, in env":   {`{"env": {"FILE_PATH": "x"}, ` + withCommand(`echo $FILE_PATH`)[1:], "", ""},
	"exit 1":             {withCommand(`if grep -q rm; then echo no; exit 1; fi`), "exit-1", "[rules.hook-1]"},
	"exit 1, in words":   {withCommand(`echo "bad decision"; exit 1`), "exit-1", ""},
	"exit 1, with JSON":  {withCommand(`echo '{"decision": "block"}'; exit 1`), "", ""},
	"project root":       {withCommand(`"$CLAUDE_PROJECT_ROOT"/ok.sh`), "unset-variable", `is "$CLAUDE_PROJECT_DIR"`},
	"relative folder":    {withCommand(`cd tools && true`), "relative-path", `"$CLAUDE_PROJECT_DIR"/tools`},
	"unquoted, nested":   {withCommand(`bash -c "$CLAUDE_PROJECT_DIR/ok.sh"`), "unquoted-path", ""},
	"absent, wrapped":    {withCommand(`timeout 5 "$CLAUDE_PROJECT_DIR"/gone.sh`), "missing-program", "gone.sh does not exist"},
	"absent interpreter": {withCommand(`"$CLAUDE_PROJECT_DIR"/tools/x`), "missing-program", "needs /usr/bin/env no-such-program"},
	"exit 1, no block":   {withCommand(`cd "$CLAUDE_PROJECT_DIR" || exit 1; ./ok.sh; echo "exit 1"`), "", ""},
	"relative":           {withCommand(`sh ok.sh`), "relative-path", `"$CLAUDE_PROJECT_DIR"/ok.sh`},
	"unquoted":           {withCommand(`$CLAUDE_PROJECT_DIR/ok.sh`), "unquoted-path", "error"},
	"anchored":           {withCommand(`D=$CLAUDE_PROJECT_DIR; "${CLAUDE_PROJECT_DIR}/ok.sh" && sh "$D/ok.sh"`), "", ""},
	"absent script":      {withCommand(`sh "$CLAUDE_PROJECT_DIR"/gone.sh`), "missing-program", "gone.sh does not exist"},
	"absent program":     {withCommand(`cat | no-such-program || true`), "missing-program", "not on PATH"},
	"not executable":     {withCommand(`"$CLAUDE_PROJECT_DIR"/plain.sh`), "missing-program", "chmod +x plain.sh"},
	"CRLF script":        {withCommand(`"$CLAUDE_PROJECT_DIR"/crlf.sh`), "missing-program", "CRLF"},
	"backslashes":        {withCommand(`C:\tools\check.exe`), "missing-program", "forward slashes"},
	"optional program":   {withCommand(`command -v maybe >/dev/null && maybe; if [ "$(uname)" = Darwin ]; then afplay x; fi; f() { :; }; f`), "", ""},
	"pasted folder":      {withCommand(`bash -c "cd '$CLAUDE_PROJECT_DIR'"; (cd /); cd "$CLAUDE_PROJECT_DIR"; (cd /); ./ok.sh`), "", ""},
	"login shell":        {withCommand(`command -v git || { echo no; exit 1; }; bash -lc 'nvm use'`), "", ""},
	"exec form":          {withHandler(`"type": "command", "command": "${CLAUDE_PROJECT_DIR}/ok.sh", "args": []`), "", ""},
	"exec form, tilde":   {withHandler(`"type": "command", "command": "~/ok.sh", "args": []`), "missing-program", "no shell"},
	"milliseconds":       {withHandler(`"type": "command", "command": "true", "timeout": 5000`), "timeout-ms", "write 5 "},
	"an hour":            {withHandler(`"type": "command", "command": "true", "timeout": 3600`), "", ""},
	"all disabled":       {`{"disableAllHooks": true}`, "hooks-disabled", "no hook"},
	"one disabled":       {withHandler(`"type": "command", "command": "true", "disabled": true`), "hooks-disabled", "still runs"},
	"lookalike":          {withCommand(`h=~/.sentinela/bin/push-guard; [ -x "$h" ] && exec "$h"; ! grep x; touch ran; { exit 2; }`), "drift", ""},
}

func TestDoctorFindings(t *testing.T) {
	t.Parallel()
	base := newWorld(t)
	base.write("ok.sh", "#!/bin/sh\ntouch ran\n", "plain.sh", "", "crlf.sh", "#!/bin/sh\r\n", "tools/x", "#!/usr/bin/env no-such-program\n")
	base.sh("chmod +x ok.sh crlf.sh tools/x; sentinela apply --scope user --recipe notify")
	for name, c := range doctorCases {
		t.Run(name, func(t *testing.T) {
			w := base.in(t)
			w.write(settingsFile, c.settings)
			r := w.try("sentinela doctor --json")
			var codes []string
			for _, code := range gjson.Get(r.out, "findings.#.code").Array() {
				codes = append(codes, code.Str)
			}
			slices.Sort(codes)
			equal(t, "codes", strings.Join(slices.Compact(codes), " "), c.codes)
			equal(t, "exit 1", r.code == 1, strings.Contains(r.out, `"severity": "error"`))
			w.has(w.try("sentinela doctor").out, c.says)
			equal(t, "a hook ran", w.exists("ran"), false)
		})
	}
}

func TestDisarmedGuardIsReported(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.apply("[recipes.push-guard]")
	w.write(settingsFile, strings.Replace(w.read(settingsFile), `"onFailure"`, `"async": true, "onFailure"`, 1))
	w.has(w.try("sentinela doctor").out, "error hooks-disabled", "blocks nothing")
	w.has(w.try("sentinela apply").err, "blocks nothing")
	w.write(".claude/settings.local.json", `{"disableAllHooks": true}`)
	w.has(w.sh("sentinela try --bash 'git push origin main'"), "skipped")
}

func TestSuggestedRuleWorks(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write(settingsFile, withCommand(`grep -q "rm " && exit 1 # no deleting`))
	_, advice, _ := strings.Cut(w.try("sentinela doctor").out, "apply:")
	w.apply(advice)
	w.verdicts("rules", "deny", "rm x")
	w.verdicts("rules", "", "ls")

	w.apply("[rules.a]\nrun = 'scripts/gone.sh \"$FILE_PATH\"'\n[rules.b]\nrun = 'sh gone.sh'")
	w.has(w.try("sentinela doctor").out, "a cannot find scripts/gone.sh", "b cannot find gone.sh")
	w.has(w.call("rules", w.payload("PreToolUse", bash("ls"))).reason, "Rule ", "gone.sh")
}
