package doctor

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

func TestHooksInAFileThatIsNeverRead(t *testing.T) {
	hooks := hookOn("Stop", "true")
	const found = "settings-not-loaded@1"

	for name, c := range map[string]struct {
		files       []string
		codes, says string
	}{
		"hooks.json":    {[]string{".claude/hooks.json", hooks}, found, "move them under \"hooks\" in .claude/settings.json"},
		"in hooks":      {[]string{".claude/hooks/hooks.json", hooks}, found, ".claude/hooks/hooks.json:1:12: error"},
		"bare and flat": {[]string{".claude/hooks.json", `{"Stop": [{"command": "true"}]}`}, found, ""},
		"in the home":   {[]string{"../home/.claude/hooks.json", hooks}, found, "in ~/.claude/settings.json"},
		"a plugin":      {[]string{"hooks/hooks.json", hooks, ".claude-plugin/plugin.json", "{}"}, "", ""},
		"a plugin's": {
			[]string{".claude/hooks.json", hooks, ".claude-plugin/plugin.json", `{"hooks": "./.claude/hooks.json"}`}, "", "",
		},
		"a copy":         {[]string{".claude/hooks.json", hooks, ".claude/settings.local.json", hooks}, "", ""},
		"for --settings": {[]string{".claude/settings.ci.json", hooks}, "", ""},
		"other data":     {[]string{".claude/config.json", `{"hooks": {"lint": [{"command": "x"}]}}`}, "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScratch(t)
			s.write(c.files...)
			s.expect(".", c.codes, c.says)
		})
	}
}

func TestStartInASubfolder(t *testing.T) {
	s := newScratch(t)
	s.write(".git/HEAD", "", "web/x", "", "api/.claude/commands/x.md", "", "own/.claude/settings.json", "{}",
		"vendored/.git/HEAD", "", ".claude/settings.json", `{"model": "opus"}`)
	s.expect("web", "", "")

	s.write(".claude/settings.json", hookOn("Stop", "true"))
	s.expect("web", "settings-not-loaded", "warning: a session started in the subfolder web")
	s.expect("api", "settings-not-loaded", "../.claude/settings.json:1:2")
	for _, dir := range []string{".", "own", "vendored"} {
		s.expect(dir, "", "")
	}

	s.write(".claude/settings.json", `{"permissions": {"deny": ["Read(.env)"]}}`)
	s.expect("web", "settings-not-loaded", "unguarded")
}

func TestIgnoredByGit(t *testing.T) {
	git, err := exec.LookPath("git")
	s := newScratch(t)
	s.check(err)
	s.check(os.Remove(filepath.Join(s.root, "bin", "git")))
	s.check(os.Symlink(git, filepath.Join(s.root, "bin", "git")))
	s.check(exec.Command(git, "init", "-q", s.project).Run())
	s.install("a.sh Stop", "#!/bin/sh\n")

	for _, c := range []struct{ ignore, exclude, codes, says string }{
		{"x\n.claude/\n", "", "not-shared", "git ignores .claude/settings.json (.gitignore:2)"},
		{".claude/*\n!.claude/settings.json\n", "", "not-shared", "git ignores .claude/hooks/a.sh"},
		{".claude/*\n!.claude/settings.json\n!.claude/hooks\n", "", "", ""},
		{"", ".claude/\n", "", ""},
	} {
		s.write(".gitignore", c.ignore, ".git/info/exclude", c.exclude)
		s.expect(".", c.codes, c.says)
	}
}

func TestRecordedFailures(t *testing.T) {
	s := newScratch(t)
	record := func(dir string, at time.Time, event, label string) {
		dir = filepath.Join(s.project, dir)
		folder := regexp.MustCompile(`[^A-Za-z0-9]`).ReplaceAllString(dir, "-")
		line := fmt.Sprintf(`{"cwd": %q, "timestamp": %q, "attachment": {"type": "hook_non_blocking_error",`+
			` "hookEvent": %q, "command": %s, "exitCode": 3, "stderr": "no disk"}}`+"\n",
			dir, at.Format(time.RFC3339), event, jsonString(label))
		s.write("../home/.claude/projects/"+folder+"/a.jsonl", strings.Repeat(line, 2))
	}

	record(".", time.Now(), "Stop", "git gc")
	record("web", time.Now(), "Stop", "git gc")
	for _, c := range []struct{ settings, codes, says string }{
		{hookOn("Stop", "git gc"), "hook-failed", "failed 2 times"},
		{hookOn("Stop", "git", `"args": ["gc"]`), "hook-failed", `with status 3: "no disk"`},
		{hookOn("Stop", "true", `"statusMessage": "git gc"`), "hook-failed", ""},
		{hookOn("Stop", "git gc --auto"), "", ""},
		{hookOn("SessionEnd", "git gc"), "", ""},
	} {
		s.write(".claude/settings.json", c.settings)
		s.expect(".", c.codes, c.says)
	}

	// The local settings are loaded in a subfolder too.
	s.write(".claude/settings.local.json", hookOn("Stop", "git gc"))
	s.expect(".", "hook-failed", "failed 4 times")
	s.write(".claude/settings.local.json", "{}")

	s.install("a.sh Stop", "#!/bin/sh\n")
	record(".", time.Now().Add(-time.Hour), "Stop", `"$CLAUDE_PROJECT_DIR"/.claude/hooks/a.sh `)
	s.expect(".", "", ".claude/settings.json:1: note: this Stop hook failed 2 times")
}
