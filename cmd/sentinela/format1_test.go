package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// withFormat1Sample puts in the project what 0.1.0 wrote over usersOwn. The files in testdata/format-1 never change,
// because every later release must read them.
func (w *world) withFormat1Sample() {
	w.copyFormat1Samples(settingsFile, "settings.json", manifestFile, "sentinela.toml")
}

// copyFormat1Samples takes a path in the world and the name of a sample in turn.
func (w *world) copyFormat1Samples(pairs ...string) {
	for pair := range slices.Chunk(pairs, 2) {
		data, err := os.ReadFile("testdata/format-1/" + pair[1])
		w.check(err)
		w.write(pair[0], strings.ReplaceAll(string(data), `"project":"/project"`, `"project":`+quote(w.project)))
	}
}

// format1World also has the logs and the backup that 0.1.0 left, but none of its programs.
func format1World(t *testing.T) *world {
	t.Parallel()
	w := newWorld(t)
	w.withFormat1Sample()

	backup := fmt.Sprintf("../home/.sentinela/backups/%.8x/00000001/", sha256.Sum256([]byte(w.path(settingsFile))))
	w.copyFormat1Samples(
		"prompts.jsonl", "prompts.jsonl",
		"actions.jsonl", "actions.jsonl",
		"../home/.sentinela/logs/decisions.jsonl", "decisions.jsonl",
		backup+"write.json", "backup/write.json",
		backup+"settings.json", "backup/settings.json",
		backup+"settings.json.new", "settings.json")
	return w
}

func TestFormat1OpensAsItIs(t *testing.T) {
	w := format1World(t)
	stored := w.files()

	w.has(w.said("sentinela list"), "entries in an earlier format", "sentinela apply")
	listed := w.sh("sentinela list --json")
	equal(t, "recipes that are on", len(gjson.Get(listed, `recipes.#(on.0=="project")#`).Array()), 14)
	equal(t, "rules", len(gjson.Get(listed, "rules").Array()), 7)
	w.has(w.sh("sentinela list push-guard"), `Set to:  ["main","release/*"]`)
	w.has(w.said("sentinela try --bash 'git push origin HEAD:release/1'"), "deny    push-guard")

	diff := w.try("sentinela diff --full --exit-code")
	equal(t, "the status of diff", diff.code, 1)
	w.has(diff.out+diff.err, "+version = 2", "+++ b/.claude/sentinela.lock", "this change converts them")
	w.has(w.said("sentinela doctor"), "warning drift: these entries are in an earlier format", "error not-installed")
	equal(t, "the files", w.files(), stored)
}

func TestFormat1IsConverted(t *testing.T) {
	for _, command := range []string{"apply", "migrate", "apply --recipe work-guard", "remove --recipe todo"} {
		t.Run(command, func(t *testing.T) {
			w := format1World(t)
			stored := w.files()

			w.has(w.sh("sentinela "+command+" 2>&1"), "push-guard will now check the tools of MCP servers",
				`rules.pnpm will now match more: "npm install"`, "notify will now", "everyone on the team",
				"!rules.tests will now", "!has your own")
			w.has(w.read(settingsFile), "!bin/push-guard", "!bin/rule", "!bin/sentinela", "in the team")
			w.has(w.guard("git push origin HEAD:release/1").reason, "protected branch")
			w.has(w.guard("npm install").reason, "Use pnpm.")
			w.has(w.sh("sentinela diff --exit-code 2>&1"), "!will now")

			w.sh("sentinela undo")
			equal(t, "after undo", w.files(), stored)
			w.sh("sentinela " + command + "; sentinela remove --all")
			equal(t, "after removal", w.read(settingsFile), usersOwn)
		})
	}
}

func TestFormat1IsRemovedExactly(t *testing.T) {
	w := format1World(t)
	w.sh("rm -r ~/.sentinela")
	w.has(w.sh("sentinela remove --all 2>&1"), "!will now")
	equal(t, "the settings", w.read(settingsFile), usersOwn)
	equal(t, "a lock or a program was written", w.exists(lockFile) || w.exists("../home/.sentinela/bin"), false)
}

func TestFormat1EntriesRebuildTheirManifest(t *testing.T) {
	w := format1World(t)
	sections := func() string { return w.sh("sort " + lockFile) }
	w.sh("sentinela apply")
	fromManifest := sections()

	w.sh("sentinela undo; rm " + manifestFile + "; sentinela apply")
	equal(t, "the lock's lines", sections(), fromManifest)
}

func TestFormat1WithoutAVersionGetsOne(t *testing.T) {
	w := format1World(t)
	w.write(manifestFile, "\uFEFF# Our default branch.\r\n[recipes.push-guard]\r\n")
	w.sh("sentinela apply")
	equal(t, "the manifest", w.read(manifestFile),
		"\uFEFFversion = 2\r\n# Our default branch.\r\n[recipes.push-guard]\r\n")
}

func TestAManifestWithoutAVersionIsCurrent(t *testing.T) {
	t.Parallel()
	const manifest = "extends = ['preset:safe']\n[recipes.push-guard]\nmerges = true\n"
	w := newWorld(t)
	w.apply(manifest)
	equal(t, "the manifest", w.read(manifestFile), manifest)
	w.has(w.read(lockFile), "merges = true", "[recipes.work-guard]")
}

func TestFormat1LogsAndBackupOpen(t *testing.T) {
	w := format1World(t)
	w.has(w.sh("sentinela log; sentinela log --prompts --actions"), "deny  push-guard  git push origin main",
		"error notify", "Add a login page", "(16 characters)", "exit 2    Bash  make test")
	w.sh("sentinela undo")
	equal(t, "after undo", w.read(settingsFile), usersOwn)
}

func TestFormat1IsNotSilentInAHomeThatNeverHadIt(t *testing.T) {
	w := format1World(t)
	w.sh("sentinela apply --scope user --recipe todo")

	w.has(w.call("not installed", w.payload("SessionStart", noTool)).message, "sentinela is not installed")
	guard := w.commandLine("PreToolUse", "push-guard")
	w.has(w.start(guard, w.payload("PreToolUse", bash("git push origin main"))).err, "push-guard cannot check")
	equal(t, "an ordinary call", w.start(guard, w.payload("PreToolUse", bash("ls"))), result{})
}

func TestALinkThatTheProgramDoesNotKnow(t *testing.T) {
	for _, program := range []string{"sentinela", "sentinela-hook"} {
		t.Run(program, func(t *testing.T) {
			w := format1World(t)
			w.sh(`mkdir ~/.sentinela/bin; for name in push-guard rule from-the-future; do
				ln -s "$(command -v ` + program + `)" ~/.sentinela/bin/$name; done`)
			list := w.payload("PreToolUse", bash("ls"))

			for _, name := range []string{"push-guard", "rule"} {
				got := w.call("bin/"+name, list)
				equal(t, "the decision on an ordinary call", got.decision, "")
				w.has(got.message, "the entry for "+name, "run: sentinela apply")
			}
			w.has(w.call("push-guard", w.payload("PreToolUse", bash("git push"))).reason, "another version")

			future := w.start("~/.sentinela/bin/from-the-future --new=1", list)
			equal(t, "the status", future.code, 0)
			w.has(future.out, "the entry for from-the-future", "!permissionDecision")
		})
	}
}

func TestTheProgramMayHaveAnyNameElsewhere(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.has(w.sh(`ln -s "$(command -v sentinela)" ../todo; ../todo list`), "WHAT IT DOES")
}
