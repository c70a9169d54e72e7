package main

import (
	"strings"
	"testing"
)

// checks runs `sentinela check` with arguments, and expects an exit status and a part of the output.
func (w *world) checks(arguments string, status int, says string) {
	w.Helper()
	r := w.try("sentinela check " + arguments)
	if r.code != status || !strings.Contains(r.out+r.err, says) {
		w.Errorf("check %s: got status %d, want %d and %q in:\n%s%s", arguments, r.code, status, says, r.out, r.err)
	}
}

func TestCheck(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write("gate.sh", "touch ran", "tests.sh", "", ".gitignore", "/out\n")
	w.apply(`[recipes.push-guard]
[recipes.notify]
[rules.gate]
event = "Stop"
run = "sh gate.sh"
[recipes.stop-gate]
commands = ["make && ./bin/built", "sh tests.sh"]
[settings.permissions]
deny = ["Read(.env)"]
[[settings.hooks.SessionEnd]]
hooks = [{type = "command", command = "absent-program"}]
`)
	w.sh("git init -q; rm -r ~/.sentinela")
	w.checks("--strict", 0, "No faults found")
	equal(t, "check wrote to the home or ran a hook", w.try("test -e ~/.sentinela || test -e ran").code, 1)

	applied := w.read(settingsFile)
	edit := func(old, with string) { w.write(settingsFile, strings.Replace(applied, old, with, 1)) }
	for _, variable := range []string{"SENTINELA_OFF", "SENTINELA_SKIP"} {
		edit("{", `{"env": {"`+variable+`": "notify"},`)
		w.checks("", 0, "No faults found")
		edit("{", `{"env": {"`+variable+`": "notify,push-guard"},`)
		w.checks("", 1, "push-guard is in "+variable)
		edit("{", `{"env": {"`+variable+`": "gate,stop-gate"},`)
		w.checks("", 1, ": gate is in "+variable)
		w.checks("", 1, "stop-gate is in "+variable)
	}

	edit(`"deny"`, `"allow": ["Bash(make *)"], "deny"`)
	w.checks("", 0, "No faults found")
	w.checks("--strict --format github", 1, `title=unmanaged::no manifest asks for "Bash(make *)"`)

	// A CI machine need not have what is installed or built, but it has what is committed.
	addHook := func(command string) {
		edit(`"hooks": {`, `"hooks": {"PreCompact": [{"hooks": [{"type": "command", "command": `+quote(command)+`}]}],`)
	}
	addHook(`~/bin/a.sh; /opt/b; "$CLAUDE_PROJECT_DIR"/node_modules/.bin/c; node "$CLAUDE_PROJECT_DIR"/out/d.js`)
	w.checks("", 0, "No faults found")
	w.checks("--strict", 1, "no manifest asks for the PreCompact hook")
	addHook(`sh "$CLAUDE_PROJECT_DIR"/gone.sh`)
	w.checks("--json", 1, "gone.sh does not exist")

	edit(`"Read(.env)"`, "")
	w.checks("", 1, "one `sentinela apply` and a commit fix it")

	w.write(settingsFile, applied, ".claude/settings.local.json", `{"env": {"SENTINELA_OFF": "push-guard"}}`)
	w.checks("--strict", 0, "No faults found")
	w.sh("git add -f .claude/settings.local.json")
	w.checks("", 1, "push-guard is in SENTINELA_OFF")
	w.checks("", 1, "local-committed")
	w.sh("git rm -qf .claude/settings.local.json; rm gate.sh tests.sh")
	w.checks("", 1, "tests.sh does not exist")
	w.checks("", 1, "gate.sh does not exist")
	w.sh("rm " + manifestFile)
	w.checks("", 1, "sentinela.toml is missing")
	w.sh("rm -r .claude")
	w.checks("", 1, "the manifest is missing")
}

func TestCheckOfALayer(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.checks("team.toml", 1, "cannot read the layer")
	for _, c := range []struct {
		text   string
		status int
		says   string
	}{
		{"extends = ['preset:safe']\n[settings.permissions]\ndeny = ['Read(.env)']", 0, "No faults found"},
		{"extends = ['https://example.invalid/p.git#v1:a.toml']", 0, "not fetched"},
		{"[recipes.push-guard", 1, "team.toml:2:"},
		{"[recipes.push-gaurd]", 1, "push-gaurd"},
		{"extends = ['gone.toml']", 1, "gone.toml"},
		{"[settings.permissions]\ndeny = ['Write(.env)']", 1, "team.toml:3:9: error dead-rule"},
		{"[settings.permissions]\ndeny = ['Bash(rm']", 1, "skips the deny rule"},
	} {
		w.write("team.toml", "version = 2\n"+c.text+"\n")
		w.checks("team.toml", c.status, c.says)
	}
}

func TestCheckReportsAnEditOfTheManifestOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.apply("[recipes.push-guard]\n")
	w.write(manifestFile, w.read(manifestFile)+"[recipes.notify]\n")
	equal(t, "errors of drift", strings.Count(w.try("sentinela check").out, "error drift"), 1)
}

func TestDoctorFoldsRepeats(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const handler = `{"type": "command", "command": "true", "timeout": 5000}`
	w.write(settingsFile, `{"hooks": {"Stop": [{"hooks": [`+handler+",\n"+handler+`]}]}}`)
	out := w.try("sentinela doctor").out
	equal(t, "findings printed", strings.Count(out, "timeout-ms"), 1)
	w.has(out, "also at: .claude/settings.json:2:")
}

func TestCheckOfAnEarlierFormat(t *testing.T) {
	w := format1World(t)
	w.checks("", 1, "one `sentinela apply` and a commit fix it")
	w.sh("sentinela apply")
	w.has(w.try("sentinela check").out, "!drift")
}
