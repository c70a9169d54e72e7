package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"strings"
	"testing"
)

// storedWorld holds what a release wrote. The files in testdata/format-1 never change: every later release must read them.
func storedWorld(t *testing.T) *world {
	t.Parallel()
	w := newWorld(t)
	backup := fmt.Sprintf("../home/.sentinela/backups/%.8x/00000001/", sha256.Sum256([]byte(w.path(settingsFile))))
	for to, from := range map[string]string{
		settingsFile: "settings.json", manifestFile: "sentinela.toml", "prompts.jsonl": "prompts.jsonl", "actions.jsonl": "actions.jsonl",
		"../home/.sentinela/logs/decisions.jsonl": "decisions.jsonl",
		backup + "write.json":                     "backup/write.json", backup + "settings.json": "backup/settings.json", backup + "settings.json.new": "settings.json",
	} {
		data, err := os.ReadFile("testdata/format-1/" + from)
		w.check(err)
		w.write(to, strings.ReplaceAll(string(data), `"project":"/project"`, `"project":`+quote(w.project)))
	}
	return w
}

func TestStoredEntriesMatchTheirManifestAndRun(t *testing.T) {
	w := storedWorld(t)
	w.sh("sentinela diff --exit-code; sentinela apply; sentinela doctor")
	w.has(w.call("push-guard", w.payload("PreToolUse", bash("git push origin HEAD:release/1"))).reason, "protected branch")
	w.sh("sentinela remove --all")
	equal(t, "after removal", w.read(settingsFile), usersOwn)
}

func TestStoredEntriesRebuildTheirManifest(t *testing.T) {
	w := storedWorld(t)
	stored := w.read(settingsFile)
	w.sh("rm .claude/sentinela.toml; sentinela apply")
	equal(t, "settings", w.read(settingsFile), stored)
}

func TestStoredLogsAndBackupOpen(t *testing.T) {
	w := storedWorld(t)
	w.has(w.sh("sentinela log; sentinela log --prompts --actions"),
		"deny  push-guard  git push origin main", "error notify", "Add a login page", "(16 characters)", "exit 2    Bash  make test")
	w.sh("sentinela undo")
	equal(t, "after undo", w.read(settingsFile), usersOwn)
}

// format2World holds what 0.2.0 wrote over usersOwn. The files in testdata/format-2 never change either.
func format2World(t *testing.T) *world {
	t.Parallel()
	w := newWorld(t)
	for to, from := range map[string]string{
		settingsFile:        "settings.json",
		manifestFile:        "sentinela.toml",
		lockFile:            "sentinela.lock",
		"team.toml":         "team.toml",
		".codex/hooks.json": "hooks.json",
	} {
		data, err := os.ReadFile("testdata/format-2/" + from)
		w.check(err)
		w.write(to, string(data))
	}
	return w
}

func TestStoredLockMatchesItsManifestAndRuns(t *testing.T) {
	w := format2World(t)
	w.sh("sentinela diff --exit-code; sentinela apply")
	w.has(w.guard("git push origin HEAD:release/1").reason, "protected branch")
	w.has(w.guard("kubectl -n prod delete pod x").reason, "This touches a cluster")

	w.sh("sentinela remove --all")
	equal(t, "after removal", w.read(settingsFile), usersOwn)
	equal(t, "anything else is left", w.exists(lockFile) || w.exists(".codex"), false)
}

func TestStoredLockRebuildsItsManifest(t *testing.T) {
	w := format2World(t)
	stored := w.files()
	w.sh("rm .claude/sentinela.toml; sentinela apply")
	equal(t, "the lock", w.read(lockFile), stored[1])
	equal(t, "the settings", w.read(settingsFile), stored[2])
}
