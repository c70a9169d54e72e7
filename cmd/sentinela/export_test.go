package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"sentinela/internal/sys/shellwords"

	"github.com/tidwall/gjson"
)

const (
	exportedPolicy = teamPolicy + `
[settings]
env = { GREETING = "from-the-policy" }
permissions.deny = ["Bash(touch forbidden)"]
`
	// exportDir has what sh and PowerShell would expand, and the world adds a straight quote.
	exportDir   = "../our $HOME ‘export’"
	pluginHooks = exportDir + "/hooks/hooks.json"
	dropIn      = exportDir + "/managed-settings.d/50-sentinela.json"
	ownSystem   = runtime.GOOS + "-" + runtime.GOARCH
)

// export exports a manifest that was never applied, and leaves neither it nor a sentinela for the hooks to find.
func (w *world) export(kind, manifest, flags string) {
	w.Helper()
	w.write(manifestFile, "version = 2\n"+manifest)
	w.sh("sentinela export " + kind + " " + shellwords.Quote(exportDir) + " " + flags + "; rm -r .claude ~/.sentinela")

	for _, variable := range w.env {
		if path, found := strings.CutPrefix(variable, "PATH="+binDir+":"); found {
			w.setenv("PATH=" + path)
		}
	}
}

func (w *world) exportedLine(file, event string) string {
	return gjson.Get(w.read(file), "hooks."+event+".0.hooks.0.command").Str
}

func (w *world) callExported(file, payload string) result {
	return w.start(w.exportedLine(file, gjson.Get(payload, "hook_event_name").Str), payload)
}

func (w *world) pluginWorld(manifest string) {
	w.export("plugin", manifest, "")
	w.setenv("CLAUDE_PLUGIN_ROOT=" + w.path(exportDir))
}

func TestExportIsOnePlan(t *testing.T) {
	t.Parallel()
	for kind, file := range map[string]string{"plugin": "hooks/hooks.json", "managed": "managed-settings.d/50-sentinela.json"} {
		w := newWorld(t)
		w.apply(exportedPolicy)
		export := "sentinela export " + kind + " out "

		preview := gjson.Parse(w.sh(export + "--dry-run --json"))
		w.has(preview.Get("files").Raw, "out/"+file, ownSystem+"/hook", "sentinela.lock")
		equal(t, "written by a dry run", w.exists("out"), false)

		w.write("out/README.md", "mine")
		equal(t, "the diff", gjson.Get(w.sh(export+"--json"), "diff").Str, preview.Get("diff").Str)
		equal(t, "valid JSON", json.Valid([]byte(w.read("out/"+file))), true)
		w.sh("cmp out/*/" + ownSystem + `/hook "$(command -v sentinela-hook)"`)
		w.has(w.sh(export+"--json"), `"changed": false`)

		w.write("out/"+file, strings.ReplaceAll(w.read("out/"+file), "\n", "\r\n"))
		w.has(w.sh(export+"--json"), `"changed": false`)

		before := w.read("out/.claude-plugin/plugin.json")
		w.sh("sentinela apply --recipe work-guard; " + export)
		w.has(w.read("out/"+file), "work-guard")
		equal(t, "a new version", w.read("out/.claude-plugin/plugin.json") != before, kind == "plugin")

		w.write("out/"+file, "{}")
		w.has(w.try("sentinela apply --recipe todo; "+export).err, file+" is not as an export left it", "Nothing was written")
		w.has(w.sh("cat out/README.md out/"+file+" out/*/sentinela.lock"), "mine{}", "!todo")
	}
}

func TestExportRefusals(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		manifest, args, reason string
		code                   int
	}{
		{"version = 2", "managed out", "nothing to export", 1},
		{"version = 2\n[settings]\nmodel = 'opus'", "plugin out", "cannot carry other settings (model)", 1},
		{"version = 2\n[settings]\npermissions.deny = ['Bash(rm']", "managed out", "sentinela.toml:3:", 1},
		{"version = 2\n[recipes.todo]", "plugin out --binaries .git", "holds no build", 1},
		{"version = 2\n[recipes.todo]", "plugin out --scope user", "nothing to export", 1},
		{"version = 2\n[recipes.todo]", "plugin out --name ../up", "small letters", 2},
		{"version = 2\n[recipes.todo]", "managed out --installed-at here", "full path", 2},
		{"version = 2\n[recipes.todo]", "", "plugin DIR or managed DIR", 2},
	} {
		w := newWorld(t)
		w.write(manifestFile, c.manifest)

		r := w.try("sentinela export " + c.args)
		w.has(r.err, c.reason)
		equal(t, c.args, r.code, c.code)
		equal(t, "written", w.exists("out"), false)
	}
}

