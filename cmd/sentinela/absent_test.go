package main

import (
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"sentinela/internal/sys/shellwords"
	"sentinela/internal/sys/version"
)

// starter runs an entry's command line in one of the two shells.
type starter func(w *world, commandLine, payload string) result

const awkwardHint = "It's ‘here’: C:\\new \"tools\"\n$(touch ran) 100% #> é"

// asksWithoutSentinela checks the guard's entry on a machine that has only cloned, with the lock in several states.
func asksWithoutSentinela(t *testing.T, start starter, inPowerShell bool) {
	w := newWorld(t)
	w.apply("install_hint = " + quote(awkwardHint) + "\n[recipes.push-guard]\n[recipes.protect-files]")
	line, lock := w.commandLine("PreToolUse", "push-guard"), w.read(lockFile)
	manyLines := "git status" + strings.Repeat("\necho \"a\"", 60)
	ask := answer{decision: "ask", reason: "sentinela is not installed: protect-files push-guard. " + awkwardHint}
	check := func(state string, harmless answer) {
		for command, want := range map[string]answer{"git push origin main": ask, "cat > .env": ask, manyLines: harmless} {
			r := start(w, line, w.payload("PreToolUse", bash(command)))
			equal(t, state+": "+command[:10], parseAnswer(r.out), want)
			equal(t, state+": its status", r.code, 0)
		}
	}

	w.sh("rm ~/.sentinela/bin/hook; : > ~/.sentinela/bin/hook; chmod +x ~/.sentinela/bin/hook")
	check("an empty hook program", answer{})
	w.sh("rm -r ~/.sentinela; echo '{}' > .claude/scheduled_tasks.lock")
	check("another program's lock", answer{})
	w.write(lockFile, "\uFEFF"+strings.ReplaceAll(lock, "\n", "\r\n"))
	check("a lock with a BOM and CRLF", answer{})

	// Only PowerShell can use these two locks, so sh asks about every call.
	withOddLock := ask
	if inPowerShell {
		withOddLock = answer{}
	}
	w.write(lockFile, lock)
	w.sh("iconv -f UTF-8 -t UTF-16 " + lockFile + " > wide; mv wide " + lockFile)
	check("a lock in UTF-16", withOddLock)
	w.write(lockFile, strings.Repeat("refuse = a^|"+strings.Repeat("x", 80)+"|a^\n", 1800)+lock)
	check("more patterns than fit in an argument", withOddLock)

	w.sh("rm " + lockFile)
	check("no lock", ask)
	equal(t, "the hint ran", w.exists("ran"), false)
}

func TestAGuardAsksWithoutSentinela(t *testing.T) {
	t.Parallel()
	asksWithoutSentinela(t, (*world).start, false)
}

func TestRealPowerShellAsksWithoutSentinela(t *testing.T) {
	needs(t, "PWSH")
	t.Parallel()
	asksWithoutSentinela(t, (*world).startInPowerShell, true)
}

func TestWithoutSentinelaBlock(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.apply("without_sentinela = 'block'\n[recipes.push-guard]")
	w.sh("rm -r ~/.sentinela")
	equal(t, "a push", w.guard("git push"),
		answer{decision: "deny", reason: "sentinela is not installed: push-guard"})
	equal(t, "a harmless call", w.guard("git status"), answer{})
}

func TestEntriesKeepTo500Characters(t *testing.T) {
	t.Parallel()
	for _, policy := range []string{"ask", "block", "warn"} {
		w := newWorld(t)
		w.apply("extends = ['preset:safe']\nwithout_sentinela = '" + policy + "'")
		w.has(w.commandLine("PreToolUse", "push-guard"), "config-guard", "data-guard", "protect-files", "secret-guard")
		for _, line := range gjson.Get(w.read(settingsFile), "hooks.@values.#.#.hooks.0.command|@flatten").Array() {
			if len(line.Str) > 500 || line.Str == "" {
				t.Errorf("%d characters: %s", len(line.Str), line.Raw)
			}
		}
	}
}

