package main

import (
	"math/rand/v2"
	"os"
	"strings"
	"testing"
)

// releasedWorld has the real 0.1.0 program on PATH, as "released".
func releasedWorld(t *testing.T) *world {
	program := needs(t, "RELEASED_SENTINELA")
	t.Parallel()
	w := newWorld(t)
	w.program("released", `exec '`+program+`' "$@"`)
	return w
}

// format1Tables returns the tables of the stored manifest, and others that take each branch of an entry's making.
func format1Tables(w *world) []string {
	stored, err := os.ReadFile("testdata/format-1/sentinela.toml")
	w.check(err)

	return strings.Split(string(stored)+`
[rules.fetch]
matcher = "WebFetch|mcp__.*"
ask = "It's \"far\" & <slow>"
[rules.both]
commands = ["rm -rf", "./deploy.sh --env=prod", "é"]
paths = ["db/", "!db/seed.*"]
deny = "No."
[rules.braces]
paths = ["*.{pem,key}", ".ssh/", "a/.b"]
deny = "No."
[rules.bye]
event = "SessionEnd"
run = "true"
[rules.long]
event = "PostToolUse"
paths = ["*.go"]
run = "true"
timeout = 590
[rules.prompt]
prompt = "x"
run = "true"
`, "\n[")[1:]
}

func TestFormat1CompilesToTheBytesOfTheRelease(t *testing.T) {
	w := releasedWorld(t)
	tables := format1Tables(w)
	random := rand.New(rand.NewPCG(1, 0))

	for round := range 12 {
		parts := []string{[]string{"version = 1", ""}[round%2]}
		for _, i := range random.Perm(len(tables))[round:] {
			table := tables[i]
			if header, _, _ := strings.Cut(table, "\n"); strings.HasPrefix(table, "recipes.") && random.IntN(2) == 0 {
				table = header // with its defaults
			}
			parts = append(parts, table)
		}
		manifest := strings.Join(parts, "\n[")
		w.write(manifestFile, strings.Replace(manifest, "[recipes.stop-gate]\n[", "[", 1)+"\n")
		equal(t, "the diff", w.sh("sentinela diff"), w.sh("released diff"))
	}
}

func TestATeamThatRunsBothVersions(t *testing.T) {
	w := releasedWorld(t)
	w.write(settingsFile, usersOwn)
	w.sh("released apply --recipe push-guard,prompt-audit,snapshot,config-guard")
	stored := w.read(settingsFile)
	push := w.payload("PreToolUse", bash("git push origin main"))
	w.has(w.call("push-guard", push).reason, "protected branch")
	w.call("prompt-audit", w.prompt("said to the old one"))
	w.write("../transcript", `{"type": "user", "message": {"content": "saved by the old one"}}`+"\n")
	compact := w.payload("PreCompact", noTool, "transcript_path", quote(w.path("../transcript")))
	w.call("snapshot", compact)

	// Its entries run on the new companions, and neither program sees drift or takes the companions back.
	w.sh("sentinela diff --exit-code; sentinela apply; sentinela doctor; released diff --exit-code; released doctor")
	w.has(w.sh("released apply 2>&1"), "companions are newer")
	w.has(w.call("push-guard", push).reason, "protected branch")
	w.has(w.sh("sentinela log; sentinela log --prompts"), "deny  push-guard", "said to the old one")
	equal(t, "a change that loses nothing", w.call("config-guard", w.payload("ConfigChange", noTool,
		"source", `"project_settings"`, "file_path", quote(w.path(settingsFile)))), answer{})
	w.call("snapshot", compact)
	equal(t, "snapshots", strings.Count(w.sh("cat .claude/snapshots/*.md"), "saved by the old one"), 2)

	// After a migration, the old program says so and harms nothing.
	w.sh("sentinela migrate")
	migrated := w.read(settingsFile)
	w.has(w.try("released apply").err, "version 2 is newer", "upgrade sentinela")
	equal(t, "settings", w.read(settingsFile), migrated)

	w.sh("sentinela undo")
	equal(t, "before the migration", w.read(settingsFile), stored)
	w.sh("sentinela undo")
	equal(t, "before the old program's write", w.read(settingsFile), usersOwn)
}

func TestCompanionsOfTheReleaseCountAsAbsent(t *testing.T) {
	w := releasedWorld(t)
	w.apply("[recipes.push-guard]")
	w.sh("rm -r ~/.sentinela; released apply --scope user --recipe todo")

	w.has(w.call("not installed", w.payload("SessionStart", noTool)).message, "sentinela is not installed")
	equal(t, "a push", w.start(w.commandLine("PreToolUse", "push-guard"), w.payload("PreToolUse", bash("git push"))).code, 2)
	w.has(w.try("sentinela doctor").out, "error not-installed")

	w.sh("sentinela apply; sentinela doctor")
}
