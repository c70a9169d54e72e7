package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// withNodeTools gives the project the real prettier and tsc.
func (w *world) withNodeTools() {
	modules := needs(w, "NODE_TOOLS")
	node, err := exec.LookPath("node")
	w.check(err)
	w.check(os.Symlink(modules, w.path("node_modules")))
	w.write(".gitignore", "node_modules\n")
	w.program("node", `exec '`+node+`' "$@"`)
}

func (w *world) withPytest() {
	w.program("pytest", `echo run >> "$HOME/pytest-runs"; exec '`+needs(w, "PYTEST")+`' "$@"`)
}

func TestClientShowsMessagesAndNotifies(t *testing.T) {
	w := clientWorld(t)
	w.write("TODO.md", "- [ ] water the plants\n")
	w.sh("sentinela apply --recipe valeu-sandeco,notify,todo")
	w.setenv("SSH_CONNECTION=1")
	o := w.session(session{Await: "\x1b]777;notify;Claude Code: project;Claude has finished\a"})
	w.has(o.User, "Sandeco", "TODO.md")
	w.has(o.Model, "!Sandeco", "1 open item", "water the plants")
}

func TestClientNotifiesTheDesktop(t *testing.T) {
	w := clientWorld(t)
	w.sh("sentinela apply --recipe notify")
	w.program("notify-send", `echo "$@" > "$HOME/banner"`)
	w.setenv("DISPLAY=:0")
	w.run()
	w.eventually("the banner", func() bool { return strings.Contains(w.read("../home/banner"), "project Claude has finished") })
}

func TestClientBriefing(t *testing.T) {
	w := clientWorld(t)
	w.sh("sentinela apply --set 'briefing.commands=echo tables: $((6*7))' --scope user; for n in $(seq 5000); do : > file$n; done")
	w.has(w.run().Model, "On branch main", "First commit", "5000 changed files", "tables: 42")
}

func TestClientPrettier(t *testing.T) {
	w := clientWorld(t)
	w.withNodeTools()
	w.write(".prettierrc", `{"semi": false}`, "pkg/.prettierignore", "made.js\n")
	w.sh("sentinela apply --recipe prettier")
	const ugly = "let  a=1;\n"
	o := w.run(w.writeTurn("-[id] $(x).js", ugly), w.writeTurn("pkg/made.js", ugly), w.writeTurn("notes.xyz", ugly), w.writeTurn("bad.js", "let = = ;"))
	equal(t, "formatted", w.read("-[id] $(x).js"), "let a = 1\n")
	equal(t, "ignored", w.read("pkg/made.js"), ugly)
	equal(t, "unsupported", w.read("notes.xyz"), ugly)
	w.has(o.Model, "bad.js: SyntaxError")
	w.has(o.User, "!sentinela")
}

func TestClientPrettierAtStopComesBeforeTheGate(t *testing.T) {
	w := clientWorld(t)
	w.withNodeTools()
	w.sh("sentinela apply --set prettier.when=stop --set 'stop-gate.commands=prettier --check a.js && touch passed'")
	o := w.run(w.writeTurn("a.js", "let  a=1\n"), shellTurn("cp a.js during.txt"))
	equal(t, "during the turn", w.read("during.txt"), "let  a=1\n")
	equal(t, "after it", w.read("a.js"), "let a = 1;\n")
	equal(t, "the gate passed at once", w.exists("passed") && o.Requests == 3, true)
}

func TestClientPytest(t *testing.T) {
	w := clientWorld(t)
	w.withPytest()
	w.write("tests/test_calc.py", "from calc import add\ndef test_add():\n    assert add(1, 2) == 3\n", "tests/test_other.py", "def test_unrelated():\n    assert False\n")
	w.sh("sentinela apply --recipe pytest")
	var ten []turn
	for i := range 10 {
		ten = append(ten, w.writeTurn(fmt.Sprintf("lone%d.py", i), "x = 1\n"))
	}
	o := w.run(w.writeTurn("calc.py", "def add(a, b): return a - b\n"), w.writeTurn("calc.py", "def add(a, b): return a + b\n"), w.writeTurn("a.txt", "x"))
	w.has(o.Model, "assert -1 == 3", "pytest passed: 1 passed", "ran only ./tests/test_calc.py", "!test_unrelated")
	w.has(w.run(batch(ten...)).Model, "test_unrelated")
	equal(t, "runs", w.read("../home/pytest-runs"), "run\nrun\nrun\n")

	w.sh(`sentinela apply --set 'pytest.args=-k nothing_at_all'`)
	w.has(w.run(w.writeTurn("new.py", "")).Model, "found no tests", "!pytest failed")
	w.sh(`sentinela apply --set pytest.args=--no-such-plugin`)
	o = w.run(w.writeTurn("newer.py", ""))
	w.has(o.User, "pytest could not run")
	w.has(o.Model, "!pytest failed")
}

