package main

import (
	"slices"
	"testing"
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
	w.has(o.Model, "app.js (uncommitted changes)", "git stash push -- app.js",
		"draft.md (untracked), plan.md (untracked)", "!probe.py (untracked)")
	equal(t, "what is left", w.sh("git status --short"), " M app.js\n?? draft.md\n?? plan.md\n")

	w.run(shellTurn("git stash push -- app.js"), shellTurn("git reset --hard && touch ran"))
	equal(t, "it ran once the work was saved", w.exists("ran"), true)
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
