package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"sentinela/recipes"
)

func TestLastRecordOfALargeLog(t *testing.T) {
	linuxOnly(t)
	t.Parallel()
	w := newWorld(t)
	record := func(command string) string {
		return fmt.Sprintf(`{"time":"2026-01-01T00:00:00Z","tool":"Bash","command":%q,"exit_code":0}`+"\n", command)
	}
	w.write("part", strings.Repeat(record("ls"), 20_000)+strings.Repeat(record(strings.Repeat("x", 8000)), 2000))
	w.write("last", record("the last one"))
	w.sh("mkdir -p .claude/logs; cat part part part part last > .claude/logs/actions.jsonl") // over 64 MiB

	var out strings.Builder
	cmd := w.command(filepath.Join(binDir, "sentinela"), "log", "--actions", "-n", "1")
	cmd.Stdout = &out
	megabytes, err := peakMemory(cmd)
	w.check(err)

	t.Logf("%.0f MB", megabytes)
	w.has(out.String(), "the last one", "!xxx")
	equal(t, "under 60 MB", megabytes > 1 && megabytes < 60, true)
}

func TestSettingsNeverGrowPastTheLimit(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	nearlyFull := `{"note": "` + strings.Repeat("x", 8<<20-50) + `"}`
	w.write(settingsFile, nearlyFull)

	for _, command := range []string{"diff", "apply"} {
		r := w.try("sentinela " + command + " --recipe notify")
		w.has(r.err, "settings.json would grow past the limit of 8 MiB")
		equal(t, "status of "+command, r.code, 1)
	}
	equal(t, "the settings are unchanged", w.read(settingsFile) == nearlyFull, true)
	equal(t, "a manifest was written", w.exists(manifestFile), false)
}

func TestLocalScopeInARepositoryThatGitDistrusts(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const apply = "sentinela apply --scope local --recipe notify 2>&1"

	distrusted := w.sh("GIT_TEST_ASSUME_DIFFERENT_OWNER=1 " + apply)
	w.has(distrusted, "settings.local.json", "not excluded from git", "dubious ownership")
	w.has(w.sh(apply), "!not excluded")
	equal(t, "what git sees", w.sh("git status --porcelain"), "")
	w.has(w.sh("rm -rf .git; "+apply), "!not excluded")
}

func TestDiffIsAPatchUnlessItHidesACredential(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write(settingsFile, "{\n  \"env\": { \"API_TOKEN\": \"${API_TOKEN}\" }\n}\n")
	var names []string
	for _, recipe := range recipes.All() {
		names = append(names, recipe.Name)
	}
	w.sh("sentinela diff --full --recipe " + strings.Join(names, ",") + " | git apply; sentinela diff --exit-code")

	w.write(settingsFile, "{\n  \"env\": { \"API_TOKEN\": \"filler99\" }\n}\n")
	w.has(w.sh("sentinela diff; sentinela apply --json"), `"API_TOKEN": "[REDACTED]"`, "!filler99")
	w.has(w.read(settingsFile), "filler99")
}
