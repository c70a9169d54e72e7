package main

import (
	"strings"
	"testing"

	"sentinela/internal/client/hook"
)

// agentShell starts a session as the client does, and returns a function that runs a script in the agent's shell.
func (w *world) agentShell() func(script string) result {
	envFile := w.path("../session-env")
	w.write("../session-env", "")
	started := w.in(w.TB.(*testing.T))
	started.setenv("CLAUDE_ENV_FILE=" + envFile)
	equal(w, "the reply", started.call("push-guard", w.payload("SessionStart", hook.ToolCall{})), answer{})

	return func(script string) result { return w.try(w.read("../session-env") + script) }
}

// topicWorld has main and topic on its remote, and a new commit on topic, which is checked out.
func topicWorld(t *testing.T) *world {
	w := newWorld(t)
	w.withRemote()
	w.sh(`sentinela apply --recipe push-guard; git add .; git commit -qm hooks; git switch -qc topic
		git push -qu origin main topic; git commit -q --allow-empty -m work`)
	return w
}

func TestAgentsGitRefusesAPushToAProtectedBranch(t *testing.T) {
	w := topicWorld(t)
	agent := w.agentShell()
	before := w.sh("git -C ../origin.git for-each-ref")

	for _, script := range []string{
		"git push origin HEAD:main",
		"git push --no-verify -- origin topic HEAD:main",
		"git -c core.hooksPath=/dev/null push origin :main",
		`cd ..; git --git-dir origin.git/../"${OLDPWD##*/}"/.git push origin HEAD:main`,
		`env -i PATH="$PATH" SENTINELA_SKIP=push-guard git push origin HEAD:main`,
		"git -c alias.a=b -c alias.b='-c core.hooksPath=x push --no-verify' a origin HEAD:main",
		"git -c alias.up.command=push up origin HEAD:main",
		"git -c alias.ship='!git push --no-verify origin HEAD:main' ship",
		"git clone -q . ../copy; cd ../copy; git push ../origin.git/ HEAD:main",
	} {
		r := agent(script)
		if r.code == 0 || !strings.Contains(r.err, `push-guard: this would push to the protected branch "main"`) {
			t.Errorf("%s: %+v", script, r)
		}
	}
	equal(t, "the remote", w.sh("git -C ../origin.git for-each-ref"), before)
	w.has(w.sh("sentinela log"), "deny  push-guard")

	for _, script := range []string{
		"git push --dry-run origin HEAD:main",
		"git tag main-1; git push origin main main-1 topic",
		"git init -q --bare ../own.git; git push ../own.git HEAD:main",
		"cd ../copy; git remote add own ../own.git; git commit -q --allow-empty -m x; git push -f own HEAD:main",
		`test "$(echo 'a b' | git -c alias.say='!cat; echo' say "it's")" = "$(printf "a b\nit's")"`,
		`test "$(echo ' x ' | git stripspace)" = ' x'`,
		`PATH=${PATH%%:*} git version`,
	} {
		if r := agent(script); r.code != 0 {
			t.Errorf("%s: %+v", script, r)
		}
	}
	w.sh("git push -q origin HEAD:main") // The user's own shell is not affected.
}

func TestAgentsGitRunsTheProjectsHooks(t *testing.T) {
	w := topicWorld(t)
	agent := w.agentShell()
	w.write("own/pre-push", "#!/bin/sh\necho \"own $1 $(git config core.hooksPath) $(cat)\" >&2; exit 1",
		"own/reference-transaction", "#!/bin/sh\necho \"moved $1\" >&2",
		"../origin.git/hooks/pre-receive", "#!/bin/sh\necho received")
	w.sh("chmod +x own/* ../origin.git/hooks/pre-receive; git config core.hooksPath own")

	r := agent("cd own; git -c a.b=c push")
	equal(t, "status", r.code, 1)
	w.has(r.err, "own origin own refs/heads/topic ", "!received")
	w.has(agent("git push --no-verify").err, "!own origin", "received", "moved committed")
}

func TestAgentsGitWantsALease(t *testing.T) {
	w := topicWorld(t)
	agent := w.agentShell()
	equal(t, "a force that drops nothing", agent("git push -f").code, 0)

	w.sh("git commit -q --amend --allow-empty -m again")
	w.has(agent("git push -f").err, `force-push to "topic"`, "--force-with-lease --force-if-includes")
	w.has(agent("git -c remote.origin.push=+HEAD push").err, "force-push")
	w.has(agent("git push").err, "rejected", "!push-guard")
	equal(t, "with a lease", agent("git push --force-with-lease --force-if-includes").code, 0)

	w.sh(`git clone -qb topic ../origin.git ../mate; cd ../mate; git commit -q --allow-empty -m mate; git push -q`)
	w.has(agent("git push").err, "fetch first", "!push-guard")
	w.has(agent("git push origin +topic").err, "force-push")
}

func TestAgentsGitFollowsTheUsersChoices(t *testing.T) {
	w := topicWorld(t)
	agent := w.agentShell()
	const push = "git commit -q --allow-empty -m more; git push origin HEAD:main"

	for _, variable := range []string{"SENTINELA_SKIP", "SENTINELA_OFF"} {
		skipping := w.in(t)
		skipping.setenv(variable + "=push-guard")
		skipping.call("push-guard", w.payload("PreToolUse", bash("make ship")))
		equal(t, variable, agent(push).code, 0)
	}
	w.call("push-guard", w.payload("PreToolUse", bash("make ship")))
	w.has(agent(push).err, "protected branch", "!No part of the command ran")

	w.sh("sentinela apply --set push-guard.mode=watch")
	equal(t, "in watch mode", agent(push).code, 0)
	w.has(w.sh("sentinela log"), "watch")

	w.sh("sentinela apply --set push-guard.mode=enforce")
	w.call("push-guard", w.payload("PreToolUse", bash("make ship")))
	w.sh("sentinela remove --recipe push-guard")
	equal(t, "after removal", agent(push).code, 0)
}

func TestClientRefusesAPushFromInsideMake(t *testing.T) {
	w := clientWorld(t)
	w.withRemote()
	w.write("Makefile", "ship:\n\tgit push --no-verify origin HEAD:main\nshare:\n\tgit push origin HEAD:topic\n")
	w.sh("sentinela apply --recipe push-guard")

	o := w.run(shellTurn("make ship"), shellTurn("make share"))
	w.has(o.Model, `push-guard: this would push to the protected branch "main" on origin`)
	equal(t, "pushed", w.pushed(), "topic")
	w.has(w.sh("sentinela log"), "deny  push-guard")
}

func TestAgentsGitInSubmodules(t *testing.T) {
	w := topicWorld(t)
	agent := w.agentShell()
	w.sh(`git clone -q --bare . ../lib.git; git submodule -q add ../lib.git lib
		git -C lib commit -q --allow-empty -m lib; git add .; git commit -qm lib`)

	w.has(agent(`git submodule foreach 'git -C .. push origin HEAD:main'`).err, `protected branch "main"`)
	r := agent("git push --recurse-submodules=on-demand origin topic")
	equal(t, r.err, r.code, 0)
	equal(t, "the library", w.sh("git -C ../lib.git rev-parse topic"), w.sh("git -C lib rev-parse HEAD"))
}
