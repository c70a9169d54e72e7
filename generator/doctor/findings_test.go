package doctor

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFindingsAndTheirHarmlessNeighbours(t *testing.T) {
	const ownScript = `"$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh`
	permissions := func(list, rule string) string { return `{"permissions": {"` + list + `": ["` + rule + `"]}}` }

	for _, c := range []struct{ settings, codes, says string }{
		{hookOn("WorktreeCreate", "git worktree add ../x; echo Created"), "reply-ignored", "prints none"},
		{hookOn("WorktreeCreate", `d=/tmp/$(jq -r .name); git worktree add "$d" >&2; echo "$d"`), "", ""},
		{hookOn("WorktreeCreate", "make worktree"), "", ""},
		{hookOn("Stop", "npx tsc --noEmit -p web | head"), "status-lost", "out=$(npx tsc --noEmit -p web 2>&1)"},
		{hookOn("Stop", "npm test"), "status-lost", "error: when npm test fails"},
		{hookOn("PostToolUse", "npm test"), "status-lost", "warning: when npm test fails"},
		{hookOn("PreToolUse", "exit 2", `"async": true`), "status-lost", `error: with "async"`},
		{permissions("deny", "Edit(//.env*)"), "dead-rule", `"Edit(//**/.env*)"`},
		{permissions("deny", "Edit(//**/.env*)"), "", ""},
		{permissions("deny", "Bash(dd if=:*)"), "dead-rule", `write "Bash(dd if=*)"`},
		{`{"allowedTools": ["Read"]}`, "unknown-key", `"allow" in "permissions"`},
		{`{"disallowedTools": ["Read"]}`, "unknown-key", "error"},
		{permissions("allow", "Bash(bash *)"), "", "note: any code runs without a question"},
		{permissions("allow", "Bash(bash scripts/test.sh *)"), "", ""},
		{permissions("allow", `Bash(curl -H 'Authorization: Bearer $TOKEN' *)`), "", ""},
	} {
		s := newScratch(t)
		s.write(".claude/settings.json", c.settings)
		s.expect(".", c.codes, c.says)
	}

	s := newScratch(t)
	s.write(".claude/hooks/guard.sh", "#!/bin/sh\n# guard.sh\nexit 2\n", ".claude/hooks/tidy.sh", "true\n")
	s.expect(".", "", "guard.sh: note: this looks like a guard")
	s.write(".claude/settings.json", hookOn("PreToolUse", "bash ~/code/shop/.claude/hooks/guard.sh"))
	s.expect(".", "missing-program", "write "+ownScript)
	s.write(".claude/settings.json", hookOn("PreToolUse", ownScript), ".claude/Sentinela.toml", "")
	s.expect(".", "settings-not-loaded@1", "rename it to .claude/sentinela.toml")
}

func TestCredentialIsNamedButNotPrinted(t *testing.T) {
	const secret = "q7Rk2LmZ9xTb4VwN8cJd3HsY6pFg1AeU5oKi"
	s := newScratch(t)
	s.write(".claude/settings.local.json", `{"permissions": {"allow": ["Bash(GH_TOKEN=ghp_`+secret+` gh pr list)"]}}`)
	s.expect(".", "credential", "gh pr list")
	s.expect(".", "credential", "sentinela tidy --scope local")
	if report, _ := Inspect(s.project); strings.Contains(report.Findings[0].Message, secret[:8]) {
		t.Errorf("got %s", report.Findings[0].Message)
	}
}

func TestFixGrantsNothing(t *testing.T) {
	for _, text := range []string{
		`{"permissions": {"allow": ["Glob(~/**)", "bash(ls)"]}}`,
		`{"permissions": {"Allow": ["Bash"]}}`,
		`{"Permissions": {"allow": ["Bash"]}}`,
	} {
		s := newScratch(t)
		s.write(".claude/settings.json", text)
		if fixes, err := Fixes(s.project); len(fixes) > 0 || err != nil {
			t.Errorf("%s: got %d fixes, %v", text, len(fixes), err)
		}
	}
}

func TestFixMakesOnlyTheProjectsScriptExecutable(t *testing.T) {
	s := newScratch(t)
	s.write("own.sh", "#!/bin/sh\n", "../outside.sh", "#!/bin/sh\n", ".claude/settings.json",
		hookOn("Stop", `"$CLAUDE_PROJECT_DIR"/own.sh; "$CLAUDE_PROJECT_DIR"/link.sh`))
	s.check(os.Symlink("../outside.sh", filepath.Join(s.project, "link.sh")))
	want := map[string]os.FileMode{"own.sh": 0o750, "../outside.sh": 0o640}
	for name := range want {
		s.check(os.Chmod(filepath.Join(s.project, name), 0o640))
	}

	fixes, err := Fixes(s.project)
	s.check(err)
	for _, fix := range fixes {
		_, err := fix.Apply()
		s.check(err)
	}
	for name, mode := range want {
		if info, _ := os.Stat(filepath.Join(s.project, name)); info.Mode() != mode {
			t.Errorf("%s has the mode %v", name, info.Mode())
		}
	}
}

func TestFixEditsAFunctionOnceHoweverOftenItIsCalled(t *testing.T) {
	const body = `; }; f; f`
	s := newScratch(t)
	s.write("a.sh", "", ".claude/settings.json", hookOn("Stop", `f() { ./a.sh; sh a.sh; $CLAUDE_PROJECT_DIR/a.sh`+body))

	fixes, err := Fixes(s.project)
	s.check(err)
	const script = `"$CLAUDE_PROJECT_DIR"/a.sh`
	want := hookOn("Stop", "f() { "+script+"; sh "+script+"; "+script+body)
	if got := string(fixes[0].Changes[0].After); got != want {
		t.Errorf("got %s", got)
	}
}
