package generator

import (
	"os"
	"testing"

	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
)

const strictPolicy = `required = ["push-guard", "work-guard", "protect-files", "stop-gate", "rules.prod", "rules.sql"]
[recipes.push-guard]
[recipes.work-guard]
action = "deny"
[recipes.protect-files]
paths = ["a", "b"]
except = ["a/x"]
reads = true
[recipes.stop-gate]
commands = ["true"]
[recipes.todo]
[rules.prod]
commands = ["kubectl"]
deny = "No."
[rules.sql]
commands = ["psql"]
ask = "Sure?"
`

const onStrictPolicy = "extends = ['../policy.toml']\n"

func TestWhatIsRequiredHolds(t *testing.T) {
	s := newScratch(t)
	s.write("project/policy.toml", strictPolicy)
	for own, want := range map[string]string{
		`off = ["push-guard"]`:                                   "sentinela.toml:2:8: push-guard is required by ../policy.toml, so it cannot be turned off",
		"off = ['work-guard']\n[recipes.work-guard]":             "cannot be turned off",
		`recipes.push-guard.mode = "watch"`:                      "option mode",
		`recipes.push-guard.branches = ["main"]`:                 "option branches",
		`recipes.work-guard.action = "ask"`:                      "option action",
		`recipes.protect-files.reads = false`:                    "option reads",
		`recipes.protect-files.except = ["...", "b"]`:            "option except",
		`recipes.protect-files.paths = ["...", "!b"]`:            "option paths",
		`recipes.stop-gate.paths = ["nothing"]`:                  "option paths",
		`recipes.stop-gate.retries = 0`:                          "option retries",
		`rules.prod.mode = "watch"`:                              "option mode",
		`rules.prod.unless = ["kubectl delete"]`:                 "option unless",
		`rules.prod.branches = ["never"]`:                        "option branches",
		`rules.prod.operand = true`:                              "option operand",
		`rules.prod = { commands = ["kubectl"], ask = "Sure?" }`: "option deny",
		`settings.disableAllHooks = true`:                        "disableAllHooks cannot be set",
		`without_sentinela = "warn"`:                             "without_sentinela cannot be warn",
		`required = ["notify"]`:                                  "required names notify, which neither",
		`required = ["settings.model"]`:                          "required takes a recipe",
	} {
		s.write(s.Manifest, onStrictPolicy+own)
		s.refuses(Request{}, want)
	}

	s.write("project/lax.toml", "recipes.push-guard.mode = 'watch'")
	for _, order := range []string{"'../lax.toml', '../policy.toml'", "'../policy.toml', '../lax.toml'"} {
		s.write(s.Manifest, "extends = ["+order+"]")
		s.refuses(Request{}, "lax.toml:1:", "option mode")
	}

	s.apply(`extends = ["preset:safe", "../policy.toml"]
off = ["todo"]
without_sentinela = "block"
recipes.push-guard = { branches = ["dev", "..."], merges = true, mode = "enforce" }
recipes.protect-files = { paths = ["b", "c", "a"], except = [] }
recipes.stop-gate = { commands = ["...", "echo"], timeout = 9000 }
rules.prod = { commands = ["...", "helm"], description = "Ours" }
rules.sql.deny = "Never."
`)
	s.has(s.read(s.Lock), "_required = true", `["kubectl", "helm"]`, `deny = "Never."`, "!\nask = ")
	s.refuses(Request{Remove: []string{"prod"}}, "rules.prod is required")
}

func TestALocalRemovalTurnsOffWhatTheProjectAllows(t *testing.T) {
	project := newScratch(t)
	project.write("project/policy.toml", strictPolicy)
	project.apply(onStrictPolicy)

	s := project.in(settings.Local)
	s.refuses(Request{Remove: []string{"prod"}}, "rules.prod is required by the project's policy")
	s.do(Request{Remove: []string{"todo"}})
	s.has(s.read(s.Manifest), `off = ["todo"]`)
	s.has(s.read(s.Settings), `"SENTINELA_OFF": "todo"`)
}

func TestAnInheritedRuleIsAdjusted(t *testing.T) {
	s := withPlatform(t)
	s.apply(`extends = ["../../platform/agents.toml"]` + "\n")
	s.do(Request{Set: instanceOf("rules.prod", engine.Values{"mode": {"watch"}})})
	s.do(Request{Append: instanceOf("rules.prod", engine.Values{"commands": {"helm"}})})
	s.has(s.read(s.Manifest), `mode = "watch"`, "!kubectl", "!Sure?")

	s.replace("platform/agents.toml", "kubectl", "oc")
	s.must(os.Remove(s.Manifest))
	s.do(Request{})
	s.has(s.read(s.Lock), `commands = ["oc", "helm"]`, `mode = "watch"`, "Sure?")

	// With an action beside its conditions the table is a whole rule, which must lose nothing.
	s.do(Request{Set: instanceOf("rules.friday", engine.Values{"context": {"Mind the day."}})})
	s.do(Request{Set: instanceOf("rules.friday", engine.Values{"unless_prompt": {"staging"}})})
	s.has(s.read(s.Lock), "\nprompt = \"deploy\"", "Mind the day.", "!Friday?")
}

