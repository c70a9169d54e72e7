package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

const teamPolicy = `
[recipes.push-guard]
branches = ["main", "release/*"]

[rules.pnpm]
commands = ["npm i"]
deny = "Use pnpm."
`

// guard answers a shell command through the PreToolUse entry.
func (w *world) guard(command string) answer {
	w.Helper()
	return w.call("bin/hook", w.payload("PreToolUse", bash(command)))
}

// forget leaves the hook program, as on a machine that has never seen this project.
func (w *world) forget() { w.sh("rm -rf ~/.sentinela/notes ~/.sentinela/sessions") }

var lockDamage = map[string]string{
	"is missing":            "rm " + lockFile,
	"merge conflict marker": `sed -i 's/^\[rules.pnpm\]/<<<<<<< HEAD\n&/' ` + lockFile,
	"the file ends early":   "sed -i '$d' " + lockFile,
	"not a line":            "echo garbage > " + lockFile,
	"cannot work":           "sed -i /^deny/d " + lockFile,
}

func TestDamagedLockNeitherDropsTheGuardsNorTraps(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for problem, damage := range lockDamage {
		w.apply(teamPolicy)
		whole := w.read(lockFile)
		w.sh(damage)

		first := w.guard("ls")
		w.has(first.message, ".claude/sentinela.lock", problem, "last good copy", "sentinela apply")
		equal(t, "a harmless call", first.decision, "")
		equal(t, "the next one", w.guard("git push origin HEAD:topic"), answer{})
		w.has(w.guard("git push origin HEAD:release/1").reason, "protected branch")
		w.has(w.guard("npm i x").reason, "Use pnpm")
		w.has(w.try("sentinela doctor").out, "error drift", "sentinela.lock")
		w.has(w.try("sentinela try --bash 'npm i'").out, "deny    pnpm")

		w.forget()
		withoutCopy := w.guard("ls")
		w.has(withoutCopy.message, problem, "its hooks are off")
		equal(t, "a harmless call, with no copy", withoutCopy.decision, "")
		w.has(w.guard("git push origin HEAD:topic").reason, "cannot use its lock")
		equal(t, "the way out", w.guard("sentinela apply").decision, "")

		w.sh("sentinela apply; sentinela doctor")
		equal(t, "rebuilt", w.read(lockFile), whole)
	}
}

func TestAPulledLockTakesEffectAndBecomesTheCopy(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.apply(teamPolicy)
	w.write(lockFile, strings.ReplaceAll(strings.ReplaceAll(w.read(lockFile), "npm i", "yarn"), "\n", "\r\n"))

	equal(t, "the old rule", w.guard("npm i"), answer{})
	w.sh("rm " + lockFile)
	w.has(w.guard("yarn").reason, "Use pnpm")
}

func TestLockFromANewerVersion(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.apply(teamPolicy + "[rules.tests]\ncommands = ['make']\nallow = true\n")
	written := w.read(lockFile)

	w.write(lockFile, strings.NewReplacer(
		"version = 2\n", "version = 2\nrequires = \"99.0.0\"\n",
		"[recipes.push-guard]\n", "[recipes.future]\nrefuse = deploy|a^\n[recipes.push-guard]\nfuture = 1\n",
		"[rules.tests]\n", "[rules.tests]\nonly_on = \"Friday\"\n",
	).Replace(written))

	w.has(w.guard("ls").message, "need sentinela 99.0.0", "does not know recipes.future", "Upgrade sentinela")
	w.has(w.guard("git push origin main").reason, "protected branch")
	w.has(w.guard("./deploy").reason, "future cannot check this call")
	equal(t, "a rule that would allow more than was meant", w.guard("make").decision, "")
	w.has(w.try("sentinela doctor").out, "older than its entry")
	w.has(w.try("rm "+manifestFile+"; sentinela apply").err, "recipes.future is from a newer sentinela")
}

func TestConfigGuardHoldsTheLock(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.apply("[recipes.config-guard]" + teamPolicy)
	w.has(w.guard("sed -i /release/d "+lockFile).reason, "this changes .claude/sentinela.lock")
	w.has(w.guard("sentinela migrate").reason, "changes the hooks")

	w.sh(`sed -i 's/^\[end\]/[rules.more]\ncommands = ["yarn"]\ndeny = "No yarn."\n&/' ` + lockFile)
	w.has(w.guard("yarn").reason, "No yarn") // a gain is not held

	w.sh(`sed -i 's|, "release/\*"||' ` + lockFile)
	const push = "git push origin HEAD:release/1"
	held := w.guard(push)
	w.has(held.reason, "protected branch")
	w.has(held.message, "sentinela.lock changed push-guard")
	w.has(w.guard(push).reason, "protected branch")
	equal(t, "told once", w.guard("ls"), answer{})
	w.has(w.sh("sentinela log --recipe config-guard"), "changed push-guard")

	w.call("config-guard", w.payload("SessionStart", noTool, "source", `"startup"`))
	w.has(w.guard(push).reason, "protected branch") // A new session does not end the hold.

	w.sh("sentinela remove --recipe pnpm")
	equal(t, "what sentinela writes", w.guard("npm i"), answer{})
}

