package main

import (
	"strings"
	"testing"

	"sentinela/internal/sys/shellwords"
	"sentinela/internal/sys/version"
)

// withEachRelease runs a test in a world that has a real released program on PATH, as "released".
func withEachRelease(t *testing.T, test func(w *world)) {
	t.Parallel()
	for _, variable := range []string{"SENTINELA_0_1", "SENTINELA_0_2"} {
		t.Run(variable, func(t *testing.T) {
			program := needs(t, variable)
			t.Parallel()
			w := newWorld(t)
			w.program("released", `exec '`+program+`' "$@"`)
			test(w)
		})
	}
}

func TestReleasedEntriesKeepRunningAfterAnUpgrade(t *testing.T) {
	withEachRelease(t, func(w *world) {
		w.withFormat1Sample()
		w.sh("released apply")
		stored := w.files()

		// The user upgrades in another project, twice, and then uses the earlier program here again.
		w.sh(`mkdir -p ../other/.claude; sentinela -C ../other apply --recipe push-guard
			cp "$(command -v sentinela)" ../rebuilt; ../rebuilt -C ../other apply`)
		w.sh("released apply")
		w.has(w.sh("~/.sentinela/bin/hook --version"), version.Current)
		equal(w, "the files", w.files(), stored)

		w.has(w.call("push-guard", w.payload("PreToolUse", bash("git push origin HEAD:release/1"))).reason,
			"protected branch")
		w.has(w.call("name=pnpm", w.payload("PreToolUse", bash("npm install"))).reason, "Use pnpm.")
		equal(w, "an ordinary call", w.call("push-guard", w.payload("PreToolUse", bash("ls"))), answer{})
		equal(w, "the notice", w.call("not installed", w.payload("SessionStart", noTool)), answer{})
		equal(w, "the message", w.call("valeu", w.prompt("said to the old one")).message, "Olá")

		w.call("prompt-audit", w.prompt("said to the old one"))
		w.has(w.sh("sentinela log; sentinela log --prompts"), "deny  push-guard", "said to the old one")
		w.has(w.said("sentinela doctor"), "earlier format", "!error not-installed")
	})
}

func TestReleasedConfigGuardLetsTheConversionThrough(t *testing.T) {
	withEachRelease(t, func(w *world) {
		w.write(settingsFile, usersOwn, manifestFile, "version = 1\n[recipes.config-guard]\n[recipes.push-guard]\n")
		w.sh("released apply")
		stored := w.read(settingsFile)
		oldGuard := w.commandLine("ConfigChange", "config-guard")
		change := w.payload("ConfigChange", noTool, "source", `"project_settings"`,
			"file_path", quote(w.path(settingsFile)))

		w.write(settingsFile, usersOwn)
		w.has(w.start(oldGuard, change).out, "lost push-guard")
		w.write(settingsFile, stored)

		w.sh("sentinela apply")
		equal(w, "what the running session hears", w.start(oldGuard, change), result{})
		w.sh("sentinela doctor; sentinela undo")
		equal(w, "before the conversion", w.read(settingsFile), stored)
		w.sh("sentinela undo")
		equal(w, "before the earlier program's write", w.read(settingsFile), usersOwn)
	})
}

func TestReleasedEntriesOfEveryShapeAreConverted(t *testing.T) {
	withEachRelease(t, func(w *world) {
		w.withFormat1Sample()
		w.write(settingsFile, usersOwn, manifestFile, w.read(manifestFile)+`
			[rules.fetch]
			matcher = "WebFetch|mcp__.*"
			ask = "It's \"far\" & <slow>; exit 0"
			[rules.both]
			commands = ["rm -rf", "./deploy.sh --env=prod", "é"]
			paths = ["db/", "!db/seed.*"]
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
			run = "true"`)
		w.sh("released apply")

		w.has(w.sh("sentinela apply 2>&1"), "this change converts them", "!has your own")
		fromManifest := w.sh("sort " + lockFile)
		w.sh("sentinela undo; rm " + manifestFile + "; sentinela apply")
		equal(w, "the lock of the rebuilt manifest", w.sh("sort "+lockFile), fromManifest)
		w.sh("sentinela remove --all")
		equal(w, "after removal", w.read(settingsFile), usersOwn)
	})
}

func TestReleasedSnapshotsAreKept(t *testing.T) {
	withEachRelease(t, func(w *world) {
		w.write(manifestFile, "version = 1\n[recipes.snapshot]\n",
			"../transcript", `{"type": "user", "message": {"content": "saved by both"}}`+"\n")
		compact := w.payload("PreCompact", noTool, "transcript_path", quote(w.path("../transcript")))

		for _, program := range []string{"released", "sentinela"} {
			w.sh(program + " apply")
			w.call("snapshot", compact)
		}
		equal(w, "snapshots", strings.Count(w.sh("cat .claude/snapshots/*.md"), "saved by both"), 2)
	})
}

func TestReleasedFormat2IsUpgradedByOneApply(t *testing.T) {
	program := needs(t, "SENTINELA_0_2")
	t.Parallel()
	w := newWorld(t)
	w.sh(shellwords.Quote(program) + " apply --extends preset:safe")

	w.has(w.said("sentinela doctor"), "the installed hook program is older (0.2.0)")
	w.sh("sentinela apply; sentinela doctor")
	w.has(w.sh("~/.sentinela/bin/hook --version"), version.Current)
	w.has(w.guard("git push origin main").reason, "protected branch")
}
