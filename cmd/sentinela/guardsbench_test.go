package main

import (
	"testing"
	"time"
)

// BenchmarkDestructive reports commands as multiples of git status, on 50,000 files, with every guard on.
func BenchmarkDestructive(b *testing.B) {
	w := newWorld(b)
	w.withRemote()
	w.apply(threeGuards + "[recipes.work-guard]")
	w.write(".gitignore", "dist\n", "dist/bundle.js", "built\n")
	w.commitFiles(50_000)
	w.sh("git branch topic")
	repository := bench{w, b}

	repository.againstStatus("clean/reset", "git reset --hard", "")
	repository.againstStatus("clean/restore", "git restore .", "")
	repository.againstStatus("clean/clean", "git clean -fd", "")
	repository.againstStatus("clean/rm-all", "rm -rf src", "")
	repository.againstStatus("clean/rm-ignored", "rm -rf dist", "")
	repository.againstStatus("clean/git-rm", "git rm -r src", "")
	repository.againstStatus("clean/git-rm-forced", "git rm -rf src", "")
	repository.againstStatus("clean/find", "find . -name '*.orig' -delete", "")
	repository.againstStatus("clean/switch-then-push", "git switch topic; git push -u origin HEAD", "")

	w.sh("echo changed >> src/1/aa; echo new > src/2/new")
	repository.againstStatus("dirty/reset", "git reset --hard", "ask")
	repository.againstStatus("dirty/clean", "git clean -fd", "ask")
	repository.againstStatus("dirty/rm-all", "rm -rf src", "ask")
	repository.againstStatus("dirty/stash-first", "git stash && git reset --hard", "")

	w.sh("git add -A")
	repository.againstStatus("staged/reset", "git reset --hard", "ask")
}

// againstStatus alternates git status and the guards, which must come to the decision.
func (w bench) againstStatus(name, command, decision string) {
	w.b.Run(name, func(b *testing.B) {
		w := w.in(b)
		guards := w.commandLine("PreToolUse", "work-guard")
		payload := w.payload("PreToolUse", bash(command), "transcript_path", quote(w.path("../transcript.jsonl")))

		var status, guarded []time.Duration
		for b.Loop() {
			began := time.Now()
			w.start("exec git --no-optional-locks status --short", "")
			status = append(status, time.Since(began))

			began = time.Now()
			answer := parseAnswer(w.start(guards, payload).out)
			guarded = append(guarded, time.Since(began))
			equal(b, "decision", answer.decision, decision)
		}

		b.ReportMetric(0, "ns/op")
		b.ReportMetric(median(status), "status-ms")
		b.ReportMetric(median(guarded), "ms")
		b.ReportMetric(median(guarded)/median(status), "x-status")
	})
}
