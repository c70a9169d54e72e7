package main

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"
)

// caps allows a program 300 MB of data and 20 seconds of processor.
const caps = "ulimit -d 300000; ulimit -t 20; "

// limit is a row of the table in docs/protection.md, and the test that holds the program to its figures.
type limit struct {
	input, figures string
	test           func(*world)
}

var limits = []limit{
	{"Settings file", "8 MiB, 100 levels deep", settingsLimits},
	{"Manifest", "4 MiB, 100 levels deep", manifestLimits},
	{"The layers that a manifest extends", "64, 8 levels deep, 4 MiB together", layerLimits},
	{"Fetching a git source", "2 minutes", nil}, // too long to wait for
	{"The command line that shows `install_hint`", "30,000 bytes", commandLineLimit},
	{"A command in a rule", "60 words", patternLimit},
	{"A hook's input", "32 MiB", inputLimit},
	{"A command given to a guard", "4 MiB, about 100,000 words, 5,000 commands in one chain, " +
		"200,000 steps of analysis and 12 more for each file found", commandLimits},
	{"Scripts, functions and `eval` inside one another", "32", nestingLimit},
	{"A script file", "256 KiB, or 32 KiB if sourced from outside the line's folder", scriptLimits},
	{"A hook's script, for doctor", "256 KiB, 50,000 steps", doctorLimits},
	{"One loop", "2,000 rounds", loopLimit},
	{"The folders that one call searches", "500,000 entries", searchLimits},
	{"The files that one shell command changes", "500", shellEditLimit},
	{"One record of a transcript", "4 MiB", recordLimit},
	{"A log", "5 MiB", logLimit},
	{"Backups", "20 for each project and scope", backupLimit},
}

func TestLimitsAreThoseOfTheManual(t *testing.T) {
	page, err := os.ReadFile("../../docs/protection.md")
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(string(page), "\n## Size limits")

	equal(t, "rows, less the heading", strings.Count(table, "\n| ")-1, len(limits))
	for _, l := range limits {
		if row := "| " + l.input + " | " + l.figures + " |"; !strings.Contains(table, row) {
			t.Errorf("the table lacks %s", row)
		}
	}
}

func TestLimits(t *testing.T) {
	linuxOnly(t)
	t.Parallel()
	for _, l := range limits {
		if l.test != nil {
			t.Run(l.input, func(t *testing.T) {
				t.Parallel()
				l.test(newWorld(t))
			})
		}
	}
}

// refusesFile checks that apply fails for a file, and says why.
func (w *world) refusesFile(name, content, reason string) {
	w.Helper()
	w.write(name, content)

	r := w.try(caps + "sentinela apply --recipe notify")
	w.has(r.err, reason)
	equal(w, "status", r.code, 1)
}

// padded returns text after a comment, in exactly size bytes.
func padded(size int, text string) string {
	return "#" + strings.Repeat("x", size-len(text)-2) + "\n" + text
}

