package tui

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"sentinela/internal/client/settings"
	"sentinela/tui/internal/setup"
)

// hostileSettings has a finding that can be fixed, and terminal codes wherever the wizard shows the user's text.
const hostileSettings = `{
  "permissions": {"allow": ["Bash(echo \u001b]0;title\u0007 日本語)"]},
  "hooks": {
    "PostToolUse": [{"matcher": "edit", "hooks": [{"type": "command", "command": "true prettier \u001b[2J\n\u202e"}]}],
    "\u001b[31m": []
  }
}`

func scratchProject(t *testing.T, settings string) string {
	t.Helper()
	root := t.TempDir()
	for _, name := range []string{"HOME", "USERPROFILE"} {
		t.Setenv(name, filepath.Join(root, "home"))
	}
	t.Setenv("CLAUDE_CONFIG_DIR", "")

	folder := filepath.Join(root, "project", ".claude")
	if err := os.MkdirAll(folder, 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(folder, "settings.json"), []byte(settings), 0o644); err != nil {
		t.Fatal(err)
	}
	return filepath.Dir(folder)
}

func start(t *testing.T, settingsText string) *wizard {
	t.Helper()
	draft, err := setup.Open(scratchProject(t, settingsText), settings.Project)
	if err != nil {
		t.Fatal(err)
	}
	return newWizard(draft)
}

// send presses a named key or types text, and returns the screen.
func (w *wizard) send(keys ...string) string {
	named := map[string]tea.KeyType{
		"enter": tea.KeyEnter, "esc": tea.KeyEsc, "tab": tea.KeyTab, "down": tea.KeyDown, "end": tea.KeyEnd,
		"right": tea.KeyRight, "space": tea.KeySpace, "ctrl+s": tea.KeyCtrlS, "ctrl+j": tea.KeyCtrlJ,
	}
	for _, key := range keys {
		msg := tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(key)}
		if kind, isNamed := named[key]; isNamed {
			msg = tea.KeyMsg{Type: kind, Runes: []rune{' '}}
		}
		if msg.Type != tea.KeyRunes && msg.Type != tea.KeySpace {
			msg.Runes = nil
		}
		w.Update(msg)
		w.View()
	}
	return strings.NewReplacer(reverseOn, "", reverseOff, "").Replace(w.View())
}

func TestEveryScreenFitsAndKeepsTextPlain(t *testing.T) {
	tour := []struct{ keys, shows string }{
		{"f", "What is here now"},
		{"enter", "push-guard"},
		{"down o", "branches"},
		{"esc end", "> [ ] import"},
		{"p end space", "> [ ] Bash("},
		{"a tab Read(x", "Verdict"},
		{") enter", "> [x] Read(x)"},
		{"enter", "> [x] import"},
		{"r " + strings.Repeat("long-", 30) + " tab sudo ctrl+j 日本語", "日本語"},
		{"ctrl+s", "must not be"},
		{"No. ctrl+s", "> [x] long-"},
		{"s", "○ local"},
		{"esc /zzz", "Nothing matches"},
		{"space esc enter", "What you get"},
		{"end", "↑"},
		{"d", "+++ b/.claude"},
	}

	for _, terminal := range []size{{40, 12}, {80, 24}, {120, 24}, {200, 50}} {
		w := start(t, hostileSettings)
		w.Update(tea.WindowSizeMsg{Width: terminal.width, Height: terminal.height})

		for _, stop := range tour {
			screen := w.send(strings.Fields(stop.keys)...)
			lines := strings.Split(screen, "\n")
			if len(lines) != terminal.height || !strings.Contains(screen, stop.shows) {
				t.Fatalf("%v, after %s: want a full screen with %q, got:\n%s", terminal, stop.keys, stop.shows, screen)
			}

			for _, line := range lines {
				if ansi.StringWidth(line) >= terminal.width || strings.ContainsAny(line, "\x1b\a\u202e") {
					t.Errorf("%v, after %s: %q", terminal, stop.keys, line)
				}
			}
		}
	}
}

func TestFilterTicksAndKeepsTheCursor(t *testing.T) {
	w := start(t, "{}")
	if screen := w.send("enter", "/NOTI", "space"); !strings.Contains(screen, "> [x] notify") ||
		strings.Contains(screen, "push-guard") {
		t.Errorf("filtered:\n%s", screen)
	}
	if screen := w.send("esc"); !strings.Contains(screen, "> [x] notify") || !strings.Contains(screen, "briefing") {
		t.Errorf("cleared:\n%s", screen)
	}
}

func TestEscDiscardsAFormsAnswers(t *testing.T) {
	w := start(t, "{}")
	w.send("enter", "down", "o", ",dropped", "esc", "o", ",kept", "ctrl+s", "enter", "enter")

	if diff := w.plan.Diff(); !strings.Contains(diff, `branches = ["main", "master", "kept"]`) {
		t.Error(diff)
	}
}

func TestSettingsThatCannotBeWrittenEndWithTheirPlace(t *testing.T) {
	w := start(t, `{"model": }`)
	if screen := w.send("enter", "enter"); !strings.Contains(screen, "This cannot be written") {
		t.Error(screen)
	}

	w.send("enter")
	if w.plan != nil || w.err == nil || !strings.Contains(w.err.Error(), "settings.json:1:11") {
		t.Errorf("plan %v, error %v", w.plan, w.err)
	}
}

func TestAccessible(t *testing.T) {
	for _, c := range []struct{ name, typed, says, planned string }{
		{"Enter alone", "\n\n", "add push-guard. Denies pushes", `+extends = ["preset:safe"]`},
		{"the input ends at the last question", "\n", "Write these changes?", ""},
		{"the input ends after a wrong answer", "99\n", "Invalid", ""},
		{"the input ends in a form", "4\nx\n", "commands:", ""},
		{"options", "3\n2\na[\ntrunk" + strings.Repeat("\n", 20), "unclosed bracket", `+branches = ["trunk"]`},
		{"unticking", "2\n3\n\n2\n\n", "Untick push-guard", `+off = ["push-guard"]`},
	} {
		t.Run(c.name, func(t *testing.T) {
			var out strings.Builder
			dir := scratchProject(t, hostileSettings)
			plan, err := RunAccessible(strings.NewReader(c.typed), &out, dir, settings.Project)
			if err != nil || !strings.Contains(out.String(), c.says) || strings.ContainsAny(out.String(), "\x1b\a") {
				t.Fatalf("error %v; want %q, in:\n%s", err, c.says, &out)
			}

			if (plan == nil) != (c.planned == "") || plan != nil && !strings.Contains(plan.Diff(), c.planned) {
				t.Errorf("want %q in the plan, after:\n%s", c.planned, &out)
			}
		})
	}
}

func TestPresetsComeFirstAndWholeInASmallTerminal(t *testing.T) {
	screen := start(t, "{}").send("enter")
	for _, want := range []string{"Presets > [x] safe", "    [x] data-guard", "briefing, todo, snapshot, notify", "format"} {
		if !strings.Contains(screen, want) || strings.Contains(screen, "prettier") {
			t.Errorf("want %q and no prettier, in:\n%s", want, screen)
		}
	}
}
