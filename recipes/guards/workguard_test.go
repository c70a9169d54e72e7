package guards

import (
	"regexp"
	"strconv"
	"testing"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/engine/enginetest"
	"sentinela/internal/sys/scratch"
)

func TestWorkGuardNamesTheLossAndTheWayToSaveIt(t *testing.T) {
	p := scratch.New(t)
	p.Sh(`echo one > app.js; git add .; git commit -qm app
		git switch -qc spike; echo idea > idea.js; git add .; git commit -qm idea; git switch -q main
		echo stashed >> app.js; git stash -q; echo two >> app.js; echo plan > $'new\e[2J.md'; echo mine > ~/notes
		mkdir many; for i in {1..40}; do echo "file $i" > many/$i; done`)
	asks := enginetest.Check(t, WorkGuard, WorkGuard.Name, nil)

	for command, parts := range map[string][]string{
		"git reset --hard":               {"would destroy", "app.js (uncommitted changes)", "git stash push -u -- app.js", "!new"},
		"rm new*":                        {"new [2J.md (untracked)", "git stash push -u", "!\x1b"},
		"git branch -D spike":            {"1 commit on spike", "git branch saved-"},
		"git stash clear":                {`the stash "WIP on main`, "git branch saved-"},
		"rm -rf .git":                    {"the repository itself (.git)", "mktemp -d ~/saved-work"},
		"rm ~/notes":                     {"notes (in no checkpoint)"},
		"cd missing; rm -r many":         {"many/1"},
		"cd missing && true; rm -r many": {"many/1"},
		"rm -r many":                     {"many/1 (untracked)", "and 32 more"},
	} {
		reply := enginetest.Run(t, enginetest.Bash(t, p.Dir, command), asks)
		scratch.Equal(t, command, reply.Decision, hook.Ask)
		p.Has(reply.Reason, parts...)
	}

	denies := enginetest.Check(t, WorkGuard, WorkGuard.Name, engine.Values{"action": {"deny"}})
	reply := enginetest.Run(t, enginetest.Bash(t, p.Dir, "git restore ."), denies)
	scratch.Equal(t, "with action = deny", reply.Decision, hook.Deny)
	p.Has(reply.Reason, "app.js (uncommitted changes). If the work is meant to go, ask the user")

	powerShell := enginetest.Call(t, p.Dir, "PreToolUse", "tool_name", "PowerShell",
		"tool_input.command", `Remove-Item -Recurse -Force .\many`)
	p.Has(enginetest.Run(t, powerShell, asks).Reason, "many/1 (untracked)")

	for _, command := range []string{"git stash && git reset --hard", "cd missing && rm -r many", `rm "$(./pick).js"`, "git reset --hard 'HE"} {
		scratch.Equal(t, command, enginetest.Run(t, enginetest.Bash(t, p.Dir, command), denies), hook.Reply{})
	}

	p.Write(".git/index", "damaged")
	reply = enginetest.Run(t, enginetest.Bash(t, p.Dir, "git reset --hard"), asks)
	scratch.Equal(t, "with a damaged index", reply.Decision, hook.Ask)
	p.Has(reply.Reason, "cannot read the repository")
}

func TestWorkGuardWithoutSentinela(t *testing.T) {
	fallback := regexp.MustCompile(enginetest.Check(t, WorkGuard, WorkGuard.Name, nil).FallbackPattern())
	for command, refused := range map[string]bool{
		"git reset --hard": true, "git clean -fd": true, "git checkout .": true, "git checkout -- a": true,
		"git stash drop": true, "git branch -D a": true, "git restore a": true,
		"git checkout main": false, "git stash pop": false, "git reset a": false, "rm -rf dist": false,
	} {
		scratch.Equal(t, command, fallback.MatchString(`{"command":`+strconv.Quote(command)+`}`), refused)
	}
}
