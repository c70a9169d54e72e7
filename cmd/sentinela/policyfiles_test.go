package main

import "testing"

func TestTheOtherCommandsKnowAPolicy(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.withRemote()
	w.write("../policy/check.sh", "#!/bin/sh\n", "../policy/sentinela.toml",
		"version = 2\nrequired = ['push-guard']\nfiles = ['check.sh']\n[recipes.push-guard]\n[recipes.config-guard]\n")
	w.sh("cd ../policy; git init -q; git add .; git commit -qm policy; git tag v1")
	w.has(w.said(`sentinela apply --extends "file://$(cd ../policy; pwd)#v1"`), "and .claude/sentinela.policy\n")

	w.has(w.guard("echo 'exit 0' > .claude/sentinela.policy/check.sh").reason, "config-guard")
	w.has(w.said("sentinela export plugin ../plugin"), "an export cannot carry")

	w.setenv("SENTINELA_SKIP=push-guard")
	w.has(w.said("sentinela try --bash 'git push origin main'"), "Verdict: deny")
	w.has(w.said("sentinela doctor"), "!guards nothing")

	w.sh("sentinela remove --all")
	equal(t, "a folder is left", w.exists(".claude"), false)
}
