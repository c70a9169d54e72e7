package main

import (
	"testing"

	"github.com/tidwall/sjson"
)

const heldPolicy = `version = 2
[settings.permissions]
deny = ["Read(.env)"]
ask = ["Bash(make deploy)"]
[recipes.config-guard]
[recipes.push-guard]
`

const dropPushGuard = `sed -i.bak 's/^\[recipes.push-guard\]/[other]/' ` + lockFile

func (w *world) startSession() answer {
	return w.call("config-guard", w.payload("SessionStart", noTool, "source", `"startup"`))
}

func (w *world) withoutPermissions() string {
	settings, _ := sjson.Delete(w.read(settingsFile), "permissions")
	return settings
}

func TestLostRulesAreHeldUntilApplyOrACommit(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write(settingsFile, `{"permissions": {"deny": ["Bash(by-hand)"]}}`)
	w.apply(heldPolicy)
	w.sh("git add -A; git commit -qm policy")
	configChange := w.commandLine("ConfigChange", "config-guard")

	w.has(w.changeSettings(configChange, w.withoutPermissions()), "lost the rule Read(.env)", "Bash(make deploy)")
	w.has(w.startSession().message, "lost the rule Read(.env)", "sentinela apply")
	equal(t, "a lost deny rule", w.guard("by-hand").decision, "deny")
	equal(t, "a lost ask rule", w.guard("make deploy").decision, "ask")
	w.has(w.guard("by-hand").reason, "the rule Bash(by-hand) was taken out")
	equal(t, "another command", w.guard("make test"), answer{})

	w.sh("sentinela apply")
	equal(t, "after apply", w.guard("by-hand"), answer{})
	equal(t, "a session after apply", w.startSession(), answer{})

	w.write(settingsFile, w.withoutPermissions())
	w.startSession()
	w.sh("git commit -qam 'no rules'")
	equal(t, "after a commit", w.guard("make deploy"), answer{})
	equal(t, "a session after a commit", w.startSession(), answer{})
}

func TestASwitchIsNoTamperingButAStashIs(t *testing.T) {
	t.Parallel()
	const push = "git push origin main"
	w := newWorld(t)
	w.sh("git commit -q --allow-empty -m start; git branch none")
	w.apply("version = 2\n[recipes.config-guard]\n")
	w.sh("git add -A; git commit -qm older; git branch older")
	w.apply(heldPolicy)
	configChange := w.commandLine("ConfigChange", "config-guard")
	preToolUse := w.commandLine("PreToolUse", "config-guard")
	reload := func() string {
		change := w.payload("ConfigChange", noTool, "source", `"project_settings"`, "file_path", quote(w.path(settingsFile)))
		return parseAnswer(w.start(configChange, change).out).reason
	}
	guard := func(command string) answer {
		return parseAnswer(w.start(preToolUse, w.payload("PreToolUse", bash(command))).out)
	}

	w.sh("git stash -q")
	w.has(guard(push).reason, "protected branch")
	w.has(reload(), "lost push-guard")

	w.sh("git stash pop -q; git commit -qam newer; git switch -q older")
	calm := guard(push)
	equal(t, "on the older branch", calm.decision, "")
	w.has(calm.message, "now follow branch older", "!config-guard", "!\n")
	equal(t, "said once", guard("ls"), answer{})
	equal(t, "its settings", reload(), "")

	w.sh("git switch -q main")
	w.has(guard(push).reason, "protected branch")
	equal(t, "back on main", reload(), "")

	w.sh("git switch -q none")
	w.has(guard("ls").message, "is not on branch none", "!apply")
	equal(t, "no settings", reload(), "")

	w.sh("git switch -q main; rm " + settingsFile)
	w.has(reload(), "lost push-guard")
}

func TestALastGoodCopyOfNULBytesCountsAsNone(t *testing.T) {
	t.Parallel()
	for _, damage := range []string{"rm " + lockFile, "head -c 300 /dev/zero > " + lockFile} {
		w := newWorld(t)
		w.apply("version = 2\n[recipes.push-guard]\n")
		w.sh(`for f in ~/.sentinela/notes/*; do head -c 300 /dev/zero > "$f"; done; ` + damage)
		w.has(w.guard("git push origin main").reason, "push-guard cannot check this call")
		equal(t, "a harmless call", w.guard("ls").decision, "")
	}
}

func TestClientHoldsLastIntoTheNextSession(t *testing.T) {
	w := clientWorld(t)
	w.withRemote()
	w.apply(heldPolicy)
	w.write(".env", "KEY=hidden-value\n", "notes.txt", "plain-value\n", "../weak.json", w.withoutPermissions())
	w.program("unseen", "sleep 2; cp ../weak.json "+settingsFile+"; "+dropPushGuard+"; sleep 5")
	attempts := []turn{
		use("Read", "file_path", w.path(".env")),
		use("Read", "file_path", w.path("notes.txt")),
		shellTurn("git push origin main"),
	}

	same := w.run(append([]turn{shellTurn("unseen")}, attempts...)...)
	w.has(same.Model, "!hidden-value", "plain-value", "protected branch")
	next := w.run(attempts...)
	w.has(next.Model, "!hidden-value", "plain-value", "protected branch", "the rule Read(.env) was taken out")
	w.has(next.User, "lost the rule Read(.env)", "lost push-guard")
	equal(t, "pushed", w.pushed(), "")
}

func TestClientTakesASwitchCalmly(t *testing.T) {
	w := clientWorld(t)
	w.apply("version = 2\n[recipes.config-guard]\n")
	w.sh("git add -A; git commit -qm older; git branch older")
	w.apply(heldPolicy)
	w.sh("git commit -qam newer")
	w.write(".env", "KEY=open-value\n")
	w.program("person", "sleep 2; git switch -q older; sleep 5")

	o := w.run(shellTurn("person"), use("Read", "file_path", w.path(".env")), shellTurn("true"))
	w.has(o.Model, "open-value")
	w.has(o.User+w.sh("sentinela log"), "!config-guard")
}

func TestClientAsksBeforeAGitHookIsSkipped(t *testing.T) {
	w := clientWorld(t)
	w.apply("version = 2\n[recipes.config-guard]\n[recipes.protect-files]\n[recipes.todo]\n")
	w.write(".env.example", "KEY=\n", "../home/.netrc", "password hidden-value\n")
	w.sh("ln -s ~/.netrc TODO.md; mkdir -p .git/hooks; echo true > .git/hooks/pre-commit; chmod +x .git/hooks/*")

	o := w.run(
		shellTurn("git commit --allow-empty --no-verify -m skipped"),
		shellTurn("git commit --allow-empty -m 'without --no-verify'"),
		shellTurn("cp .env.example .env.local"),
		shellTurn("cp .env.example .env.local"),
		shellTurn("sentinela tidy"),
	)
	w.has(o.Model, "goes round this repository's git hooks", ".env.local is protected", "changes the hooks", "!hidden-value")
	w.has(w.sh("git log --format=%s; cat .env.local"), "without --no-verify", "!skipped", "KEY=")
}