func TestTheRuleThatThePresetDroppedMayStillBeNamed(t *testing.T) {
	s := newScratch(t)
	s.apply("extends = ['preset:safe']\noff = ['rules.no-credentials']")
	s.apply("extends = ['preset:safe']\nrules.no-credentials.except = ['fixtures/']")
	s.do(Request{Update: true})
	s.has(s.read(s.Lock), "credentials = true", `except = ["fixtures/"]`)
}

func TestAPolicyMovesOnWithItsFiles(t *testing.T) {
	s := newScratch(t)
	release := func(tag, files string) {
		s.write("policy/team/p.toml", "files = ["+files+"]\nsettings.env.TAG_"+tag+" = '1'")
		s.write("policy/team/bin/a.sh", "#!/bin/sh\necho "+tag+"\n\n")
		s.commit("policy")
		_, err := s.git("policy", "tag", "-am", tag, tag)
		s.must(err)
	}
	s.write("policy/team/old.txt", "old\n")
	_, err := s.git("policy", "init", "-q", "-b", "main", "--object-format=sha256")
	s.must(err)
	release("v9", "'bin/a.sh', 'old.txt'")

	const script, old = "project/.claude/sentinela.policy/bin/a.sh", "project/.claude/sentinela.policy/old.txt"
	s.has(s.apply("extends = [\n  '../../policy#v9:team/p.toml', # ours\n  'preset:audit',\n]"), "bin/a.sh comes from a layer")
	s.has(s.do(Request{Update: true}), "!newer")
	release("v10", "'bin/a.sh'")
	release("v11-rc1", "'bin/a.sh'")
	s.has(s.do(Request{Update: true}), "newer tag v10", "--extends '../../policy#v10:team/p.toml'")
	s.holds(script, "#!/bin/sh\necho v9\n\n")

	s.replace(s.Lock, `line = "echo v9"`, `line = "echo mixed"`)
	s.write(script, "exit 0")
	s.do(Request{})
	s.holds(script, "#!/bin/sh\necho v9\n\n")

	s.do(Request{Extends: []string{"../../policy#v10:team/p.toml"}})
	s.has(s.read(s.Manifest), "'../../policy#v10:team/p.toml', # ours\n  'preset:audit'", "!v9")
	s.has(s.read(s.Settings), "TAG_v10", "!TAG_v9")
	s.holds(old, absent)
	s.do(Request{Extends: []string{"../../policy#:team/p.toml"}})
	s.has(s.read(s.Manifest), "!v10")

	s.must(os.RemoveAll(s.path("policy")))
	s.write(script, "#!/bin/sh\r\necho v11-rc1\r\n\r\n")
	s.hasNoDrift()
	s.do(Request{RemoveAll: true})
	s.holds(script, absent)
}

func TestALayersFilesStayInTheirFolder(t *testing.T) {
	s := newScratch(t)
	s.write("project/bin/a", "a")
	s.write("project/blob", "a\x00\x00\x01")
	s.write("project/other/bin/a", "b")
	s.write("project/other/p.toml", "files = ['bin/a']")
	s.write(s.Manifest, "extends = ['../other/p.toml', '../policy.toml']")
	const outside = "is not a file in or below"
	for name, want := range map[string]string{
		"../x": outside, "/x": outside, "a/../../x": outside, `..\x`: outside, "C:x": outside, ".GIT/config": outside, "": outside,
		"gone": `there is no file "gone"`, "blob": "is not text", "bin/a": "another layer brings a different bin/a",
	} {
		s.write("project/policy.toml", "files = ['"+name+"']")
		s.refuses(Request{}, "policy.toml:1:10", want)
	}

	s.write(s.Manifest, "extends = ['../other/p.toml']")
	s.must(os.Symlink("..", s.path("project/.claude/sentinela.policy")))
	s.refuses(Request{}, "a link stands in the way")
}

func TestAMergeConflictInTheManifestIsNamed(t *testing.T) {
	s := newScratch(t)
	s.write(s.Manifest, "version = 2\n<<<<<<< HEAD\n[recipes.todo]\n=======\n>>>>>>> topic\n")
	s.refuses(Request{}, "sentinela.toml:2:1: this is a merge conflict")
}