func TestClientTypecheck(t *testing.T) {
	w := clientWorld(t)
	w.withNodeTools()
	w.program("mypy", `exec '`+needs(t, "MYPY")+`' "$@"`)
	goTool, err := exec.LookPath("go")
	w.check(err)
	cache, err := exec.Command(goTool, "env", "GOCACHE").Output()
	w.check(err)
	w.program("go", `GOCACHE='`+strings.TrimSpace(string(cache))+`' exec '`+goTool+`' "$@"`)
	w.write("web/tsconfig.json", `{"compilerOptions": {"types": []}}`, "web/use.ts", "import { id } from './schema';\nexport const n: number = id;\n",
		"api/go.mod", "module api\n\ngo 1.22\n", "py/pyproject.toml", "", "py/one/main.py", "", "py/two/main.py", "")
	w.sh("sentinela apply --recipe typecheck")
	w.has(w.run(w.writeTurn("web/schema.ts", "export const id = 1;\n")).Model, "!type check")
	o := w.run(w.writeTurn("web/schema.ts", "export const id = 'one';\n"), w.writeTurn("api/a.go", "package api\n\nvar N int = \"one\"\n"),
		w.writeTurn("py/a.py", "n: int = 'one'\n"))
	w.has(o.Model, "use.ts(2,14): error TS2322", `cannot use "one"`, "Incompatible types in assignment")
}

func TestClientSnapshot(t *testing.T) {
	w := clientWorld(t)
	w.sh("sentinela apply --recipe snapshot && git add . && git commit -qm hooks")
	o := w.session(session{Turns: []turn{shellTurn("echo forty-two"), say("We chose SQLite.")}, Prompts: []string{"Pick a database", "/compact", "go on"}})
	saved, _ := filepath.Glob(w.path(".claude/snapshots/*.md"))
	if len(saved) != 1 {
		t.Fatalf("snapshots: %v", saved)
	}
	w.has(w.read(saved[0]), "## User\n\nPick a database", "forty-two", "We chose SQLite.")
	w.has(o.Model, saved[0])
	equal(t, "git status", w.sh("git status --porcelain"), "")
}

func TestClientStopGate(t *testing.T) {
	w := clientWorld(t)
	w.write("Makefile", "lint:\n\t@echo run >> ../runs\n\t@! grep -n TODO code.txt\n")
	w.sh("sentinela apply --recipe stop-gate")
	w.has(w.read(manifestFile), `commands = ["make lint"]`)
	w.run(say("Nothing to do."))
	equal(t, "runs with no change", w.read("../runs"), "")

	o := w.run(w.writeTurn("code.txt", "TODO\n"), say("Done."), w.writeTurn("code.txt", "fine\n"), say("Done now."))
	w.has(o.Model, "`make lint` fails", "1:TODO")
	equal(t, "runs with one repair", w.read("../runs"), "run\nrun\n")

	// Each tool call resets the client's own cap.
	var stubborn []turn
	for i := range 12 {
		stubborn = append(stubborn, shellTurn(fmt.Sprintf("echo TODO %d > code.txt", i)), say("Done."))
	}
	o = w.run(stubborn...)
	equal(t, "requests", o.Requests, 8)
	w.has(o.User, "gave up after 3 repairs: `make lint` still fails")
}

func TestClientLogs(t *testing.T) {
	w := clientWorld(t)
	w.sh("sentinela apply --recipe prompt-audit,action-log && git add . && git commit -qm hooks")
	w.session(session{Turns: []turn{shellTurn("true"), shellTurn("exit 3"), shellTurn("grep absent /dev/null")}, Prompts: []string{"use API_KEY=abcdef123456 now"}})
	equal(t, "prompt", gjson.Get(w.read(".claude/logs/prompts.jsonl"), "prompt").Str, "use API_KEY=[REDACTED] now")
	equal(t, "exit codes", gjson.Get(w.read(".claude/logs/actions.jsonl"), "..#.exit_code").Raw, "[0,3,1]")
	w.has(w.sh("sentinela log --actions"), "exit 3    Bash  exit 3")
	equal(t, "git status", w.sh("git status --porcelain"), "")
}

func TestClientWithoutSentinela(t *testing.T) {
	w := clientWorld(t)
	w.apply("install_hint = \"It's in C:\\\\new \\\"tools\\\" 100%\"\n" + everyRecipe())
	w.sh("rm -r ~/.sentinela; git init -q --bare ../origin.git")
	o := w.run(w.writeTurn("app.js", "process.env.X // push\n"), shellTurn("echo > worked"), shellTurn("git push ../origin.git main"))
	equal(t, "ordinary work goes on", w.exists("app.js") && w.exists("worked"), true)
	equal(t, "pushed", w.sh("git -C ../origin.git branch"), "")
	w.has(o.Model, "sentinela is not installed: ", "push-guard", ". It's in C:", "!set a ")
	w.has(o.User, `they guard. It's in C:\new "tools" 100%`)
}
