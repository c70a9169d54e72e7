package transcript

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sentinela/internal/sys/paths"
)

func writeFile(t testing.TB, path string, lines ...string) {
	t.Helper()
	err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o644))
	if err != nil {
		t.Fatal(err)
	}
}

// startSession writes a transcript where the client would for a session started in dir.
func startSession(t testing.TB, config, dir, id string, records ...string) string {
	name := regexp.MustCompile(`[^A-Za-z0-9]`).ReplaceAllString(strings.ReplaceAll(dir, "😀", "--"), "-")
	if len(name) > 200 {
		name = name[:200] + "-t307l3"
	}

	path := filepath.Join(config, "projects", name, id+".jsonl")
	writeFile(t, path, append([]string{`{"type":"queue-operation"}`, fmt.Sprintf(`{"cwd":%q}`, dir)}, records...)...)
	return path
}

func TestFindKnowsTheProjectsSessions(t *testing.T) {
	for _, name := range []string{"app", "ação😀", strings.Repeat("long", 55)} {
		base := paths.Physical(t.TempDir())
		config := filepath.Join(base, "config")
		project := filepath.Join(base, name)
		linked := filepath.Join(base, "linked")
		removed := filepath.Join(project, ".claude", "worktrees", "w1")
		writeFile(t, project+"/.git/HEAD", "ref: refs/heads/main")
		writeFile(t, project+"/.git/worktrees/linked/gitdir", linked+"/.git")

		main := startSession(t, config, project, "root")
		writeFile(t, strings.TrimSuffix(main, ".jsonl")+"/subagents/agent-1.jsonl", "{}")
		startSession(t, config, project+"/web", "subfolder")
		startSession(t, config, project+"-web", "same-folder-name")
		startSession(t, config, project+"2", "neighbour")
		startSession(t, config, linked, "linked")
		startSession(t, config, removed, "removed")

		var got []string
		for _, s := range Find(config, project) {
			got = append(got, fmt.Sprint(filepath.Base(s.Files[0]), " ", len(s.Files), " ", s.Root))
		}
		slices.Sort(got)

		want := []string{
			"linked.jsonl 1 " + linked, "removed.jsonl 1 " + removed,
			"root.jsonl 2 " + project, "subfolder.jsonl 1 " + project,
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func hookRecord(id string, day int, fields string) string {
	const record = `{"uuid":%q,"timestamp":"2026-03-%02dT10:00:00.000Z","attachment":{"hookEvent":"Stop",%s}}`
	return fmt.Sprintf(record, id, day, fields)
}

func TestHookFailuresCountsEachOnce(t *testing.T) {
	const failed = `"type":"hook_non_blocking_error","command":"check","exitCode":1,"stderr":`
	config := t.TempDir()
	project := paths.Physical(t.TempDir())
	first := hookRecord("a", 1, failed+`"old"`)
	startSession(t, config, project, "one", first,
		hookRecord("b", 3, failed+`"Failed with non-blocking status code: Traceback:\n  File x\nKeyError: 'tool'"`),
		hookRecord("c", 4, `"type":"hook_cancelled","command":"slow","timedOut":true,"timeoutMs":1500`),
		hookRecord("d", 4, `"type":"hook_cancelled","command":"interrupted"`),
		hookRecord("e", 5, `"type":"hook_success","command":"fine","stdout":"hook_non_blocking_error"`))
	startSession(t, config, project, "fork", first, hookRecord("f", 2, failed+`"older"`), `{"attachment":{"ty`)

	var got []string
	for _, f := range HookFailures(Find(config, project)) {
		got = append(got, fmt.Sprintf("%s %dx day %d: %s", f.Label, f.Count, f.Last.Day(), f.Error))
	}

	want := []string{"check 3x day 3: KeyError: 'tool'", "slow 1x day 4: timed out after 1.5 s"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// BenchmarkHookFailures reads 50 MB of transcripts.
func BenchmarkHookFailures(b *testing.B) {
	config := b.TempDir()
	project := paths.Physical(b.TempDir())
	records := slices.Repeat([]string{`{"type":"user","text":"` + strings.Repeat("words ", 830) + `"}`}, 1000)
	for i := range 10 {
		startSession(b, config, project, fmt.Sprint(i), records...)
	}

	b.ReportAllocs()
	for b.Loop() {
		HookFailures(Find(config, project))
	}
}
