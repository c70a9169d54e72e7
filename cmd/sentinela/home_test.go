package main

import (
	"testing"
)

// withHome runs a script in a copy of the home folder, on a file system of its own that spoil has made unwritable.
func (w *world) withHome(spoil, script, stdin string) result {
	w.Helper()
	return w.withOwnMounts(stdin, `mount -t tmpfs -o size=64m none ../mount; cp -a ~/.sentinela ../mount
		export HOME="${HOME%home}mount" CLAUDE_PROJECT_DIR="$PWD"; `+spoil+"; set +e\n"+script)
}

func TestHooksWithAnUnwritableHome(t *testing.T) {
	linuxOnly(t)
	t.Parallel()
	for cause, spoil := range map[string]string{
		"read-only file system":   `mount -o remount,ro none "$HOME"`,
		"no space left on device": `! cat /dev/zero > ~/filler 2>/dev/null`,
	} {
		w := newWorld(t)
		w.apply("version = 2\n[recipes.push-guard]\n[recipes.config-guard]\n[recipes.action-log]\n" +
			"[recipes.snapshot]\n[recipes.stop-gate]\ncommands = ['false']\n")
		w.write("../mount/.keep", "", "transcript", "{}\n")
		w.has(w.sh("sentinela doctor 2>&1"), "!unwritable-home")
		call := func(event, payload string) answer {
			return parseAnswer(w.withHome(spoil, w.commandLine(event, "bin/hook"), payload).out)
		}

		w.has(call("PreToolUse", w.payload("PreToolUse", bash("git push origin main"))).reason, "protected branch")
		equal(t, "a harmless call", call("PreToolUse", w.payload("PreToolUse", bash("git status"))), answer{})

		equal(t, "action-log", call("PostToolUse", w.payload("PostToolUse", bash("echo logged"))), answer{})
		w.has(w.read(".claude/logs/actions.jsonl"), "echo logged")

		compaction := w.payload("PreCompact", noTool, "transcript_path", quote(w.path("transcript")))
		w.has(call("PreCompact", compaction).message, cause)
		w.sh("cmp transcript .claude/snapshots/*.jsonl")

		equal(t, "the first stop", call("Stop", w.payload("Stop", noTool)).decision, "block")
		second := call("Stop", w.payload("Stop", noTool, "stop_hook_active", "true"))
		equal(t, "the second stop", second.decision, "")
		w.has(second.message, cause, "!another sentinela")

		r := w.withHome(spoil, "sentinela doctor; sentinela apply --recipe notify", "")
		w.has(r.out, "unwritable-home", cause)
		w.has(r.err, cause, "Nothing was written", "!another sentinela")
	}
}

func TestWithoutHome(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.apply("version = 2\n[recipes.push-guard]\n")

	equal(t, "no drift", w.try("unset HOME; sentinela diff --exit-code"), result{})
	w.has(w.sh("unset HOME; sentinela list"), "push-guard")
	w.has(w.try("unset HOME; sentinela doctor").out, "set HOME")

	w.write(manifestFile, "version = 2\n[recipes.notify]\n")
	drift := w.try("unset HOME; sentinela diff --exit-code")
	w.has(drift.out, "notify")
	equal(t, "status with drift", drift.code, 1)

	before := w.sh("find . -type f | sort | xargs cat | cksum")
	for _, command := range []string{"apply", "remove --all", "undo", "log", "diff --scope user"} {
		r := w.try("unset HOME; sentinela " + command)
		w.has(r.err, "set HOME")
		equal(t, "status of "+command, r.code, 1)
	}
	equal(t, "the project's files", w.sh("find . -type f | sort | xargs cat | cksum"), before)
}
