package permission

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
)

func shellCall(tool, command string) hook.ToolCall {
	return hook.ToolCall{Name: tool, Command: command}
}

func TestLoad(t *testing.T) {
	const (
		shared   = "project/.claude/settings.json"
		user     = "home/.claude/settings.json"
		denyMake = `{"permissions": {"deny": ["Bash(make *)"]}}`
	)

	for name, c := range map[string]struct {
		file, text string
		want       Verdict
	}{
		"BOM and CRLF": {shared, "\uFEFF\r\n" + denyMake, Verdict{Deny, "Bash(make *)", "project", Denied}},
		"discarded":    {shared, `{"model": 5, ` + denyMake[1:], noRule(Asks)},
		"not JSON":     {shared, denyMake + ",", noRule(Asks)},
		"mode":         {user, `{"permissions": {"defaultMode": "dontAsk"}}`, Verdict{Deny, "", "", Denied}},
		"ignored mode": {shared, `{"permissions": {"defaultMode": "bypassPermissions"}}`, noRule(Asks)},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			write(t, filepath.Join(w.root, c.file), c.text)
			if got := Load(w.project).Decide(shellCall("Bash", "make"), "", ""); got != c.want {
				t.Errorf("got %v, want %v", got, c.want)
			}
		})
	}
}

func TestWorktreeSharesLocalSettings(t *testing.T) {
	w := newWorld(t)
	gitDir := filepath.Join(w.project, ".git", "worktrees", "other")
	write(t, filepath.Join(gitDir, "HEAD"), "")
	write(t, filepath.Join(gitDir, "commondir"), "../..")
	write(t, filepath.Join(w.root, "other", ".git"), "gitdir: "+gitDir)
	write(t, filepath.Join(w.project, ".claude", "settings.local.json"), `{"permissions": {"ask": ["Bash"]}}`)

	got, _ := Load(filepath.Join(w.root, "other")).Objection(shellCall("Bash", "ls"), "")
	if got.Scope != settings.Local {
		t.Errorf("got %v", got)
	}
}

func TestObjectionToOtherShellTools(t *testing.T) {
	w := newWorld(t)
	write(t, filepath.Join(w.project, ".claude", "settings.json"),
		`{"permissions": {"deny": ["Bash(make *)", "PowerShell(Remove-Item *)"]}}`)

	for call, denied := range map[hook.ToolCall]bool{
		shellCall("Monitor", "make watch"):                       true,
		shellCall("PowerShell", "cd a; remove-item b"):           true,
		shellCall("PowerShell", "make"):                          false,
		shellCall("Bash", strings.Repeat("$(", 50_000)+" make "): true,
		shellCall("Bash", strings.Repeat("echo a; ", 1_000)):     false,
	} {
		if _, objects := Load(w.project).Objection(call, ""); objects != denied {
			t.Errorf("%s %.40s: denied is %t", call.Name, call.Command, objects)
		}
	}
}

// FuzzRules asks that no rule or line panics, that both answers agree, and that a fix is final.
func FuzzRules(f *testing.F) {
	f.Add("Bash(npm test:*)", "cd a && X=1 timeout 5 npm test 2>&1 | tee $(b) <<'E'\nx\nE")
	f.Add(`write($HOME/{a,b}\**)`, "cp -r a ~/a; for i in a; do sed -n 1p $i; done")
	w := newWorld(f)

	f.Fuzz(func(t *testing.T, text, command string) {
		rules, _ := json.Marshal([]string{text})
		file := fmt.Sprintf(`{"permissions": {"allow": %s, "deny": %[1]s}}`, rules)
		write(t, filepath.Join(w.project, ".claude", "settings.json"), file)

		policy := Load(w.project)
		call := shellCall("Bash", command)
		if _, objects := policy.Objection(call, ""); objects != (policy.Decide(call, "", "").Decision == Deny) {
			t.Errorf("Objection and Decide disagree")
		}

		context := settings.Context{Scope: settings.Project}
		for _, d := range settings.Check(settings.Root(file), context) {
			fixed, _ := json.Marshal(append([]string{}, d.Replacements...))
			list := "allow"
			if d.Offset > strings.LastIndex(file, `, "deny": [`) {
				list = "deny"
			}
			again := settings.Root(fmt.Sprintf(`{"permissions": {%q: %s}}`, list, fixed))
			for _, left := range settings.Check(again, context) {
				if left.Fixable {
					t.Errorf("%s is still to be fixed", fixed)
				}
			}
		}
	})
}

// BenchmarkObjection is what a rewrite pays: reading the settings, and one line against their rules.
func BenchmarkObjection(b *testing.B) {
	for _, count := range []int{100, 10_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			var deny []string
			for i := range count / 2 {
				deny = append(deny, fmt.Sprintf("Bash(make t%d *)", i), fmt.Sprintf("Read(src/d%d/**)", i))
			}

			w := newWorld(b)
			rules, _ := json.Marshal(deny)
			text := `{"permissions": {"deny": ` + string(rules) + `}}`
			write(b, filepath.Join(w.project, ".claude", "settings.json"), text)

			for b.Loop() {
				Load(w.project).Objection(shellCall("Bash", "make all && cat src/main.go"), "")
			}
		})
	}
}
