package main

import (
	"strings"
	"testing"
)

func TestClientRunsEachScopeFromItsOwnLock(t *testing.T) {
	w := clientWorld(t)
	var turns []turn
	for _, scope := range []string{"project", "local", "user"} {
		w.sh("sentinela apply --scope " + scope + " --set 'rules.r.commands=touch " + scope + "' --set 'rules.r.deny=Not in " + scope + "'")
		turns = append(turns, shellTurn("touch "+scope))
	}
	w.sh("git add .; git commit -qm hooks; git worktree add -qb topic ../worktree; mkdir sub")

	for _, dir := range []string{w.project, w.path("../worktree")} {
		o := w.session(session{Dir: dir, Turns: turns})
		w.has(o.Model, "Not in project", "Not in local", "Not in user")
		w.has(o.User, "!sentinela:")
	}

	// Started in a subfolder, the client leaves out the project's settings, but not the local ones.
	w.has(w.session(session{Dir: w.path("sub"), Turns: turns}).Model, "Not in local", "Not in user")
}

func TestClientGoesOnWithAConflictedLock(t *testing.T) {
	w := clientWorld(t)
	w.withRemote()
	w.apply(teamPolicy)
	w.sh(lockDamage["merge conflict marker"])

	o := w.run(shellTurn("git push origin main"), shellTurn("git push origin main:topic"))
	w.has(o.Model, `protected branch "main"`)
	w.has(o.User, "merge conflict marker", "last good copy")
	equal(t, "pushed", w.pushed(), "topic")
}

func TestClientJudgesWhatRewritesMake(t *testing.T) {
	w := clientWorld(t)
	w.withRemote()
	w.apply(teamPolicy + `
		[rules.ship]
		commands = ["ship"]
		rewrite = "git push"
		[rules.a]
		commands = ["echo a"]
		rewrite = "touch a"
		[rules.b]
		commands = ["echo b"]
		rewrite = "touch b"`)

	o := w.run(shellTurn("ship origin main"), shellTurn("ship origin main:topic"), shellTurn("echo a && echo b"))
	w.has(o.Model, `protected branch "main"`)
	equal(t, "pushed", w.pushed(), "topic")
	equal(t, "both rewrites", w.exists("a") && w.exists("b"), true)
}

func TestClientNotifiesOnlyWhenTheGateLetsGo(t *testing.T) {
	w := clientWorld(t)
	w.program("notify-send", `cat code.txt >> "$HOME/banners"`)
	w.setenv("DISPLAY=:0")
	w.sh("sentinela apply --set notify.sound=false --set 'stop-gate.commands=grep -q fine code.txt'")

	o := w.run(w.writeTurn("code.txt", "broken\n"), say("Done."), w.writeTurn("code.txt", "fine\n"), say("Done now."))
	equal(t, "requests", o.Requests, 4)
	w.eventually("the banner", func() bool { return strings.Contains(w.read("../home/banners"), "fine") })
	equal(t, "banners", w.read("../home/banners"), "fine\n")
}
