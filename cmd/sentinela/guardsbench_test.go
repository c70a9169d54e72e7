package main

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"sentinela/internal/client/hook"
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

// BenchmarkSafePreset times the two hooks that preset:safe starts, before and after one call, in a repository with a
// few changes. A call that only reads is reported against two empty programs, and any other against git status.
func BenchmarkSafePreset(b *testing.B) {
	for _, files := range []int{2000, 20_000, 200_000} {
		b.Run(fmt.Sprint(files), func(b *testing.B) {
			w := newBench(b)
			w.apply(`extends = ["preset:safe"]`)
			w.write(".gitignore", ".env\nnode_modules\n", ".env", "TOKEN=a-long-enough-value\n", "node_modules/a/index.js", "")
			w.commitFiles(files)
			w.sh("echo changed >> src/1/aa; echo new > src/2/new; sleep 0.1")

			const status = "exec git --no-optional-locks status --short"
			w.aroundCall("read", hook.ToolCall{Name: "Read", Path: w.path("src/1/aa")}, "")
			w.aroundCall("cat", bash("cat src/1/aa | head -5"), "")
			w.aroundCall("build", bash(ordinary), status)
			w.aroundCall("edit", w.edit("src/1/aa"), status)
			w.aroundCall("rm", bash("rm -rf src/3"), status)
		})
	}
}

// aroundCall alternates a baseline and the hooks of one call. With no baseline, that is the floor, once for each hook.
func (w bench) aroundCall(name string, call hook.ToolCall, baseline string) {
	w.b.Run(name, func(b *testing.B) {
		w := w.in(b)
		before, after := w.commandLine("PreToolUse", "work-guard"), w.commandLine("PostToolUse", "work-guard")
		w.write("../before", w.payload("PreToolUse", call, "tool_use_id", `"call"`),
			"../after", w.payload("PostToolUse", call, "tool_use_id", `"call"`, "tool_response", `{"stdout": "some text"}`))

		start := func(line, payload string) *exec.Cmd {
			cmd := w.command("/bin/sh", "-c", "exec <../"+payload+"; "+line)
			cmd.Env = append([]string{"CLAUDE_PROJECT_DIR=" + w.project}, cmd.Env...)
			return cmd
		}
		timed := func(cmds ...*exec.Cmd) time.Duration {
			began := time.Now()
			for _, cmd := range cmds {
				if out, err := cmd.Output(); err != nil || strings.Contains(string(out), "permissionDecision") {
					b.Fatalf("%v: %.500s", err, out)
				}
			}
			return time.Since(began)
		}

		var base, hooks []time.Duration
		for b.Loop() {
			if baseline == "" {
				base = append(base, timed(start("exec ~/floor", "before"), start("exec ~/floor", "after")))
			} else {
				base = append(base, timed(start(baseline, "before")))
			}
			hooks = append(hooks, timed(start(before, "before"), start(after, "after")))
		}

		b.ReportMetric(0, "ns/op")
		b.ReportMetric(median(base), "base-ms")
		b.ReportMetric(median(hooks), "ms")
		b.ReportMetric(median(hooks)/median(base), "x-base")
		if megabytes, err := peakMemory(start(before, "before")); err == nil {
			b.ReportMetric(megabytes, "MB")
		}
	})
}
