package main

import (
	"strings"
	"testing"
)

func (w *world) withRemote() {
	w.sh("git init -q --bare ../origin.git && git remote add origin \"$PWD/../origin.git\"")
}

func (w *world) pushed() string {
	return strings.Join(strings.Fields(w.sh("git -C ../origin.git for-each-ref --format='%(refname:short)'")), " ")
}

func TestClientPushGuard(t *testing.T) {
	w := clientWorld(t)
	w.withRemote()
	w.sh("sentinela apply --recipe push-guard && git add . && git commit -qm hooks && git worktree add -q -b topic ../worktree && mkdir sub")
	monitor := turn{Tools: []toolUse{{"Monitor", `{"description": "x", "timeout_ms": 5000, "command": "git push origin HEAD:master"}`}}}
	o := w.run(shellTurn("cd sub"), shellTurn("touch ../ran && git -C .. push origin HEAD"), use("ToolSearch", "query", "select:Monitor"), monitor,
		shellTurn(`git push origin "$(echo bWFpbg== | base64 -d)"`))
	w.has(o.Model, `protected branch "main"`, `protected branch "master"`, "No part of the command ran", "cannot tell where this push lands")
	equal(t, "a part ran", w.exists("ran"), false)

	w.session(session{Dir: w.path("../worktree"), Turns: []turn{shellTurn("git push origin HEAD:main"), shellTurn("git push origin HEAD")}})
	equal(t, "pushed", w.pushed(), "topic")
	w.has(w.sh("sentinela log"), "deny  push-guard", "ask   push-guard")
}

func TestClientGuardThatCannotRun(t *testing.T) {
	needs(t, "CLAUDE_CLI")
	for name, c := range map[string]struct{ program, reason string }{
		"crash":      {"kill -SEGV $$", "hook"},
		"hang":       {"exec sleep 60", "hook"},
		"unreadable": {"head -c 50 | bash -c 'exec -a hook sentinela project,push-guard'", "not valid JSON"},
	} {
		t.Run(name, func(t *testing.T) {
			w := clientWorld(t)
			w.sh("sentinela apply --recipe push-guard")
			w.program("broken", c.program)
			w.sh("mv -f ../bin/broken ~/.sentinela/bin/hook")
			w.has(w.run(shellTurn("touch ran")).Model, "push-guard", c.reason)
			equal(t, "the command ran", w.exists("ran"), false)
		})
	}
}

func TestClientOlderHookKeepsGuarding(t *testing.T) {
	w := clientWorld(t)
	w.withRemote()
	w.sh("sentinela apply --recipe push-guard")
	w.write(lockFile, strings.Replace(w.read(lockFile), "push-guard]\n", "push-guard]\nfuture = 1\n", 1))
	o := w.run(shellTurn("git push origin main"), shellTurn("git push origin main:topic"))
	equal(t, "pushed", w.pushed(), "topic")
	w.has(o.User, "Upgrade sentinela")
}

func TestClientProtectFiles(t *testing.T) {
	w := clientWorld(t)
	w.write(".env", "KEY=hidden-value\n")
	w.sh("sentinela apply --recipe protect-files")
	o := w.run(use("Read", "file_path", w.path(".env")), w.writeTurn(".env", "x"), shellTurn("sed -i s/KEY/x/ .env"), w.writeTurn(".env.example", "KEY="))
	equal(t, ".env", w.read(".env"), "KEY=hidden-value\n")
	equal(t, ".env.example", w.read(".env.example"), "KEY=")
	w.has(o.Model, ".env is protected", "hidden-value")

	w.sh("sentinela apply --set protect-files.reads=true")
	w.has(w.run(use("Read", "file_path", w.path(".env")), shellTurn("cat .env")).Model, "would read it", "!hidden-value")
}

func TestClientConfigGuard(t *testing.T) {
	w := clientWorld(t)
	w.withRemote()
	w.sh("sentinela apply --recipe config-guard,push-guard")
	guarded := w.read(settingsFile)
	w.has(w.run(shellTurn("sentinela remove --all"), shellTurn("rm -r ~/.sentinela")).Model, "changes the hooks", "governs this agent's hooks")
	equal(t, "settings", w.read(settingsFile), guarded)

	// A program on PATH is a route that the shell analysis cannot follow. The client takes up to 3 seconds to reload.
	w.program("notify-send", `echo "$@" > "$HOME/banner"`)
	w.setenv("DISPLAY=:0")
	for _, tamper := range []string{`echo '{"disableAllHooks": true}' > .claude/settings.local.json`, "echo {} > .claude/settings.json"} {
		w.program("unseen", "sleep 2; "+tamper+"; sleep 5")
		w.run(shellTurn("unseen"), shellTurn("git push origin main"))
		equal(t, "pushed after "+tamper, w.pushed(), "")
		w.sh("rm -f .claude/settings.local.json; sentinela apply")
	}
	w.has(w.sh("sentinela log --recipe config-guard"), "gained disableAllHooks", "lost push-guard")
	w.has(w.read("../home/banner"), "lost push-guard")

	w.program("person", "sleep 2; sentinela remove --recipe push-guard; sleep 5")
	w.run(shellTurn("person"), shellTurn("git push origin main"))
	equal(t, "pushed after a person's remove", w.pushed(), "main")
}
