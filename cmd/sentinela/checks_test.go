package main

import (
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
)

// edited returns the payload of a batch of edits, having written the files.
func (w *world) edited(names ...string) string {
	var calls []string
	for _, name := range names {
		w.write(name, "")
		calls = append(calls, `{"tool_name": "Write", "tool_input": {"file_path": `+quote(w.path(name))+`}}`)
	}
	return w.payload("PostToolBatch", noTool, "tool_calls", "["+strings.Join(calls, ",")+"]")
}

func (w *world) programAt(name, script string) {
	w.program("moved", script)
	w.sh("mkdir -p $(dirname " + name + ") && mv ../bin/moved " + name)
}

func TestPrettierIsTheNearestAndItsAbsenceIsToldOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.apply("[recipes.prettier]")
	w.write("web/a.js", "")
	edit := w.payload("PostToolUse", w.edit("web/a.js"))
	if w.try("command -v prettier").code != 0 {
		w.has(w.call("prettier", edit).message, "prettier is not installed")
		equal(t, "the second time", w.call("prettier", edit), answer{})
	}
	w.program("prettier", "echo PATH >> ../ran")
	w.call("prettier", edit)
	w.programAt("web/node_modules/.bin/prettier", "echo nearest >> ../ran")
	w.call("prettier", edit)
	equal(t, "runs", w.read("../ran"), "PATH\nnearest\n")
}

func TestPytestEnvironmentAndSelection(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.apply("[recipes.pytest]")
	w.write("tests/test_calc.py", "", "tests/test_api.py", "from app import (\n  calc,\n)", "tests/test_other.py", "import calculus")
	report := func(names ...string) string { return w.call("pytest", w.edited(names...)).context }
	w.program("pytest", `echo PATH "$@"`)
	w.has(report("app/calc.py"), "passed: PATH", "test_calc.py", "test_api.py", "!test_other")
	w.write("build/lib/tests/test_calc.py", "", "scripts/test_calc.py", "", "pytest.ini", "[pytest]\ntestpaths =\n  tests\n  build\n")
	w.has(report("app/calc.py"), "tests/test_calc.py", "!build", "!scripts")
	w.has(report("app/lone.py"), "passed: PATH", "!test_")
	equal(t, "another kind of file", report("README.md"), "")
	w.programAt("../active/bin/pytest", "echo active")
	w.setenv("VIRTUAL_ENV=" + w.path("../active"))
	w.has(report("a.py"), "active")
	w.programAt(".venv/bin/pytest", `echo venv "$@"`)
	w.apply("[recipes.pytest]\nselect = 'all'")
	w.has(report("app/calc.py"), "venv", "!test_")
}

func TestTimeoutIsToldToTheUserAndLeavesNoChild(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.program("pytest", "trap '' TERM; sleep 600 & echo $! >> ../children; trap 'printf x >> ../warned' TERM; wait; wait")
	w.apply("[recipes.pytest]\ntimeout = 1\n[recipes.typecheck]\ncommand = 'pytest'\ntimeout = 1\n[recipes.stop-gate]\ncommands = ['pytest']\ntimeout = 1")
	for name, payload := range map[string]string{"pytest": w.edited("a.py"), "stop-gate": w.payload("Stop", noTool)} {
		got := w.call(name, payload)
		w.has(got.message, name+" timed out")
		equal(t, "blame", got.context+got.decision, "")
	}
	w.has(w.read("../warned"), "x") // a signal that can be caught comes first, so that git drops its lock
	for child := range strings.FieldsSeq(w.read("../children")) {
		w.eventually("the child to end", func() bool { return strings.Trim(w.try("ps -o state= -p "+child).out, "Z \n") == "" })
	}
}

func TestChecksWaitForTheFormatter(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.program("prettier", "echo half > a.ts; sleep 1; echo whole > a.ts")
	w.apply("[recipes.prettier]\n[recipes.typecheck]\ncommand = 'cat a.ts; false'")
	batch := w.edited("a.ts")
	var formatter sync.WaitGroup
	formatter.Go(func() { w.start(w.commandLine("PostToolUse", "prettier"), w.payload("PostToolUse", w.edit("a.ts"))) })
	w.eventually("the formatter", func() bool { return w.read("a.ts") != "" })
	w.has(w.call("typecheck", batch).context, "whole")
	formatter.Wait()
}

func TestStopGateDetectsChecks(t *testing.T) {
	t.Parallel()
	for want, files := range map[string][]string{
		`["pnpm run lint", "pnpm run test"]`: {"package.json", "\uFEFF" + `{"scripts": {"test": "vitest run", "lint": "eslint", "dev": "x"}}`, "pnpm-lock.yaml", ""},
		"cannot find no-such-lint":           {manifestFile, "[recipes.stop-gate]\ncommands = ['cd .', 'no-such-lint .']"},
		"found no commands":                  {"package.json", `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`},
	} {
		w := newWorld(t)
		w.write(files...)
		w.has(w.sh("sentinela apply --recipe stop-gate 2>&1 >/dev/null; cat .claude/sentinela.toml"), want)
	}
}

func TestStopGateRunsOnlyAfterAChange(t *testing.T) {
	t.Parallel()
	for _, setup := range []string{"", "rm -rf .git", "rm -rf .git; git init -q ..; echo '*' > ../.gitignore"} {
		w := newWorld(t)
		w.apply("[recipes.stop-gate]\ncommands = ['printf x >> ../runs']")
		w.sh(setup + "\necho 1 > dirty")
		w.call("stop-gate", w.payload("UserPromptSubmit", noTool))
		for _, step := range [][2]string{{"", ""}, {"echo 22 > dirty", "x"}, {"git add . && git commit -qm x || true", "x"}, {"rm dirty", "xx"},
			{"git init -q inner; echo 1 > inner/a", "xxx"}, {"echo 22 > inner/a", "xxxx"}, {"ln -s nowhere link", "xxxxx"},
			{"mkdir -p dirty/.git; touch dirty/a", "xxxxxx"}} {
			w.sh(step[0])
			equal(t, "answer", w.call("stop-gate", w.payload("Stop", noTool)), answer{})
			equal(t, "runs after "+step[0], w.read("../runs"), step[1])
		}
		equal(t, "logged", gjson.Get(w.sh("sentinela log --json"), "records.#").Int(), 0)
	}
}
