package main

import (
	"testing"
	"time"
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

// BenchmarkWorkGuard reports destructive commands as multiples of git status, on 50,000 files.
func BenchmarkWorkGuard(b *testing.B) {
	w := newWorld(b)
	w.apply("version = 2\n[recipes.work-guard]")
	w.sh(`echo dist > .gitignore; mkdir dist; echo built > dist/bundle.js
		for d in $(seq 500); do mkdir -p src/$d; seq -f "$d %g" 100 | split -l1 - src/$d/; done
		git add . && git commit -qm files && git gc -q && sleep 1 && git status --short`)
	guard := w.commandLine("PreToolUse", "work-guard")

	measure := func(name, command, want string) {
		b.Run(name, func(b *testing.B) {
			w := w.in(b)
			payload := w.payload("PreToolUse", bash(command))

			var status, guarded []time.Duration
			for b.Loop() {
				began := time.Now()
				w.start("exec git --no-optional-locks status --short", "")
				status = append(status, time.Since(began))

				began = time.Now()
				answer := parseAnswer(w.start(guard, payload).out)
				guarded = append(guarded, time.Since(began))
				equal(b, "decision", answer.decision, want)
			}

			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(status), "status-ms")
			b.ReportMetric(median(guarded), "ms")
			b.ReportMetric(median(guarded)/median(status), "x-status")
		})
	}

	measure("ordinary", ordinary, "")
	measure("clean/reset", "git reset --hard", "")
	measure("clean/rm-all", "rm -rf src", "")
	measure("clean/rm-ignored", "rm -rf dist", "")
	measure("clean/find", "find . -name '*.orig' -delete", "")

	w.sh("echo changed >> src/1/aa; echo new > src/2/new")
	measure("dirty/reset", "git reset --hard", "ask")
	measure("dirty/clean", "git clean -fd", "ask")
	measure("dirty/rm-all", "rm -rf src", "ask")
	measure("dirty/stash-first", "git stash && git reset --hard", "")

	w.sh("git add -A")
	measure("staged/reset", "git reset --hard", "ask")
}
