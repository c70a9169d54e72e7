package main

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// startInPowerShell runs a command line as the client does on Windows without Git Bash.
func (w *world) startInPowerShell(commandLine, payload string) result {
	cmd := w.command(needs(w, "PWSH"), "-NoProfile", "-NonInteractive", "-Command", commandLine)
	cmd.Env = append([]string{"CLAUDE_PROJECT_DIR=" + w.project, "POWERSHELL_TELEMETRY_OPTOUT=1"}, cmd.Env...)
	return finish(cmd, payload)
}

func TestRealPowerShellRunsTheEntries(t *testing.T) {
	needs(t, "PWSH")
	t.Parallel()
	w := newWorld(t)
	const hint = "It's ‘here’: C:\\new \"tools\" $(ni ran) #> é"
	w.apply("install_hint = " + quote(hint) + "\n[recipes.valeu-sandeco]\n[recipes.push-guard]\nbranches = ['produção']")
	guard := w.commandLine("PreToolUse", "push-guard")
	observer := w.commandLine("UserPromptSubmit", "valeu")
	notice := w.commandLine("SessionStart", "not installed")
	harmless := w.payload("PreToolUse", bash("ls"))

	equal(t, "a harmless call", w.startInPowerShell(guard, harmless), result{})
	w.has(w.startInPowerShell(guard, w.payload("PreToolUse", bash("git push origin HEAD:produção"))).out, `protected branch \"produção\"`)
	w.has(w.startInPowerShell(observer, w.prompt("x")).out, "Valeu Sandeco")
	equal(t, "the notice, installed", w.startInPowerShell(notice, ""), result{})

	w.programAt("../home/.sentinela/bin/hook", "exit 3")
	equal(t, "a crash is a failure, which blocks", w.startInPowerShell(guard, harmless).code, 1)

	w.sh("rm -r ~/.sentinela")
	equal(t, "a harmless call, without sentinela", w.startInPowerShell(guard, harmless), result{})
	w.has(parseAnswer(w.startInPowerShell(notice, "").out).message, hint)
	equal(t, "the hint ran", w.exists("ran"), false)
}

func TestClientRunsTheEntryInPowerShell(t *testing.T) {
	w := clientWorld(t)
	w.program("pwsh", `echo "$@" >> ~/started; POWERSHELL_TELEMETRY_OPTOUT=1 exec '`+needs(t, "PWSH")+`' "$@"`)
	w.withRemote()
	w.sh("sentinela apply --recipe push-guard")
	w.write(settingsFile, strings.ReplaceAll(w.read(settingsFile), `"type": "command",`, `"type": "command", "shell": "powershell",`))

	o := w.run(shellTurn("git push origin main"), shellTurn("git push origin main:topic"))
	w.has(o.Model, `protected branch "main"`)
	w.has(w.read("../home/started"), "permissionDecision", "push-guard")
	equal(t, "pushed", w.pushed(), "topic")
}

func TestRealPowerShellFindsTheLockOfEachScope(t *testing.T) {
	needs(t, "PWSH")
	t.Parallel()
	for _, scope := range []string{"local", "user"} {
		w := newWorld(t)
		w.sh("sentinela apply --recipe push-guard --scope " + scope)
		settings := w.sh("cat .claude/settings*.json ~/.claude/settings.json 2>/dev/null || true")
		line := gjson.Get(settings, "hooks.PreToolUse.0.hooks.0.command").Str
		decision := func(command string) string {
			return parseAnswer(w.startInPowerShell(line, w.payload("PreToolUse", bash(command))).out).decision
		}

		equal(t, scope+": a push", decision("git push origin main"), "deny")
		w.sh("rm -r ~/.sentinela")
		equal(t, scope+": a push, without sentinela", decision("git push origin main"), "ask")
		equal(t, scope+": a harmless call", decision("ls"), "")
	}
}
