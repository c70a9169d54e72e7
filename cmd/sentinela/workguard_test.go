package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"sentinela/internal/client/hook"

	"github.com/tidwall/gjson"
)

func TestClientWorkGuard(t *testing.T) {
	w := clientWorld(t)
	w.sh(`sentinela apply --recipe work-guard && echo one > app.js && git add . && git commit -qm start
		echo two >> app.js && echo mine > plan.md && echo "mine too" > draft.md`)

	o := w.run(
		shellTurn("touch ran && git reset --hard"),
		w.writeTurn("probe.py", "print(1)\n"),
		shellTurn("echo data > data.txt && seq 2 | split -l1 - part"),
		use("Edit", "file_path", w.path("probe.py"), "old_string", "1", "new_string", "2"),
		shellTurn("rm probe.py data.txt partaa partab"),
		use("Read", "file_path", w.path("plan.md")),
		w.writeTurn("plan.md", "mine\nand the agent's\n"),
		shellTurn("sed -i s/too/also/ draft.md"),
		shellTurn("rm plan.md draft.md"),
	)
	w.has(o.Model, "app.js (uncommitted changes)", "git stash push -u -- app.js",
		"draft.md (untracked), plan.md (untracked)", "!probe.py (untracked)")
	equal(t, "what is left", w.sh("git status --short"), " M app.js\n?? draft.md\n?? plan.md\n")

	w.run(shellTurn("git stash push -u -- app.js"), shellTurn("git reset --hard && touch ran"))
	equal(t, "it ran once the work was saved", w.exists("ran"), true)
}

func TestClientRestoresWhatAScriptDestroyed(t *testing.T) {
	w := clientWorld(t)
	w.write("tidy.py", "import os, subprocess\nos.remove('plan.md')\nsubprocess.run(['git', 'checkout', '.'])\nexit(3)\n")
	w.sh(`sentinela apply --recipe work-guard && echo one > app.js && git add . && git commit -qm start
		echo two >> app.js && echo mine > plan.md`)

	o := w.run(shellTurn("python3 tidy.py"))
	equal(t, "what the script left", w.sh("git status --short"), "")
	w.has(o.Model, "app.js (reverted), plan.md (deleted)", "sentinela restore")
	w.has(o.User, "app.js (reverted), plan.md (deleted)", "sentinela restore")

	w.sh("sentinela restore")
	equal(t, "the files", w.sh("cat app.js plan.md"), "one\ntwo\nmine\n")
}

func TestClientCheckpointsInOtherClients(t *testing.T) {
	inOtherClients(t, func(w *world, client hook.Client) {
		w.write("tidy.py", "import os\nos.remove('plan.md')\n")
		w.apply(withCodex + "[recipes.work-guard]")
		w.sh("git add . && git commit -qm start")
		w.write("plan.md", "mine\n")

		o := w.runIn(client, shellTurn("python3 tidy.py"))
		equal(w, "the script ran", w.exists("plan.md"), false)
		w.has(o.Model, "plan.md (deleted)", "sentinela restore")
		w.sh("sentinela restore")
		equal(w, "the file", w.read("plan.md"), "mine\n")
	})
}

func TestRestoreCommand(t *testing.T) {
	w := newWorld(t)
	w.has(w.try("sentinela restore").err, "no checkpoints", "apply --recipe work-guard")
	w.sh("sentinela apply --recipe work-guard && git add . && git commit -qm start && echo TOKEN=hunter2 > .env && echo mine > a")

	w.call("work-guard", w.payload("PreToolUse", bash("make clean")))
	w.has(w.try("sentinela restore").err, "no call is known to have destroyed anything")
	w.sh("rm .env a")
	w.call("work-guard", w.payload("PostToolUse", bash("make clean")))

	w.has(w.sh("sentinela restore --list"), "make clean", "took .env (deleted), a (deleted)")
	w.has(w.sh("sentinela restore --dry-run"), "Would restore .env", "Would restore a", "!hunter2")
	equal(t, "after a dry run", w.exists("a"), false)

	id := gjson.Get(w.sh("sentinela restore --list --json"), "checkpoints.0.id").Str
	w.has(w.sh("sentinela __complete restore ''"), id+"\tmake clean")
	w.has(w.try("sentinela restore nonesuch").err, "no checkpoint", "--list")
	w.has(w.try("sentinela restore "+id+" b").err, "has nothing at b")

	w.write("a", "newer\n")
	left := w.try("sentinela restore --json")
	equal(t, "the status when a file is left", left.code, 1)
	equal(t, "what came back", gjson.Get(left.out, "restored.#.path").Raw, `[".env"]`)
	w.has(gjson.Get(left.out, "left.0.reason").Str, "changed again since")

	w.sh("sentinela restore " + id + " a")
	equal(t, "the file that was named", w.read("a"), "mine\n")
	before := gjson.Get(w.sh("sentinela restore --list --json"), "checkpoints.0.id").Str
	w.sh("sentinela restore " + before + " a")
	equal(t, "what the restore had replaced", w.read("a"), "newer\n")
}

func TestAKilledCheckpointDamagesNothing(t *testing.T) {
	linuxOnly(t)
	t.Parallel()
	w := newWorld(t)
	w.sh("sentinela apply --recipe work-guard && git add . && git commit -qm start && echo mine > a")
	w.call("work-guard", w.payload("PreToolUse", bash("make")))
	w.sh("rm a")
	w.call("work-guard", w.payload("PostToolUse", bash("make")))

	w.write("../payload", w.payload("PreToolUse", bash("make")))
	for round := range byEffort(5, 40) {
		w.write("large", strings.Repeat(strconv.Itoa(round), 4<<20))
		w.try(fmt.Sprintf("CLAUDE_PROJECT_DIR=$PWD timeout -s KILL 0.%03d ~/.sentinela/bin/hook project <../payload", 3+round*3))
	}

	equal(t, "the next call", w.call("work-guard", w.payload("PreToolUse", bash("make"))), answer{})
	w.sh("sentinela restore && git fsck")
	equal(t, "the project", w.sh("cat a; git status --short"), "mine\n?? a\n?? large\n")
}

func TestClientWorkGuardKnowsTheLastCallsFiles(t *testing.T) {
	w := clientWorld(t)
	w.sh("sentinela apply --recipe work-guard")

	inOneMessage := turn{Tools: slices.Concat(shellTurn("echo data > b").Tools, shellTurn("rm b && touch removed").Tools)}
	o := w.run(shellTurn("echo data > a"), shellTurn("rm a"), inOneMessage)
	w.has(o.Model, "!work-guard")
	equal(t, "what is left", w.sh("ls"), "removed\n")
}

func TestClientWorkGuardKnowsASubagentsFiles(t *testing.T) {
	w := clientWorld(t)
	w.sh("sentinela apply --recipe work-guard")

	agent := turn{Tools: []toolUse{{"Agent",
		`{"description": "probe", "prompt": "go", "subagent_type": "general-purpose", "run_in_background": false}`}}}
	o := w.run(agent, w.writeTurn("probe.py", "print(1)\n"), shellTurn("echo data > data.txt"), say("made"),
		shellTurn("rm probe.py data.txt && touch removed"))

	w.has(o.Model, "!work-guard")
	equal(t, "the files were removed", w.exists("removed"), true)
	w.has(w.sh("cat ~/.claude/projects/*/*/subagents/*.jsonl"), "probe.py")
}