func TestExportNamesWhatIsLeftBehind(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write(manifestFile, "version = 2\n"+exportedPolicy+`allowManagedHooksOnly = true
hooks.Stop = [{ hooks = [{ type = "command", command = "./done.sh" }] }]`)

	w.has(w.try("sentinela export plugin a").err, "(env.GREETING, permissions.deny, allowManagedHooksOnly)",
		"without the scripts", "no build for")
	w.has(w.read("a/hooks/hooks.json"), "./done.sh", "!GREETING")

	w.has(w.try("sentinela export managed b").err, "Wrote", "!cannot carry", "!allowManagedHooksOnly")
	w.has(w.read("b/managed-settings.d/50-sentinela.json"), "./done.sh", "GREETING")
}

func TestExportTakesBuildsByWhatTheyAre(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.apply(teamPolicy)

	// Building for another system takes minutes, so this system's builds are relabelled.
	other := strings.NewReplacer("amd64", "arm64", "arm64", "amd64").Replace(runtime.GOARCH)
	for _, name := range []string{"sentinela", "sentinela-hook"} {
		w.write("dist/any name/"+name, strings.ReplaceAll(w.read(binDir+"/"+name), "GOARCH="+runtime.GOARCH, "GOARCH="+other))
	}
	w.write("dist/sentinela_0.2.0.tar.gz", "an archive")
	exported := "out/libexec/" + runtime.GOOS + "-" + other + "/hook"

	w.sh("sentinela export plugin out --binaries dist; test -x " + exported + "; cmp dist/*/sentinela-hook " + exported)
	equal(t, "this system's build", w.exists("out/libexec/"+ownSystem+"/hook"), true)

	w.write("dist/second/sentinela-hook", w.read("dist/any name/sentinela-hook")+"x")
	w.has(w.try("sentinela export plugin out --binaries dist").err, "different builds")

	w.has(w.try("sentinela export plugin out").err, exported+" is a build that this export would lose")
	leftover := filepath.Dir(exported) + "/.hook.sentinela-KILLED"
	w.sh("mv " + exported + " " + leftover + "; sentinela export plugin out")
	equal(t, "what a killed run left", w.exists(leftover), false)
}

func TestReleasedBuildsAreRefusedInAnExport(t *testing.T) {
	released := needs(t, "SENTINELA_0_2")
	w := newWorld(t)
	w.apply(teamPolicy)
	w.write("dist/sentinela", w.read(released))
	w.has(w.try("sentinela export plugin out --binaries dist").err, "older than 0.3.0")
}

func TestExportedHookStandsAlone(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.pluginWorld(teamPolicy)
	w.write(lockFile, "version = 2\n[rules.other]\ncommands = [\"ls\"]\ndeny = \"No.\"\n[end]\n")
	push := w.payload("PreToolUse", bash("git push origin main"))
	harmless := w.payload("PreToolUse", bash("ls"))
	start := w.payload("SessionStart", noTool)

	w.check(os.Chmod(w.path(exportDir+"/libexec/"+ownSystem+"/hook"), 0o644)) // as an archive may leave it
	w.has(w.callExported(pluginHooks, push).out, "protected branch")
	equal(t, "a call that only the project's lock denies", w.callExported(pluginHooks, harmless), result{})
	equal(t, "a start", w.callExported(pluginHooks, start), result{})

	skipping := w.in(t)
	skipping.setenv("SENTINELA_SKIP=push-guard")
	equal(t, "skipped", skipping.callExported(pluginHooks, push), result{})

	w.check(os.RemoveAll(w.path(exportDir + "/libexec/" + ownSystem)))
	equal(t, "a harmless call, with no build", w.callExported(pluginHooks, harmless), result{})
	refusal := w.callExported(pluginHooks, push)
	equal(t, "a push, with no build", refusal.code, 2)
	w.has(refusal.err, "no build for this system")
	w.has(parseAnswer(w.callExported(pluginHooks, start).out).message, "no build that runs on this system")
}

func TestExportedDropInWorksWhereItIsInstalled(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.export("managed", teamPolicy, "--installed-at "+shellwords.Quote(w.path("../system folder")))
	w.has(w.read(dropIn), "!export’", "!/etc/")
	w.check(os.Rename(w.path(exportDir), w.path("../system folder")))

	w.setenv("SENTINELA_SKIP=push-guard", "SENTINELA_OFF=push-guard")
	push := w.payload("PreToolUse", bash("git push origin main"))
	w.has(w.callExported("../system folder/managed-settings.d/50-sentinela.json", push).out, "protected branch")
}

