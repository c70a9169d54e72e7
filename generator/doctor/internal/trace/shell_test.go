package trace

import (
	"slices"
	"strings"
	"testing"
)

func mustTrace(t *testing.T, command string) *Trace {
	t.Helper()
	traced, err := Shell(command, Environment{Project: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	return traced
}

func TestFinalStatusOfAnExit(t *testing.T) {
	for command, want := range map[string]int{
		`exit 2`:                             2,
		`echo "blocked" >&2; (exit 2); true`: 0,
		`(exit 2) | cat`:                     0,
		`set -e; (exit 2); true`:             2,
		`python3 -c 'exit(2)' || exit 1`:     1,
		`node -e 'process.exit(2)'`:          2,
	} {
		actions := mustTrace(t, command).Exits
		i := slices.IndexFunc(actions, func(a *Action) bool { return a.Status == 2 })
		if i < 0 {
			t.Errorf("%s: no exit 2 was found", command)
		} else if !actions[i].AlwaysEndsWith(want) {
			t.Errorf("%s: the hook ends with %v, want %d", command, actions[i].paths, want)
		}
	}
}

func TestProgramBehindWrappers(t *testing.T) {
	for command, want := range map[string]string{
		"lint a":                    "lint",
		"env A=1 timeout 5 lint a":  "lint",
		"/usr/bin/env nohup lint a": "lint",
		"exec lint":                 "lint",
		"xargs lint":                "lint",
		"dotenv lint":               "dotenv",
		"env -C elsewhere ./lint":   "",
	} {
		var programs []string
		for _, ref := range mustTrace(t, command).References {
			programs = append(programs, ref.Text)
		}
		if got := strings.Join(programs, " "); got != want {
			t.Errorf("%s: starts %q, want %q", command, got, want)
		}
	}
}

func TestCheckName(t *testing.T) {
	for _, test := range []struct {
		command, name string
		status        int
	}{
		{"npx --no-install tsc --noEmit", "tsc", 2},
		{"uv run python -m pytest", "pytest", 1},
		{"bundle exec rspec", "rspec", 1},
		{"pnpm exec eslint .", "eslint", 1},
		{"npm run -s lint", "npm lint", 1},
		{"make test", "make test", 2},
		{"npx eslint --fix .", "", 0},
		{"command -v pytest", "", 0},
	} {
		name, status := checkName(strings.Fields(test.command))
		if name != test.name || name != "" && status != test.status {
			t.Errorf("%s: got %q and %d, want %q and %d", test.command, name, status, test.name, test.status)
		}
	}
}
