package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
)

func (w *world) mode(name string) fs.FileMode {
	w.Helper()
	info, err := os.Stat(w.path(name))
	w.check(err)
	return info.Mode().Perm()
}

func (w *world) prompt(text string) string {
	return w.payload("UserPromptSubmit", noTool, "prompt", quote(text))
}

func TestLogIsWholeUnderFiftyWritersAndRotates(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.apply("[recipes.prompt-audit]")
	w.sh("mkdir .claude/logs; echo '!.claude/**' > .gitignore")
	command := w.commandLine("UserPromptSubmit", "prompt-audit")
	var writers sync.WaitGroup
	for i := range 50 {
		writers.Go(func() {
			equal(t, "answer", w.start(command, w.prompt(fmt.Sprint(i, strings.Repeat(" a", 100_000)))), result{})
		})
	}
	writers.Wait()
	prompts := map[string]bool{}
	for line := range strings.Lines(w.read(".claude/logs/prompts.jsonl.1") + w.read(".claude/logs/prompts.jsonl")) {
		prompts[gjson.Get(line, "prompt").Str] = true
		equal(t, "a whole line", json.Valid([]byte(line)), true)
	}
	equal(t, "prompts", len(prompts), 50)
	equal(t, "mode", w.mode(".claude/logs/prompts.jsonl.1"), 0o600)
	w.has(w.sh("git status --porcelain -uall"), "!logs")
}

func TestLogsRedact(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.apply("[recipes.prompt-audit]\npath = 'audit.jsonl'\n[recipes.action-log]\n[recipes.push-guard]")
	const secret = "S3CR3TS3CR3TS3CR"
	for _, shape := range []string{
		"sk-ant-api03-%s", "ghp_%s", "AKIA%s", "xoxb-1-%s", "eyJhbGciOiJI.eyJzdWIiOiIx.%s", "postgres://me:%s@db/x", "Authorization: Bearer %s",
		"DB_PASSWORD='%s'", `{"api_key": "%s"}`, "curl -u me:%s", "STRIPE_KEY=%s", "DB_PWD=a&b;%s", "'password' => '%s'", `{\"password\":\"%s\"}`, "mysql -u root -p%s", "docker login -p %s", "my password is %s",
		"--token %s", "-----BEGIN RSA PRIVATE KEY-----\n%s\n-----END RSA PRIVATE KEY-----",
	} {
		text := fmt.Sprintf(shape, secret) + " kept"
		w.call("prompt-audit", w.prompt(text))
		w.call("action-log", w.payload("PostToolUse", bash(text)))
		w.call("push-guard", w.payload("PreToolUse", bash("git push origin main\necho "+text)))
	}
	for _, log := range []string{"audit.jsonl", ".claude/logs/actions.jsonl", "../home/.sentinela/logs/decisions.jsonl"} {
		w.has(w.read(log), "!"+secret)
		equal(t, "lines of "+log, strings.Count(w.read(log), " kept"), 19)
	}
	w.has(w.sh("git status --porcelain -uall"), "!audit")

	w.call("prompt-audit", w.prompt("<task-notification>done"))
	const harmless = "the password is case-sensitive: add a --token flag to mysql --protocol=tcp, first_pass = http://x:80?to=a@b.c"
	w.call("prompt-audit", w.prompt(harmless))
	w.sh("sentinela apply --set prompt-audit.content=false")
	w.call("prompt-audit", w.prompt("café"))
	w.has(w.read("audit.jsonl"), "!task-notification", harmless, `"length":4`, "!café")
}

func TestLinksCannotSteerRecordsOutOfTheProject(t *testing.T) {
	t.Parallel()
	for _, link := range []string{
		"ln -s ../../outside .claude/logs; ln -s ../../outside .claude/snapshots",
		"mkdir .claude/logs; ln -s ../../../outside/file .claude/logs/prompts.jsonl; ln -s ../../outside/new .claude/snapshots",
	} {
		w := newWorld(t)
		w.apply("[recipes.prompt-audit]\n[recipes.snapshot]")
		w.sh("mkdir ../outside; touch transcript; " + link)
		w.has(w.call("prompt-audit", w.prompt("x")).message, "link")
		w.has(w.call("snapshot", w.payload("PreCompact", noTool, "transcript_path", quote(w.path("transcript")))).message, "link")
		equal(t, "outside", w.sh("ls -A ../outside"), "")
	}
}

func TestSnapshotKeepsTheNewest(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.apply("[recipes.snapshot]\nkeep = 2\ndir = 'notes'")
	for i := range 3 {
		w.write("transcript", fmt.Sprintf(`{"type": "user", "message": {"content": "number %d"}}`+"\n{cut", i))
		equal(t, "answer", w.call("snapshot", w.payload("PreCompact", noTool, "transcript_path", quote(w.path("transcript")))), answer{})
	}
	w.write("notes/mine.md", "")
	w.has(w.sh("cat notes/*.md"), "!number 0", "number 1", "number 2")
	copies, _ := filepath.Glob(w.path("notes/*.jsonl"))
	equal(t, "copies", len(copies), 2)
	equal(t, "the raw copy", w.read(copies[1]), w.read("transcript"))
	equal(t, "mode", w.mode(copies[1]), 0o600)
	equal(t, "what git sees", w.sh("git status --porcelain -uall notes"), "?? notes/mine.md\n")

	got := w.call("snapshot", w.payload("PreCompact", noTool, "transcript_path", `"/absent"`))
	equal(t, "a failure is told and does not block", got.message != "" && got.decision == "", true)
}

func TestSnapshotStreams(t *testing.T) {
	linuxOnly(t)
	t.Parallel()
	w := newWorld(t)
	w.apply("[recipes.snapshot]")
	record := func(size int) string {
		return `{"type": "user", "message": {"content": "` + strings.Repeat("words\\n", size/7) + `"}}` + "\n"
	}
	w.write("part", strings.Repeat(record(2000), 10_000)+record(4_000_000)+record(26_000_000))
	w.sh("cat part part part part > transcript")
	cmd := w.command(filepath.Join(w.home, ".sentinela/bin/hook"), "project,observe,snapshot")
	cmd.Stdin = strings.NewReader(w.payload("PreCompact", noTool, "transcript_path", quote(w.path("transcript"))))
	megabytes, err := peakMemory(cmd)
	w.check(err)
	t.Logf("%.0f MB", megabytes)
	equal(t, "under 50 MB", megabytes > 1 && megabytes < 50, true)
	w.sh("cmp transcript .claude/snapshots/*.jsonl")
}
