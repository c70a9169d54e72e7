package doctor_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sentinela/generator/doctor"
)

// valuesProject makes a project in a scratch home, from pairs of a name under .claude and a text.
func valuesProject(t *testing.T, files ...string) string {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	t.Setenv("CLAUDE_CONFIG_DIR", "")

	project := filepath.Join(home, "my app")
	if err := os.MkdirAll(filepath.Join(project, ".claude"), 0o755); err != nil {
		t.Fatal(err)
	}
	for i := 0; i < len(files); i += 2 {
		if err := os.WriteFile(filepath.Join(project, ".claude", files[i]), []byte(files[i+1]), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return project
}

// summary has a line for each finding.
func summary(t *testing.T, project string) string {
	report, err := doctor.Inspect(project)
	if err != nil {
		t.Fatal(err)
	}

	var lines []string
	for _, f := range report.Findings {
		lines = append(lines, fmt.Sprintf("%s %s fixable=%t %q", f.Severity, f.Code, f.Fixable, f.Message))
	}
	return strings.Join(lines, "\n")
}

func TestValueFindings(t *testing.T) {
	status := func(command string) string {
		return fmt.Sprintf(`{"statusLine": {"type": "command", "command": %q}}`, command)
	}

	for _, c := range [][2]string{
		{`{"permissions": {"deny": ["Bash(rm -rf"]}}`, "error skipped-rule fixable=false"},
		{`{"permissions": {"deny": ["Write(.env)"]}}`, "error dead-rule fixable=true"},
		{`{"permissions": {"allow": ["Write(src/**)"]}}`, "warning dead-rule fixable=false"},
		{`{"permissions": {"allow": ["Bash(rm a)"], "deny": ["Bash(rm *)"]}}`, "warning shadowed-rule"},
		{`{"permisions": {}}`, "warning unknown-key fixable=false"},
		{`{"Model": "opus"}`, "warning unknown-key fixable=true"},
		{`{"DisableAllHooks": true}`, "warning unknown-key fixable=false"},
		{`{"Model": 5}`, "warning unknown-key fixable=false"},
		{`{"allowManagedHooksOnly": true}`, "warning ignored-setting"},
		{`{"env": {"PATH": "/x:$PATH"}}`, "error env-value"},
		{`{"sandbox": {"enabled": "yes"}}`, "error bad-shape"},
		{status(`"$CLAUDE_PROJECT_DIR"/gone.sh`), "gone.sh does not exist"},
		{status(`cat | sh ~/gone.sh`), "~/gone.sh does not exist"},
		{status(`.claude/plain.sh`), "chmod +x .claude/plain.sh"},
		{status(`no-such-program --short`), "is not on PATH"},

		{`{"permissions": {"deny": ["Write", "Edit(.env)"]}, "someFutureKey": 1}`, ""},
		{status(`sh .claude/plain.sh`), ""},
		{status(`sh -c 'echo a.b'`), ""},
		{status(`"$MY_TOOLS"/line`), ""},
		{status(`${MY_TOOLS:-/gone}/line`), ""},
		{status(`$(command -v sh) gone.sh`), ""},
		{status(`sh <(echo a.b)`), ""},
		{status(`command -v maybe && maybe`), ""},
	} {
		got := summary(t, valuesProject(t, "settings.json", c[0], "plain.sh", ""))
		if !strings.Contains(got, c[1]) || (got == "") != (c[1] == "") || strings.Contains(got, "\n") {
			t.Errorf("%s: got %s", c[0], got)
		}
	}
}

func TestOnlyAPersonalAllowIsShadowedAcrossFiles(t *testing.T) {
	const allow, deny = `{"permissions": {"allow": ["Bash(git push)"]}}`, `{"permissions": {"deny": ["Bash(git *)"]}}`

	got := summary(t, valuesProject(t, "settings.json", deny, "settings.local.json", allow))
	if !strings.Contains(got, "shadowed") {
		t.Errorf("got %q", got)
	}
	if got := summary(t, valuesProject(t, "settings.json", allow, "settings.local.json", deny)); got != "" {
		t.Errorf("got %s", got)
	}
}

func TestValueFixes(t *testing.T) {
	var dead, live []string
	for i := range 600 { // more than doctor lists
		dead = append(dead, fmt.Sprintf(`"Write(f%d)"`, i))
		live = append(live, fmt.Sprintf(`"Edit(f%d)"`, i))
	}
	denying := func(rules ...string) string { return `{"permissions": {"deny": [` + strings.Join(rules, ", ") + `]}}` }

	for _, c := range []struct{ before, after, warning string }{
		{denying(dead...), denying(live...), ""},
		{denying(`"Write(a)"`, `"MultiEdit(a)"`, `"Edit(b)"`, `"Write(b)",`), denying(`"Edit(a)"`, `"Edit(b)"`), ""},
		{denying(`"Write(b)"`, `"Glob(a)"`, `"Edit(b)"`), denying(`"Read(a)"`, `"Edit(b)"`), ""},
		{
			"\uFEFF{\"Permissions\": {\"Deny\": [\r\n\t\"Read($HOME/*.{a,é})\"\r\n]}}",
			"\uFEFF{\"permissions\": {\"deny\": [\r\n\t\"Read(~/*.a)\",\r\n\t\"Read(~/*.é)\"\r\n]}}", "",
		},
		{
			`{"permissions": {"allow": ["bash(ls)", "Bash(ls)"]}}`, `{"permissions": {"allow": ["Bash(ls)"]}}`, "",
		},
	} {
		project := valuesProject(t, "settings.json", c.before)
		mends, err := doctor.Fixes(project)
		if err != nil || len(mends) != 1 {
			t.Fatalf("%.80s: %d plans, %v", c.before, len(mends), err)
		}
		if _, err := mends[0].Apply(); err != nil {
			t.Fatal(err)
		}

		after, _ := os.ReadFile(filepath.Join(project, ".claude", "settings.json"))
		if string(after) != c.after || strings.Join(mends[0].Warnings, "") != c.warning || summary(t, project) != "" {
			t.Errorf("%.80s: got %.200q and %q", c.before, after, mends[0].Warnings)
		}
	}
}

func TestNoValueFixBesideAComment(t *testing.T) {
	project := valuesProject(t, "settings.json", `{"permissions": {"deny": ["Edit(a)", /* why */ "Write(a)"]}}`)
	mends, err := doctor.Fixes(project)
	if err != nil || len(mends) > 0 || strings.Contains(summary(t, project), "=true") {
		t.Errorf("%d plans, %v: %s", len(mends), err, summary(t, project))
	}
}
