package main

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestEveryGuardCanOnlyWatch(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write("notes.txt", "saved")
	w.sh("git add -A; git commit -qm notes; echo unsaved > notes.txt")

	calls := map[string]string{
		"push-guard":    "git push origin main",
		"protect-files": "echo x > .env",
		"config-guard":  "echo x >> .claude/settings.json",
		"work-guard":    "git reset --hard",
		"commit-gate":   "git commit --no-verify -m x",
	}
	tables := []string{"[rules.sudo]\ncommands = ['sudo']\ndeny = 'no'"}
	for guard := range calls {
		tables = append(tables, "[recipes."+guard+"]\nmode = 'watch'")
	}
	w.apply(strings.Join(tables, "\n"))

	for guard, line := range calls {
		equal(t, guard, w.call(guard, w.payload("PreToolUse", bash(line))), answer{})
		w.has(w.sh("sentinela try --bash '"+line+"'"), "watch   "+guard, "if enforced")
	}
	for range 2 {
		denial := w.call("rules", w.payload("PreToolUse", bash("sudo git push origin main")))
		w.has(denial.reason, "Rule sudo", "!push-guard")
	}

	summary := w.sh("sentinela log --summary -n 1 --json")
	equal(t, "summary", gjson.Get(summary, "summary.#.[recipe,count,verdicts,watched]|@ugly").Raw,
		`[["push-guard",3,{},{"deny":3}],["sudo",2,{"deny":2},{}],["commit-gate",1,{},{"deny":1}],`+
			`["config-guard",1,{},{"ask":1}],["protect-files",1,{},{"deny":1}],["work-guard",1,{},{"ask":1}]]`)
	w.has(w.sh("sentinela log --summary --recipe push-guard"), "watched: 3 deny", "!sudo")
	w.has(w.sh("sentinela log --recipe work-guard"), "watch work-guard", "if enforced, ask: ")
	w.has(w.try("sentinela log --summary --actions").err, "counts verdicts")
	w.sh("sentinela doctor")

	equal(t, "refusals without sentinela", strings.Count(w.read(lockFile), "\nrefuse = "), 1)
}

func TestTheSafePresetKeepsCredentialsOutOfGit(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write(".gitignore", "local.ini\n")
	w.apply("extends = ['preset:safe']")

	const write = "echo token=ghp_" + "x7Kq2LmV9aRt4ZpW1cYb8NdE5sHu3JfG6oTi > "
	w.has(w.call("secret-guard", w.payload("PreToolUse", bash(write+"app.ini"))).reason, "git does not ignore")
	equal(t, "an ignored file", w.call("secret-guard", w.payload("PreToolUse", bash(write+"local.ini"))), answer{})
	w.has(w.sh("sentinela log --json"), "app.ini", "!ghp_")
}

func TestReplayCommand(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	captured, err := os.ReadFile("testdata/payloads/transcript.jsonl")
	w.check(err)

	folder := regexp.MustCompile(`[^A-Za-z0-9]`).ReplaceAllString(w.project, "-")
	padding := `{"padding": "` + strings.Repeat("x", 300<<10) + "\"}\n"
	w.write("../home/.claude/projects/"+folder+"/s.jsonl",
		strings.ReplaceAll(string(captured), "/home/dev/project", w.project)+padding+`{"cut`,
		manifestFile, "version = 2\n[rules.greeting]\ncontent = 'hello'\ndeny = 'no'\nmode = 'watch'\n"+
			"[rules.quiet]\ncommands = ['sudo']\nask = 'no'\n[rules.hi]\nprompt = 'hi'\nmessage = 'hi'\n")

	r := w.try("sentinela replay")
	w.has(r.out, "2 tool calls from 1 session", "1 damaged record", "greeting (watch): ", " deny", "hello.txt",
		"quiet: never", "today's files", "Not replayed", ": hi")
	equal(t, "progress in a pipe", r.err, "")
	equal(t, "anything written", w.exists(settingsFile) || w.exists("../home/.sentinela"), false)

	names := gjson.Get(w.sh("sentinela replay --recipe quiet,work-guard --json"), "recipes.#.recipe|@ugly").Raw
	equal(t, "chosen", names, `["quiet","work-guard"]`)
	w.has(w.sh("sentinela replay --since 2026-01-03"), "0 tool calls")
	w.has(w.try("sentinela replay --recipe quite").err, `did you mean "quiet"`)
	w.has(w.terminal("replay").end(0), "Reading transcripts: 9", "greeting")
}

func TestClientRuleConditions(t *testing.T) {
	w := clientWorld(t)
	w.apply(`
[rules.debugger]
content = 'debugger'
deny = "Remove the breakpoint."
[rules.watched]
commands = ["touch -m"]
deny = "Only watched."
mode = "watch"
[rules.input]
input.command = "forbidden"
deny = "Not that word."
[rules.changelog]
changed = ["*.ts"]
unchanged = ["CHANGELOG.md"]
deny = "Update the changelog."
`)
	o := w.run(w.writeTurn("bad.ts", "debugger\n"), shellTurn("cat > worse.ts <<EOF\ndebugger\nEOF"),
		shellTurn("touch watched -m"), shellTurn("touch forbidden"), w.writeTurn("good.ts", "fine\n"))

	w.has(o.Model, "Rule debugger: Remove", "Rule input: Not that", "Rule changelog: Update", "!Only watched")
	w.has(w.sh("ls"), "good.ts", "watched", "!bad.ts", "!worse.ts", "!forbidden")
	w.has(w.sh("sentinela log --summary"), "watched: 1 deny", "2 deny")
	w.has(w.sh("sentinela replay"), "5 tool calls", "debugger: 2 deny", "watched (watch): 1 deny",
		"input: 1 deny", "!Skipped")
}

func TestClientHearsContextOnceUntilCompaction(t *testing.T) {
	w := clientWorld(t)
	w.apply("[rules.hint]\nprompt = 'topic'\ncontext = 'the hint'")
	w.session(session{Prompts: []string{"topic 1", "topic 2", "/compact", "topic 3", "topic 4"}})

	told := w.sh(`cat "$HOME"/.claude/projects/*/*.jsonl | grep -c hook_additional_context`)
	equal(t, "times told", told, "2\n")
}
