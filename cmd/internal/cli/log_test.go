package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sentinela/internal/engine/audit"
	"sentinela/internal/sys/paths"
)

// projectWithLog makes a scratch home and a project with one rule, whose decisions are given as "recipe second".
func projectWithLog(t *testing.T, decisions ...string) string {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	t.Setenv("CLAUDE_CONFIG_DIR", "")
	project := paths.Physical(t.TempDir())

	var log strings.Builder
	for i, decision := range decisions {
		recipe, second, _ := strings.Cut(decision, " ")
		fmt.Fprintf(&log,
			`{"time":"2026-01-01T00:00:%sZ","project":%q,"recipe":%q,"decision":"deny","reason":"%d"}`+"\n",
			second, project, recipe, i)
	}

	for path, text := range map[string]string{
		filepath.Join(home, ".sentinela/logs/decisions.jsonl"): log.String(),
		filepath.Join(project, ".claude/sentinela.toml"):       "[rules.quiet]\nmessage = 'hi'\n",
	} {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return project
}

func TestLogSelectsRecords(t *testing.T) {
	project := projectWithLog(t,
		"gone 09", "notify 01", "push-guard 02", "rules.notify 03", "push-guard 05", "notify 05")

	for flags, want := range map[string]string{
		"":                             "123450",
		"-n 1":                         "0",
		"-n 2":                         "50",
		"-n 0":                         "123450",
		"-n 1 --recipe push-guard":     "4",
		"--since 2026-01-01T00:00:05Z": "450",
		"--recipe gone":                "0",
		"--recipe rules.gone":          "0",
		"--recipe gone --since 1s":     "",
		"--recipe rules.notify":        "3",
		"--recipe quiet,rules.quiet":   "",
		"--recipe pytest":              "",
	} {
		var out, errOut strings.Builder
		status := Run(append([]string{"-C", project, "log", "--json"}, strings.Fields(flags)...), nil, &out, &errOut)

		var report struct{ Records []audit.Record }
		err := json.Unmarshal([]byte(out.String()), &report)
		var reasons []string
		for _, record := range report.Records {
			reasons = append(reasons, record.Reason)
		}
		got := strings.Join(reasons, "")
		if status != 0 || err != nil || got != want {
			t.Errorf("log %s: got %q, want %q; status %d, %v, %s", flags, got, want, status, err, errOut.String())
		}
	}
}

func TestLogRefusesAnUnknownName(t *testing.T) {
	project := projectWithLog(t, "push-guard 01")

	for name, want := range map[string]string{
		"nope":            `"nope"`,
		"push-guard,nope": `"nope"`,
		"rules.pytest":    `"rules.pytest"`,
		"push-gaurd":      "push-guard",
	} {
		var out, errOut strings.Builder
		status := Run([]string{"-C", project, "log", "--recipe", name}, nil, &out, &errOut)
		said := errOut.String()
		if status != 2 || out.Len() > 0 || !strings.Contains(said, "recipe or rule") || !strings.Contains(said, want) {
			t.Errorf("--recipe %s: status %d, %q, %q", name, status, out.String(), said)
		}
	}
}

func TestAnEmptyLogSpeaksOfMatchesOnlyIfThereIsAFilter(t *testing.T) {
	project := projectWithLog(t)

	for flags, isFiltered := range map[string]bool{
		"": false, "--summary": false, "--actions -n 3": false, "--since 1h": true, "--summary --recipe todo": true,
	} {
		var out, errOut strings.Builder
		Run(append([]string{"-C", project, "log"}, strings.Fields(flags)...), nil, &out, &errOut)
		said := errOut.String()
		if !strings.HasPrefix(said, "Nothing is logged") || strings.Contains(said, "matches") != isFiltered {
			t.Errorf("log %s: %q", flags, said)
		}
	}
}
