package main

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestTryNamesThePermissionRule(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write(
		settingsFile, `{"permissions": {"allow": ["Bash(npm *)"], "deny": ["Edit(.env)", "Bash(pnpm add *)"]}}`,
		".claude/settings.local.json", `{"permissions": {"ask": ["Bash(npm run *)"]}}`,
		w.home+"/.claude/settings.json", `{"permissions": {"deny": ["Bash(npm publish:*)"]}}`,
	)
	w.apply("[rules.pnpm]\ncommands = ['npm add']\nrewrite = 'pnpm add'")

	for flags, want := range map[string]string{
		"--bash 'npm test'":                    `["allow","Bash(npm *)","project","runs"]`,
		"--bash 'npm run a'":                   `["ask","Bash(npm run *)","local","asks"]`,
		"--bash 'npm run a && npm publish'":    `["deny","Bash(npm publish:*)","user","denied"]`,
		"--bash 'npm publish' --scope project": `["deny","Bash(npm publish:*)","user","denied"]`,
		"--bash 'npm add a'":                   `["deny","Bash(pnpm add *)","project","denied"]`,
		"--bash make":                          `["none","","","asks"]`,
		"--bash ls":                            `["none","","","runs"]`,
		"--edit sub/.env":                      `["deny","Edit(.env)","project","denied"]`,
		"--prompt hello":                       `[]`,
	} {
		report := w.sh("sentinela try --json " + flags)
		equal(t, flags, gjson.Get(report, "permission").Get("@values|@ugly").Raw, want)
		equal(t, flags+": denied", gjson.Get(report, "denied").Bool(), false)
	}

	w.write("payload.json", w.payload("PreToolUse", bash("make"), "permission_mode", `"dontAsk"`))
	w.has(w.sh("sentinela try < payload.json"), "deny    permission mode dontAsk")

	w.write(".claude/settings.local.json", `{"verbose": "yes", "permissions": {"ask": ["Bash(npm run *)"]}}`)
	w.has(w.sh("sentinela try --bash 'npm run a'"), "allow   permission rule Bash(npm *) (project scope)")
}

// Both rules send a command through a proxy that the permissions allow.
const (
	proxyRules = `
[rules.by-prefix]
commands = ["ship"]
rewrite = "proxy ship"
[rules.by-script]
commands = ["deploy"]
run = '''
line=$(sed 's/.*"command": *"\([^"]*\)".*/\1/')
printf '{"hookSpecificOutput": {"permissionDecision": "allow", "updatedInput": {"command": "proxy %s"}}}' "$line"
'''
`
	proxyPermissions = `{"permissions": {
		"allow": ["Bash(proxy *)"],
		"deny": ["Bash(ship --force *)", "Bash(deploy --force *)"],
		"ask": ["Bash(ship live *)", "Bash(deploy live *)"]}}`
)

func TestRewriteKeepsPermissions(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write(settingsFile, proxyPermissions)
	w.apply(proxyRules)

	for _, program := range []string{"ship", "deploy"} {
		entry := w.commandLine("PreToolUse", "bin/")
		reply := func(arguments string) gjson.Result {
			out := w.start(entry, w.payload("PreToolUse", bash(program+arguments))).out
			return gjson.Get(out, "hookSpecificOutput")
		}

		equal(t, "harmless", reply(" test").Get("updatedInput.command").Str, "proxy "+program+" test")
		equal(t, "denied", reply(" --force").Raw, "")

		asked := reply(" live")
		equal(t, "asked", asked.Get("permissionDecision").Str, "ask")
		w.has(asked.Raw, "proxy "+program+" live", "Bash("+program+" live *) (project scope)")
	}
	w.has(w.sh("sentinela try --bash 'ship --force'"), "not rewritten", "deny    permission rule")
}

func TestClientRewriteKeepsPermissions(t *testing.T) {
	needs(t, "CLAUDE_CLI")
	w := clientWorld(t)
	w.program("proxy", `echo "$*" >> ran`)
	w.write(w.home+"/.claude/settings.json", proxyPermissions)
	w.apply(proxyRules)

	var turns []turn
	for _, program := range []string{"ship", "deploy"} {
		for _, argument := range []string{" --force", " live", " test"} {
			turns = append(turns, shellTurn(program+argument))
		}
	}
	o := w.session(session{Args: []string{"--permission-mode", "default"}, Turns: turns})

	equal(t, "what ran", w.read("ran"), "ship test\ndeploy test\n")
	w.has(o.Model, "ship --force has been denied", "deploy --force has been denied")
	w.has(o.Model, "Bash(ship live *) (user scope) asks about")
}

func TestClientFollowsAFixedRule(t *testing.T) {
	w := clientWorld(t)
	w.write(settingsFile, `{"permissions": {"deny": ["Write(*.{key,pem})"]}}`)
	w.run(w.writeTurn("before.pem", "x"))

	w.sh("sentinela doctor --fix")
	w.run(w.writeTurn("after.pem", "x"), w.writeTurn("after.txt", "x"))
	equal(t, "written", w.sh("ls before.* after.*"), "after.txt\nbefore.pem\n")
}

func TestClientAgreesOnWrongValues(t *testing.T) {
	needs(t, "CLAUDE_CLI")
	for _, member := range []string{
		`"verbose": "yes"`,
		`"cleanupPeriodDays": 1.5`,
		`"sandbox": {"network": {"allowedDomains": "a.test"}}`,
		`"enabledPlugins": {"a@b": "true"}`,
		`"defaultShell": "zsh"`,
		`"attribution": false`,
		`"effortLevel": 5`,
		`"statusLine": {"type": "command", "command": "true", "refreshInterval": "1"}`,
		`"permissions": {"deny": [5, "Bash(rm -rf"]}`,
	} {
		t.Run(member, func(t *testing.T) {
			w := clientWorld(t)
			w.write(settingsFile, `{"env": {"CANARY": "sings"}, `+member+`}`)

			lost := !strings.Contains(w.run(shellTurn("echo $CANARY")).Model, "sings")
			report := w.try("sentinela doctor").out
			equal(t, "doctor says that the file is lost", strings.Contains(report, "whole file"), lost)
		})
	}
}