func numbered(format string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func settingsLimits(w *world) {
	w.refusesFile(settingsFile, `{"a": `+strings.Repeat("[", 1<<20), "limit of 100 levels")
	w.refusesFile(settingsFile, strings.Repeat(" ", 8<<20+1), "the limit is 8 MiB")
}

func manifestLimits(w *world) {
	w.refusesFile(manifestFile, padded(4<<20+1, "version = 2"), "the limit is 4 MiB")
	w.refusesFile(manifestFile, strings.Repeat("a.", 100)+"a = 1", "the limit is 100 levels")
	w.refusesFile(manifestFile, "a = "+strings.Repeat("[", 1<<19), "invalid TOML")
	w.refusesFile(manifestFile, "a = "+strings.Repeat("{a=", 1<<18), "invalid TOML")

	// To compare each key with all before it would take minutes.
	w.refusesFile(manifestFile, "[settings.env]\n"+numbered("K%d = ''\n", 120_000)+"K0 = ''", "K0 is already defined")
}

func layerLimits(w *world) {
	for i := range 9 {
		w.write(fmt.Sprint(".claude/deep", i), fmt.Sprintf("extends = ['deep%d']", i+1))
	}
	w.write(".claude/deep9", "", ".claude/large", padded(2<<20+1, ""))

	for sources, reason := range map[string]string{
		strings.Repeat("'deep9', ", 65): "the limit is 64",
		"'deep1'":                       "the limit is 8 levels",
		"'large', 'large'":              "the limit is 4 MiB together",
	} {
		w.refusesFile(manifestFile, "version = 2\nextends = ["+sources+"]", reason)
	}
}

func commandLineLimit(w *world) {
	hint := func(length int) string { return "install_hint = '" + strings.Repeat("x", length) + "'\n[recipes.todo]" }
	w.apply(hint(29_000))
	w.refusesFile(manifestFile, hint(30_000), "limit of 30000 bytes")
}

func patternLimit(w *world) {
	manifest := "version = 2\n[rules.a]\ndeny = 'No.'\ncommands = ['" + strings.Repeat("x ", 61) + "']"
	w.refusesFile(manifestFile, manifest, "more than 60 words")
}

func doctorLimits(w *world) {
	w.write(settingsFile, `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "sh hook.sh"}]}]}}`)
	notes := func(script string) string {
		w.write("hook.sh", script)
		return w.try(caps + "sentinela doctor").err
	}

	w.has(notes(padded(256<<10+1, "")), "larger than 256 KiB")

	thousandSteps := "f() {\n" + strings.Repeat(":\n", 1000) + "}\n"
	w.has(notes(thousandSteps+strings.Repeat("f\n", 51)), "too long to follow")
	w.has(notes(thousandSteps+strings.Repeat("f\n", 48)), "!not checked")
}

func shellEditLimit(w *world) {
	w.program("tidy", "echo $# >> ../tidied")
	w.apply("[recipes.format]\ncommands = ['*.txt: tidy {files}']")

	for _, count := range []int{501, 500} {
		w.runCapped("UserPromptSubmit", w.payload("UserPromptSubmit", noTool))
		w.sh(fmt.Sprintf("seq %d | split -l1 --additional-suffix=.txt", count))

		w.runCapped("PostToolUse", w.payload("PostToolUse", bash("./generate"), "duration_ms", "600000"))
		equal(w, fmt.Sprint("formatted ", count), w.exists("../tidied"), count == 500)
		w.sh("rm *.txt")
	}
}

// shellRecord returns a transcript's record of a call.
func (w *world) shellRecord(id, command string) string {
	return fmt.Sprintf(`{"type":"assistant","timestamp":%q,"cwd":%q,"message":{"content":[`+
		`{"type":"tool_use","id":%q,"name":"Bash","input":{"command":%q}}]}}`,
		time.Now().Format(time.RFC3339), w.project, id, command)
}

func (w *world) writeTranscript(text string) {
	folder := regexp.MustCompile(`[^A-Za-z0-9]`).ReplaceAllString(w.project, "-")
	w.write("../home/.claude/projects/"+folder+"/session.jsonl", text)
}

func recordLimit(w *world) {
	record := func(size int) string { return w.shellRecord(fmt.Sprint(size), strings.Repeat("x", size)) + "\n" }
	w.writeTranscript(record(4<<20-1000) + record(4<<20))

	w.apply("[recipes.push-guard]")
	w.has(w.sh(caps+"sentinela replay"), "Replayed 1 tool call", "Skipped 1 record too long")
}

func logLimit(w *world) {
	const log = ".claude/logs/actions.jsonl"
	w.apply("[recipes.action-log]")

	for _, size := range []int{5<<20 - 2000, 5 << 20} {
		w.write(log, padded(size, ""))
		w.runCapped("PostToolUse", w.payload("PostToolUse", bash("ls")))
		equal(w, fmt.Sprint("rotated at ", size), len(w.read(log)) < size, size == 5<<20)
	}
}

func backupLimit(w *world) {
	w.sh(caps + "for n in $(seq 21); do sentinela apply --set settings.env.N=x$n; done")
	equal(w, "backups", strings.Count(w.sh("ls -d ~/.sentinela/backups/*/*/"), "\n"), 20)
}