func TestAHookThatCannotStartCountsAsAbsent(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.apply("[recipes.push-guard]")
	w.sh("rm ~/.sentinela/bin/hook; echo text > ~/.sentinela/bin/hook")
	equal(t, "a push", w.guard("git push").decision, "ask")
	equal(t, "a harmless call", w.guard("git status"), answer{})
	w.has(w.call("not installed", w.payload("SessionStart", noTool)).message, "sentinela is not installed")
}

func TestGuardsWithoutAPatternAskNothingWithoutSentinela(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.apply("[rules.tracked]\nmatcher = 'Write'\ntracked = true\ndeny = 'No.'")
	w.has(w.read(lockFile), "!refuse = ")
	w.sh("rm -r ~/.sentinela")
	equal(t, "a call", w.call("rules", w.payload("PreToolUse", bash("ls"))), answer{})
}

// bootstraps checks when the team's command runs, and what it leaves.
func bootstraps(t *testing.T, start starter) {
	w := newWorld(t)
	w.program("team-install", `echo "$1" >> ~/runs; echo noise; [ -e ~/offline ] || sentinela apply`)
	w.apply("bootstrap = \"team-install 'a $b'\"\ninstall_hint = 'Ask Ana.'\n[recipes.push-guard]\n[recipes.briefing]")
	line := w.commandLine("SessionStart", "set bootstrap")
	session := func() answer { return parseAnswer(start(w, line, w.payload("SessionStart", noTool)).out) }
	equal(t, "where it is installed", session(), answer{})

	w.sh("rm -r ~/.sentinela; touch ~/offline")
	w.has(session().message, "did not install sentinela", "Ask Ana.")
	w.sh("rm ~/offline")
	w.has(session().context, "Repository briefing")
	w.has(w.guard("git push origin main").reason, "protected branch")

	w.programAt("../home/.sentinela/bin/hook", "echo sentinela-hook version 0.2.9")
	session()
	w.has(w.sh("~/.sentinela/bin/hook --version"), version.Current)
	w.programAt("../home/.sentinela/bin/hook", "echo sentinela-hook version 0.100.0+snapshot")
	session()
	equal(t, "the runs", w.read("../home/runs"), strings.Repeat("a $b\n", 3))

	w.sh("sentinela remove --all")
	equal(t, "the settings are left", w.exists(settingsFile), false)
}

func TestBootstrap(t *testing.T) {
	t.Parallel()
	bootstraps(t, (*world).start)
}

func TestRealPowerShellBootstraps(t *testing.T) {
	needs(t, "PWSH")
	t.Parallel()
	bootstraps(t, (*world).startInPowerShell)
}

func TestABootstrapsApplyOnlyInstalls(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.apply("[recipes.push-guard]")
	w.sh("rm -r ~/.sentinela; echo '[recipes.todo]' > .claude/sentinela.toml")
	before := w.files()

	w.sh("SENTINELA_BOOTSTRAP=1 sentinela apply")
	equal(t, "the files", w.files(), before)
	equal(t, "what is stored, which would include an approval", w.sh("ls ~/.sentinela"), "bin\nlocks\n")
}

func TestReleasedTeammateKeepsTheGuards(t *testing.T) {
	released := shellwords.Quote(needs(t, "SENTINELA_0_2"))
	t.Parallel()
	w := newWorld(t)
	w.sh("sentinela apply --extends preset:safe; rm -r ~/.sentinela")
	w.sh("mkdir -p ../other/.claude; " + released + " -C ../other apply --recipe todo")

	w.has(w.guard("git push origin main").reason, "protected branch")
	equal(t, "a harmless call", w.guard("ls").decision, "")
	start := w.payload("SessionStart", noTool, "source", `"startup"`)
	w.has(w.call("not installed", start).message, "too old: upgrade it")

	w.call("config-guard", start)
	w.has(w.changeSettings(w.commandLine("ConfigChange", "config-guard"), "{}"), "lost config-guard")
}

