package generator

import (
	"fmt"
	"testing"

	"sentinela/generator/edit/jsonedit"
	"sentinela/internal/client/settings"
)

func oneHook(event, matcher, command string) string {
	return fmt.Sprintf(`{"hooks": {%q: [{"matcher": %q, "hooks": [{"type": "command", "command": %s}]}]}}`,
		event, matcher, jsonedit.String(command))
}

func TestImportCarriesWhatAScriptGuards(t *testing.T) {
	const defaults = `paths = [".env", ".env.*", "credentials.json", "config/production.yaml", `
	for script, want := range map[string]string{
		`f=$(jq -r '.tool_input.file_path'); case "$f" in *.env|*/Cargo.lock|*/migrations/*) exit 2;; esac`: defaults +
			`"Cargo.lock", "migrations/"]`,
		`echo "$f" | grep -qE '(\.env|\.pem|go\.sum)$' && echo no >> log.json 2>/dev/null`: defaults + `"*.pem", "go.sum"]`,
		"d = json.load(sys.stdin)\nif any(p in d.get('path') for p in ['.env', '.git/', 'uv.lock']): sys.exit(2)": defaults +
			`".git/", "uv.lock"]`,
		`grep -E 'git push.*(main|qa|release/.*)'`:                         `branches = ["main", "master", "qa", "release/*"]`,
		"grep 'git push'\nPROTECTED=(\"main\" \"live\")":                   `branches = ["main", "master", "live"]`,
		"grep 'git push'\nfor b in main live; do :; done":                  `branches = ["main", "master", "live"]`,
		"grep 'git push'\nif [ \"$b\" = main ] || [ \"$b\" = qa ]; then :": `branches = ["main", "master", "qa"]`,
		"grep 'git push'\n[ $b = main ] || exit 0\necho 'Not main, sorry'": "[recipes.push-guard]\n",
	} {
		s := newScratch(t)
		s.write("project/.claude/hooks/guard.sh", "# It leaves notes.md alone.\n"+script)
		s.write(s.Settings, oneHook("PreToolUse", "Edit|Bash", `"$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh`))
		s.has(s.do(Request{Import: true})+"\n", want, "cannot tell whether the hook does more", "!notes.md", "!sorry", `!"exit"`)
	}
}

func TestASwapTakesTheOldHookOut(t *testing.T) {
	s := newScratch(t)
	s.write(s.Settings, `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "npm test"},
		{"type": "command", "command": "/home/black/log.sh"}]}]}}`)
	s.has(s.do(Request{Import: true}), "stop-gate could replace this hook; nothing is lost", `commands = ["npm test"]`,
		"!format")

	state, err := Read(s.Target)
	s.must(err)
	swaps := state.Swaps()
	first := state.WithoutHooks(swaps)
	state, err = first.After()
	s.must(err)
	next, err := state.Plan(Request{Set: swaps[0].Instances})
	s.must(err)
	for _, change := range first.Then(next).Changes {
		s.write(change.Path, string(change.After))
	}

	s.hasNoDrift()
	s.has(s.read(s.Settings), "log.sh", `!"command": "npm test"`)
	s.has(s.read(s.Manifest), "log.sh", `commands = ["npm test"]`, `!command = "npm test"`)
}

func TestImportFollowsWhatWasNarrowedByHand(t *testing.T) {
	s := newScratch(t)
	s.write(s.Settings, `{"model": "opus", "permissions": {"allow": ["Bash(rm *)", "Read"]}}`)
	s.do(Request{Import: true})
	s.write(s.Settings, `{"permissions": {"allow": ["Bash(rm *.o)", "Read"]}}`)
	s.do(Request{Import: true})
	s.has(s.read(s.Manifest), "Bash(rm *.o)", "Read", "!Bash(rm *)", "!opus")
}

func TestImportKeepsADenyRuleThatTheManifestBrought(t *testing.T) {
	s := newScratch(t)
	s.apply("[settings.permissions]\ndeny = ['Bash(rm *)']")
	s.write(s.Settings, `{"model": "opus"}`)
	plan, err := s.plan(Request{Import: true})
	s.must(err)
	after, _ := plan.textAfter(s.Manifest)
	s.has(after, "opus", "Bash(rm *)")
}

func TestImportKeepsLines(t *testing.T) {
	for text, want := range map[string]string{
		"Check \"it\".\n\n\t- a\\b\n": "'''\nCheck \"it\".\n\n\t- a\\b\n'''",
		"\nA '''quote'''\nand \"b\"":  "\"\"\"\n\nA '''quote'''\nand \\\"b\\\"\"\"\"",
		"one\n'two'":                  "'''\none\n'two''''",
		"one\r\ntwo":                  `"one\r\ntwo"`,
	} {
		for _, start := range []string{"version = 2\r\n", "version = 2\n"} {
			s := newScratch(t)
			s.write(s.Manifest, start)
			s.write(s.Settings, `{"hooks": {"Stop": [{"hooks": [{"type": "prompt", "prompt": `+jsonedit.String(text)+`}]}]}}`)
			s.do(Request{Import: true})
			if start == "version = 2\n" {
				s.has(s.read(s.Manifest), "prompt = "+want)
			}
		}
	}
}

func TestImportNamesTheLocalScope(t *testing.T) {
	s := newScratch(t)
	s.has(s.do(Request{Import: true}), "!--scope local")
	s.write(s.in(settings.Local).Settings, `{"model": "opus"}`)
	s.has(s.do(Request{Import: true}), "sentinela import --scope local")
}
