package main

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

const triedRules = `
[recipes.pytest]
[rules.careful]
commands = ["touch"]
message = "Careful."
[rules.no-touch]
commands = ["touch"]
deny = "No touching."
[rules.quiet]
commands = ["make"]
allow = true
[rules.private]
matcher = "Read"
paths = ["private.txt"]
ask = "It is private."
[rules.no-debugger]
content = 'debugger'
deny = "No breakpoints."
`

func TestTryGivesTheVerdictFirst(t *testing.T) {
	w := newWorld(t)
	w.write("README.md", "hello\n")
	w.apply(triedRules)

	for flags, want := range map[string]string{
		"--bash 'touch a'":                    "Verdict: deny\ndeny    no-touch",
		"--bash 'cat README.md'":              "Verdict: pass\nNone of",
		"--bash make":                         "Verdict: pass\nallow   quiet",
		"--bash 'echo 1 > a.py'":              "Verdict: ask\nrun     pytest",
		"--prompt hello":                      "Verdict: pass\nNone of",
		"--read private.txt":                  "Verdict: ask\nask     private",
		"--read README.md":                    "Verdict: pass\nNone of",
		"--edit new.js --content debugger":    "Verdict: deny\ndeny    no-debugger",
		"--edit README.md --content debugger": "Verdict: deny\ndeny    no-debugger",
	} {
		if got := w.try("sentinela try " + flags).out; !strings.HasPrefix(got, want) || strings.Contains(got, "pass  ") {
			t.Errorf("%s: got %q, want it to start with %q", flags, got, want)
		}
	}

	report := w.sh("sentinela try --json --bash ls")
	equal(t, "a silent check", gjson.Get(report, `hooks.#(recipe=="no-touch").verdict`).Str, "pass")
	w.has(w.said("sentinela try --content x"), "name the file with --edit")
}

// triedPlaces makes a subfolder, and a worktree whose main checkout turns the rule mine off.
func triedPlaces(w *world) {
	w.write("sub/keep", "")
	w.apply("[rules.mine]\ncommands = ['touch mine']\ndeny = 'No.'\n[rules.ours]\ncommands = ['touch ours']\ndeny = 'No.'")
	w.sh(`git add -A; git commit -qm rules; git worktree add -q wt
		echo 'off = ["rules.mine"]' > .claude/sentinela.local.toml; sentinela apply --scope local`)
}

func TestTryInAWorktreeAndASubfolder(t *testing.T) {
	w := newWorld(t)
	triedPlaces(w)

	w.has(w.said("cd wt; sentinela try --bash 'touch mine'"), "skipped mine", "!deny")
	w.has(w.said("cd wt; sentinela try --bash 'touch ours'"), "Verdict: deny")
	w.has(w.said("cd sub; sentinela try --bash 'touch ours'"), "subfolders = true", "!deny")
	w.has(w.said("root=$PWD; cd sub; CLAUDE_PROJECT_DIR=$root sentinela try --bash 'touch ours'"), "Verdict: deny")
}
