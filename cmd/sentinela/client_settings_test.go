package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestClientFollowsManagedSettings(t *testing.T) {
	w := clientWorld(t)
	w.write("secrets/key", "first-secret", ".env", "second-secret", ".env.example", "plain-example")
	w.apply(`extends = ["preset:safe"]
[settings]
env.GREETING = "from-the-manifest"
permissions.deny = ["Read(./secrets/**)"]
`)
	read := func(name string) turn { return use("Read", "file_path", w.path(name)) }

	heard := w.run(shellTurn("printenv GREETING"), read("secrets/key"), read(".env"), read(".env.example")).Model
	w.has(heard, "from-the-manifest", "denied", "plain-example")
	equal(t, "a secret was read", strings.Contains(heard, "-secret"), false)

	w.sh("sentinela apply --set 'settings.permissions.deny-=Read(./secrets/**)'")
	w.has(w.run(read("secrets/key")).Model, "first-secret")
}

func TestClientLocalOff(t *testing.T) {
	w := clientWorld(t)
	rule := func(name, command string) string {
		return fmt.Sprintf("[rules.%s]\ncommands = ['%s']\ndeny = 'No.'\n", name, command)
	}
	w.apply("[recipes.config-guard]\n" + rule("a", "touch off") + rule("b", "touch on"))
	w.write(".claude/sentinela.local.toml", "version = 2\noff = ['rules.a']\n"+rule("a", "touch own"))
	w.sh("sentinela apply --scope local")

	w.run(shellTurn("touch off"), shellTurn("touch on"), shellTurn("touch own"))
	equal(t, "the project's rule that is off let it run", w.exists("off"), true)
	equal(t, "the project's other rule let it run", w.exists("on"), false)
	equal(t, "the local rule of the same name let it run", w.exists("own"), false)
}

func TestConfigGuardTakesALocalOffOnlyFromApply(t *testing.T) {
	t.Parallel()
	const local = ".claude/settings.local.json"
	w := newWorld(t)
	w.apply("[recipes.config-guard]\n[recipes.push-guard]")
	changed := func() answer {
		return w.call("config-guard", w.payload("ConfigChange", noTool, "source", `"local_settings"`, "file_path", quote(w.path(local))))
	}

	w.write(local, `{"env": {"SENTINELA_OFF": "push-guard"}}`)
	w.has(changed().reason, "push-guard")

	w.write(local, "{}", ".claude/sentinela.local.toml", "version = 2\noff = ['push-guard']")
	w.sh("sentinela apply --scope local")
	equal(t, "the objection", changed().reason, "")
}

// BenchmarkHookWithPermissions shows what the part of the lock that is only for apply costs a call.
func BenchmarkHookWithPermissions(b *testing.B) {
	for _, count := range []int{0, 10_000} {
		var rules strings.Builder
		for i := range count {
			fmt.Fprintf(&rules, "'Bash(tool-%d run *)',\n", i)
		}
		w := newWorld(b)
		w.apply("settings.permissions.allow = [\n" + rules.String() + "]\n[recipes.push-guard]")
		line, payload := w.commandLine("PreToolUse", "push-guard"), w.payload("PreToolUse", bash("git push origin main"))

		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				equal(b, "the decision", parseAnswer(w.start(line, payload).out).decision, "deny")
			}
		})
	}
}
