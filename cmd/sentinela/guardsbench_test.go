package main

import (
	"testing"
	"time"
)

// BenchmarkFourGuards reports commands as multiples of git status, on 50,000 files, with every guard on.
func BenchmarkFourGuards(b *testing.B) {
	w := newWorld(b)
	w.withRemote()
	w.apply("[recipes.push-guard]\n[recipes.protect-files]\n[recipes.config-guard]\n[recipes.work-guard]")
	w.sh(`git config gc.auto 0 # which would go on in the background
		for d in $(seq 500); do mkdir -p packages/$d; seq -f "$d %g" 100 | split -l1 - packages/$d/; done
		git add . && git commit -qm files && git gc -q && sleep 1 && git status --short; git branch topic`)
	guard := w.commandLine("PreToolUse", "push-guard")

	for _, c := range []struct{ name, command string }{
		{"reset", "git reset --hard"},
		{"restore", "git restore ."},
		{"clean", "git clean -fd"},
		{"rm", "rm -rf packages"},
		{"git-rm", "git rm -r packages"},
		{"find", "find . -name '*.orig' -delete"},
		{"switch-then-push", "git switch topic; git push -u origin HEAD"},
	} {
		b.Run(c.name, func(b *testing.B) {
			w := w.in(b)
			payload := w.payload("PreToolUse", bash(c.command))

			var status, guarded []time.Duration
			for b.Loop() {
				began := time.Now()
				w.start("exec git --no-optional-locks status --short", "")
				status = append(status, time.Since(began))

				began = time.Now()
				equal(b, "answer", w.start(guard, payload).out, "")
				guarded = append(guarded, time.Since(began))
			}

			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(status), "status-ms")
			b.ReportMetric(median(guarded), "ms")
			b.ReportMetric(median(guarded)/median(status), "x-status")
		})
	}
}
