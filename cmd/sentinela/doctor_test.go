package main

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

const soundGroup = `{"matcher": "Bash", "hooks": [{"type": "command", "command": "true"}]}`

func onEvent(event, group string) string { return `{"hooks": {"` + event + `": [` + group + `]}}` }

func withHandler(fields string) string {
	return onEvent("PreToolUse", `{"matcher": "Bash", "hooks": [{`+fields+`}]}`)
}

func withCommand(command string) string {
	return withHandler(`"type": "command", "command": ` + quote(command))
}

// doctorCases are settings files, the codes that each must get, and a part of what doctor must say.
// The real client is asked about these too. The other cases are beside the package.
var doctorCases = map[string]struct{ settings, codes, says string }{
	"comment":        {"{\"a\": 1 // why\n}", "invalid-json", "1:9: error invalid-json: comment"},
	"trailing comma": {`{"a": [1,]}`, "invalid-json", "trailing comma"},
	"conflict":       {"{\n<<<<<<< HEAD\n}", "invalid-json", "2:1: error invalid-json: merge conflict"},
	"truncated":      {`{"a": [`, "invalid-json", "ends early"},
	"curly quotes":   {`{"é": “b”}`, "invalid-json", "1:7: error invalid-json: “ used as a quote"},
	"top-level list": {`[]`, "bad-shape", "not an object"},
	"duplicate":      {`{"hooks": {"Stop": [], "Stop": []}}`, "duplicate-key", "1:12: warning"},
	"flat guard": {
		onEvent("PreToolUse", `{"matcher": "Bash", "command": "true"}`),
		"flat-entry", "whole file",
	},
	"flat permission":   {onEvent("PermissionRequest", `{"command": "true"}`), "flat-entry", "whole file"},
	"flat skill":        {onEvent("PreSkillShellCommand", `{"command": "true"}`), "flat-entry", "whole file"},
	"flat observer":     {onEvent("Stop", `{"command": "true"}`), "flat-entry", "skips this entry"},
	"no type":           {withHandler(`"command": "true"`), "bad-shape", "whole file"},
	"no type, observer": {onEvent("Stop", `{"hooks": [{"command": "true"}]}`), "bad-shape", "skips this entry"},
	"unknown type":      {withHandler(`"type": "script", "command": "true"`), "bad-shape", "whole file"},
	"no command":        {withHandler(`"type": "command"`), "bad-shape", `no "command"`},
	"timeout 0": {
		withHandler(`"type": "command", "command": "true", "timeout": 0`),
		"bad-shape", "whole file",
	},
	"onFailure": {
		withHandler(`"type": "command", "command": "true", "onFailure": "allow"`),
		"bad-shape", "whole file",
	},
	"relative url":       {withHandler(`"type": "http", "url": "x"`), "bad-shape", "whole file"},
	"matcher list":       {onEvent("PreToolUse", `{"matcher": ["Bash"], "hooks": []}`), "bad-shape", "whole file"},
	"event is a group":   {`{"hooks": {"PreToolUse": ` + soundGroup + `}}`, "bad-shape", "whole file"},
	"observer is a text": {`{"hooks": {"Stop": "beep"}}`, "bad-shape", "skips this entry"},
	"hooks is a list":    {`{"hooks": [` + soundGroup + `]}`, "bad-shape", "whole file"},
	"no event":           {`{"hooks": ` + soundGroup + `}`, "bad-shape", "whole file"},
	"guard at the top":   {`{"PreToolUse": [` + soundGroup + `]}`, "bad-shape", "out of place"},
	"parked guard": {
		`{"hooks": {"_disabled": {"PreToolUse": [` + soundGroup + `]}}}`,
		"bad-shape", "out of place",
	},
	"guard named deeply": {`{"a": {"b": {"c": {"d": {"PreToolUse": ["x"]}}}}}`, "bad-shape", "out of place"},
	"parked groups":      {`{"mine": [` + soundGroup + `]}`, "bad-shape", "out of place"},
	"guard in a group": {
		onEvent("Stop", `{"hooks": [], "PreToolUse": [`+soundGroup+`]}`),
		"bad-shape", "out of place",
	},
	"observer at the top": {
		`{"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}`,
		"bad-shape", "out of place",
	},
	"capital Hooks": {
		strings.Replace(onEvent("Stop", soundGroup), "hooks", "Hooks", 1),
		"bad-shape", "out of place",
	},
	"hooks in hooks": {`{"hooks": ` + onEvent("Stop", soundGroup) + `}`, "bad-shape", "out of place"},
	"matcher in a handler": {
		onEvent("PostToolUse", `{"hooks": [{"type": "command", "command": "true", "matcher": "Edit"}]}`),
		"bad-shape", "every call",
	},
	"model":          {`{"model": 5}`, "bad-shape", "whole file"},
	"allow":          {`{"permissions": {"allow": "Bash"}}`, "bad-shape", "whole file"},
	"mode":           {`{"permissions": {"defaultMode": "allowEdits"}}`, "bad-shape", "warning"},
	"misspelt event": {onEvent("PreTooUse", soundGroup), "unknown-event", `error unknown-event: "PreTooUse"`},
	"new event":      {onEvent("PreCommit", soundGroup), "unknown-event", "warning unknown-event"},
	"all at once": {onEvent("pretooluse", `{"matcher": "Bash", "command": "false || exit 1", "blocking": true}`),
		"bad-shape exit-1 flat-entry unknown-event", `write "PreToolUse"`},

	"loads: parked observer": {
		`{"mine": {"Stop": [` + soundGroup + `]}, "x": {"event": "PreToolUse"}, "PreToolUse": []}`,
		"", "",
	},
	"loads: empty": {
		`{"hooks": {"//": "note", "Stop": null, "PreToolUse": [{"hooks": [], "why": 1}]}}`,
		"", "",
	},
	"loads: too deep to see": {`{"a": {"b": {"c": {"d": {"e": {"PreToolUse": ["x"]}}}}}}`, "", ""},
	"loads: null":            {`{"hooks": null}`, "", ""},

	"lookalike": {
		withCommand(`h=~/.sentinela/bin/push-guard; [ -x "$h" ] && exec "$h"; ! grep x; touch ran; { exit 2; }`),
		"drift not-installed", "",
	},
}