func TestEntryChangesOnlyWithRecipesToolsOrTimeouts(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.apply(teamPolicy + "[recipes.stop-gate]\ncommands = ['true']")
	before := w.read(settingsFile)
	equal(t, "entries", gjson.Get(before, "hooks.@values.@flatten.#").Int(), 7) // six events and the notice

	w.sh("sentinela apply --set push-guard.branches=trunk --set rules.b.commands=yarn --set rules.b.ask=Sure")
	equal(t, "after new options and a new rule", w.read(settingsFile), before)

	w.sh("sentinela apply --set stop-gate.timeout=900 --set rules.c.matcher=WebFetch --set rules.c.ask=Sure")
	w.has(w.read(settingsFile), `"timeout": 925`, "|WebFetch")
	w.sh("sentinela remove --recipe c; sentinela apply --set stop-gate.timeout=300")
	equal(t, "and back", w.read(settingsFile), before)

	w.write(settingsFile, strings.Replace(before, `"timeout": 10`, `"timeout": 30`, 1))
	w.sh("sentinela diff --exit-code") // a longer timeout of the user's own
}

func TestBranchesThatEachAddARuleMerge(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	rule := func(name string) string { return fmt.Sprintf("\n[rules.%s]\ncommands = [%[1]q]\ndeny = 'No.'\n", name) }
	commit := func(manifest string) {
		w.apply(manifest)
		w.sh("git add .; git commit -qm change")
	}

	commit(teamPolicy)
	w.sh("git switch -qc other")
	commit(rule("left") + teamPolicy)
	w.sh("git switch -q main")
	commit(teamPolicy + rule("lefter"))

	w.sh("git merge -q other; sentinela diff --exit-code")
	w.has(w.guard("left; lefter").reason, "Rule left:", "Rule lefter:")
}

func TestWithoutSentinela(t *testing.T) {
	t.Parallel()
	for _, scope := range []string{"project", "local", "user"} {
		w := newWorld(t)
		w.sh("sentinela apply --scope " + scope + " --recipe push-guard --set rules.web.matcher=WebFetch --set rules.web.ask=Sure")
		w.sh(`find .. -name '*.lock' -exec sed -i 's/$/\r/' {} +; sentinela diff --exit-code --scope ` + scope)
		settings := w.sh("cat .claude/settings*.json ~/.claude/settings.json 2>/dev/null || true")
		line := gjson.Get(settings, "hooks.PreToolUse.0.hooks.0.command").Str

		w.sh("rm ~/.sentinela/bin/hook") // as in a home that only 0.1.0 has used
		push := w.start(line, w.payload("PreToolUse", bash("git push")))
		equal(t, scope+": a push", parseAnswer(push.out).decision, "ask")
		equal(t, scope+": a tool", parseAnswer(w.start(line, `{"tool_name": "WebFetch"}`).out).decision, "ask")
		equal(t, scope+": a harmless call", w.start(line, w.payload("PreToolUse", bash("ls WebFetch"))), result{})

		w.sh("rm -f .claude/*.lock ~/.claude/*.lock")
		equal(t, scope+": with no lock either", parseAnswer(w.start(line, w.payload("PreToolUse", bash("ls"))).out).decision, "ask")
	}
}

func TestWithoutSentinelaWarn(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.apply("without_sentinela = 'warn'\n" + teamPolicy)
	w.has(w.guard("git push origin main").reason, "protected branch")

	w.sh("rm " + lockFile)
	w.forget()
	equal(t, "with no lock", w.guard("git push origin main").decision, "")

	w.sh("sentinela apply; rm -r ~/.sentinela")
	equal(t, "with no hook program", w.guard("git push origin main"), answer{})
	w.has(w.call("not installed", w.payload("SessionStart", noTool)).message, "its hooks and guards are off")
}

func TestADenialStopsASlowScript(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.apply(teamPolicy + `
		[rules.slow]
		run = "trap '' TERM; echo $$ > ../slow; sleep 600"
		timeout = 600
		[rules.quick]
		commands = ["yarn"]
		run = "until [ -s ../slow ]; do sleep 0.05; done; echo No yarn.; false"`)

	w.has(w.guard("npm i").reason, "Use pnpm")
	equal(t, "a script was started after a guard had denied", w.exists("../slow"), false)

	w.has(w.guard("yarn").reason, "No yarn")
	w.eventually("the slow script to end", func() bool {
		return strings.Trim(w.try("ps -o state= -p $(cat ../slow)").out, "Z \n") == ""
	})
}

func TestTheHookIsLeanOnlyBesideItsOwnVersion(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.apply(teamPolicy)
	w.has(w.sh("~/.sentinela/bin/hook --version"), "sentinela-hook version")

	w.sh(`mkdir ../alone; cp "$(command -v sentinela)" ../alone`)
	w.programAt("../alone/sentinela-hook", "echo sentinela-hook version 0.0.1")
	w.sh("../alone/sentinela apply")
	w.sh("cmp ~/.sentinela/bin/hook ../alone/sentinela")
	w.has(w.guard("npm i").reason, "Use pnpm")
}

func TestAMissingLockOfSettingsAloneIsNotSaidToStopHooks(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.apply("settings.model = 'opus'")
	w.sh("rm " + lockFile)

	w.has(w.try("sentinela doctor").out, "sentinela.lock is missing, so nothing records", "!runs no hook")
}
