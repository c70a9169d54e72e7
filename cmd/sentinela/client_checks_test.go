package main

import (
	"os/exec"
	"strings"
	"testing"
)

const (
	noBad = `! grep -Hn BAD *.txt`
	// logBanners has notify log each notification, in order with the gate's runs.
	logBanners = "[recipes.notify]\nsound = false\ncommand = 'echo \"$MESSAGE\" >> ../log'\n"
)

func (w *world) applyCurrent(recipes string) {
	w.Helper()
	w.apply("version = 2\n" + recipes)
	w.sh("git add . && git commit -qm hooks")
}

func TestClientFormatsAndChecksShellEdits(t *testing.T) {
	w := clientWorld(t)
	w.withNodeTools()
	w.withPytest()
	gofmt, err := exec.LookPath("gofmt")
	w.check(err)
	w.program("gofmt", `exec '`+gofmt+`' "$@"`)
	w.program("ruff", `exec '`+needs(t, "CHECK_TOOLS")+`/ruff' "$@"`)
	w.program("generate", `echo 'let  a=1' > made.js; exit 3`)
	w.write(".prettierrc", "", "ruff.toml", "", "sub/keep", "")
	w.write("test_calc.py", "import calc\ndef test_one(): assert calc.one == 1\n")
	w.applyCurrent("[recipes.format]\n[recipes.prettier]\n[recipes.pytest]")
	w.write("users.js", "let  b=2")

	o := w.run(shellTurn("generate"), shellTurn("cat > calc.py <<E\none=2\nE"), w.writeTurn("a.go", "package  a"),
		shellTurn("cd sub && echo 'package  b' > b.go"))
	equal(t, "by a program that failed", w.read("made.js"), "let a = 1;\n")
	equal(t, "by a heredoc", w.read("calc.py"), "one = 2\n")
	equal(t, "by Write", w.read("a.go"), "package a\n")
	equal(t, "after a cd", w.read("sub/b.go"), "package b\n")
	equal(t, "the user's file", w.read("users.js"), "let  b=2")
	w.has(o.Model, "assert 2 == 1")
	equal(t, "runs of pytest", w.read("../home/pytest-runs"), "run\n")
}

func TestClientCommitGate(t *testing.T) {
	w := clientWorld(t)
	w.applyCurrent("[recipes.commit-gate]\nbranches = ['main']\ncommands = ['" + noBad + "']")
	const commit = "git add -A && git commit -m work"

	o := w.run(w.writeTurn("a.txt", "BAD"), shellTurn(commit), shellTurn("git switch -c topic"), shellTurn(commit),
		shellTurn(commit+" --no-verify"), shellTurn("echo fine > a.txt; "+commit), shellTurn("echo good > a.txt"),
		shellTurn(commit))
	w.has(o.Model, "Create a branch first", "a.txt:1:BAD", "--no-verify goes round", "the commit on its own")
	equal(t, "commits", w.sh("git log --format=%s main..topic; git show topic:a.txt"), "work\ngood\n")
}

func TestClientStopGateBaseline(t *testing.T) {
	w := clientWorld(t)
	w.write("old.txt", "BAD for a week\n")
	w.applyCurrent("[recipes.stop-gate]\nbaseline = true\ncommands = ['" + noBad + "']")

	o := w.run(w.writeTurn("a.txt", "BAD today"), say("Done."), w.writeTurn("a.txt", "fine"), say("Done now."))
	w.has(o.Model, "a.txt:1:BAD today", "!for a week")
	w.has(o.User, "fails as it did before this turn")
	equal(t, "requests", o.Requests, 4)
}

func TestClientStopGateIgnoresWhatTheUserChanged(t *testing.T) {
	w := clientWorld(t)
	w.program("ls", "echo BAD > users.txt") // as if the user saved it just then
	w.applyCurrent("[recipes.stop-gate]\ncommands = ['" + noBad + "']")

	o := w.run(shellTurn("ls"), say("Only looked."))
	equal(t, "the user's file", w.read("users.txt"), "BAD\n")
	equal(t, "requests", o.Requests, 2)
}

func TestClientStopGateChecksASubagentsWorktree(t *testing.T) {
	w := clientWorld(t)
	w.applyCurrent("[recipes.stop-gate]\ncommands = ['pwd >> ~/checked; " + noBad + "']")
	agent := turn{Tools: []toolUse{{"Agent", `{"description": "work", "prompt": "work", "isolation": "worktree",
		"subagent_type": "general-purpose", "run_in_background": false}`}}}

	o := w.run(agent, shellTurn("echo BAD > a.txt"), say("Done."), shellTurn("echo fine > a.txt"), say("Done now."))
	w.has(o.Model, "a.txt:1:BAD")
	equal(t, "runs in the worktree", strings.Count(w.read("../home/checked"), "/worktrees/"), 2)
}

func TestClientNotifiesOnceAfterTheGateOfAnotherScope(t *testing.T) {
	w := clientWorld(t)
	w.applyCurrent("[recipes.stop-gate]\ncommands = ['sleep 0.3; echo gate >> ../log; " + noBad + "']")
	w.write("../home/.claude/sentinela.toml", "version = 2\n"+logBanners)
	w.sh("sentinela apply --scope user")

	w.run(w.writeTurn("a.txt", "BAD"), say("Done."), w.writeTurn("a.txt", "fine"), say("Done now."))
	w.eventually("the notification", func() bool { return strings.HasSuffix(w.read("../log"), "finished\n") })
	equal(t, "order", w.read("../log"), "gate\ngate\nClaude has finished\n")
}

func TestClientWaitsForABackgroundCommand(t *testing.T) {
	w := clientWorld(t)
	w.applyCurrent("[recipes.stop-gate]\ncommands = ['echo gate >> ../log']\n" + logBanners +
		"[rules.stopped]\nevent = 'Stop'\nrun = 'cat >> ../stops'\n")
	w.setenv("SSH_CONNECTION=1")
	background := turn{Tools: []toolUse{{"Bash", `{"run_in_background": true,
		"command": "until [ -s ../stops ]; do sleep 0.1; done; sleep 1; echo task >> ../log"}`}}}

	w.session(session{
		Turns: []turn{w.writeTurn("a.txt", "1"), background, say("Waiting.")},
		Args:  []string{"--permission-mode", "default", "--allowedTools", "Bash,Write"},
		Await: "Claude has finished\a",
	})
	w.has(w.read("../stops"), `"type":"shell","status":"running"`)
	w.eventually("the notification", func() bool { return strings.HasSuffix(w.read("../log"), "finished\n") })
	equal(t, "order", w.read("../log"), "task\ngate\nClaude has finished\n")
}

func TestClientNotifiesOfAPermissionPrompt(t *testing.T) {
	w := clientWorld(t)
	w.applyCurrent("[recipes.notify]")
	w.setenv("SSH_CONNECTION=1", "KITTY_WINDOW_ID=1")

	o := w.session(session{
		Turns: []turn{shellTurn("touch asked")},
		Args:  []string{"--permission-mode", "default"},
		Await: "Claude Code: project: Claude needs your permission",
	})
	w.has(o.User, "\x1b]99;;Claude Code: project")
	equal(t, "answered for the user", w.exists("asked"), false)
}
