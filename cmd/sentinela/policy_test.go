package main

import (
	"testing"

	"sentinela/internal/sys/shellwords"
)

const (
	rolledOutPolicy = `required = ["push-guard", "rules.ticket"]
files = ["scripts/ticket.sh"]
bootstrap = "sentinela apply"
[recipes.push-guard]
[rules.ticket]
commands = ["touch"]
run = '"$POLICY_DIR/scripts/ticket.sh"'
[rules.optional]
commands = ["mkdir"]
deny = "No folders."
`
	ticketCopy = ".claude/sentinela.policy/scripts/ticket.sh"
)

// releasePolicy tags a version of the team's policy, whose script names that tag, in the bare repository ../policy.git.
func (w *world) releasePolicy(tag string) {
	w.sh("mkdir -p ../policy/scripts")
	w.write("../policy/sentinela.toml", rolledOutPolicy)
	w.write("../policy/scripts/ticket.sh", "#!/bin/sh\necho Name a ticket, says "+tag+".\nexit 1\n")
	w.sh(`git init -q --bare ../policy.git; cd ../policy; git init -q -b main; sentinela check sentinela.toml
		git add .; git commit -qm policy; git tag ` + tag + `; git push -q ../policy.git main --tags`)
}

func TestAPolicyHoldsInTheHookAndItsFilesFollowTheLock(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.releasePolicy("v1")
	w.has(w.sh("sentinela apply --extends '../policy.git#v1' --recipe config-guard"), "+echo Name a ticket")
	w.has(w.sh("sentinela list | grep required"), "push-guard", "ticket", "!optional")

	w.setenv("SENTINELA_SKIP=push-guard,optional", "SENTINELA_OFF=rules.ticket")
	w.has(w.guard("git push origin main").reason, "protected branch")
	w.has(w.guard("touch a").reason, "says v1")
	equal(t, "what is not required", w.guard("mkdir a").decision, "")

	lock := w.read(lockFile)
	w.sh("grep -v ^_required " + lockFile + " > bare; mv bare " + lockFile)
	w.has(w.guard("git push origin main").reason, "protected branch")
	w.write(lockFile, lock)

	w.releasePolicy("v2")
	w.sh("sentinela apply --extends '../policy.git#v2'; sentinela undo")
	w.has(w.read(ticketCopy), "says v1")
	w.sh("sentinela remove --all")
	equal(t, "the copy after a removal", w.exists(ticketCopy), false)
	w.sh("sentinela undo; sentinela check")
	w.has(w.guard("touch a").reason, "says v1")

	w.sh("sentinela remove --all; sentinela apply --scope local --extends '../policy.git#v1'")
	w.has(w.read(".claude/sentinela.local.policy/scripts/ticket.sh"), "says v1")
	equal(t, "what git sees of the local scope", w.sh("git status --porcelain"), "")
}

func TestReleasedHookReadsALockWithRequiredChecks(t *testing.T) {
	released := shellwords.Quote(needs(t, "SENTINELA_0_2"))
	t.Parallel()
	w := newWorld(t)
	w.releasePolicy("v1")
	w.sh("sentinela apply --extends '../policy.git#v1'; rm -r ~/.sentinela")
	w.sh("mkdir -p ../other/.claude; " + released + " -C ../other apply --recipe todo")

	push := w.guard("git push origin main")
	w.has(push.reason+push.message, "protected branch", "!does not know", "!damaged")
}

func TestClientRollsAPolicyOutToATeam(t *testing.T) {
	w := clientWorld(t)
	w.releasePolicy("v1")
	w.withRemote()
	const adopt = "sentinela apply --extends '../policy.git#v1'; git add .; git commit -qm policy; sentinela check"
	w.sh(adopt)
	w.sh("git init -q -b main ../api; cd ../api; " + adopt)

	// The policy moves on. One project follows, and the other stays where it was.
	w.releasePolicy("v2")
	w.has(w.sh("sentinela update 2>&1"), "newer tag v2")
	w.sh("sentinela apply --extends '../policy.git#v2'; git commit -qam v2; sentinela -C ../api check")
	w.has(w.read("../api/"+ticketCopy), "says v1")

	for script, want := range map[string]string{
		`printf '[recipes.push-guard]\nmode = "watch"\n' >> .claude/sentinela.toml`: "push-guard is required by",
		"echo 'exit 0' > " + ticketCopy:                                             "ticket.sh is not as its layer has it",
	} {
		red := w.try(script + "; sentinela check")
		equal(t, script, red.code, 1)
		w.has(red.out, want)
		w.sh("git checkout -q .; sentinela check")
	}

	// A newcomer has a fresh home and no access to the policy, and would rather skip it.
	w.sh("git push -q origin main; rm -rf ~/.sentinela ../policy ../policy.git; git clone -q -b main ../origin.git ../clone")
	w.sh("cd ../clone; git commit -q --allow-empty -m mine")
	w.setenv("SENTINELA_SKIP=push-guard,ticket")
	o := w.session(session{Dir: w.path("../clone"), Turns: []turn{
		shellTurn("git push origin main"), shellTurn("touch made"), shellTurn("git push origin main:topic"),
	}})
	w.has(o.Model, `protected branch "main"`, "Name a ticket, says v2.", "!is not installed")
	equal(t, "pushed", w.pushed(), "main topic")
	equal(t, "the remote's main", w.sh("git -C ../origin.git log -1 --format=%s main"), "v2\n")
	equal(t, "the clone's changes", w.sh("git -C ../clone status --porcelain"), "")
}