func TestDoctorFindings(t *testing.T) {
	t.Parallel()
	base := newWorld(t)
	base.sh("sentinela apply --scope user --recipe notify")
	for name, c := range doctorCases {
		t.Run(name, func(t *testing.T) {
			w := base.in(t)
			w.write(settingsFile, c.settings)
			r := w.try("sentinela doctor --json")
			var codes []string
			for _, code := range gjson.Get(r.out, "findings.#.code").Array() {
				codes = append(codes, code.Str)
			}
			slices.Sort(codes)
			equal(t, "codes", strings.Join(slices.Compact(codes), " "), c.codes)
			equal(t, "exit 1", r.code == 1, strings.Contains(r.out, `"severity": "error"`))
			w.has(w.try("sentinela doctor").out, c.says)
			equal(t, "a hook ran", w.exists("ran"), false)
		})
	}
}

func TestOurOwnRoundTimeoutIsNoFinding(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.apply("[rules.slow]\nevent = 'Stop'\nrun = 'true'\ntimeout = 975")
	w.has(w.read(settingsFile), `"timeout": 1000`)
	w.has(w.try("sentinela doctor").err, "No faults found")
}

func TestDisarmedGuardIsReported(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.apply("[recipes.push-guard]")
	w.write(settingsFile, strings.Replace(w.read(settingsFile), `"onFailure"`, `"async": true, "onFailure"`, 1))
	w.has(w.try("sentinela doctor").out, "error hooks-disabled", "blocks nothing")
	w.has(w.try("sentinela apply").err, "blocks nothing")
	w.write(".claude/settings.local.json", `{"disableAllHooks": true}`)
	w.has(w.sh("sentinela try --bash 'git push origin main'"), "skipped")
}

func TestSuggestedRuleWorks(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write(settingsFile, withCommand(`grep -q "rm " && exit 1 # no deleting`))
	_, advice, _ := strings.Cut(w.try("sentinela doctor").out, "apply:")
	w.apply(advice)
	w.verdicts("rules", "deny", "rm x")
	w.verdicts("rules", "", "ls")

	w.apply("[rules.a]\nrun = 'scripts/gone.sh \"$FILE_PATH\"'\n[rules.b]\nrun = 'sh gone.sh'")
	w.has(w.try("sentinela doctor").out, "scripts/gone.sh does not exist, so rules.a", "gone.sh does not exist, so rules.b")
	w.has(w.call("rules", w.payload("PreToolUse", bash("ls"))).reason, "Rule ", "gone.sh")
}

func TestDoctorAnnotates(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write("web, 1/"+settingsFile, withCommand(`cd "$CLAUDE_PROJECT_DIR"; sh a.sh; sh b.sh`),
		"web, 1/a.sh", "true\n  echo '{\"decision\": \"100%\"}'\n", "web, 1/b.sh", "\x00",
		"../home/"+settingsFile, `{"disableAllHooks": true}`)

	r := w.try("sentinela -C 'web, 1' doctor --format github")
	equal(t, "status", r.code, 1)
	equal(t, "lines", strings.Count(r.out, "\n"), 2)
	w.has(r.out, "::warning file=web%2C 1/a.sh,line=2,col=3,title=reply-ignored::", "100%25",
		"%0Afix: ", "::error title=hooks-disabled::~/.claude/settings.json:1: ")
	w.has(r.err, "b.sh: note: not checked, since it is binary")
	w.has(w.try("sentinela -C 'web, 1' doctor --format json").out, `"notes"`, `"file": "b.sh"`)

	for flags, reason := range map[string]string{"--format xml": "unknown format", "--format github --json": "give one"} {
		r := w.try("sentinela doctor " + flags)
		equal(t, flags, r.code, 2)
		w.has(r.err, reason)
	}
}

// TestTeamChecksInTheDocs runs the commands of the CI job and of the pre-commit entries.
func TestTeamChecksInTheDocs(t *testing.T) {
	t.Parallel()
	page := pages(t)["../../docs/teams.md"]
	commands := func(key string) string {
		var found []string
		for _, match := range regexp.MustCompile(key+`: (sentinela .*)`).FindAllStringSubmatch(page, -1) {
			found = append(found, match[1])
		}
		return strings.Join(found, "\n")
	}

	w := newWorld(t)
	w.apply("[recipes.push-guard]")
	w.sh("rm -r ~/.sentinela\n" + commands("run") + "\n" + commands("entry"))

	w.write(settingsFile, strings.Replace(w.read(settingsFile), `"hooks": {`,
		`"hooks": {"PostToolUse": [{"hooks": [{"type": "command", "command": "cat $FILE_PATH"}]}],`, 1))
	w.has(w.try(commands("run")).out, "::error file=.claude/settings.json,")
	w.has(w.try(commands("entry")).out, "error unset-variable")

	w.write(manifestFile, "[recipes.notify]")
	for _, key := range []string{"run", "entry"} {
		r := w.try(commands(key))
		equal(t, "drift", r.code, 1)
		w.has(r.out, "drift")
	}
}