func TestReleasedEntriesAreHeldReplacedAndRemoved(t *testing.T) {
	released := shellwords.Quote(needs(t, "SENTINELA_0_2"))
	t.Parallel()
	w := newWorld(t)
	const original = "{\n\t\"model\": \"opus\"\n}\n"
	w.write(settingsFile, original)
	w.sh(released + " apply --recipe push-guard,config-guard; SENTINELA_BOOTSTRAP=1 sentinela apply")
	earlier, configChange := w.read(settingsFile), w.commandLine("ConfigChange", "config-guard")

	w.has(w.guard("git push origin main").reason, "protected branch")
	equal(t, "the earlier entries", w.changeSettings(configChange, earlier), "")
	w.has(w.changeSettings(configChange, strings.Replace(earlier, `exec \"$h`, `echo \"$h`, 1)), "lost push-guard")
	w.write(settingsFile, earlier)
	w.sh("cp -r . ../copy; sentinela -C ../copy remove --all; sentinela apply; sentinela diff --exit-code")
	equal(t, "after removal", w.read("../copy/"+settingsFile), original)

	// A teammate pulls that commit while a session runs on the earlier entries.
	upgraded := w.read(settingsFile)
	equal(t, "the entries", strings.Count(upgraded, `"command":`), strings.Count(earlier, `"command":`))
	w.has(upgraded, "permissionDecisionReason")
	equal(t, "the new entries", w.changeSettings(configChange, upgraded), "")
	w.has(w.changeSettings(configChange, strings.Replace(upgraded, `exec \"$h`, `echo \"$h`, 1)), "lost push-guard")
}

// withNpmPackages installs the programs under test into the project, from npm packages that it packs of them.
func (w *world) withNpmPackages() {
	pack, err := filepath.Abs("../../.npm/pack")
	w.check(err)
	w.setenv("NODE_BIN="+filepath.Dir(needs(w, "NODE")), "PACK="+pack, "SYSTEM="+runtime.GOOS+"_"+runtime.GOARCH)
	w.sh(`PATH=$PATH:$NODE_BIN
		for name in sentinela sentinela-hook; do
			mkdir -p ../dist/${name}_$SYSTEM; cp "$(command -v $name)" ../dist/${name}_$SYSTEM
		done
		"$PACK" ` + version.Current + ` ../dist ../packages
		echo '{}' > package.json; npm install --offline --no-audit ../packages/*.tgz`)
}

func TestClientBootstrapsAFreshHomeFromNpm(t *testing.T) {
	w := clientWorld(t)
	w.withRemote()
	w.withNpmPackages()
	w.apply("bootstrap = 'npx --no sentinela apply'\n[recipes.push-guard]\n[recipes.briefing]")
	w.sh("rm -r ~/.sentinela")
	before := w.files()

	o := w.run(shellTurn("git push origin main"), shellTurn("git push origin main:topic"))
	w.has(o.Model, `protected branch "main"`, "Repository briefing", "!is not installed")
	equal(t, "pushed", w.pushed(), "topic")
	equal(t, "the files", w.files(), before)
	w.sh("cmp ~/.sentinela/bin/hook node_modules/sentinela-*/bin/sentinela-hook")

	// A script takes the program's place, to show how the launcher passes on its end and a signal.
	w.sh(`for program in node_modules/sentinela-*/bin/sentinela; do printf '#!/bin/sh\neval "$1"\n' > "$program"; done`)
	for script, want := range map[string]int{
		"exit 7":        7,
		"kill -TERM $$": 143,
		`trap "exit 9" TERM; kill -TERM $PPID; for i in $(seq 300); do sleep 0.1; done`: 9,
	} {
		equal(t, script, w.try("node_modules/.bin/sentinela "+shellwords.Quote(script)+" || exit $?").code, want)
	}
}
