package doctor

import (
	"os"
	"path/filepath"
	"testing"
)

func withMatcher(matcher string) string { return hookOn("PreToolUse "+matcher, "true") }

// entryCases are settings files, the codes that each must get, and a part of what doctor must say.
var entryCases = map[string]struct{ settings, codes, says string }{
	"lower case":          {withMatcher("Write|bash"), "dead-matcher", `"Write|Bash"`},
	"permission rule":     {withMatcher("Bash(git push*)"), "dead-matcher", `"if"`},
	"broken regex":        {withMatcher("Edit["), "dead-matcher", "regular expression"},
	"server":              {withMatcher("mcp__memory"), "dead-matcher", "mcp__memory__.*"},
	"source":              {hookOn("SessionStart Bash", "true"), "dead-matcher", "startup"},
	"if on Stop":          {hookOn("Stop", "true", `"if": "Bash(x)"`), "dead-matcher", "never runs"},
	"misspelt tool":       {withMatcher("Wrte"), "dead-matcher", `write "Write"`},
	"expression":          {withMatcher(`tool == "Bash"`), "dead-matcher", "only the tool's name"},
	"file pattern":        {withMatcher(`.*\.py$`), "dead-matcher", "only the tool's name"},
	"tool and file":       {withMatcher("Edit:*.py"), "dead-matcher", "only the tool's name"},
	"anchored lower case": {withMatcher("^bash$"), "dead-matcher", "case-sensitive"},
	"if without a tool": {
		hookOn(pre, "true", `"if": "git push"`),
		"dead-matcher", "Bash(git push *)",
	},
	"if, sound":      {hookOn(pre, "true", `"if": "Bash(git push *)"`), "", ""},
	"server pattern": {withMatcher("mcp__.*__write.*|^Task.+"), "", ""},
	"lookahead":      {withMatcher("^(?!Read).*|Edit(or)?"), "", ""},
	"other tools":    {withMatcher("Edit|MultiEdit|run_in_terminal|mcp__a__b"), "", ""},

	"variable": {
		hookOn(post, `npx prettier --write "$FILE_PATH"`),
		"unset-variable", "run = 'npx prettier --write \"$FILE_PATH\"'\nthe recipe prettier",
	},
	"variable, nested": {
		hookOn(pre, `bash -c 'echo $CLAUDE_TOOL_INPUT'`),
		"unset-variable", "$CLAUDE_TOOL_INPUT",
	},
	"variable, set": {
		hookOn(pre, `FILE_PATH=$(cat); read -r TOOL_NAME; echo "$FILE_PATH $TOOL_NAME ${PROMPT:-x}" '$EXIT_CODE' "$MY_TOKEN"`),
		"", "",
	},
	"variable, in env": {
		`{"env":                    {"FILE_PATH": "x"}, ` + hookOn(pre, `echo $FILE_PATH`)[1:],
		"", "",
	},
	"exit 1":            {hookOn(pre, `if grep -q rm; then echo no; exit 1; fi`), "exit-1", "[rules.hook-1]"},
	"exit 1, in words":  {hookOn(pre, `echo "bad decision"; exit 1`), "exit-1", ""},
	"exit 1, with JSON": {hookOn(pre, `echo '{"decision": "block"}'; exit 1`), "", ""},
	"project root": {
		hookOn(pre, `"$CLAUDE_PROJECT_ROOT"/ok.sh`),
		"unset-variable", `is "$CLAUDE_PROJECT_DIR"`,
	},
	"relative folder": {
		hookOn(pre, `cd tools && true`),
		"relative-path", `"$CLAUDE_PROJECT_DIR"/tools`,
	},
	"unquoted, nested": {hookOn(pre, `bash -c "$CLAUDE_PROJECT_DIR/ok.sh"`), "unquoted-path", ""},
	"absent, wrapped": {
		hookOn(pre, `timeout 5 "$CLAUDE_PROJECT_DIR"/gone.sh`),
		"missing-program", "gone.sh does not exist",
	},
	"absent interpreter": {
		hookOn(pre, `"$CLAUDE_PROJECT_DIR"/tools/x`),
		"missing-program@1", "needs /usr/bin/env python9",
	},
	"exit 1, no block": {
		hookOn(pre, `cd "$CLAUDE_PROJECT_DIR" || exit 1; ./ok.sh; echo "exit 1"`),
		"", "",
	},
	"relative": {hookOn(pre, `sh ok.sh`), "relative-path", `"$CLAUDE_PROJECT_DIR"/ok.sh`},
	"unquoted": {hookOn(pre, `$CLAUDE_PROJECT_DIR/ok.sh`), "unquoted-path", "error"},
	"anchored": {
		hookOn(pre, `D=$CLAUDE_PROJECT_DIR; "${CLAUDE_PROJECT_DIR}/ok.sh" && sh "$D/ok.sh"`),
		"", "",
	},
	"absent script": {
		hookOn(pre, `sh "$CLAUDE_PROJECT_DIR"/gone.sh`),
		"missing-program", "gone.sh does not exist",
	},
	"absent program": {
		hookOn(pre, `cat | no-such-program || true`),
		"missing-program", "not on PATH",
	},
	"not executable": {
		hookOn(pre, `"$CLAUDE_PROJECT_DIR"/plain.sh`),
		"missing-program", "chmod +x plain.sh",
	},
	"CRLF script": {hookOn(pre, `"$CLAUDE_PROJECT_DIR"/crlf.sh`), "missing-program@1", "CRLF"},
	"backslashes": {hookOn(pre, `C:\tools\check.exe`), "missing-program", "forward slashes"},
	"optional program": {
		hookOn(pre, `command -v maybe >/dev/null && maybe; if [ "$(uname)" = Darwin ]; then afplay x; fi; f() { :; }; f`),
		"", "",
	},
	"pasted folder": {
		hookOn(pre, `bash -c "cd '$CLAUDE_PROJECT_DIR'"; (cd /); cd "$CLAUDE_PROJECT_DIR"; (cd /); ./ok.sh`),
		"", "",
	},
	"login shell": {
		hookOn(pre, `command -v git || { echo no; exit 1; }; bash -lc 'nvm use'`),
		"", "",
	},
	"exec form":        {hookOn(pre, "${CLAUDE_PROJECT_DIR}/ok.sh", `"args": []`), "", ""},
	"exec form, tilde": {hookOn(pre, "~/ok.sh", `"args": []`), "missing-program", "no shell"},
	"milliseconds":     {hookOn(pre, "true", `"timeout": 5000`), "timeout-ms", "write 5 "},
	"an hour":          {hookOn(pre, "true", `"timeout": 3600`), "", ""},
	"all disabled":     {`{"disableAllHooks": true}`, "hooks-disabled", "no hook"},
	"one disabled":     {hookOn(pre, "true", `"disabled": true`), "hooks-disabled", "still runs"},
}

func TestEntries(t *testing.T) {
	s := newScratch(t)
	spaced := filepath.Join(s.root, "it's here")
	s.check(os.Rename(s.project, spaced))
	s.project = spaced

	s.write("ok.sh", "#!/bin/sh\n: > '"+s.root+"/ran'\n", "plain.sh", "", "crlf.sh", "#!/bin/sh\r\n",
		"tools/x", "#!/usr/bin/env python9\n")
	s.check(os.Chmod(filepath.Join(s.project, "plain.sh"), 0o644))

	for name, c := range entryCases {
		t.Run(name, func(t *testing.T) {
			s.TB = t
			s.write(".claude/settings.json", c.settings)
			s.expect(".", c.codes, c.says)
		})
	}

	if _, err := os.Stat(filepath.Join(s.root, "ran")); err == nil {
		t.Error("a hook ran")
	}
}