func TestRealPowerShellRunsExportedEntries(t *testing.T) {
	needs(t, "PWSH")
	t.Parallel()
	for kind, file := range map[string]string{"plugin": pluginHooks, "managed": dropIn} {
		w := newWorld(t)
		w.export(kind, teamPolicy, "")
		w.setenv("CLAUDE_PLUGIN_ROOT="+w.path(exportDir), "PROCESSOR_ARCHITECTURE=AMD64")
		guard := w.exportedLine(file, "PreToolUse")
		push := w.payload("PreToolUse", bash("git push origin main"))

		equal(t, "with no build", w.startInPowerShell(guard, push), result{})
		w.has(parseAnswer(w.startInPowerShell(w.exportedLine(file, "SessionStart"), "").out).message, "no build")

		w.sh("cd " + shellwords.Quote(exportDir) + "/*/" + ownSystem + "; mkdir ../windows-amd64; mv hook ../windows-amd64/hook.exe")
		w.has(w.startInPowerShell(guard, push).out, "protected branch")
	}
}

// claude runs a command of the client that needs no model.
func (w *world) claude(args ...string) string {
	w.Helper()
	cmd := exec.Command(needs(w, "CLAUDE_CLI"), args...)
	cmd.Dir = w.project
	cmd.Env = append([]string{"CLAUDE_CONFIG_DIR=" + w.home + "/.claude", "DISABLE_AUTOUPDATER=1"}, w.env...)
	cmd.SysProcAttr = ownNetwork()

	r := finish(cmd, "")
	if r.code != 0 {
		w.Fatalf("claude %v: %+v", args, r)
	}
	return r.out
}

func (w *world) runWith(args []string, turns ...turn) outcome {
	return w.session(session{Args: append(args, "--allowedTools", "Bash,Write"), Turns: turns})
}

func TestClientRunsAnExportedPlugin(t *testing.T) {
	w := clientWorld(t)
	w.withRemote()
	w.export("plugin", exportedPolicy, "--name acme")
	dir := w.path(exportDir)

	w.has(w.claude("plugin", "validate", "--strict", dir), "passed")
	w.has(w.claude("plugin", "validate", "--strict", dir+"/.claude-plugin/plugin.json"), "passed")

	o := w.runWith([]string{"--plugin-dir", dir}, shellTurn("git push origin main"), shellTurn("git push origin main:topic"))
	w.has(o.Model, `protected branch "main"`)
	w.has(o.User, "!sentinela:")

	w.claude("plugin", "marketplace", "add", dir)
	w.claude("plugin", "install", "acme@acme")
	w.has(w.run(shellTurn("git push origin main"), shellTurn("npm i")).Model, `protected branch "main"`, "Use pnpm.")
	equal(t, "pushed", w.pushed(), "topic")
	equal(t, "installed", w.exists("../home/.sentinela/bin"), false)
}

func TestClientRunsAnExportedDropIn(t *testing.T) {
	w := clientWorld(t)
	w.withRemote()
	w.export("managed", exportedPolicy, "")
	w.setenv("SENTINELA_SKIP=push-guard")

	o := w.runWith([]string{"--settings", w.path(dropIn)}, shellTurn("touch forbidden"), shellTurn("touch allowed"),
		shellTurn("printenv GREETING"), shellTurn("git push origin main"), shellTurn("git push origin main:topic"))
	w.has(o.Model, "touch forbidden has been denied", "from-the-policy", `protected branch "main"`)
	equal(t, "only the allowed file", w.exists("allowed") && !w.exists("forbidden"), true)
	equal(t, "pushed", w.pushed(), "topic")
}

func TestClientRunsACheckOnceThatProjectAndPluginShare(t *testing.T) {
	const session = "5f0c1a52-7d1e-4c3b-9a55-0e6f2b8d4c11"
	manifest := func(own string) string {
		return "[rules.same]\nevent = 'UserPromptSubmit'\nrun = 'echo same >> ~/ran'\n" +
			"[rules.differs]\nevent = 'UserPromptSubmit'\nrun = 'echo " + own + " >> ~/ran'\n"
	}

	w := clientWorld(t)
	w.in(t).export("plugin", manifest("plugin"), "")
	w.apply(manifest("project"))

	w.runWith([]string{"--plugin-dir", w.path(exportDir), "--session-id", session})
	equal(t, "with the plugin", w.sh("sort ~/ran; rm ~/ran"), "plugin\nproject\nsame\n")

	w.runWith([]string{"--resume", session})
	equal(t, "resumed without it", w.sh("sort ~/ran"), "project\nsame\n")
}

func TestExportedLockOfAnAdministratorIsNeverHeld(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.export("managed", "[recipes.config-guard]\n[recipes.push-guard]", "")
	push := w.payload("PreToolUse", bash("git push origin main"))
	w.has(w.callExported(dropIn, push).out, "protected branch")

	w.write(exportDir+"/sentinela/sentinela.lock", "version = 2\n[recipes.config-guard]\n[end]\n")
	equal(t, "after the administrator's change", w.callExported(dropIn, push), result{})
}
